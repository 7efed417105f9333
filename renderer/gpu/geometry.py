"""The GPU's copy of one mesh or primitive."""

from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from meshcore.mesh.stream import Stream
from meshcore.parts.part import Influences, Primitive
from renderer.gpu.ownership import discard
from renderer.gpu.programs import Program
from renderer.gpu.textures import ArrayTexture

_ATTRIBUTES = {
    "vertices": "in_position",
    "normals": "in_normal",
    "colors": "in_color",
    "uvs": "in_uv",
}
_INSTANCE_ATTRIBUTES = {
    "in_column_x": 4,
    "in_column_y": 4,
    "in_column_z": 4,
    "in_tint_and_object": 4,
    "in_pose_and_copy": 2,
}
INSTANCE_WIDTH = sum(_INSTANCE_ATTRIBUTES.values())


def refill(buffer: moderngl.Buffer, data: NDArray[Any]) -> int:
    """Replace a buffer's contents without waiting for draws that still use them. Returns bytes."""
    buffer.orphan(data.nbytes)
    buffer.write(data)
    return data.nbytes


class _Mirror:
    """A buffer, and which version of which stream it holds."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.buffer = ctx.buffer(reserve=4, dynamic=True)
        self._holds: tuple[object, int] = None, 0

    def sync(self, stream: Stream) -> int:
        (lineage, version), uploaded = self._holds, 0
        if lineage is not stream.lineage:
            uploaded = refill(self.buffer, stream.array)
        elif version != stream.version:
            for first, stop in stream.changes_since(version):
                rows = stream.rows(first, stop)
                self.buffer.write(rows, offset=first * rows.strides[0])
                uploaded += rows.nbytes
        self._holds = stream.lineage, stream.version
        return uploaded


class Geometry:
    def __init__(self, ctx: moderngl.Context, instances: moderngl.Buffer) -> None:
        self._ctx = ctx
        self._instances = instances
        self._mirrors: dict[str, _Mirror] = {}
        self._widths: dict[str, tuple[int, ...]] = {}
        self._arrays: dict[Program, moderngl.VertexArray] = {}
        self.influences = ArrayTexture(ctx)
        self.influence_pairs = 0
        self.morphs = ArrayTexture(ctx)
        self._has_morphs = False

    def sync(self, streams: Mapping[str, Stream]) -> int:
        """Upload what differs from last time. Returns the number of bytes."""
        widths = {name: stream.shape[1:] for name, stream in streams.items()}
        if widths != self._widths:
            self._release_arrays()
            for name in self._widths.keys() - widths.keys():
                discard(self._mirrors.pop(name).buffer)
            for name in widths.keys() - self._widths.keys():
                self._mirrors[name] = _Mirror(self._ctx)
            self._widths = widths
        return sum(self._mirrors[name].sync(stream) for name, stream in streams.items())

    def sync_deformation(self, primitive: Primitive) -> int:
        """Upload a primitive's influences and morph targets, which never change, once."""
        uploaded = 0
        if primitive.influences and not self.influence_pairs:
            pairs = _influence_pairs(primitive.influences)
            uploaded += self.influences.write(pairs)
            self.influence_pairs = pairs.shape[1] // 2
        if primitive.morph_positions is not None and not self._has_morphs:
            layers = [
                a for a in (primitive.morph_positions, primitive.morph_normals) if a is not None
            ]
            texels = np.zeros((*layers[0].shape[:2], len(layers), 4), np.float32)
            for layer, offsets in enumerate(layers):
                texels[:, :, layer, :3] = offsets
            uploaded += self.morphs.write(texels)
            self._has_morphs = True
        return uploaded

    def vertex_array(self, program: Program) -> moderngl.VertexArray:
        if program not in self._arrays:
            for released in [each for each in self._arrays if each.is_released]:
                discard(self._arrays.pop(released))
            content: list[tuple[Any, ...]] = [
                (self._mirrors[name].buffer, f"{self._widths[name][0]}f", attribute)
                for name, attribute in _ATTRIBUTES.items()
                if name in self._mirrors and attribute in program.attributes
            ]
            if used := [name for name in _INSTANCE_ATTRIBUTES if name in program.attributes]:
                layout = " ".join(
                    f"{width}f" if name in used else f"{width}x4"
                    for name, width in _INSTANCE_ATTRIBUTES.items()
                )
                content.append((self._instances, f"{layout}/i", *used))
            indices = self._mirrors.get("indices")
            self._arrays[program] = self._ctx.vertex_array(
                program.gl, content, index_buffer=indices.buffer if indices else None
            )
        return self._arrays[program]

    def release(self) -> None:
        self._release_arrays()
        for mirror in self._mirrors.values():
            discard(mirror.buffer)
        self.influences.release()
        self.morphs.release()

    def _release_arrays(self) -> None:
        while self._arrays:
            discard(self._arrays.popitem()[1])


def _influence_pairs(influences: Influences) -> NDArray[np.float32]:
    """(V, an even K, 2): each vertex's (binding, weight), heaviest first, less unused slots."""
    count = int(np.count_nonzero(influences.weights, axis=1).max())
    order = np.argsort(-influences.weights, axis=1)[:, :count]
    pairs = np.zeros((len(order), count + count % 2, 2), np.float32)
    pairs[:, :count, 0] = np.take_along_axis(influences.bindings, order, axis=1)
    pairs[:, :count, 1] = np.take_along_axis(influences.weights, order, axis=1)
    return pairs
