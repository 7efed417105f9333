"""View matrices, worked in plain floats, which at this size are many times as fast as arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Floats, finite_array

_Vector = tuple[float, float, float]


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike) -> Floats:
    """(4, 4): from world space to that of a camera at `eye`, which looks down its own -Z."""
    start, end = _vector(eye, "eye"), _vector(target, "target")
    upward = _vector(up, "up")
    if start == end:
        raise ValueError(f"eye and target are both {list(start)}, so the view has no direction")
    if not any(upward):
        raise ValueError("up must not be (0, 0, 0)")
    back, upward = _unit((start[0] - end[0], start[1] - end[1], start[2] - end[2])), _unit(upward)
    if abs(_dot(back, upward)) > 1 - 1e-14:
        # Looking along `up` leaves the roll open. Looking down, put -Z at the top, as on a map.
        upward = (0.0, 0.0, -back[1]) if abs(back[1]) > 0.5 else (0.0, 1.0, 0.0)
    right = _unit(_cross(upward, back))
    top = _cross(back, right)
    x, y, z = -_dot(right, start), -_dot(top, start), -_dot(back, start)
    return np.array((*right, x, *top, y, *back, z, 0.0, 0.0, 0.0, 1.0)).reshape(4, 4).T.copy()


def eye_and_determinant(view: Floats) -> tuple[_Vector, float]:
    """The point that `view` takes to the origin, by Cramer's rule."""
    a, b, c, move = view[:, :3].tolist()
    bc, ca, ab = _cross(b, c), _cross(c, a), _cross(a, b)
    if (determinant := _dot(a, bc)) == 0:
        raise ValueError("view is singular: it flattens the world and shows nothing")
    x, y, z = _dot(move, bc), _dot(move, ca), _dot(move, ab)
    return (0.0 - x / determinant, 0.0 - y / determinant, 0.0 - z / determinant), determinant


def is_orthonormal(matrix: Floats) -> bool:
    """Whether a (3, 3) matrix only turns or mirrors."""
    a, b, c = matrix.tolist()
    errors = _dot(a, b), _dot(b, c), _dot(c, a), _dot(a, a) - 1, _dot(b, b) - 1, _dot(c, c) - 1
    return math.hypot(*errors) < 1e-14


def _vector(values: ArrayLike, name: str) -> _Vector:
    x, y, z = finite_array(values, name, (3,)).tolist()
    return x, y, z


def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: _Vector, b: _Vector) -> _Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _unit(a: _Vector) -> _Vector:
    length = math.hypot(*a)
    return a[0] / length, a[1] / length, a[2] / length
