"""Keeping every object in a BVH on the right side of some switches, as the eye moves.

A *survey* updates them all, and reads only the leaves that lie near a switch or have passed one. It
also puts a *watch* on each switch that can be crossed while the eye and the zoom stay within some
*range*. Until they leave it, testing the watched switches keeps every level right.
"""

import math

import numpy as np

from meshcore.arrays import Ints
from meshcore.kernels.levels import Levels
from meshcore.kernels.switches import LEAF, Margin, Surveyed, survey_switches
from renderer.levels.members import Members
from renderer.levels.ranges import Range
from renderer.levels.switches import Switches, are_beyond
from renderer.levels.viewpoint import Viewpoint
from renderer.levels.watch import Watch
from renderer.levels.zones import zones_of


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
        self._surveyed = Surveyed(members.tree.boxes, slots, kinds, edges, ahead, switches.worths)
        self._range: Range | None = None
        self._watch: Watch | None = None

    def covers(self, viewpoint: Viewpoint) -> bool:
        """Whether `follow` is enough, with no new survey."""
        return self._range is not None and self._range.covers(viewpoint)

    def follow(self, viewpoint: Viewpoint, choices: Levels) -> None:
        if self._watch:
            self._watch.follow(viewpoint, choices)

    def survey(self, within: Range, choices: Levels, most: float = math.inf) -> bool:
        """Then call `follow`, with a viewpoint that is `within` the range.

        But if more than `most` switches would have to be watched, this returns False, and covers
        no viewpoint until the next survey.
        """
        members = self._members
        if self._watch:
            self._turn_edges(self._watch.crossed())
        self._range = self._watch = None
        offset, tolerance = members.relative(np.array(within.anchor), within.lens)
        margin = Margin((within.reach + tolerance) * (1 + within.share), within.share)
        near = survey_switches(self._surveyed, self._zones, offset, within.lens, margin, choices)
        if len(near) > most:
            return False
        if len(near):
            self._watch = Watch(members, self._switches, near, within, choices)
        self._range = within
        return True

    def _turn_edges(self, entries: Ints) -> None:
        """Give these entries their other edge to cross next."""
        surveyed, (numbers, places) = self._surveyed, self._members.split(entries)
        pairs = numbers * surveyed.edges.shape[1] + surveyed.kinds.take(places)
        went_out = surveyed.ahead.take(entries) > 0
        surveyed.ahead.put(entries, surveyed.edges.take(pairs * 2 + went_out))
