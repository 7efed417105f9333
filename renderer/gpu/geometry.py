"""The GPU's copy of a mesh that has buffers of its own: a large, skinned or morphed one."""

from collections.abc import Mapping

import moderngl
import numpy as np
from numpy.typing import NDArray

from meshcore.mesh.stream import Stream
from meshcore.parts.part import Influences, Primitive
from renderer.gpu.buffers import NOTHING_HELD, Held, VertexArrays, refill, write_edits
from renderer.gpu.ownership import discard
from renderer.gpu.programs import Program
from renderer.gpu.textures import ArrayTexture


class Geometry:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._held: dict[str, Held] = {}
        self._widths: dict[str, tuple[int, ...]] = {}
        self._arrays = VertexArrays(ctx)
        self.vertex_count = 0
        self.influences = ArrayTexture(ctx)
        self.influence_pairs = 0
        self.morphs = ArrayTexture(ctx)
        self._has_morphs = False

    def upload(self, streams: Mapping[str, Stream]) -> int:
        """Upload what differs from last time. Returns the number of bytes."""
        widths = {name: stream.shape[1:] for name, stream in streams.items()}
        if widths != self._widths:
            self._arrays.release()
            for name in self._buffers.keys() - widths.keys():
                self._held.pop(name, None)
                discard(self._buffers.pop(name))
            for name in widths.keys() - self._buffers.keys():
                self._buffers[name] = self._ctx.buffer(reserve=4, dynamic=True)
            self._widths = widths
        size = 0
        for name, stream in streams.items():
            lineage, version = self._held.pop(name, NOTHING_HELD)
            if lineage is not stream.lineage:
                size += refill(self._buffers[name], stream.array)
            elif version != stream.version:
                size += write_edits(self._buffers[name], stream, version)
            self._held[name] = stream.lineage, stream.version
        self.vertex_count = len(streams["vertices"])
        return size

    def upload_deformation(self, primitive: Primitive) -> int:
        """Upload a primitive's influences and morph targets, which never change, once."""
        size = 0
        if primitive.influences and not self.influence_pairs:
            pairs = _influence_pairs(primitive.influences)
            size += self.influences.write(pairs)
            self.influence_pairs = pairs.shape[1] // 2
        if primitive.morph_positions is not None and not self._has_morphs:
            layers = [
                a for a in (primitive.morph_positions, primitive.morph_normals) if a is not None
            ]
            texels = np.zeros((*layers[0].shape[:2], len(layers), 4), np.float32)
            for layer, offsets in enumerate(layers):
                texels[:, :, layer, :3] = offsets
            size += self.morphs.write(texels)
            self._has_morphs = True
        return size

    def vertex_array(self, program: Program) -> moderngl.VertexArray:
        return self._arrays.get(program, self._attributes, self._buffers.get("indices"))

    def release(self) -> None:
        self._arrays.release()
        while self._buffers:
            discard(self._buffers.popitem()[1])
        self.influences.release()
        self.morphs.release()

    def _attributes(self) -> list[tuple[str, int, moderngl.Buffer]]:
        return [
            (name, width[0], self._buffers[name]) for name, width in self._widths.items() if width
        ]


def _influence_pairs(influences: Influences) -> NDArray[np.float32]:
    """(V, an even K, 2): each vertex's (binding, weight), heaviest first, less unused slots."""
    count = int(np.count_nonzero(influences.weights, axis=1).max())
    order = np.argsort(-influences.weights, axis=1)[:, :count]
    pairs = np.zeros((len(order), count + count % 2, 2), np.float32)
    pairs[:, :count, 0] = np.take_along_axis(influences.bindings, order, axis=1)
    pairs[:, :count, 1] = np.take_along_axis(influences.weights, order, axis=1)
    return pairs
