"""Moving and culling the boxes of a table of objects.

A table keeps one object per column, its *slot*. `slots` is a slice with a step of one, or an array
of slot numbers in any order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import LARGEST, Floats, Ints

Slots = Ints | slice


def are_affine(matrices: NDArray[Any], tolerance: float = 1e-6) -> bool:
    """Whether all of (N, 4, 4) are finite, within `LARGEST`, and end in a column (0, 0, 0, 1)."""
    in_range = np.abs(matrices).max(initial=0) <= LARGEST
    return bool(in_range and np.abs(matrices[..., 3] - (0, 0, 0, 1)).max(initial=0) <= tolerance)


def store_transforms(matrices: NDArray[Any], rows: Floats, slots: Slots | int) -> None:
    """Write (N, 4, 4) `matrices` into `rows` (4, 3, capacity). A number is the first slot of N."""
    where = slice(slots, slots + len(matrices)) if isinstance(slots, int) else slots
    rows[:, :, where] = matrices[:, :, :3].transpose(1, 2, 0)


def transform_boxes(local: Floats, rows: Floats, slots: Slots, out: Floats) -> None:
    """Write to `out[:6, slots]` the boxes around `local` (6, N or 1) after `rows[:, :, slots]`."""
    matrices = rows[:, :, slots]
    out[:3, slots] = np.einsum("in,ijn->jn", local[:3], matrices[:3]) + matrices[3]
    out[3:6, slots] = np.einsum("in,ijn->jn", local[3:], np.abs(matrices[:3]))


def cull_boxes(weights: Floats, boxes: Floats, slots: Slots) -> Ints:
    """Those of `slots`, in order, whose column of `boxes` (7, capacity) is outside no plane."""
    is_kept = (weights @ boxes[:, slots]).min(axis=0) >= 0
    numbers = np.arange(*slots.indices(boxes.shape[1])) if isinstance(slots, slice) else slots
    return numbers.compress(is_kept)
