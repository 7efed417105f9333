"""Finding which nodes of a coarse level of detail stand for which of the finest level.

Tools that make levels round transforms, renumber nodes, and move a mesh onto a new child node.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from meshcore.animation.rig import Node
from meshcore.model.model import Model
from meshcore.model.node_matching import skin_joints
from meshcore.model.origin import numbered_name

#: From the numbers of a coarse level's nodes to those of the finest's.
Twins = dict[int, int]

# The share by which two exports of one transform may differ. Float32 matrices lose about 1e-7.
_SAME_PLACE = 1e-4
_SAME_POINT = 1e-7  # metres
# It may come before a copy's number or a material: "Door_LOD1.001", "Door_LOD1 (Oak_LOD1)".
_LEVEL_MARK = re.compile(r"[ _.-]LOD\d+(?=$|[ .)])", re.IGNORECASE)


class _Unlikeness(NamedTuple):
    """How two nodes that no name pairs differ, with the weightiest way first."""

    joints_beneath: int
    in_place: bool
    #: Counts only if the coarse level has clips of its own.
    in_being_animated: bool
    nodes_beneath: int
    in_number: bool


def without_level_marks(name: str) -> str:
    return _LEVEL_MARK.sub("", name)


def twin_nodes(finest: Model, model: Model) -> Twins:
    """For each node of `model` that can take its transform from a node of `finest`, that node.

    A joint or an animated node goes by its name alone. Any other must also be in the same place,
    since two props may each have a "Cube". Nodes without names go by their place in the tree, and
    renamed ones by their morph targets.
    """
    matching = _Matching(_Tree(finest), _Tree(model))
    for depth in range(int(model.rig.depths.max(initial=-1)) + 1):
        matching.add(np.flatnonzero(model.rig.depths == depth).tolist())
    return matching.twins


def morph_twins(finest: Model, model: Model, twins: Twins) -> Twins:
    """For each morphed node of `model` that can take its weights from `finest`, the node there."""
    morphed = [number for number, node in enumerate(finest.nodes) if len(node.weights)]
    driven, rigid = _driven(finest), {part.node for part in model.parts if not part.skin}

    def moves_alike(index: int, twin: int) -> bool:
        """A rigid part is placed by the node that gives it weights, so the two must move as one."""
        ours = (node for node in _lineage(finest, twin) if node in driven)
        theirs = (twins[node] for node in _lineage(model, index) if twins.get(node) in driven)
        return index not in rigid or next(ours, None) == next(theirs, None)

    found: Twins = {}
    for index, node in enumerate(model.nodes):
        own = twins.get(index), None if node.parent is None else twins.get(node.parent)
        # Best is its own twin or its parent's, then a namesake, then one that no other has taken.
        ranked = [
            (twin not in own, other.name != node.name, twin in found.values(), twin)
            for twin in (morphed if len(node.weights) else [])
            if target_numbers(node, other := finest.nodes[twin]) is not None
            and moves_alike(index, twin)
        ]
        if ranked:
            found[index] = min(ranked)[-1]
    return found


def target_numbers(node: Node, twin: Node) -> list[int] | None:
    """The number among `twin`'s morph targets of each of `node`'s, or None if it lacks some."""
    names, others = list(node.target_names), list(twin.target_names)
    if len(node.weights) == len(twin.weights) and names == others:
        return list(range(len(node.weights)))
    are_real = len(set(names)) == len(node.weights) and "target_0" not in names
    return [others.index(name) for name in names] if are_real and {*names} <= {*others} else None


def _driven(model: Model) -> set[int]:
    """The joints, and the nodes whose transforms some clip drives."""
    tracks = (track for clip in model.clips for track in clip.tracks)
    return skin_joints(model) | {track.node for track in tracks if track.channel != "weights"}


def _lineage(model: Model, node: int | None) -> Iterator[int]:
    """A node, and then its ancestors."""
    while node is not None:
        yield node
        node = model.nodes[node].parent


class _Tree:
    """What matching needs to know of a model's nodes."""

    def __init__(self, model: Model) -> None:
        joints, seen = skin_joints(model), Counter[str]()
        self.nodes, self.has_clips, self.driven = model.nodes, bool(model.clips), _driven(model)
        names = {node.name for node in model.nodes}
        self.top_joints = {joint for joint in joints if model.nodes[joint].parent not in joints}
        #: For each node that has a name: that, and how many nodes before it have it too.
        self.labels: dict[int, tuple[str, int]] = {}
        self.unnamed_under = defaultdict[int | None, list[int]](list)
        for index, node in enumerate(model.nodes):
            if node.name == numbered_name(index):
                self.unnamed_under[node.parent].append(index)
            else:
                name = without_level_marks(node.name)
                if name != node.name and name in names:  # "Door_LOD1" may hang from "Door"
                    name += "_LOD"
                self.labels[index] = name, seen[name]
                seen[name] += 1
        self.by_label = {label: index for index, label in self.labels.items()}
        #: (nodes, 2): how many joints, and how many nodes, each is or has beneath it.
        self.sizes = np.ones((len(model.nodes), 2), np.intp)
        self.sizes[:, 0] = [index in joints for index in range(len(model.nodes))]
        for index in np.argsort(-model.rig.depths).tolist():
            if (parent := model.nodes[index].parent) is not None:
                self.sizes[parent] += self.sizes[index]


