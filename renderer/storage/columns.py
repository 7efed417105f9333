"""Arrays with one entry per row of a table, which grow with the table."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from meshcore.arrays import Floats, Ints
from meshcore.geometry.transforms import IDENTITY
from meshcore.kernels.boxes import store_transforms
from renderer.storage.atomic import commit
from renderer.storage.slots import Selection

_MANY = np.ndarray, tuple
_MOST_ROWS_DOUBLED = 2048


class Column:
    """One value per row. It takes no memory until it is written, so unused features are free.

    Numbers that index other columns are `np.intp`: NumPy converts any other kind at every use.
    """

    __slots__ = ("default", "is_used", "values")

    def __init__(self, dtype: DTypeLike, default: Any = 0) -> None:
        self.default = np.array(default, dtype)
        self.is_used = False
        self.values: NDArray[Any] = np.broadcast_to(self.default, (0, *self.default.shape))

    def __getitem__(self, rows: Selection) -> Any:
        return self.values[rows]

    def take(self, rows: Ints) -> NDArray[Any]:
        """`self[rows]`, but several times as fast where each value is an array."""
        return self.values.take(rows, axis=0) if self.is_used else self.values[rows]

    def __setitem__(self, rows: Selection, values: ArrayLike) -> None:
        if not self.is_used:
            if isinstance(values, _MANY) or self.default.ndim:
                if (self.default == values).all():
                    return
            elif self.default.item() == values:
                return
            self.writable()
        self.values[rows] = values

    def writable(self) -> NDArray[Any]:
        """`values`, to write into until the table next grows."""
        if not self.is_used:
            self.values = np.array(self.values, order="C")
            self.is_used = True
        return self.values

    def reset(self, rows: Selection) -> None:
        if self.is_used:
            self.values[rows] = self.default[()]  # an object column must not get a 0-d array

    def grown(self, capacity: int) -> NDArray[Any]:
        defaults = np.broadcast_to(self.default, (capacity, *self.default.shape))
        old = self.values
        return np.concatenate((old, defaults[len(old) :])) if self.is_used else defaults


class Transforms:
    """One affine matrix per row, read and written as (4, 4) but stored as twelve long arrays.

    Boxes are transformed array by array, so the one transposition is paid on the way in.
    """

    __slots__ = ("values",)

    def __init__(self) -> None:
        #: (4, 3, capacity): the matrices less their constant last column.
        self.values: Floats = np.empty((4, 3, 0))

    def take(self, rows: Ints) -> Floats:
        """(4, 3, N): a copy."""
        return self.values.take(rows, axis=2)

    def __setitem__(self, rows: Selection, matrices: NDArray[Any]) -> None:
        """One (4, 4) matrix for all of `rows`, or one for each."""
        if matrices.ndim == 2:
            self.values.T[rows] = matrices[:, :3].T
        else:
            assert not isinstance(rows, int)
            store_transforms(matrices, self.values, rows)

    def reset(self, rows: Selection) -> None:
        self[rows] = IDENTITY

    def grown(self, capacity: int) -> Floats:
        added = np.broadcast_to(IDENTITY[:, :3, None], (4, 3, capacity - self.values.shape[2]))
        return np.concatenate((self.values, added), axis=2, out=np.empty((4, 3, capacity)))


def as_matrices(transforms: Floats) -> Floats:
    """From (4, 3, N) to (N, 4, 4)."""
    matrices = np.zeros((transforms.shape[2], 4, 4))
    matrices[:, :, :3], matrices[:, 3, 3] = transforms.transpose(2, 0, 1), 1.0
    return matrices


def chained(first: Floats, then: Floats) -> Floats:
    """(4, 3, N): the transforms that apply `first` and then `then`, both (4, 3, N)."""
    product: Floats = first[:, :1] * then[0]
    product += first[:, 1:2] * then[1]
    product += first[:, 2:] * then[2]
    product[3] += then[3]
    return product


class ColumnSet:
    """A table: every `Column` or `Transforms` attribute of a subclass grows together."""

    capacity = 0

    def columns(self) -> list[Column | Transforms]:
        return [each for each in vars(self).values() if isinstance(each, Column | Transforms)]

    def reserve(self, row_count: int) -> None:
        """Make room for this many rows. A large table grows by an eighth, to save memory."""
        if row_count > self.capacity:
            step = max(self.capacity // 8, min(self.capacity, _MOST_ROWS_DOUBLED), 64)
            self.grow(max(row_count, self.capacity + step))

    def grow(self, capacity: int) -> None:
        steps = [partial(setattr, each, "values", each.grown(capacity)) for each in self.columns()]
        commit(*steps, partial(setattr, self, "capacity", capacity))
