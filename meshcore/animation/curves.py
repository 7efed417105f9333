"""Keyframes rewritten as one closed-form piece per key interval.

Piece k runs from key k to key k + 1 as `u` goes from 0 to 1. A last, constant piece holds the
final key. All that depends only on the keys is worked out here, once, and not per frame.
"""

import numpy as np

from meshcore.animation.clip import Track
from meshcore.arrays import Floats
from meshcore.kernels.numpy_form.sampling import along_polynomials
from meshcore.kernels.quaternions import arcs, normalize_quaternions

__all__ = ["along_polynomials", "arc_pieces", "control_points", "is_arc", "polynomial_pieces"]

# From the coefficients of a cubic to its Bezier control points.
_TO_CONTROL_POINTS = np.array([[3, 0, 0, 0], [3, 1, 0, 0], [3, 2, 1, 0], [3, 3, 3, 3]]) / 3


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


def control_points(track: Track) -> Floats:
    """(degree + 1, width, K): the Bezier control points of each piece, whose hull holds it."""
    pieces = polynomial_pieces(track)
    if len(pieces) == 4:
        return np.tensordot(_TO_CONTROL_POINTS, pieces, axes=1)
    return np.cumsum(pieces, axis=0)


def arc_pieces(track: Track) -> Floats:
    """(9, K): for each key, the `arcs` entry to the next."""
    keys = np.array(track.values.T, np.float64, order="C")
    normalize_quaternions(keys)
    return arcs(keys, np.concatenate((keys[:, 1:], keys[:, -1:]), axis=1))
