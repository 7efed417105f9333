"""Packs arrays and a glTF document into one GLB file (glTF 2.0, sections 3.6 and 4.4)."""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963

_COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}
_ELEMENT_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


class GlbWriter:
    def __init__(self) -> None:
        self._binary = bytearray()
        self._views: list[Json] = []
        self._accessors: list[Json] = []

    def add(self, array: NDArray[Any], target: int | None = None, normalized: bool = False) -> int:
        """Store `array`, one element per row, and return its accessor's index."""
        array = array.astype("<f4") if array.dtype.kind == "f" else array
        flags = {"normalized": True} if normalized else {}
        return self._add_accessor(array, {"bufferView": self._add_view(array, target), **flags})

    def add_sparse(self, array: NDArray[np.float64]) -> int:
        """Store only the rows of `array` that are not zero."""
        values = array.astype("<f4")
        # A sparse accessor may not be empty, and some importers dislike one with no data at all.
        rows = np.flatnonzero(values.any(axis=1)) if values.any() else np.array([0])
        sparse = {
            "count": len(rows),
            "indices": {
                "bufferView": self._add_view(rows.astype("<u2")),
                "componentType": _COMPONENT_TYPES["uint16"],
            },
            "values": {"bufferView": self._add_view(values[rows])},
        }
        return self._add_accessor(values, {"sparse": sparse})

    def pack(self, document: Json) -> bytes:
        storage = {
            "accessors": self._accessors,
            "bufferViews": self._views,
            "buffers": [{"byteLength": len(self._binary)}],
        }
        text = json.dumps(document | storage, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._binary), b"BIN") + self._binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def _add_view(self, array: NDArray[Any], target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": array.nbytes}
        self._views.append(view | ({"target": target} if target else {}))
        self._binary += array.tobytes() + bytes(-array.nbytes % 4)
        return len(self._views) - 1

    def _add_accessor(self, array: NDArray[Any], storage: Json) -> int:
        accessor = storage | {
            "componentType": _COMPONENT_TYPES[array.dtype.name],
            "type": _ELEMENT_TYPES[array.shape[1:]],
            "count": len(array),
        }
        # Positions and key times must state their range; they are all scalar or VEC3 floats.
        if array.dtype.kind == "f" and array.shape[1:] in ((), (3,)):
            rows = array.reshape(len(array), -1)
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self._accessors.append(accessor)
        return len(self._accessors) - 1
