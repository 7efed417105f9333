"""Expressing one file's tracks in the units and axes of another file's nodes.

Two exports of a rig agree on where the joints are in metres, but not on how they get there. One
has joints in centimetres beneath a node that is scaled by 0.01 and turned upright, and another has
them in metres with no such node. The *skeleton* is the joints, the nodes with rigid meshes, and all
beneath them. The joints' axes must agree; their units, and the nodes above them, may differ.

The rest poses decide whether anything needs converting, so that a character which was scaled or
turned on purpose stays so.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from meshcore.animation.clip import Track
from meshcore.arrays import Floats, frozen
from meshcore.geometry.transforms import compose
from meshcore.model.node_matching import skin_joints

if TYPE_CHECKING:
    from meshcore.model.model import Model

_NO_TURN = frozen(np.array([0.0, 0.0, 0.0, 1.0]))
#: Centimetres, millimetres and inches, where a file took them for metres or the other way round.
_MISTAKEN_UNITS = (0.01, 100.0, 0.001, 1000.0, 0.0254, 1 / 0.0254)
#: How nearly, as a ratio's logarithm, the bones must bear out a mistaken unit.
_UNIT_TOLERANCE = 0.2
_QUARTER_TURN_TOLERANCE = 1e-6


@dataclass(frozen=True)
class _Change:
    """From a space of the clips' file to its counterpart in the model: a scale, then a turn."""

    scale: float
    turn: Floats


class TrackSpaces:
    """Converts tracks of `other` for the nodes of `model` that `matches` gives them to."""

    def __init__(self, model: Model, other: Model, matches: Mapping[int, int]) -> None:
        self._model, self._other, self._matches = model, other, matches
        self._ours, self._theirs = _rest_spaces(model), _rest_spaces(other)
        self._tops = _skeleton_tops(model)
        self._sources = {target: source for source, target in matches.items()}
        conventions = {(each.origin.format, each.origin.metres_per_unit) for each in (model, other)}
        self._is_other_convention = len(conventions) > 1
        self._unit = self._common_unit()
        self._swaps = self._swapped_axes()
        self._is_turned = self._needs_turning()

    def convert(self, track: Track) -> Track:
        """A translation, rotation or scale track of `other`, on its node in the model."""
        own, parent = self._own_change(track.node), self._parent_change(track.node)
        values = track.values
        if track.channel == "translation":
            values = values @ compose(rotation=parent.turn, scale=parent.scale)[:3, :3]
        elif track.channel == "scale":
            # The scale's axes are the node's own, so they swap as those do.
            values = values @ compose(rotation=own.turn)[:3, :3] ** 2 * (parent.scale / own.scale)
        else:
            values = _product(_product(parent.turn, values), _inverse(own.turn))
        return replace(track, node=self._matches[track.node], values=frozen(values))

    def _own_change(self, source: int) -> _Change:
        target = self._matches[source]
        if self._tops[target] is None:
            return self._outside_skeleton(self._between(source, target))
        return _Change(
            self._unit or self._skeleton_scale(source), self._swaps.get(target, _NO_TURN)
        )

    def _parent_change(self, source: int) -> _Change:
        target = self._matches[source]
        if self._tops[target] in (None, target):
            return self._outside_skeleton(self._between_parents(source))
        turn = self._swaps.get(self._model.nodes[target].parent, _NO_TURN)
        return _Change(self._own_change(source).scale, turn)

    def _outside_skeleton(self, change: _Change) -> _Change:
        return _Change(self._unit or change.scale, change.turn if self._is_turned else _NO_TURN)

    def _swapped_axes(self) -> dict[int | None, Floats]:
        """The turn of each rigid node of the model whose axes are its counterpart's, swapped.

        To make Y point up, some exporters turn a rigid mesh's vertices, and others its node.
        """
        swaps: dict[int | None, Floats] = {}
        rigid = self._sources.keys() - skin_joints(self._model)
        for target in _parents_first(self._model) if self._is_other_convention else ():
            if target in rigid and self._tops[target] is not None:
                source, node = self._sources[target], self._model.nodes[target]
                above = swaps.get(node.parent, _NO_TURN)
                if self._tops[target] == target:
                    above = self._between_parents(source).turn
                theirs = _product(above, _unit(self._other.nodes[source].rotation))
                turn = _product(_inverse(_unit(node.rotation)), theirs)
                axes = np.abs(compose(rotation=turn)[:3, :3])
                if axes.max(axis=1).min() > 1 - _QUARTER_TURN_TOLERANCE:
                    swaps[target] = turn
        return swaps

    def _between(self, source: int | None, target: int | None) -> _Change:
        """The change that keeps everything where it is in model space."""
        theirs, ours = self._theirs[source], self._ours[target]
        return _Change(theirs.scale / ours.scale, _product(_inverse(ours.turn), theirs.turn))

    def _between_parents(self, source: int) -> _Change:
        target = self._model.nodes[self._matches[source]]
        return self._between(self._other.nodes[source].parent, target.parent)

    def _skeleton_scale(self, source: int) -> float:
        """Measured at the skeleton's top, since a joint lower down may rest at any scale."""
        top = self._tops[self._matches[source]]
        if top in self._sources:
            return self._between(self._sources[top], top).scale
        return self._between_parents(source).scale

    def _common_unit(self) -> float | None:
        """One factor for every translation, or None if the nodes' rest scales give the factors."""
        measured, predicted = [], []
        for source, target in self._matches.items():
            theirs = math.hypot(*self._other.nodes[source].translation)
            ours = math.hypot(*self._model.nodes[target].translation)
            if self._tops[target] not in (None, target) and theirs and ours:
                measured.append(math.log(ours) - math.log(theirs))
                predicted.append(math.log(self._skeleton_scale(source)))
        if not measured:
            return None if self._is_other_convention else 1.0
        ratio = float(np.median(measured))
        unexplained = abs(float(np.median(np.subtract(measured, predicted))))
        for unit in _MISTAKEN_UNITS:
            if abs(ratio - math.log(unit)) < _UNIT_TOLERANCE < unexplained and len(measured) > 1:
                return unit
        # On a tie the skeletons have one unit, but the nodes above them may not.
        tie = 1e-3 if self._is_other_convention else -1e-3
        return None if unexplained < abs(ratio) + tie else 1.0

    def _needs_turning(self) -> bool:
        """Whether the skeletons' tops agree better in model space than in their parents' spaces."""
        if all(_is_unplaced(node.translation, node.rotation) for node in self._other.nodes):
            return False
        as_stored = turned = 0.0
        for source, target in self._matches.items():
            if self._tops[target] == target:
                theirs = _unit(self._other.nodes[source].rotation)
                theirs = _product(theirs, _inverse(self._swaps.get(target, _NO_TURN)))
                ours = _unit(self._model.nodes[target].rotation)
                as_stored += _angle(theirs, ours)
                turned += _angle(_product(self._between_parents(source).turn, theirs), ours)
        # A clip's file may rest in any pose, so only clear evidence overturns what is usual.
        if self._is_other_convention:
            return turned <= 2 * as_stored
        return 2 * turned + 1e-3 < as_stored


