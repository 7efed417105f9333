"""Many boxes at once, as rows: `(..., 6, N)` holds N centres (x, y, z) over N half sizes.

With the boxes on the last axis, every operation runs over long contiguous rows. An empty box is a
column of NaN, which fails every comparison and so is never visible.
"""

import numpy as np

from meshcore.arrays import Floats
from meshcore.geometry.bounds import Bounds

#: What float32 vertex arithmetic on a GPU can add, as a share of the values it works with.
GPU_ROUNDING = 2e-6
#: The same for float64 on the CPU, with room for long chains of matrices.
CPU_ROUNDING = 1e-14


def from_corners(low: Floats, high: Floats) -> Floats:
    """Rows from minima and maxima, each (..., 3, N)."""
    center = (low + high) / 2
    half = (high - low) / 2
    half += CPU_ROUNDING * (np.abs(center) + half)
    return np.concatenate((center, half), axis=-2)


def to_corners(boxes: Floats) -> tuple[Floats, Floats]:
    center, half = boxes[..., :3, :], boxes[..., 3:, :]
    return center - half, center + half


def from_bounds(bounds: Bounds) -> Floats:
    """One box, as (6, 1)."""
    if bounds.is_empty:
        return np.full((6, 1), np.nan)
    return from_corners(bounds.min[:, None], bounds.max[:, None])


def to_bounds(box: Floats) -> Bounds:
    """One column, (6,), as a `Bounds`."""
    if np.isnan(box).any():
        return Bounds.empty()
    return Bounds._unchecked(np.array((box[:3] - box[3:], box[:3] + box[3:])))


def union(boxes: Floats) -> Floats:
    """(P, 6, N) to (6, N): for each column, the box around its P boxes."""
    if len(boxes) == 0:
        return np.full(boxes.shape[1:], np.nan)
    if len(boxes) == 1:
        return boxes[0, ...]
    low, high = to_corners(boxes)
    return from_corners(low.min(axis=0), high.max(axis=0))


def transformed(boxes: Floats, matrices: Floats) -> Floats:
    """The boxes around `boxes` (..., 6, N or 1) after `matrices` (N, 4, 4)."""
    if boxes.shape == (6, 1):
        return _shared_box_transformed(boxes[:, 0], matrices)
    rows = np.ascontiguousarray(matrices[:, :, :3].transpose(1, 2, 0))
    center = np.einsum("...in,ijn->...jn", boxes[..., :3, :], rows[:3]) + rows[3]
    half = np.einsum("...in,ijn->...jn", boxes[..., 3:, :], np.abs(rows[:3]))
    return np.concatenate((center, half), axis=-2)


def _shared_box_transformed(box: Floats, matrices: Floats) -> Floats:
    """One box is linear in a matrix's 16 entries, so BLAS can do it, transpose and all."""
    weights = np.zeros((2, 3, 4, 4))
    for axis in range(3):
        weights[:, axis, :3, axis] = box.reshape(2, 3)
        weights[0, axis, 3, axis] = 1.0
    entries = matrices.reshape(-1, 16)
    result = np.empty((6, len(entries)))
    np.matmul(weights[0].reshape(3, 16), entries.T, out=result[:3])
    np.matmul(weights[1].reshape(3, 16), np.abs(entries).T, out=result[3:])
    return result


def distance_range(boxes: Floats, point: Floats) -> tuple[Floats, Floats]:
    """From `point` to the nearest and to the farthest point of each of (6, N) boxes."""
    offset = np.abs(boxes[:3] - point[:, None])
    near, far = np.maximum(offset - boxes[3:6], 0.0), offset + boxes[3:6]
    return np.sqrt((near * near).sum(axis=0)), np.sqrt((far * far).sum(axis=0))
