"""Which parts of the finest level of detail each part of a coarse level stands for.

Names give a guess, and boxes in the rest pose check it, since tools merge meshes and keep one name.
A part is hidden only with all that it stands for. So where there is doubt it stands for more of
them, or for none, and stays in the picture.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from meshcore.arrays import Bools, Floats
from meshcore.geometry import boxes
from meshcore.geometry.bounds import Bounds
from meshcore.model.level_twins import Twins
from meshcore.model.model import Model
from meshcore.model.part_names import Guess, guesses

# As shares of the originals' diagonal: how far a coarse part reaches beyond them before a merge is
# suspected, and how far two boxes may differ before a guess that rests on numbers is dropped.
_GROWN = 0.05
_UNLIKE = 0.25


class PartMatch:
    """One coarse level's parts, matched with those of the finest."""

    def __init__(self, finest: Model, model: Model, twins: Twins) -> None:
        self._finest = finest
        self._fine_boxes, self._coarse_boxes = _rest_boxes(finest), _rest_boxes(model)
        sharing = defaultdict[Guess, list[int]](list)
        for number, guess in enumerate(guesses(finest, model, twins)):
            sharing[guess].append(number)
        box_of = {guess: _around(self._coarse_boxes, numbers) for guess, numbers in sharing.items()}
        is_unclaimed = np.ones(len(finest.parts), bool)
        for guess, box in box_of.items():  # a guess that is in the wrong place claims nothing
            parts = list(guess.parts)
            is_unclaimed[parts] &= ~_are_inside(self._fine_boxes[:3, parts], boxes.from_bounds(box))

        #: For each coarse part, the finest level's that it stands for. Empty if none is known.
        self.originals = [frozenset[int]()] * len(model.parts)
        self._stand_ins = defaultdict[int, list[list[int]]](list)
        for guess, numbers in sharing.items():
            originals = self._checked(guess, box_of[guess], is_unclaimed)
            for number in numbers:
                self.originals[number] = originals
            for part in originals:
                self._stand_ins[part].append(numbers)
        self._unknown = [number for number, each in enumerate(self.originals) if not each]

    def stand_ins(self, part: int) -> Iterator[int]:
        """The coarse parts that stand for a fine one, or else those that may have absorbed it."""
        if part in self._stand_ins:
            return chain.from_iterable(self._stand_ins[part])
        # Only meshes of one material are merged, and one inside another leaves no trace on its box.
        parts, center = self._finest.parts, self._fine_boxes[:3, part, None]
        material = parts[part].primitive.material
        alike = (
            number
            for number in np.flatnonzero(_are_inside(center, self._coarse_boxes)).tolist()
            if any(parts[each].primitive.material == material for each in self.originals[number])
        )
        return chain(self._unknown, alike)

    def _checked(self, guess: Guess, box: Bounds, is_unclaimed: Bools) -> frozenset[int]:
        """The originals of the coarse parts that share a guess and lie in `box`."""
        if not guess.parts:
            return guess.parts
        own = _around(self._fine_boxes, guess.parts)
        if (growth := own.overshoot(box)) > _GROWN * own.diagonal:
            is_inside = _are_inside(self._fine_boxes[:3], boxes.from_bounds(box))
            kept = frozenset(each for each in guess.parts if guess.is_by_name or is_inside[each])
            merged = kept.union(np.flatnonzero(is_unclaimed & is_inside).tolist())
            if merged and _around(self._fine_boxes, merged).overshoot(box) < growth / 2:
                return merged
        is_alike = max(growth, box.overshoot(own)) <= _UNLIKE * own.diagonal
        return guess.parts if guess.is_by_name or is_alike else frozenset()


def _rest_boxes(model: Model) -> Floats:
    """(6, parts)."""
    return model.pose().batch.part_boxes[..., 0].T


def _around(rows: Floats, numbers: Iterable[int]) -> Bounds:
    return boxes.to_bounds(boxes.union(rows[:, list(numbers)].T[..., None])[:, 0])


def _are_inside(points: Floats, rows: Floats) -> Bools:
    """For (3, N) points and (6, N) box rows, where either N may be 1."""
    found: Bools = np.logical_and.reduce(np.abs(points - rows[:3]) <= rows[3:])
    return found
