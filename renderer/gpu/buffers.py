"""Vertex buffers: keeping them up to date, and binding them to a program."""

from collections.abc import Callable, Iterable
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from meshcore.mesh.stream import Stream
from renderer.gpu.ownership import discard
from renderer.gpu.programs import Program

#: Which version of which stream a buffer holds.
Held = tuple[object, int]
NOTHING_HELD: Held = None, 0


def refill(buffer: moderngl.Buffer, data: NDArray[Any] | bytes) -> int:
    """Replace a buffer's contents without waiting for draws that still use them. Returns bytes."""
    size = data.nbytes if isinstance(data, np.ndarray) else len(data)
    buffer.orphan(max(size, 4))
    buffer.write(data)
    return size


def write_edits(buffer: moderngl.Buffer, stream: Stream, version: int, first_row: int = 0) -> int:
    """Upload the rows edited since `version` of the same stream. Returns the number of bytes."""
    size = 0
    for first, stop in stream.changes_since(version):
        rows = stream.rows(first, stop)
        buffer.write(rows, offset=(first_row + first) * rows.strides[0])
        size += rows.nbytes
    return size


class VertexArrays:
    """One vertex array per program, over one set of buffers."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._arrays: dict[Program, moderngl.VertexArray] = {}

    def get(
        self,
        program: Program,
        attributes: Callable[[], Iterable[tuple[str, int, moderngl.Buffer]]],
        indices: moderngl.Buffer | None,
    ) -> moderngl.VertexArray:
        """`attributes` gives each stream's name, its width in floats, and its buffer."""
        if (array := self._arrays.get(program)) is None:
            for released in [each for each in self._arrays if each.is_released]:
                discard(self._arrays.pop(released))
            content = [
                (buffer, f"{width}f", glsl_name)
                for name, width, buffer in attributes()
                for glsl_name, stream in program.streams.items()
                if stream == name
            ]
            array = self._ctx.vertex_array(program.gl, content, index_buffer=indices)
            self._arrays[program] = array
        return array

    def release(self) -> None:
        while self._arrays:
            discard(self._arrays.popitem()[1])
