"""Copying and measuring a mesh's vertices and indices in one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32
from meshcore.kernels.forms import kernels
from meshcore.kernels.numpy_form.points import extremes

__all__ = ["copy_indices", "copy_points", "extremes"]

Indices = NDArray[np.uint32]


def copy_points(points: NDArray[Any], chunk_size: int) -> tuple[Floats32, Floats32, Floats, bool]:
    """Copy one or more (N, 3) points to float32, and measure the copy.

    Returns the read-only copy, the (2, 3, chunks) extremes of each run of `chunk_size`, the
    read-only (2, 3) float64 extremes of them all, and whether every point is finite. If one is not,
    the extremes mean nothing. `chunk_size` is a multiple of 1024.
    """
    return kernels("points").copy_points(points, chunk_size)  # type: ignore[no-any-return]


def copy_indices(indices: NDArray[Any]) -> tuple[Indices, int]:
    """A read-only uint32 copy of flat `indices`, and the largest of them.

    If any integer is negative or too large for uint32, the largest is 2**31 or more. Floats must
    already be known to be whole numbers that fit.
    """
    return kernels("points").copy_indices(indices)  # type: ignore[no-any-return]
