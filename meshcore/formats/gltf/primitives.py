"""One mesh primitive: its geometry, skin weights and morph targets (section 3.7)."""

import re
from contextlib import nullcontext

import numpy as np

from meshcore.arrays import Floats32, Ints, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.attributes import Warn, repaired
from meshcore.formats.gltf import document as gltf
from meshcore.formats.gltf import topology
from meshcore.formats.gltf.accessors import Accessors, with_count
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.compression import DracoMesh, decode_draco, should_decode
from meshcore.formats.gltf.faults import declared_bounds
from meshcore.formats.gltf.materials import Materials
from meshcore.formats.gltf.vertex_attributes import VECTORS, VertexAttributes, dispensable
from meshcore.formats.messages import located
from meshcore.formats.source import Source
from meshcore.geometry.bounds import Bounds
from meshcore.mesh.dynamic import DynamicMesh
from meshcore.mesh.snapshot import MeshSnapshot
from meshcore.mesh.validation import CORNER_COUNTS
from meshcore.parts.part import Influences, Primitive

_JOINT_SET = re.compile(r"(?:JOINTS|WEIGHTS)_(\d{1,9})")
# The objects that describe a target, however few vertices it has.
_BYTES_PER_TARGET = 1024
# What early VRM exporters write for an attribute that a target lacks.
_ABSENT = -1
_NO_OFFSETS = Bounds((0, 0, 0), (0, 0, 0))