def _rest_spaces(model: Model) -> dict[int | None, _Change]:
    """From each node's space into model space, at rest. Uneven scales count as their mean."""
    spaces: dict[int | None, _Change] = {None: _Change(1.0, _NO_TURN)}
    for index in _parents_first(model):
        node = model.nodes[index]
        above = spaces[node.parent]
        scale = above.scale * math.cbrt(abs(math.prod(node.scale)))
        turn = _product(above.turn, _unit(node.rotation))
        spaces[index] = _Change(scale if scale > 1e-30 else above.scale, turn)
    return spaces


def _skeleton_tops(model: Model) -> dict[int | None, int | None]:
    """For each node, the highest node of the skeleton at or above it, if there is one."""
    bound: set[int] = set() if model.parts else set(range(len(model.nodes)))
    for part in model.parts:
        bound.update(part.skin.joints.tolist() if part.skin else [part.node])
    tops: dict[int | None, int | None] = {None: None}
    for index in _parents_first(model):
        above = tops[model.nodes[index].parent]
        tops[index] = index if above is None and index in bound else above
    return tops


def _parents_first(model: Model) -> list[int]:
    order: list[int] = np.argsort(model.rig.depths).tolist()
    return order


def _is_unplaced(translation: Sequence[float], rotation: Sequence[float]) -> bool:
    return not any(translation) and not any(rotation[:3])


def _unit(rotation: Sequence[float]) -> Floats:
    length = math.hypot(*rotation)
    return np.array(rotation) / length if length else _NO_TURN


def _inverse(turn: Floats) -> Floats:
    return turn * (-1, -1, -1, 1)


def _angle(first: Floats, second: Floats) -> float:
    return math.acos(min(abs(float(first @ second)), 1.0))


def _product(left: Floats, right: Floats) -> Floats:
    """XYZW quaternions (..., 4): the turn `right`, then the turn `left`."""
    (a, b, c, d), (x, y, z, w) = np.moveaxis(left, -1, 0), np.moveaxis(right, -1, 0)
    return np.stack(
        (
            d * x + a * w + b * z - c * y,
            d * y + b * w + c * x - a * z,
            d * z + c * w + a * y - b * x,
            d * w - a * x - b * y - c * z,
        ),
        axis=-1,
    )
