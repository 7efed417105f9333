"""Finding which parts of the finest level of detail each part of a coarse level stands for.

A part that stands for several is hidden only when they all are. So where there is doubt it stands
for more of them, or for none, and stays in the picture.
"""

from collections import defaultdict

from meshcore.model.level_twins import Twins, without_level_marks
from meshcore.model.model import Model
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Part


def part_originals(finest: Model, model: Model, twins: Twins) -> list[frozenset[int]]:
    """For each part of `model`: its namesakes in `finest`, or else every part of its node's."""
    on_node, on_named_node = defaultdict[int | None, set[int]](set), defaultdict[str, set[int]](set)
    named, loosely_named = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for number, part in enumerate(finest.parts):
        on_node[part.node].add(number)
        owner, name = _owner(finest, part)
        if not _is_made_up(name, owner):
            on_named_node[without_level_marks(finest.nodes[owner].name)].add(number)
            named[name].add(number)
            loosely_named[without_level_marks(name)].add(number)
    has_merged_skins = _skinned_count(model) != _skinned_count(finest)

    def originals(part: Part) -> set[int]:
        if part.skin and has_merged_skins and _is_made_up(part.name, part.node):
            return set()  # or hiding one arm could hide the whole body
        owner, name = _owner(model, part)
        on_twin = on_node[twins.get(part.node)] or on_node[twins.get(owner)]
        if _is_made_up(name, owner):
            ending = _ending(part)
            return {each for each in on_twin if _ending(finest.parts[each]) == ending} or on_twin
        if namesakes := named[name] or loosely_named[without_level_marks(name)]:
            return on_twin & namesakes or namesakes
        return on_twin or on_named_node[without_level_marks(model.nodes[owner].name)]

    return [frozenset(originals(part)) for part in model.parts]


def _owner(model: Model, part: Part) -> tuple[int, str]:
    """The node that a part goes by, and its name there.

    Tools move a mesh onto a nameless child of the node that had it.
    """
    parent = model.nodes[part.node].parent
    if parent is None or not _is_made_up(part.name, part.node):
        return part.node, part.name
    return parent, model.nodes[parent].name + _ending(part)


def _is_made_up(name: str, node: int) -> bool:
    """Whether a loader named a part after the number of its node, which levels need not share."""
    return name.replace(".", " ").partition(" ")[0] == numbered_name(node)


def _ending(part: Part) -> str:
    """What a loader adds to a made-up name to tell a mesh's primitives apart."""
    return part.name.removeprefix(numbered_name(part.node))


def _skinned_count(model: Model) -> int:
    return sum(part.skin is not None for part in model.parts)
