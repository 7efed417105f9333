"""Typed arrays from buffer views (section 3.6.2). Arrays are shared between users: read only."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats32, frozen
from meshcore.errors import ModelError
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.document import Accessor, Document, Sparse
from meshcore.formats.limits import Budget
from meshcore.formats.messages import item, located, quoted

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
# MAT2 and MAT3, whose columns are padded, hold nothing that we read.
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, document: Document, buffers: Buffers, budget: Budget) -> None:
        self._document = document
        self._buffers = buffers
        self._budget = budget
        self._arrays: dict[int, NDArray[Any]] = {}
        self._finite: set[int] = set()

    def describe(self, index: int) -> Accessor:
        return item(self._document.accessors, index, "accessors")

    def floats(
        self, index: int, *types: str, decoded: NDArray[Any] | None = None, finite: bool = True
    ) -> Floats32:
        """(count, width), dequantised. `decoded` stands in for the accessor's bytes."""
        values = self.stored(index, *types, decoded=decoded, finite=finite)
        accessor = self.describe(index)
        with located(f"accessors[{index}]"):
            # The accessor decides, since the Draco decoder returns integer positions as floats.
            if values.dtype == np.float32 == _dtype(accessor.component_type):
                return values
            self._budget.allocate(4 * values.size)
            return dequantized(values, accessor)

    def integers(
        self, index: int, *types: str, decoded: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """(count, width). Floats will do if they are whole, as some exporters write joints."""
        values = self.stored(index, *types, decoded=decoded)
        if values.dtype.kind != "f":
            return values
        if (values != np.floor(values)).any() or (np.abs(values) > 2**24).any():
            raise ModelError(f"accessors[{index}]: it should hold whole numbers, but has others")
        return values.astype(np.int32)

    def stored(
        self, index: int, *types: str, decoded: NDArray[Any] | None = None, finite: bool = True
    ) -> NDArray[Any]:
        """(count, width), in the file's own component type. With `finite`, NaN is refused."""
        accessor = self.describe(index)
        with located(f"accessors[{index}]"):
            if accessor.type not in types:
                shown = accessor.type if accessor.type.isalnum() else quoted(accessor.type)
                raise ModelError(f"its type is {shown}, but should be {' or '.join(types)}")
            if decoded is not None and decoded.shape[1:] != (_WIDTHS[accessor.type],):
                raise ModelError(f"its Draco data is not of type {accessor.type}")
            if decoded is None and index not in self._arrays:
                self._arrays[index] = frozen(self._read(accessor))
            values = self._arrays[index] if decoded is None else decoded
            if finite and (decoded is not None or index not in self._finite):
                _require_finite(values)
                self._finite.update([index] if decoded is None else [])
        return values

    def check(self, index: int, decoded: NDArray[Any] | None = None) -> None:
        """Hold an accessor that we have no use for to the same rules as the rest."""
        accessor = self.describe(index)
        has_data = accessor.buffer_view is not None or accessor.sparse or decoded is not None
        if has_data and accessor.type not in ("MAT2", "MAT3"):
            self.stored(index, *_WIDTHS, decoded=decoded)

    def _read(self, accessor: Accessor) -> NDArray[Any]:
        dtype, shape = _dtype(accessor.component_type), (accessor.count, _WIDTHS[accessor.type])
        base = None
        if accessor.buffer_view is not None:
            base = self._elements(accessor.buffer_view, accessor.byte_offset, shape, dtype)
        self._budget.allocate(shape[0] * shape[1] * dtype.itemsize)
        values = np.zeros(shape, dtype) if base is None else base.copy()
        if accessor.sparse:
            with located("sparse"):
                self._substitute(values, accessor.sparse)
        return values

    def _substitute(self, values: NDArray[Any], sparse: Sparse) -> None:
        if sparse.count > len(values):
            raise ModelError(f"it replaces {sparse.count:,} elements of only {len(values):,}")
        where, what, dtype = sparse.indices, sparse.values, _dtype(sparse.indices.component_type)
        if dtype.kind == "f":
            raise ModelError("its indices are not integers")
        rows = self._elements(where.buffer_view, where.byte_offset, (sparse.count, 1), dtype)[:, 0]
        if len(outside := rows[(rows < 0) | (rows >= len(values))]):
            raise ModelError(f"index {outside[0]} is past the accessor's {len(values):,} elements")
        shape = sparse.count, values.shape[1]
        values[rows] = self._elements(what.buffer_view, what.byte_offset, shape, values.dtype)

    def _elements(
        self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any]
    ) -> NDArray[Any]:
        """A window on a buffer view, which allocates nothing."""
        data, size = self._buffers.view(view), shape[1] * dtype.itemsize
        stride = self._document.buffer_views[view].byte_stride or size
        if stride < size:
            raise ModelError(
                f"its elements take {size} bytes, but the byteStride of bufferViews[{view}] is "
                f"{stride}"
            )
        if shape[0] == 0:
            return np.empty(shape, dtype)
        end = offset + stride * (shape[0] - 1) + size
        if end > len(data):
            raise ModelError(
                f"its {shape[0]:,} elements end at byte {end:,} of bufferViews[{view}], which has "
                f"only {len(data):,}"
            )
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))


def dequantized(values: NDArray[Any], accessor: Accessor) -> Floats32:
    """Stored values as the numbers they stand for (section 3.11 has the formulas)."""
    result, dtype = values.astype(np.float32), _dtype(accessor.component_type)
    if accessor.normalized and dtype.kind != "f":
        result /= np.iinfo(dtype).max
        np.maximum(result, -1, out=result)
    return result


def with_count(values: NDArray[Any], count: int, reference: str) -> NDArray[Any]:
    if len(values) != count:
        raise ModelError(f"it has {len(values):,} elements, but {reference} has {count:,}")
    return values


def _dtype(component_type: int) -> np.dtype[Any]:
    if component_type not in _DTYPES:
        raise ModelError(f"{component_type} is not a componentType")
    return np.dtype(_DTYPES[component_type])


def _require_finite(values: NDArray[Any]) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values).all(axis=1)))
        raise ModelError(f"element {row} is not finite: {values[row].tolist()}")