class Primitives:
    def __init__(
        self, accessors: Accessors, buffers: Buffers, materials: Materials, source: Source
    ) -> None:
        self._accessors = accessors
        self._buffers = buffers
        self._materials = materials
        self._source = source
        # In avatars, each material's primitive commonly has all the vertices and all the targets.
        self._targets: dict[tuple[int, tuple[int, ...]], Floats32] = {}

    def read(
        self, entry: gltf.Primitive, target_count: int, label: str, *, is_skinned: bool
    ) -> Primitive | None:
        """None if there is nothing to draw. `label` names the primitive in warnings."""

        def warn(sentence: str) -> None:
            self._source.warn(f"{label}: {sentence}")

        if "POSITION" not in entry.attributes:
            return None
        attributes = VertexAttributes(entry, self._draco(entry), self._accessors, warn)
        if attributes.count == 0:
            return None
        # Positions, normals, colours and UVs are copied into the mesh.
        self._source.budget.allocate(12 * attributes.count * min(len(entry.attributes), 5))
        kind, indices = topology.unrolled(*self._indices(entry, attributes))
        if spare := len(indices) % CORNER_COUNTS[kind]:
            warn(f"the last of its {kind} lacks a corner, and is left out.")
            indices = indices[:-spare]
        if len(indices) == 0:
            return None

        surface = self._materials.surface(None)
        with dispensable("material", warn):
            surface = self._materials.surface(entry.material)
        material, uvs, uvs1 = surface.fitted(attributes.uvs, warn)
        vertices = attributes.floats("POSITION", "VEC3")
        mesh = DynamicMesh(
            vertices,
            indices,
            normals=attributes.normals(vertices, indices if kind == "triangles" else None),
            colors=attributes.colors(),
            uvs=None if uvs is None else repaired(uvs, 0, "transformed UVs", warn),
            uvs1=uvs1,
            topology=kind,
        ).active
        influences = None
        with nullcontext() if is_skinned else dispensable("skinning", warn):
            influences = self._influences(entry, attributes)
        attributes.check_unread()

        self._source.budget.allocate(_BYTES_PER_TARGET * target_count)
        targets = [*entry.targets, *[{}] * (target_count - len(entry.targets))]
        positions = tuple(target.get("POSITION", _ABSENT) for target in targets)
        return Primitive(
            mesh,
            material,
            influences,
            morph_positions=self._offsets(positions, attributes.count) if targets else None,
            morph_normals=self._morph_normals(targets, mesh, warn),
            declared_bounds=self._declared(entry.attributes["POSITION"]),
            declared_morph_bounds=tuple(
                _NO_OFFSETS if index == _ABSENT else self._declared(index) for index in positions
            ),
        )

    def _morph_normals(
        self, targets: list[dict[str, int]], mesh: MeshSnapshot, warn: Warn
    ) -> Floats32 | None:
        """It also checks the targets' other attributes, which only other engines read."""
        for number, target in enumerate(targets):
            for name, index in target.items():
                if name not in ("POSITION", "NORMAL") and index != _ABSENT:
                    with dispensable(f"targets[{number}].{name}", warn):
                        self._accessors.check(index)
        normals = tuple(target.get("NORMAL", _ABSENT) for target in targets)
        if mesh.normals is not None and any(index != _ABSENT for index in normals):
            with dispensable("morphing of normals", warn):
                return self._offsets(normals, mesh.vertex_count)
        return None

    def _declared(self, index: int) -> Bounds | None:
        return declared_bounds(self._accessors.describe(index))

    def _draco(self, entry: gltf.Primitive) -> DracoMesh | None:
        draco = entry.extensions.draco
        has_fallback = (
            self._accessors.describe(entry.attributes["POSITION"]).buffer_view is not None
        )
        if draco is None or not should_decode("DracoPy", has_fallback=has_fallback):
            return None
        if "POSITION" not in draco.attributes and not has_fallback:
            raise ModelError("its Draco data has no POSITION")
        return decode_draco(self._buffers.view(draco.buffer_view), draco, self._source.budget)

    def _indices(self, entry: gltf.Primitive, attributes: VertexAttributes) -> tuple[int, Ints]:
        mode, indices = entry.mode, None
        if attributes.draco and attributes.draco.faces is not None:
            mode, indices = topology.TRIANGLES, attributes.draco.faces.ravel()
        elif entry.indices is not None:
            with located("indices"):
                indices = self._accessors.integers(entry.indices, "SCALAR")[:, 0]
        count = attributes.count if indices is None else len(indices)
        is_list = mode in (topology.POINTS, topology.LINES, topology.TRIANGLES)
        self._source.budget.allocate(count * (8 if is_list else 24))
        return mode, np.arange(count, dtype=np.uint32) if indices is None else indices

    def _influences(self, entry: gltf.Primitive, attributes: VertexAttributes) -> Influences | None:
        matches = (_JOINT_SET.fullmatch(name) for name in entry.attributes)
        sets = sorted({match[1] for match in matches if match}, key=int)
        if not sets:
            return None
        self._source.budget.allocate(attributes.count * 4 * len(sets) * limits.INFLUENCE_BYTES)
        joints, weights = [], []
        for number in sets:
            names = f"JOINTS_{number}", f"WEIGHTS_{number}"
            if not all(name in entry.attributes for name in names):
                raise ModelError(f"it has only one of {' and '.join(names)}")
            joints.append(attributes.integers(names[0], *VECTORS))
            weights.append(attributes.floats(names[1], *VECTORS))
            if joints[-1].shape != weights[-1].shape:
                raise ModelError(f"{' and '.join(names)} have different types")
        return Influences.normalized(np.hstack(joints), np.hstack(weights))

    def _offsets(self, accessors: tuple[int, ...], vertex_count: int) -> Floats32:
        """(targets, vertices, 3)."""
        key = vertex_count, accessors
        if key not in self._targets:
            with located("targets"):
                self._source.budget.allocate(12 * len(accessors) * vertex_count)
            offsets = np.zeros((len(accessors), vertex_count, 3), np.float32)
            for target, index in enumerate(accessors):
                if index != _ABSENT:
                    with located(f"targets[{target}]"):
                        values = self._accessors.floats(index, "VEC3")
                        offsets[target] = with_count(values, vertex_count, "POSITION")
            self._targets[key] = frozen(offsets)
        return self._targets[key]
