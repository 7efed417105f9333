"""Several levels of detail of a model on one skeleton, so that one pose serves them all."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from meshcore.animation.rig import Node
from meshcore.arrays import Floats, frozen
from meshcore.model.model import Model
from meshcore.parts.part import Part


@dataclass(frozen=True)
class MergedLevels:
    #: The finest model's nodes and clips under their own numbers, with the parts of every level.
    model: Model
    finest: Model
    #: The level of each of `model.parts`.
    part_levels: tuple[int, ...]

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
    for level, model in others:
        _require_same_skeleton(finest, first, model, level)
        numbers = _graft(nodes, finest, model)
        moved = {track.node for clip in model.clips for track in clip.tracks}
        for node in sorted(moved):
            if numbers[node] >= len(finest.nodes):
                raise ValueError(
                    f"the levels' skeletons differ: level {level} ({model.name}) animates "
                    f"{model.nodes[node].name!r}, which level {first} ({finest.name}) does not have"
                )
        parts += [_renumbered(part, numbers) for part in model.parts]
        part_levels += [level] * len(model.parts)
    merged = Model(finest.name, nodes, parts, finest.clips) if others else finest
    return MergedLevels(merged, finest, tuple(part_levels))


def _labels(model: Model) -> list[tuple[str, int]]:
    """Each node's name, and how many nodes before it have that name."""
    seen: Counter[str] = Counter()
    labels = []
    for node in model.nodes:
        labels.append((node.name, seen[node.name]))
        seen[node.name] += 1
    return labels


def _joints(model: Model) -> set[int]:
    return {joint for part in model.parts if part.skin for joint in part.skin.joints.tolist()}


def _require_same_skeleton(finest: Model, first: int, model: Model, level: int) -> None:
    """A level with no skin passes: it is a rigid stand-in."""

    def parents(each: Model) -> dict[tuple[str, int], tuple[str, int] | None]:
        joints, labels = _joints(each), _labels(each)
        above = {joint: each.nodes[joint].parent for joint in joints}
        return {
            labels[joint]: labels[parent] if parent is not None and parent in joints else None
            for joint, parent in above.items()
        }

    ours, theirs = parents(finest), parents(model)
    if not theirs or ours == theirs:
        return
    names = f"level {first} ({finest.name})", f"level {level} ({model.name})"
    if lone := sorted(ours.keys() ^ theirs.keys()):
        has, lacks = names if lone[0] in ours else names[::-1]
        detail = f"{has} has the joint {lone[0][0]!r}, and {lacks} does not"
    else:
        joint = min(label for label in ours if ours[label] != theirs[label])
        detail = f"the joint {joint[0]!r} has different parents in {names[0]} and {names[1]}"
    raise ValueError(f"the levels' skeletons differ: {detail}")


def _graft(nodes: list[Node], finest: Model, model: Model) -> list[int]:
    """The number in `nodes` of each of `model`'s nodes. Those with no twin there are appended."""
    by_label = {label: number for number, label in enumerate(_labels(finest))}
    driven = _joints(finest) | {track.node for clip in finest.clips for track in clip.tracks}
    morphed = [number for number, node in enumerate(finest.nodes) if len(node.weights)]
    labels, numbers = _labels(model), [0] * len(model.nodes)
    for index in np.argsort(model.rig.depths, kind="stable").tolist():
        node = model.nodes[index]
        node = replace(node, parent=None if node.parent is None else numbers[node.parent])
        # Exporters name each level's mesh node differently, so a morphed one may match by targets.
        namesake = [by_label[labels[index]]] if labels[index] in by_label else []
        twins = [
            number
            for number in namesake + (morphed if len(node.weights) else [])
            if _has_same_targets(node, nodes[number])
            and ((number in driven and number in namesake) or _has_same_place(node, nodes[number]))
        ]
        numbers[index] = twins[0] if twins else len(nodes)
        if not twins:
            nodes.append(node)
    return numbers


def _has_same_targets(node: Node, twin: Node) -> bool:
    is_same = len(node.weights) == len(twin.weights) and [*node.target_names] == [
        *twin.target_names
    ]
    return is_same or not len(node.weights)


def _has_same_place(node: Node, twin: Node) -> bool:
    return node.parent == twin.parent and all(
        np.array_equal(getattr(node, name), getattr(twin, name))
        for name in ("translation", "rotation", "scale", "shear")
    )


def _renumbered(part: Part, numbers: list[int]) -> Part:
    skin = part.skin
    if skin:
        skin = replace(skin, joints=frozen(np.take(numbers, skin.joints)), skeleton=None)
    return replace(part, node=numbers[part.node], skin=skin)
