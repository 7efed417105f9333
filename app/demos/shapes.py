"""Geometry that the demos make for themselves."""

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Floats, Ints


def sheet(cells: int, side: float) -> tuple[Floats, Ints]:
    """A level square from the origin to (`side`, 0, `side`). Its vertices go row by row along Z."""
    z, x = np.mgrid[: cells + 1, : cells + 1] * (side / cells)
    vertices = np.stack((x, np.zeros_like(x), z), axis=-1).reshape(-1, 3)
    row = cells + 1
    first_corners = np.arange(row * row, dtype=np.int32).reshape(row, row)[:-1, :-1]
    offsets = np.array([0, row, 1, 1, row, row + 1], np.int32)
    return vertices, (first_corners[..., None] + offsets).reshape(-1, 3)


def yaw_quaternions(angles: ArrayLike) -> Floats:
    """(..., 4): turns about the vertical, by radians."""
    half = np.asarray(angles) / 2
    zero = np.zeros_like(half)
    return np.stack((zero, np.sin(half), zero, np.cos(half)), axis=-1)
