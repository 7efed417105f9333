"""Copying and measuring a mesh's vertices and indices in one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32, aligned_empty, frozen

_INDICES_IN_CACHE = 100_000


def copy_indices(indices: NDArray[Any]) -> tuple[NDArray[np.uint32], int]:
    """A uint32 copy of flat integer `indices`, and the largest of them.

    If any is negative or too large for uint32, the largest is 2**31 or more.
    """
    is_wide = indices.itemsize > 4
    copy, largest = np.empty(len(indices), np.uint32), 0
    checked = indices.view(indices.dtype.str.replace("i", "u")) if is_wide else copy
    for first in range(0, len(indices), _INDICES_IN_CACHE):
        block = slice(first, first + _INDICES_IN_CACHE)
        copy[block] = indices[block]
        largest = max(largest, int(np.maximum.reduce(checked[block])))
    return frozen(copy), largest


_FOLD = 1024  # points per wide row
_CHUNKS_IN_CACHE = 2


def extremes(points: NDArray[Any]) -> NDArray[Any]:
    """(2, 3): the minimum and maximum of one or more points."""
    folded = len(points) // _FOLD * _FOLD
    if folded >= 4 * _FOLD:
        rows = points[:folded].reshape(-1, _FOLD * 3)
        lows, highs = np.minimum.reduce(rows), np.maximum.reduce(rows)
        points = np.concatenate((lows.reshape(-1, 3), highs.reshape(-1, 3), points[folded:]))
    axes = points.T.copy()
    return np.array((np.minimum.reduce(axes, 1), np.maximum.reduce(axes, 1)))


def copy_with_extremes(points: NDArray[Any], chunk_size: int) -> tuple[Floats32, Floats32]:
    """A float32 copy of the points, and (2, 3, chunks): `extremes` of each run of `chunk_size`.

    Each chunk is scanned as soon as it is copied, while it is still in cache. `chunk_size` must be
    a multiple of 1024.
    """
    whole, left_over = divmod(len(points), chunk_size)
    if not whole:
        copy = points.astype(np.float32, order="C")
        return copy, extremes(copy)[..., None]

    copy, wide = aligned_empty((len(points), 3)), aligned_empty((2, whole, _FOLD * 3))
    for chunk in range(0, whole, _CHUNKS_IN_CACHE):
        chunks = slice(chunk, min(chunk + _CHUNKS_IN_CACHE, whole))
        block = copy[chunks.start * chunk_size : chunks.stop * chunk_size]
        block[:] = points[chunks.start * chunk_size : chunks.stop * chunk_size]
        rows = block.reshape(-1, chunk_size // _FOLD, _FOLD * 3)
        np.minimum.reduce(rows, 1, out=wide[0, chunks])
        np.maximum.reduce(rows, 1, out=wide[1, chunks])

    result = np.empty((2, 3, whole + bool(left_over)), np.float32)
    for side, rows, reduce in zip(
        result, wide, (np.minimum.reduce, np.maximum.reduce), strict=True
    ):
        narrow = reduce(rows.reshape(whole, 8, -1), 1).reshape(whole, -1, 3)
        reduce(narrow.transpose(2, 0, 1).copy(), 2, out=side[:, :whole])
    if left_over:
        copy[-left_over:] = points[-left_over:]
        result[..., whole] = extremes(copy[-left_over:])
    return copy, result


def copy_points(points: NDArray[Any], chunk_size: int) -> tuple[Floats32, Floats32, Floats, bool]:
    """Copy one or more (N, 3) points to float32, and measure the copy.

    Returns the read-only copy, the (2, 3, chunks) extremes of each run of `chunk_size`, the
    read-only (2, 3) float64 extremes of them all, and whether every point is finite.
    """
    with np.errstate(over="ignore"):
        copy, chunks = copy_with_extremes(points, chunk_size)
    corners = np.array((chunks[0].min(axis=1), chunks[1].max(axis=1)), np.float64)
    return frozen(copy), chunks, frozen(corners), bool(np.isfinite(corners).all())