class _Matching:
    """Twins found from the roots down. `ours` is the finest level, and `theirs` a coarse one."""

    def __init__(self, ours: _Tree, theirs: _Tree) -> None:
        self._ours, self._theirs = ours, theirs
        self.twins = Twins()
        lone = (node for node, label in ours.labels.items() if label not in theirs.by_label)
        self._morphed_without_namesakes = [node for node in lone if len(ours.nodes[node].weights)]

    def add(self, nodes: list[int]) -> None:
        """For nodes whose parents have been added."""
        for node in nodes:
            label = self._theirs.labels.get(node)
            twin = None if label is None else self._ours.by_label.get(label)
            if twin is not None and (twin in self._ours.driven or self._has_same_place(node, twin)):
                self.twins[node] = twin
        taken = set(self.twins.values())
        pairs = [
            (self._unlikeness(node, twin), node, twin)
            for node in nodes
            if node not in self.twins
            for twin in self._candidates(node)
        ]
        for _, node, twin in sorted(pairs):
            if node not in self.twins and twin not in taken:
                self.twins[node] = twin
                taken.add(twin)

    def _candidates(self, node: int) -> list[int]:
        ours, theirs, own = self._ours, self._theirs, self._theirs.nodes[node]
        if node in theirs.labels:
            return [
                twin
                for twin in (self._morphed_without_namesakes if len(own.weights) else [])
                if target_numbers(own, ours.nodes[twin]) is not None
                and self._has_same_place(node, twin)
            ]
        found = set(ours.unnamed_under[self._twin_above(node)])
        if node in theirs.top_joints:
            found |= ours.top_joints - ours.labels.keys()
        if node in ours.unnamed_under[own.parent]:  # numbered alike, if only under a renamed root
            found.add(node)
        return [t for t in found if self._has_same_place(node, t) or self._may_have_moved(node, t)]

    def _may_have_moved(self, node: int, twin: int) -> bool:
        """Whether animation can explain why two nameless nodes rest in different places.

        Without a clip to say so, another scale is more likely to be one that undoes quantisation.
        """
        own, other = self._theirs.nodes[node], self._ours.nodes[twin]
        is_numbered_alike = (node, own.parent) == (twin, other.parent)
        return twin in self._ours.driven and (
            node in self._theirs.driven or (is_numbered_alike and _have_same_scale(own, other))
        )

    def _unlikeness(self, node: int, twin: int) -> _Unlikeness:
        ours, theirs = self._ours, self._theirs
        joints, nodes = np.abs(theirs.sizes[node] - ours.sizes[twin]).tolist()
        return _Unlikeness(
            joints_beneath=joints,
            in_place=not self._has_same_place(node, twin),
            in_being_animated=theirs.has_clips and (node in theirs.driven) != (twin in ours.driven),
            nodes_beneath=nodes,
            in_number=node != twin,
        )

    def _twin_above(self, node: int) -> int | None:
        """None for a root, and -1 if the parent has no twin."""
        parent = self._theirs.nodes[node].parent
        return None if parent is None else self.twins.get(parent, -1)

    def _has_same_place(self, node: int, twin: int) -> bool:
        own, other = self._theirs.nodes[node], self._ours.nodes[twin]
        return self._twin_above(node) == other.parent and _are_close(own, other)


def _have_same_scale(node: Node, twin: Node) -> bool:
    return np.allclose(node.scale, twin.scale, _SAME_PLACE, 0)


def _are_close(node: Node, twin: Node) -> bool:
    turn, other = (np.divide(each.rotation, np.linalg.norm(each.rotation)) for each in (node, twin))
    shears = [np.eye(3) if each.shear is None else each.shear for each in (node, twin)]
    gap = np.linalg.norm(np.subtract(node.translation, twin.translation))
    return bool(
        gap <= _SAME_POINT + _SAME_PLACE * np.linalg.norm(twin.translation)
        and min(np.abs(turn - other).max(), np.abs(turn + other).max()) <= _SAME_PLACE
        and _have_same_scale(node, twin)
        and np.allclose(shears[0], shears[1], 0, _SAME_PLACE)
    )
