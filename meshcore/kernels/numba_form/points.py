"""Copying and measuring points, a block at a time while it is in the nearest cache.

Without fast-math a compiler may not reorder a minimum of floats, so it cannot use vector registers.
It may for integers. So floats are compared as *keys*: their bits, with the negative ones reversed,
which sort as the floats do and put infinities and NaNs at the two ends.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32, set_writeable
from meshcore.kernels.numba_form.compiling import INT, kernel, reads, step, writes
from meshcore.kernels.numpy_form import points as numpy_form

_BLOCK = 1024  # points
_MAGNITUDE = 0x7FFFFFFF
_POINT_TYPES = frozenset(map(np.dtype, (np.float32, np.float64)))
_INDEX_TYPES = frozenset(map(np.dtype, (np.uint32, np.int32, np.int64)))


def copy_points(points: NDArray[Any], chunk_size: int) -> tuple[Floats32, Floats32, Floats, bool]:
    if points.dtype not in _POINT_TYPES or not points.flags.aligned:
        return numpy_form.copy_points(points, chunk_size)
    count = len(points)
    copy, corners = np.empty((count, 3), np.float32), np.empty((2, 3))
    chunks = np.empty((2, 3, -(-count // chunk_size)), np.float32)
    is_finite = _copy_points(np.ascontiguousarray(points), chunk_size, copy, chunks, corners)
    set_writeable(copy, False)
    set_writeable(corners, False)
    return copy.view(), chunks, corners.view(), is_finite


def copy_indices(indices: NDArray[Any]) -> tuple[NDArray[np.uint32], int]:
    if indices.dtype not in _INDEX_TYPES or not indices.flags.aligned:
        return numpy_form.copy_indices(indices)
    copy = np.empty(len(indices), np.uint32)
    largest = _copy_indices(np.ascontiguousarray(indices), copy)
    set_writeable(copy, False)
    return copy.view(), largest


@step
def _key(bits: Any) -> Any:
    """From a float32's bits to its key, or back."""
    return np.int32(bits ^ (bits >> 31 & _MAGNITUDE))


@step
def _widen(bits: Any, keys: Any) -> Any:
    """The least and greatest keys of x, y and z, after taking in the `bits` of some points."""
    low_x, low_y, low_z, high_x, high_y, high_z = keys
    for point in range(len(bits) // 3):
        x, y, z = _key(bits[3 * point]), _key(bits[3 * point + 1]), _key(bits[3 * point + 2])
        low_x, low_y, low_z = min(low_x, x), min(low_y, y), min(low_z, z)
        high_x, high_y, high_z = max(high_x, x), max(high_y, y), max(high_z, z)
    return low_x, low_y, low_z, high_x, high_y, high_z


@kernel(
    *(
        (reads(dtype, 2), INT, writes(np.float32, 2), writes(np.float32, 3), writes(np.float64, 2))
        for dtype in (np.float32, np.float64)
    )
)
def _copy_points(points: Any, chunk_size: int, copy: Any, chunks: Any, corners: Any) -> bool:
    if points.shape[1] != 3:
        raise ValueError("points must have shape (N, 3)")
    source, target = points.ravel(), copy.ravel()
    highest, lowest = np.int32(_MAGNITUDE), np.int32(~_MAGNITUDE)
    is_finite = True
    for chunk in range(chunks.shape[2]):
        keys = highest, highest, highest, lowest, lowest, lowest
        stop = 3 * min((chunk + 1) * chunk_size, len(points))
        for first in range(3 * chunk * chunk_size, stop, 3 * _BLOCK):
            last = min(first + 3 * _BLOCK, stop)
            given, block = source[first:last], target[first:last]
            for index in range(len(block)):
                block[index] = given[index]
            keys = _widen(block.view(np.int32), keys)
        for side in range(2):
            for axis in range(3):
                value = np.int32(_key(keys[3 * side + axis])).view(np.float32)
                chunks[side, axis, chunk] = value
                is_finite &= np.isfinite(value)
                if chunk == 0 or (value > corners[1, axis] if side else value < corners[0, axis]):
                    corners[side, axis] = value
    return is_finite


@kernel(*((reads(dtype), writes(np.uint32)) for dtype in (np.uint32, np.int32, np.int64)))
def _copy_indices(indices: Any, copy: Any) -> Any:
    largest, high_bits = np.uint32(0), np.uint32(0)
    for position in range(len(indices)):
        index = indices[position]
        copy[position] = index
        largest = max(largest, np.uint32(index))
        high_bits = np.uint32(high_bits | np.uint32(np.int64(index) >> 32))
    return np.uint32(0xFFFFFFFF) if high_bits else largest
