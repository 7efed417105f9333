"""Recognising a projection matrix that was meant for column vectors.

Every invertible matrix describes some frustum, so a transposed one raises no error by itself: it
just culls the wrong things. It is recognised by looking less like a camera than its transpose does.
Where both could be cameras, it passes. Each column of a view-projection is a plane: clip x, y,
depth and w.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

Matrix = Sequence[Sequence[float]]

_TOLERANCE = 1e-5  # float32 matrices are good to about 1e-7, and their products to less
# Distant points tend to a clip depth of (far + near) / (far - near), or to about 0 if depth is
# reversed. These hold where far is at least 9 times near, or 1,000 times if reversed.
_USUAL_LIMIT, _USUAL_REVERSED_LIMIT = 1.25, 1.01e-3
_ENDLESS_TOLERANCE = 1e-6


class _Traits(NamedTuple):
    """The ways in which a matrix resembles a camera."""

    is_orthographic: bool = False
    #: Whether x and y are at right angles, as under any view that does not shear them.
    is_square: bool = False
    #: Whether it is also a perspective whose w is in metres, as under a view that does not scale.
    is_rigid: bool = False
    #: The clip depth that distant points tend to. NaN, which compares false, if depth does not run
    #: along the line of sight, as behind an oblique near plane.
    depth_limit: float = math.nan


def require_row_vectors(rows: Matrix, name: str) -> None:
    """Raise `ValueError` if a projection or view-projection is plainly transposed."""
    if _is_transposed(rows):
        raise ValueError(
            f"{name} looks like a matrix for column vectors (matrix @ point), and would cull what "
            "is in view. cullproof's are for row vectors (point @ matrix): transpose it"
        )


def _is_transposed(rows: Matrix) -> bool:
    given = _traits(list(zip(*rows, strict=True)))
    is_endless = any(abs(given.depth_limit - limit) < _ENDLESS_TOLERANCE for limit in (0, 1))
    if given.is_orthographic or given.is_rigid or is_endless:
        return False
    other = _traits(rows)
    if other.is_orthographic:
        return not given.depth_limit >= 1
    if math.isnan(given.depth_limit):
        return other.is_rigid or (other.depth_limit >= 0 and not given.is_square)
    # A camera that looks along an axis at the origin is a perspective both ways round.
    limit = other.depth_limit
    is_usual = 1 - _TOLERANCE <= limit <= _USUAL_LIMIT or limit <= _USUAL_REVERSED_LIMIT
    return other.is_rigid and is_usual


def _traits(planes: Matrix) -> _Traits:
    (x0, x1, x2, _), (y0, y1, y2, _), (z0, z1, z2, _), (w0, w1, w2, w3) = planes
    scale = math.hypot(w0, w1, w2)
    if scale == 0:
        return _Traits(is_orthographic=abs(w3 - 1) < _TOLERANCE, is_square=True)
    w0, w1, w2 = w0 / scale, w1 / scale, w2 / scale
    x, y, z = x0 * w0 + x1 * w1 + x2 * w2, y0 * w0 + y1 * w1 + y2 * w2, z0 * w0 + z1 * w1 + z2 * w2
    # An off-centre lens adds some w to x and y, which is taken out of their product.
    lengths = math.hypot(x0, x1, x2) * math.hypot(y0, y1, y2)
    is_square = abs(x0 * y0 + x1 * y1 + x2 * y2 - x * y) < _TOLERANCE * lengths
    is_oblique = math.hypot(z0 - z * w0, z1 - z * w1, z2 - z * w2) > _TOLERANCE * abs(z)
    is_rigid = is_square and abs(scale - 1) < _TOLERANCE
    return _Traits(False, is_square, is_rigid, math.nan if is_oblique else abs(z / scale))
