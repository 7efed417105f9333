"""Arrays with one entry per slot, which grow with the table."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from meshcore.arrays import Floats, Ints
from meshcore.geometry.transforms import IDENTITY
from renderer.scene.slots import Selection

_BLOCK = 2048  # matrices transposed at a time, so that they stay in cache


class Column:
    """One value per slot. It takes no memory until it is written, so unused features are free."""

    __slots__ = ("_default", "is_used", "values")

    def __init__(self, dtype: DTypeLike, default: ArrayLike = 0) -> None:
        self._default = np.array(default, dtype)
        self.is_used = False
        self.values: NDArray[Any] = np.broadcast_to(self._default, (0, *self._default.shape))

    def __getitem__(self, slots: Selection) -> Any:
        return self.values[slots]

    def __setitem__(self, slots: Selection, values: ArrayLike) -> None:
        if not self.is_used:
            if (self._default == values).all():
                return
            self.values, self.is_used = np.array(self.values, order="C"), True
        self.values[slots] = values

    def reset(self, slots: Selection) -> None:
        if self.is_used:
            self.values[slots] = self._default

    def grow(self, capacity: int) -> None:
        old = self.values
        self.values = np.broadcast_to(self._default, (capacity, *self._default.shape))
        if self.is_used:
            self.values = np.concatenate((old, self.values[len(old) :]))


class Transforms:
    """One affine matrix per slot, read and written as (4, 4) but stored as twelve long rows.

    Boxes are transformed row by row, so the one transposition is paid on the way in.
    """

    __slots__ = ("_rows",)

    def __init__(self) -> None:
        self._rows = np.empty((4, 3, 0))

    def rows(self, slots: Selection) -> Floats:
        """(4, 3, N): the matrices less their last column. Not to be written."""
        if isinstance(slots, np.ndarray):
            return self._rows.take(slots, axis=2)
        return self._rows[:, :, slots]

    def __getitem__(self, slots: Selection) -> Floats:
        rows = self.rows(slots)
        matrices = np.empty((4, 4, *rows.shape[2:]))
        matrices[:, :3], matrices[:3, 3], matrices[3, 3] = rows, 0.0, 1.0
        return matrices if rows.ndim == 2 else matrices.transpose(2, 0, 1)

    def places(self, slots: Ints) -> Floats:
        """(3, N): the translations alone."""
        places: Floats = self._rows[3].take(slots, axis=1)
        return places

    def __setitem__(self, slots: Selection, matrices: Floats) -> None:
        """One matrix for all of `slots`, or one for each."""
        if matrices.ndim == 2:
            self._rows.T[slots] = matrices[:, :3].T
        elif isinstance(slots, slice):
            run = self._rows[:, :, slots]
            for first in range(0, len(matrices), _BLOCK):
                block = slice(first, first + _BLOCK)
                run[:, :, block] = matrices[block, :, :3].transpose(1, 2, 0)
        else:
            self._rows[:, :, slots] = matrices[:, :, :3].transpose(1, 2, 0)

    def reset(self, slots: Selection) -> None:
        self[slots] = IDENTITY

    def grow(self, capacity: int) -> None:
        added = np.broadcast_to(IDENTITY[:, :3, None], (4, 3, capacity - self._rows.shape[2]))
        self._rows = np.concatenate((self._rows, added), axis=2, out=np.empty((4, 3, capacity)))
