"""Keyframes rewritten as one closed-form piece per key interval.

Piece k runs from key k to key k + 1 as `u` goes from 0 to 1. A last, constant piece holds the
final key. All that depends only on the keys is worked out here, once, and not per frame.
"""

import numpy as np

from meshcore.animation.clip import Track
from meshcore.animation.rig import normalize_quaternions
from meshcore.arrays import Floats


def is_arc(track: Track) -> bool:
    """Whether the track is a chain of slerps. Every other track is a chain of polynomials."""
    return track.channel == "rotation" and track.interpolation == "LINEAR"


def polynomial_pieces(track: Track) -> Floats:
    """(degree + 1, width, K): the coefficients of 1, u, u^2 and so on."""
    if track.interpolation == "STEP":
        return track.values.T[None]
    if track.interpolation == "LINEAR":
        values = track.values.T
        return np.stack((values, np.diff(values, append=values[:, -1:])))
    # Hermite form, with tangents scaled by the key interval (glTF 2.0, appendix C.5).
    arriving, values, leaving = track.values.transpose(1, 2, 0)
    spans = np.diff(track.times, append=track.times[-1])
    rise = np.diff(values, append=values[:, -1:])
    start_slope, end_slope = leaving * spans, np.roll(arriving, -1, axis=1) * spans
    quadratic = 3 * rise - 2 * start_slope - end_slope
    return np.stack((values, start_slope, quadratic, start_slope + end_slope - 2 * rise))


def arc_pieces(track: Track) -> Floats:
    """(9, K): for each key, the `arcs` entry to the next."""
    keys = track.values.T.copy()
    normalize_quaternions(keys)
    return arcs(keys, np.concatenate((keys[:, 1:], keys[:, -1:]), axis=1))


def arcs(start: Floats, end: Floats) -> Floats:
    """(9, ...): the shortest turns between unit quaternions (4, ...).

    Rows 0 to 3 are `start`, rows 4 to 7 the unit quaternion a quarter circle from it toward `end`,
    and row 8 the angle between the two quaternions, which is half the angle turned.
    """
    cosine = (start * end).sum(axis=0)
    toward = np.where(cosine < 0, -1.0, 1.0) * (end - start * cosine)
    sine = np.sqrt((toward * toward).sum(axis=0))
    angle = np.arctan2(sine, np.abs(cosine))
    return np.concatenate((start, toward / np.maximum(sine, 1e-300), angle[None]))


def along_arcs(pieces: Floats, u: Floats | float) -> Floats:
    """Slerp, up to the quaternion's length.

    `start cos a + toward sin a` points the same way as `start + toward tan a`. Matrices normalise
    their quaternion anyway, and one tangent costs far less than a sine and a cosine.
    """
    quaternions: Floats = pieces[4:8] * np.tan(pieces[8] * u)
    quaternions += pieces[:4]
    return quaternions


def along_polynomials(pieces: Floats, u: Floats) -> Floats:
    values: Floats = pieces[-1]
    for coefficients in pieces[-2::-1]:
        values = values * u
        values += coefficients
    return values
