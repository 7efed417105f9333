"""Several levels of detail of a model on one skeleton, so that one pose serves them all."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from meshcore.animation.rig import Node
from meshcore.arrays import Floats, Floats32, frozen
from meshcore.geometry.transforms import compose
from meshcore.model.level_parts import PartMatch
from meshcore.model.level_twins import Twins, morph_twins, target_numbers, twin_nodes
from meshcore.model.model import Model
from meshcore.model.node_matching import skin_joints
from meshcore.parts.part import Part, Primitive


@dataclass(frozen=True)
class MergedLevels:
    #: The finest model's nodes and clips under their own numbers, with the parts of every level.
    model: Model
    finest: Model
    #: The level of each of `model.parts`.
    part_levels: tuple[int, ...]
    #: By level: the number of its first part among them.
    first_parts: dict[int, int]
    #: By level, for all models but `finest`.
    matches: dict[int, PartMatch]

    def originals(self, level: int, part: int) -> frozenset[int]:
        """The parts of `finest` that a level's own part is or stands for, if any are known."""
        return self.matches[level].originals[part] if level in self.matches else frozenset({part})

    def stand_ins(self, level: int, part: int) -> Iterator[int]:
        """Those of `model.parts` that may draw a part of `finest` at a level."""
        own = self.matches[level].stand_ins(part) if level in self.matches else (part,)
        return (self.first_parts[level] + number for number in own)

    def widened(self, states: Floats) -> Floats:
        """From states of the finest model to those of the merged one."""
        narrow, wide = self.finest.rig, self.model.rig
        if len(narrow.nodes) == len(wide.nodes):
            return states
        result = wide.rest.repeat(states.shape[1], axis=1)
        for node in range(len(narrow.nodes)):
            for channel in ("translation", "rotation", "scale", "weights"):
                result[wide.rows(node, channel)] = states[narrow.rows(node, channel)]
        return result


def merged_levels(levels: Mapping[int, Model]) -> MergedLevels:
    """`levels` maps ascending level numbers to models. Raises if their skeletons differ."""
    (first, finest), *others = levels.items()
    nodes, parts = list(finest.nodes), list(finest.parts)
    part_levels = [first] * len(parts)
    first_parts, matches = {first: 0}, {}
    for level, model in others:
        twins = twin_nodes(finest, model)
        morphs = morph_twins(finest, model, twins)
        names = f"level {first} ({finest.name})", f"level {level} ({model.name})"
        if difference := _difference(finest, model, twins, morphs, names):
            raise ValueError(
                f"the levels' skeletons differ: {difference}. Export every level with the same "
                "joints and animated nodes, under the same names"
            )
        first_parts[level], matches[level] = len(parts), PartMatch(finest, model, twins)
        parts += _grafted_parts(nodes, finest, model, twins, morphs)
        part_levels += [level] * len(model.parts)
    merged = Model(finest.name, nodes, parts, finest.clips) if others else finest
    return MergedLevels(merged, finest, tuple(part_levels), first_parts, matches)


def _difference(
    finest: Model, model: Model, twins: Twins, morphs: Twins, names: tuple[str, str]
) -> str | None:
    """A level with no skin needs no joints: it is a rigid stand-in."""
    ours, theirs = skin_joints(finest), skin_joints(model)
    if extra := [model.nodes[joint].name for joint in theirs if twins.get(joint) not in ours]:
        return f"{names[1]} has the joint {min(extra)!r}, and {names[0]} does not"
    if theirs and (lost := ours - {twins[joint] for joint in theirs}):
        name = min(finest.nodes[joint].name for joint in lost)
        return f"{names[0]} has the joint {name!r}, and {names[1]} does not"
    for joint in sorted(theirs):
        node, expected = model.nodes[joint], finest.nodes[twins[joint]].parent
        above = twins[node.parent] if node.parent is not None and node.parent in theirs else None
        if above != (expected if expected in ours else None):
            return f"the joint {node.name!r} has different parents in {names[0]} and {names[1]}"
    for track in (track for clip in model.clips for track in clip.tracks):
        if track.node not in (morphs if track.channel == "weights" else twins):
            name = model.nodes[track.node].name
            return f"{names[1]} animates {name!r}, which {names[0]} does not have"
    return None


def _grafted_parts(
    nodes: list[Node], finest: Model, model: Model, twins: Twins, morphs: Twins
) -> list[Part]:
    """`model`'s parts on `nodes`, to which those of its nodes that have no twin are appended."""
    numbers = dict(twins)
    for index in np.argsort(model.rig.depths, kind="stable").tolist():
        if index not in numbers:
            node, numbers[index] = model.nodes[index], len(nodes)
            nodes.append(
                replace(node, parent=None if node.parent is None else numbers[node.parent])
            )
    # A node that has a twin, but morph targets of its own, keeps them on a child.
    carriers = dict(numbers)
    for index in sorted(twins.keys() - morphs.keys()):
        if len((node := model.nodes[index]).weights):
            carriers[index] = len(nodes)
            nodes.append(
                Node(node.name, twins[index], weights=node.weights, target_names=node.target_names)
            )

    parts = []
    for part in model.parts:
        moved = replace(part, node=carriers[part.node])
        if skin := part.skin:
            joints = frozen(np.array([numbers[joint] for joint in skin.joints.tolist()]))
            moved = replace(moved, skin=replace(skin, joints=joints, skeleton=None))
        if (twin := morphs.get(part.node)) is not None:
            if not part.skin and numbers[part.node] != twin:
                place = _place(model, part.node, finest, twin, twins)
                moved = replace(moved, copies=frozen(part.binding_offsets @ place))
            primitive = _with_targets_of(finest.nodes[twin], model.nodes[part.node], part.primitive)
            moved = replace(moved, node=twin, primitive=primitive)
        parts.append(moved)
    return parts


def _place(model: Model, index: int, finest: Model, twin: int, twins: Twins) -> Floats:
    """(4, 4): from the space of a node of `model` into that of a node of `finest`, at rest."""
    node = model.nodes[index]
    if node.parent is not None and twins.get(node.parent) == twin and node.shear is None:
        return compose(node.translation, node.rotation, node.scale)  # even if `twin` has no size
    return model.pose().node_matrix(index) @ np.linalg.pinv(finest.pose().node_matrix(twin))


def _with_targets_of(twin: Node, node: Node, primitive: Primitive) -> Primitive:
    """With `node`'s morph targets put in the order of `twin`'s. Those it lacks do nothing."""
    targets, count = target_numbers(node, twin), len(twin.weights)
    if targets == list(range(count)):
        return primitive

    def in_order(offsets: Floats32 | None) -> Floats32 | None:
        if offsets is None:
            return None
        every = np.zeros((count, *offsets.shape[1:]), np.float32)
        every[targets] = offsets
        return frozen(every)

    positions, normals = in_order(primitive.morph_positions), in_order(primitive.morph_normals)
    return replace(
        primitive, morph_positions=positions, morph_normals=normals, declared_morph_bounds=()
    )
