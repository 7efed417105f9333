"""Guessing from names and nodes which parts of the finest level a coarse level's part replaces."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from meshcore.model.level_twins import Twins, without_level_marks
from meshcore.model.model import Model
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Part

_NO_PARTS = frozenset[int]()


class Guess(NamedTuple):
    #: Numbers of the finest level's parts.
    parts: frozenset[int]
    #: Whether it rests on names that an artist gave, and not on numbers, which tools change.
    is_by_name: bool


def guesses(finest: Model, model: Model, twins: Twins) -> list[Guess]:
    """One for each part of `model`."""
    guessing = _Guessing(finest, model, twins)
    return [guessing.guess(part) for part in model.parts]


class _Guessing:
    def __init__(self, finest: Model, model: Model, twins: Twins) -> None:
        self._finest, self._model, self._twins = finest, model, twins
        owners = [_owner(finest, part) for part in finest.parts]
        self._by_node = _numbers_by(part.node for part in finest.parts)
        self._by_name = _numbers_by(name for _, name in owners)
        self._by_bare_name = _numbers_by(without_level_marks(name) for _, name in owners)
        self._by_node_name = _numbers_by(_bare_name(finest, node) for node, _ in owners)
        self._counts_by_node = Counter(part.node for part in model.parts)
        self._has_merged_skins = _skinned_count(model) != _skinned_count(finest)

    def guess(self, part: Part) -> Guess:
        if part.skin and self._has_merged_skins and _is_made_up(part.name, part.node):
            return Guess(_NO_PARTS, False)  # or hiding one arm could hide the whole body
        found = self._look_up(part)
        if not (len(found.parts) == 1 and part.name.endswith(f".{part.primitive_index}")):
            return found
        # Merging or dropping one of a mesh's primitives renumbers the others.
        siblings = self._by_node[self._finest.parts[min(found.parts)].node]
        is_renumbered = len(siblings) != self._counts_by_node[part.node]
        return Guess(siblings if is_renumbered else found.parts, False)

    def _look_up(self, part: Part) -> Guess:
        """Its namesakes; or else the parts of its node's namesake; or else those of its twin."""
        owner, name = _owner(self._model, part)
        on_twin = self._on_twin(part.node) or self._on_twin(owner)
        if _is_made_up(name, owner):
            parts, ending = self._finest.parts, _ending(part)
            alike = frozenset(each for each in on_twin if _ending(parts[each]) == ending)
            return Guess(alike or on_twin, False)
        named = (
            self._by_name.get(name)
            or self._by_bare_name.get(without_level_marks(name))
            or self._by_node_name.get(_bare_name(self._model, owner))
        )
        if named is None:
            return Guess(on_twin, False)
        return Guess((on_twin & named) or named, True)  # a twin tells namesakes apart

    def _on_twin(self, node: int) -> frozenset[int]:
        return self._by_node.get(self._twins.get(node), _NO_PARTS)


def _numbers_by(keys: Iterable[Hashable]) -> dict[Hashable, frozenset[int]]:
    """Where each key occurs. None stands for no key."""
    numbers = defaultdict[Hashable, list[int]](list)
    for number, key in enumerate(keys):
        numbers[key].append(number)
    return {key: frozenset(each) for key, each in numbers.items() if key is not None}


def _owner(model: Model, part: Part) -> tuple[int, str]:
    """The node that a part goes by, and its name there.

    Tools move a mesh onto a nameless child of the node that had it.
    """
    parent = model.nodes[part.node].parent
    if parent is None or not _is_made_up(part.name, part.node):
        return part.node, part.name
    return parent, model.nodes[parent].name + _ending(part)


def _bare_name(model: Model, node: int) -> str | None:
    name = model.nodes[node].name
    return None if name == numbered_name(node) else without_level_marks(name)


def _is_made_up(name: str, node: int) -> bool:
    """Whether a loader named a part after the number of its node, which levels need not share."""
    return name.replace(".", " ").partition(" ")[0] == numbered_name(node)


def _ending(part: Part) -> str:
    """What a loader adds to a made-up name to tell a mesh's primitives apart."""
    return part.name.removeprefix(numbered_name(part.node))


def _skinned_count(model: Model) -> int:
    return sum(part.skin is not None for part in model.parts)
