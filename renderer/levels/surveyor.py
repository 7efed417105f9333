"""Keeping every object in a BVH on the right side of some switches, as the eye moves.

A *survey* updates them all, and reads only the leaves that lie near a switch or have passed one. It
also puts a *watch* on each switch that can be crossed while the eye stays within some *reach* of an
*anchor*. Until the eye leaves that ball, testing the watched switches keeps every level right.
"""

import math

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.kernels.levels import Lens, Levels
from meshcore.kernels.switches import LEAF, Surveyed, survey_switches
from renderer.levels.members import Members
from renderer.levels.switches import Switches, are_beyond
from renderer.levels.viewpoint import Viewpoint
from renderer.levels.watch import Watch
from renderer.levels.zones import zones_of
from renderer.storage.slots import NO_SLOTS, distinct


class Surveyor:
    """It changes only the bits of a choice that its switches decide."""

    def __init__(self, members: Members, switches: Switches, choices: Levels) -> None:
        """Every member's choice must be right for the viewpoint of the first survey."""
        self._members, self._switches, self.is_by_size = members, switches, switches.is_by_size
        self._zones, edges = zones_of(members, switches), switches.signed_edges()
        slots, kinds = members.tree.members.reshape(-1, LEAF), members.kinds.reshape(-1, LEAF)
        ahead = np.empty((len(edges), *slots.shape), np.float32)
        own = choices.take(slots)
        for row, pairs, threshold in zip(ahead, edges, switches.thresholds, strict=True):
            pairs.take(kinds * 2 + are_beyond(own, threshold), out=row)
        # The boxes change as members leave. A view of them would not, in a deep copy of the scene.
        self._surveyed = Surveyed(members.tree.boxes, slots, kinds, edges, ahead, switches.worths)
        self._anchor, self._reach = [0.0, 0.0, 0.0], -math.inf  # which covers no viewpoint
        self._lens: Lens | None = None
        #: The entries that the last survey left to the watch, or to float64.
        self._near = NO_SLOTS
        self._watch: Watch | None = None

    def covers(self, viewpoint: Viewpoint) -> bool:
        """Whether `follow` is enough, with no new survey."""
        if self.is_by_size:
            if viewpoint.lens != self._lens:
                return False
            if viewpoint.lens.standoff:  # an orthographic eye changes no size
                return True
        return math.dist(viewpoint.place, self._anchor) <= self._reach

    def follow(self, viewpoint: Viewpoint, choices: Levels) -> None:
        if self._watch and len(undecided := self._watch.follow(viewpoint, choices)):
            self._members.update_exactly(undecided, self._switches.bits, viewpoint, choices)
            self._watch.read(choices)

    def survey(self, viewpoint: Viewpoint, choices: Levels, anchor: Floats, reach: float) -> None:
        """For an eye within `reach` of `anchor`. Then call `follow`."""
        members, lens = self._members, viewpoint.lens
        if len(self._near):
            self._read_edges_ahead(self._near, choices)
        self._anchor, self._lens = anchor.tolist(), lens
        reach = max(reach, math.dist(viewpoint.place, self._anchor))  # rounding can move the anchor
        offset, tolerance = members.relative(anchor, lens)
        sizing, margin = lens if self.is_by_size else None, reach + tolerance
        near = survey_switches(self._surveyed, self._zones, offset, sizing, margin, choices)
        if tolerance == math.inf or (self.is_by_size and lens.standoff):
            self._anchor, reach = viewpoint.place, 0.0  # a watch cannot follow these

        self._reach, self._near, self._watch = reach, near, None
        if len(near) and reach:
            self._watch = Watch(members, self._switches, near, anchor, reach, lens, choices)
        elif len(near):
            slots = members.tree.members.take(distinct(members.split(near)[1]))
            members.update_exactly(slots, self._switches.bits, viewpoint, choices)

    def _read_edges_ahead(self, entries: Ints, choices: Levels) -> None:
        """For entries whose choices may have changed outside a survey."""
        surveyed, (numbers, places) = self._surveyed, self._members.split(entries)
        thresholds = self._switches.thresholds.take(numbers)
        is_beyond = are_beyond(choices.take(surveyed.slots.take(places)), thresholds)
        pairs = numbers * surveyed.edges.shape[1] + surveyed.kinds.take(places)
        surveyed.ahead.put(entries, surveyed.edges.take(pairs * 2 + is_beyond))
