"""The body of a binary PLY file."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints
from meshcore.errors import ModelError
from meshcore.formats.ply.header import Element, Header
from meshcore.formats.ply.table import Table
from meshcore.formats.runs import spans

_STRUCT_CODES = {"i1": "b", "i2": "h", "i4": "i", "i8": "q", "f2": "e", "f4": "f", "f8": "d"}
_STRUCT_CODES |= {"u1": "B", "u2": "H", "u4": "I", "u8": "Q"}


def read_binary(header: Header) -> dict[Element, Table]:
    tables, offset = {}, 0
    for element in header.elements:
        if element.count and element.properties:
            rows = _Rows(element, header.body[offset:], header.order)
            tables[element], size = rows.read_even() or rows.read_uneven()
            offset += size
    # A line ending after the last row is common.
    if bytes(header.body[offset:]).strip(b"\0 \r\n"):
        raise ModelError(f"it has {len(header.body) - offset:,} more bytes than its header lists")
    return tables


class _Rows:
    """One element, at the start of `body`. Reading gives its table and its size in bytes."""

    def __init__(self, element: Element, body: memoryview, order: str) -> None:
        self._element, self._body, self._order = element, body, order
        self._types = [np.dtype(order + each.code) for each in element.properties]
        self._lists = [each for each in element.properties if each.length_code]

    def read_even(self) -> tuple[Table, int] | None:
        """As strided views, if every row's lists are as long as the first row's."""
        count = self._element.count
        first_lengths, stride = self._walk(1)
        if count * stride > len(self._body):
            if not self._lists:
                raise self._element.truncated(len(self._body) // stride)
            return None

        def column(dtype: np.dtype[Any], offset: int) -> NDArray[Any]:
            return np.ndarray(count, dtype, self._body, offset, (stride,))

        table = Table(rows=np.ndarray((count, stride), np.uint8, self._body))
        offset, lengths = 0, iter(first_lengths)
        for each, dtype in zip(self._element.properties, self._types, strict=True):
            if not each.length_code:
                table.scalars.setdefault(each.name, column(dtype, offset))
                table.offsets.setdefault(each.name, offset)
                offset += dtype.itemsize
                continue
            length, stored = next(lengths), column(np.dtype(self._order + each.length_code), offset)
            if (stored.copy() != length).any():
                return None
            offset += stored.itemsize
            values = np.empty(0, dtype)
            if length:
                values = column(np.dtype(f"V{length * dtype.itemsize}"), offset).copy().view(dtype)
            table.lists.setdefault(each.name, (np.broadcast_to(length, count), values))
            offset += length * dtype.itemsize
        return table, count * stride

    def read_uneven(self) -> tuple[Table, int]:
        walked, size = self._walk(self._element.count)
        all_lengths = np.array(walked, np.intp).reshape(-1, len(self._lists))
        columns = iter(all_lengths.T)
        layout: list[tuple[int, Ints]] = [
            (np.dtype(each.length_code).itemsize, next(columns))
            if each.length_code
            else (0, np.ones(len(all_lengths), np.intp))
            for each in self._element.properties
        ]
        row_sizes = np.zeros(len(all_lengths), np.intp)
        for (prefix, lengths), dtype in zip(layout, self._types, strict=True):
            row_sizes += prefix + lengths * dtype.itemsize

        table, offsets = Table(), np.cumsum(row_sizes) - row_sizes
        for each, dtype, (prefix, lengths) in zip(
            self._element.properties, self._types, layout, strict=True
        ):
            places = spans(offsets + prefix, lengths * dtype.itemsize)
            values = np.frombuffer(self._body, np.uint8)[places].view(dtype)
            if each.length_code:
                table.lists.setdefault(each.name, (lengths, values))
            else:
                table.scalars.setdefault(each.name, values)
            offsets += prefix + lengths * dtype.itemsize
        return table, size

    def _walk(self, row_count: int) -> tuple[list[int], int]:
        """The length of each list in the first rows, and the size of those rows."""
        steps, gap = [], 0
        for each, dtype in zip(self._element.properties, self._types, strict=True):
            if each.length_code:
                prefix = struct.Struct(self._order + _STRUCT_CODES[each.length_code])
                steps.append((gap, prefix.unpack_from, prefix.size, dtype.itemsize))
            gap = 0 if each.length_code else gap + dtype.itemsize
        body, lengths, offset = self._body, [], 0
        for row in range(row_count):
            try:
                for before, unpack, prefix_size, item_size in steps:
                    length = int(unpack(body, offset + before)[0])
                    if length < 0:
                        raise ValueError
                    lengths.append(length)
                    offset += before + prefix_size + length * item_size
            except (struct.error, ValueError, OverflowError):
                raise self._element.truncated(row) from None
            offset += gap
            if offset > len(body):
                raise self._element.truncated(row)
        return lengths, offset
