"""The rows of one element of a PLY file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints


@dataclass
class Table:
    #: By property, one value for each row.
    scalars: dict[str, NDArray[Any]] = field(default_factory=dict)
    #: By property, each row's length, and all the rows' values end to end.
    lists: dict[str, tuple[Ints, NDArray[Any]]] = field(default_factory=dict)
    #: Where all rows are of one size: their bytes, and the offset of each scalar among them.
    rows: NDArray[np.uint8] | None = None
    offsets: dict[str, int] = field(default_factory=dict)

    def columns(self, names: Sequence[str]) -> NDArray[Any] | None:
        """Those scalars side by side, or None if one is absent."""
        if not self.scalars.keys() >= set(names):
            return None
        columns = [self.scalars[name] for name in names]
        dtype = columns[0].dtype
        if self.rows is not None and all(each.dtype == dtype for each in columns):
            start, size = self.offsets[names[0]], dtype.itemsize * len(names)
            if [self.offsets[name] for name in names] == list(
                range(start, start + size, dtype.itemsize)
            ):
                # Neighbours in the file are copied a row at a time, which is several times faster.
                packed = self.rows[:, start : start + size].view(f"V{size}")
                return np.ascontiguousarray(packed).view(dtype)
        return np.stack(columns, axis=1)

    def floats(self, names: Sequence[str]) -> NDArray[Any] | None:
        """`columns`, as floats that hold them exactly."""
        if (values := self.columns(names)) is None:
            return None
        return values.astype(np.result_type(values.dtype, np.float32), copy=False)
