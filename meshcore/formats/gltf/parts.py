"""Putting meshes on nodes, with their skins (section 3.7.3) or their instances."""

from collections import Counter

import numpy as np

from meshcore.arrays import Floats, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.gltf import document as gltf
from meshcore.formats.gltf.accessors import Accessors, with_count
from meshcore.formats.gltf.meshes import Meshes
from meshcore.formats.gltf.nodes import affine
from meshcore.formats.messages import item, located, quoted
from meshcore.formats.source import Source
from meshcore.geometry.transforms import IDENTITY, compose
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Influences, Part, Skin

_INSTANCE_TYPES = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3"}


class Parts:
    def __init__(
        self, document: gltf.Document, accessors: Accessors, meshes: Meshes, source: Source
    ) -> None:
        self._document = document
        self._accessors = accessors
        self._meshes = meshes
        self._source = source
        self._skins: dict[int, Skin] = {}

    def of_node(self, index: int, *, is_hidden: bool) -> list[Part]:
        node = self._document.nodes[index]
        if node.mesh is None:
            return []
        mesh, primitives = self._document.meshes[node.mesh], self._meshes.primitives(node.mesh)
        name = node.name or mesh.name or numbered_name(index)
        parts, uses = [], Counter(each.material for each in mesh.primitives)
        with located(f"nodes[{index}]"):
            skin = None if node.skin is None else self._skin(node.skin)
            copies = self._copies(node, name)
            if copies is not None and len(copies) == 0:
                return []
            for number, primitive in primitives.items():
                part_name = f"{name}{self._suffix(mesh, number, uses)}"
                if skin and primitive.influences:
                    with located(f"meshes[{node.mesh}].primitives[{number}]"):
                        _check_joints(primitive.influences, skin, f"skins[{node.skin}]")
                elif skin:
                    self._source.warn(
                        f"{quoted(part_name)} has a skin but no weights, so it moves with its node."
                    )
                part_skin = skin if primitive.influences else None
                parts.append(
                    Part(
                        part_name, index, primitive, node.mesh, number, part_skin, copies, is_hidden
                    )
                )
                self._source.budget.spend_on(parts[-1])
        return parts

    def _skin(self, index: int) -> Skin:
        if index not in self._skins:
            entry = item(self._document.skins, index, "skins")
            with located(f"skins[{index}]"):
                for joint in entry.joints:
                    item(self._document.nodes, joint, "nodes")
                binds = self._inverse_binds(entry)
            # Only a hint, which some exporters fill with -1.
            is_node = entry.skeleton is not None and 0 <= entry.skeleton < len(self._document.nodes)
            joints = frozen(np.array(entry.joints, np.intp))
            self._skins[index] = Skin(joints, frozen(binds), entry.skeleton if is_node else None)
        return self._skins[index]

    def _inverse_binds(self, entry: gltf.Skin) -> Floats:
        count = len(entry.joints)
        self._source.budget.allocate(limits.MATRIX_BYTES * count)
        if entry.inverse_bind_matrices is None:
            return np.tile(IDENTITY, (count, 1, 1))
        with located("inverseBindMatrices"):
            rows = self._accessors.floats(entry.inverse_bind_matrices, "MAT4")
            if len(rows) < count:
                raise ModelError(f"there are only {len(rows)} matrices for {count} joints")
            return affine(rows[:count].reshape(-1, 4, 4).astype(np.float64))

    def _suffix(self, mesh: gltf.Mesh, number: int, uses: Counter[int | None]) -> str:
        """Artists know a mesh's primitives by their materials, where those tell them apart."""
        if len(mesh.primitives) == 1:
            return ""
        index = mesh.primitives[number].material
        is_alone = uses[index] == 1
        materials = self._document.materials
        material = materials[index].name if index is not None and index < len(materials) else None
        return f" ({material})" if material and is_alone else f".{number}"

    def _copies(self, node: gltf.Node, name: str) -> Floats | None:
        instancing = node.extensions.instancing
        if instancing is None or not instancing.attributes:
            return None
        if node.skin is not None:
            self._source.warn(f"{quoted(name)} is skinned, so its GPU instancing is ignored.")
            return None
        with located("EXT_mesh_gpu_instancing"):
            first, accessor = next(iter(instancing.attributes.items()))
            count = self._accessors.describe(accessor).count
            limits.INSTANCES.check(count)
            self._source.budget.allocate(limits.MATRIX_BYTES * count)
            channels = {"translation": np.zeros((count, 3), np.float32)}
            for key, kind in _INSTANCE_TYPES.items():
                if key in instancing.attributes:
                    with located(key):
                        values = self._accessors.floats(instancing.attributes[key], kind)
                        channels[key.lower()] = with_count(values, count, quoted(first))
        return frozen(compose(**channels))


def _check_joints(influences: Influences, skin: Skin, skin_place: str) -> None:
    """Slots without weight are not checked, since exporters fill them with anything."""
    used = influences.used_joints
    if used[0] < 0 or used[-1] >= len(skin.joints):
        joint = used[0] if used[0] < 0 else used[-1]
        vertex = np.argmax(((influences.joints == joint) & (influences.weights > 0)).any(axis=1))
        raise ModelError(
            f"vertex {vertex} is weighted to joint {joint}, but {skin_place} has only "
            f"{len(skin.joints)} joints"
        )
