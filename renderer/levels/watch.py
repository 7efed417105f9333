"""The few switches that can be crossed while the eye stays near an anchor.

They are copied side by side, nearest first, so testing them is one short pass with no gathering.
"""

import math

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry.rounding import WATCHED_LEVEL_ROUNDING
from meshcore.kernels.levels import Lens, Levels
from meshcore.kernels.switches import Watched, follow_switches
from renderer.levels.members import Members
from renderer.levels.switches import Switches, are_beyond
from renderer.levels.viewpoint import Viewpoint
from renderer.storage.slots import NO_SLOTS

# The ball around the anchor is cut into this many shells. Their numbers sort quickly, as bytes.
_SHELLS = 128


class Watch:
    """Each entry is one switch of one object. `choices` are by slot."""

    def __init__(
        self,
        members: Members,
        switches: Switches,
        entries: Ints,
        anchor: Floats,
        reach: float,
        lens: Lens,
        choices: Levels,
    ) -> None:
        """For one or more `entries` of a survey, and a `reach` above 0."""
        numbers, places = members.split(entries)
        slots = members.tree.members.take(places)
        outward, inward = switches.edges_of(numbers, members.kinds.take(places))
        boxes = members.index.boxes(slots)
        boxes[:3] -= anchor[:, None]
        radii = _lengths(boxes[3:])
        longest = float((_lengths(boxes[:3]) + radii).max()) + reach
        pad = WATCHED_LEVEL_ROUNDING * longest
        if switches.is_by_size:
            fillings, boxes[3:] = radii * lens.zoom, 0
            with np.errstate(over="ignore", invalid="ignore"):
                outward, inward = outward * fillings, inward * fillings
        # An edge that is out of all reach is brought in, so that its square drowns no other.
        outward, inward = np.fmin(outward, 2 * longest), np.fmin(inward, 2 * longest)

        # Nothing happens to an entry until the eye is in the shell of the nearer edge of its band.
        measured = _lengths(np.maximum(np.abs(boxes[:3]), boxes[3:]) - boxes[3:])
        clearances = np.minimum(abs(measured - inward), abs(measured - outward))
        shells = (np.clip(clearances - pad, 0, reach) / reach * _SHELLS).astype(np.uint8)
        order = shells.argsort(kind="stable")
        self._counts_by_shell = np.bincount(shells, minlength=_SHELLS + 1).cumsum().tolist()
        self._anchor, self._reach, self._last_shell = anchor, reach, _SHELLS
        self._last_place: list[float] = []

        inner, outer = inward.take(order) ** 2, outward.take(order) ** 2
        self._entries = Watched(
            boxes.take(order, axis=1),
            middles=(outer + inner) / 2,
            half_bands=(outer - inner) / 2,
            sides=np.empty(len(order)),
            slots=slots.take(order),
            steps=np.empty(len(order), np.uint8),
            tolerance=2 * pad * longest,
        )
        numbers = numbers.take(order)
        self._thresholds = switches.thresholds.take(numbers)
        #: What going beyond its switch adds to a choice, or 0 once the object has left the tree.
        self._worths = switches.worths.take(numbers)
        self._tree, self._left_count = members.tree, members.tree.left_count
        self.read(choices)

    def read(self, choices: Levels) -> None:
        """Note which side of its switch each entry is on."""
        entries = self._entries
        is_beyond = are_beyond(choices.take(entries.slots), self._thresholds)
        entries.sides[:] = is_beyond * 2.0 - 1
        entries.steps[:] = self._worths - is_beyond * self._worths * 2

    def follow(self, viewpoint: Viewpoint, choices: Levels) -> Ints:
        """Update `choices` for an eye that is within reach.

        Returns the slots that it could not decide. Measure them, and then call `read`.
        """
        if viewpoint.place == self._last_place:
            return NO_SLOTS
        self._last_place, offset = viewpoint.place, viewpoint.eye - self._anchor
        entries = self._entries
        if self._left_count != self._tree.left_count:
            has_left, self._left_count = self._tree.places(entries.slots) < 0, self._tree.left_count
            self._worths[has_left] = entries.steps[has_left] = 0
        shell = int(math.hypot(*offset.tolist()) / self._reach * _SHELLS)
        # An eye that comes back in can undo what it did farther out.
        count, self._last_shell = self._counts_by_shell[max(shell, self._last_shell)], shell
        if len(undecided := follow_switches(entries, count, offset, choices)) == 0:
            return undecided
        slots: Ints = entries.slots.take(undecided[self._worths.take(undecided) > 0])
        return slots


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    return lengths
