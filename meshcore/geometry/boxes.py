"""Many boxes at once, as rows: `(..., 6, N)` holds N centres (x, y, z) over N half sizes.

With the boxes on the last axis, every operation runs over long contiguous rows. An empty box is a
column of NaN, which fails every comparison and so is never visible.
"""

import numpy as np

from meshcore.arrays import Floats, Floats32
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.rounding import CPU_ROUNDING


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


def transformed(boxes: Floats, matrices: Floats, out: Floats | None = None) -> Floats:
    """The boxes around `boxes` (..., 6, N or 1) after `matrices` (4, 3, N), as `Rig` has them."""
    result = np.empty((*boxes.shape[:-1], matrices.shape[2])) if out is None else out
    center, half = result[..., :3, :], result[..., 3:, :]
    if boxes.shape == (6, 1):  # one box for all is a plain product, which BLAS does faster
        by_axis = matrices.swapaxes(0, 1)
        np.matmul(np.append(boxes[:3], 1.0), by_axis, out=center)
        np.matmul(boxes[3:, 0], np.abs(by_axis[:, :3]), out=half)
    else:
        np.add(np.einsum("...in,ijn->...jn", boxes[..., :3, :], matrices[:3]), matrices[3], center)
        half[:] = np.einsum("...in,ijn->...jn", boxes[..., 3:, :], np.abs(matrices[:3]))
    return result


def distance_range(boxes: Floats | Floats32, point: Floats | Floats32) -> tuple[Floats, Floats]:
    """From `point` to the nearest and to the farthest point of each of (6, N) boxes."""
    offset = np.abs(boxes[:3] - point[:, None])
    near, far = np.maximum(offset - boxes[3:6], 0.0), offset + boxes[3:6]
    return np.sqrt((near * near).sum(axis=0)), np.sqrt((far * far).sum(axis=0))
