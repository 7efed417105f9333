"""XYZW quaternions as arrays of shape (4, ...), in NumPy.

Sums are written out term by term, so that a result is the same whatever the shape around it.
"""

import numpy as np

from meshcore.arrays import Floats


def normalize_quaternions(quaternions: Floats) -> None:
    """Scale quaternions to unit length, in place. A zero one becomes no rotation."""
    lengths = np.sqrt(_dot(quaternions, quaternions))
    if not lengths.all():
        is_zero = lengths == 0
        quaternions[3] += is_zero
        lengths = lengths + is_zero
    quaternions /= lengths


def rotation_rows(quaternions: Floats, out: Floats) -> None:
    """Write the quaternions' rotations to `out` (3, 3, ...).

    Any length is normalised, and a zero quaternion is no rotation.
    """
    x, y, z, w = quaternions
    x2, y2, z2 = quaternions[:3] * (2.0 / np.maximum(_dot(quaternions, quaternions), 1e-300))
    xx, yy, zz = x * x2, y * y2, z * z2
    for axis, (a, b) in enumerate(((yy, zz), (xx, zz), (xx, yy))):
        np.subtract(1.0, a + b, out=out[axis, axis, ...])
    for i, j, symmetric, skew in (
        (0, 1, x * y2, w * z2),
        (1, 2, y * z2, w * x2),
        (2, 0, z * x2, w * y2),
    ):
        np.add(symmetric, skew, out=out[i, j, ...])
        np.subtract(symmetric, skew, out=out[j, i, ...])


def arcs(start: Floats, end: Floats) -> Floats:
    """(9, ...): the shortest turns from unit quaternions to others of any length but zero.

    Rows 0 to 3 are `start`, rows 4 to 7 the unit quaternion a quarter circle from it toward `end`,
    and row 8 the angle between the two quaternions, which is half the angle turned.
    """
    result = np.empty((9, *start.shape[1:]))
    result[:4] = start
    cosine = _dot(start, end)
    toward = np.multiply(start, cosine, out=result[4:8])
    np.subtract(end, toward, out=toward)
    sine = np.sqrt(_dot(toward, toward))
    np.arctan2(sine, np.abs(cosine), out=result[8, ...])
    toward *= np.where(cosine < 0, -1.0, 1.0) / np.maximum(sine, 1e-300)
    return result


def along_arcs(pieces: Floats, u: Floats | float) -> Floats:
    """Slerp, up to the quaternion's length.

    `start cos a + toward sin a` points the same way as `start + toward tan a`. Matrices normalise
    their quaternion anyway, and one tangent costs far less than a sine and a cosine.
    """
    quaternions: Floats = pieces[4:8] * np.tan(pieces[8] * u)
    quaternions += pieces[:4]
    return quaternions


def _dot(a: Floats, b: Floats) -> Floats:
    total: Floats = a[0] * b[0]
    for row in (1, 2, 3):
        total += a[row] * b[row]
    return total
