"""Putting FBX meshes on their nodes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from meshcore.animation.clip import Clip
from meshcore.animation.rig import Node
from meshcore.arrays import Bools, Floats
from meshcore.formats.fbx import records
from meshcore.formats.fbx.deformers import Channel, matrices
from meshcore.formats.fbx.materials import Materials
from meshcore.formats.fbx.meshes import Mesh
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.geometry.transforms import compose
from meshcore.model.origin import helper_name
from meshcore.parts.part import Part

#: How far two placements of a mesh may differ, as a share of its scale, and count as one.
_SAME_PLACE = 1e-3


class Parts:
    """The scene's parts, and its nodes with the morph weights and offsets that those need."""

    def __init__(self, scene: records.Scene, nodes: list[Node], source: Source) -> None:
        self.nodes = nodes
        self.parts: list[Part] = []
        #: For each mesh with blend shapes, the nodes that hold its weights, and its channels.
        self.morphed: defaultdict[int, dict[int, list[Channel]]] = defaultdict(dict)
        self._scene, self._source = scene, source
        self._materials = Materials(scene, source)
        self._meshes: dict[int, Mesh] = {}
        self._made_visible = {node for stack in scene["stacks"] for node in stack["made_visible"]}
        for index, record in enumerate(scene["nodes"]):
            if record["mesh"] is not None:
                name = record["name"] or nodes[index].name
                with located(f"the mesh of {quoted(name)}"):
                    self._place(index, record["mesh"], name)

    def warn_of_moved_skins(self, clips: Sequence[Clip]) -> None:
        """Maya moves a skinned mesh by its node as well as its joints. Here only joints count."""
        skinned = {part.node: part for part in self.parts if part.skin}
        uses = Counter(part.mesh_index for part in skinned.values())
        moving = {
            track.node
            for clip in (clips if skinned else ())
            for track in clip.tracks
            if track.channel != "weights" and not _are_alike(track.values, track.values[:1]).all()
        }
        for node, part in skinned.items():
            clusters = self._scene["meshes"][part.mesh_index]["clusters"]
            joints = {joint for each in clusters if (joint := each["joint"]) is not None}
            # What moves the joints too, as a character's top node does, is not applied twice.
            shared = self._with_ancestors(joints)
            placed = matrices([self._scene["nodes"][node]["scene_from_mesh"]])
            bound = np.concatenate(
                [
                    matrices([each["joint_from_mesh"]]) @ matrices([each["bound"], each["at_rest"]])
                    for each in clusters
                ]
            )
            if uses[part.mesh_index] > 1:
                cause = "it is skinned and has several instances"
            elif (self._with_ancestors([node]) - shared) & moving or not _are_alike(
                bound, placed
            ).any():
                cause = "its node moves after the skin was bound"
            else:
                continue
            self._meshes[part.mesh_index].warn(
                f"{cause}. Maya applies the node's transform on top of the skin; cullproof follows "
                "the joints alone, as glTF does."
            )

    def _place(self, index: int, mesh_index: int, name: str) -> None:
        record = self._scene["nodes"][index]
        if mesh_index not in self._meshes:
            stored = self._scene["meshes"][mesh_index]
            self._meshes[mesh_index] = Mesh(stored, name, self._materials, self._source)
        mesh = self._meshes[mesh_index]
        if not mesh.slots:
            mesh.warn("it is left out, as it has no faces.")
            return

        node, skin = index, None
        if mesh.weights:
            skin = mesh.weights.skin(index, compose(mesh.offset))
        elif mesh.offset.any():
            node = len(self.nodes)
            self.nodes.append(Node(helper_name(name, "offset"), index, tuple(mesh.offset.tolist())))
        if mesh.channels:
            weights = tuple(w for each in mesh.channels for w in each.rest_weights.tolist())
            names = tuple(name for each in mesh.channels for name in each.names)
            self.nodes[node] = replace(self.nodes[node], weights=weights, target_names=names)
            self.morphed[mesh_index][node] = mesh.channels

        is_hidden = record["is_hidden"] and self._made_visible.isdisjoint(
            self._with_ancestors([index])
        )
        materials = dict(enumerate(record["materials"]))
        for number, slot in enumerate(mesh.slots):
            material = materials.get(slot, materials.get(0))
            label = "" if material is None else self._materials.name(material)
            suffix = "" if len(mesh.slots) == 1 else f" ({label})" if label else f".{number}"
            primitive = mesh.primitive(slot, material)
            part = Part(
                name + suffix, node, primitive, mesh_index, number, skin, is_hidden=is_hidden
            )
            self._source.budget.spend_on(part)
            self.parts.append(part)

    def _with_ancestors(self, nodes: Iterable[int]) -> set[int]:
        found: set[int] = set()
        node: int | None
        for node in nodes:
            while node is not None and node not in found:
                found.add(node)
                node = self.nodes[node].parent
        return found


def _are_alike(rows: Floats, reference: Floats) -> Bools:
    """For each of `rows`, whether it is the one row of `reference`, near enough."""
    errors: Floats = np.abs(rows - reference).reshape(len(rows), -1).max(axis=1)
    return np.less_equal(errors, _SAME_PLACE * float(np.abs(reference).max()))
