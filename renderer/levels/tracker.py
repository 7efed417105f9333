"""Keeping the level of every object in a BVH up to date as the eye moves.

A *survey* updates them all, and reads only the leaves that lie near a switch or have passed one. It
also puts a *watch* on each switch that can be crossed while the eye stays within some *reach* of an
*anchor*. Until the eye leaves that ball, testing the watched switches keeps every level right.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from meshcore.arrays import Bools, Floats
from meshcore.kernels.levels import Lens, Levels
from renderer.levels.members import Members
from renderer.levels.viewpoint import Viewpoint
from renderer.levels.watch import Watch
from renderer.levels.zones import Zones, unsettled

# These decide only how much is measured, and never which level is chosen.
_MOST_STEPS, _FEWEST_STEPS = 32, 6  # of the eye, in a reach
_SHORTEST_REACH = 0.02  # as a share of the longest, for an eye that trembles or is setting off
_LEAD = 0.8  # how far ahead of the eye the anchor is, as a share of the reach


class _Survey(NamedTuple):
    anchor: list[float]
    reach: float
    lens: Lens
    #: What `Zones.sides` gave.
    sides: Bools
    watch: Watch | None


class Tracker:
    """`choices` are by slot. Between calls, nothing else may change those of the tree's members."""

    def __init__(self, members: Members) -> None:
        self.members = members
        self._uses_lens = not (members.rules.is_by_size is None and members.rules.vanishing is None)
        # Within about a leaf, a watch is no longer than the list that a survey reads anyway.
        self._longest_reach = float(np.median(members.tree.leaf_boxes()[3:].max(axis=0)))
        self._last_viewpoint: Viewpoint | None = None
        # It is None while choices change, so that an interruption leads to a whole new survey.
        self._survey: _Survey | None = None

    def update(self, viewpoint: Viewpoint, choices: Levels, is_required: bool) -> bool:
        """Bring every member's choice up to date, and return True.

        After a cut or a zoom, that costs more than measuring what is in view. Unless it
        `is_required`, this then does nothing, and returns False.
        """
        last, self._last_viewpoint = self._last_viewpoint, viewpoint
        if self._follow(viewpoint, choices):
            return True
        if last and self._is_same_lens(last.lens, viewpoint.lens):
            step, longest = math.dist(last.place, viewpoint.place), self._longest_reach
            if step * _FEWEST_STEPS <= longest:
                anchor, reach = viewpoint.eye, 0.0
                if step:
                    reach = min(max(step * _MOST_STEPS, longest * _SHORTEST_REACH), longest)
                    anchor = anchor + (anchor - last.eye) / step * (reach * _LEAD)
                self._make_survey(viewpoint, choices, anchor, reach)
                return self._follow(viewpoint, choices)
        if is_required:
            self._make_survey(viewpoint, choices, viewpoint.eye, reach=0.0)
        return is_required

    def _follow(self, viewpoint: Viewpoint, choices: Levels) -> bool:
        """False if the last survey does not cover this viewpoint."""
        survey = self._survey
        if survey is None or not self._is_same_lens(survey.lens, viewpoint.lens):
            return False
        if math.dist(viewpoint.place, survey.anchor) > survey.reach:
            return False
        if survey.watch:
            self._survey = None
            if len(undecided := survey.watch.follow(viewpoint, choices)):
                self.members.update_exactly(undecided, viewpoint, choices)
                survey.watch.read(choices)
            self._survey = survey
        return True

    def _make_survey(
        self, viewpoint: Viewpoint, choices: Levels, anchor: Floats, reach: float
    ) -> None:
        members, lens = self.members, viewpoint.lens
        reach = max(reach, math.dist(viewpoint.place, anchor))  # rounding can move the anchor
        offset, tolerance = members.relative(anchor, lens)
        sides = self._zones.sides(offset, lens, reach + tolerance)
        last, self._survey = self._survey, None
        leaves = unsettled(sides, last.sides if last else None)
        near = members.update_roughly(leaves, offset, lens, reach + tolerance, choices)
        # A watch goes on from an earlier choice, and does not follow orthographic sizes.
        if reach == 0 or last is None or lens.standoff:
            members.update_exactly(near, viewpoint, choices)
        watch = Watch(members, near, anchor, reach, lens, choices) if reach and len(near) else None
        self._survey = _Survey(anchor.tolist(), reach, lens, sides, watch)

    @cached_property
    def _zones(self) -> Zones:
        return Zones(self.members)

    def _is_same_lens(self, one: Lens, other: Lens) -> bool:
        return one == other or not self._uses_lens
