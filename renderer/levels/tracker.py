"""Keeping the level of every object in a BVH up to date: when to survey, and how far ahead."""

import math

import numpy as np

from meshcore.arrays import Floats
from meshcore.kernels.levels import Levels
from renderer.levels.members import Members
from renderer.levels.surveyor import Surveyor
from renderer.levels.switches import Switches
from renderer.levels.viewpoint import Viewpoint

# These decide only how much is measured, and never which level is chosen.
_MOST_STEPS, _FEWEST_STEPS = 20, 6  # of the eye, in a reach
_SHORTEST_REACH = 0.02  # as a share of the longest, for an eye that trembles or is setting off
_LEAD = 0.8  # how far ahead of the eye the anchor is, as a share of the reach


class Tracker:
    """`choices` are by slot. Between calls, nothing else may change those of the tree's members.

    Distances and screen sizes are surveyed apart, since a zoom changes no distance.
    """

    def __init__(self, members: Members) -> None:
        self.members = members
        # Within about a leaf, a watch is no longer than the list that a survey reads anyway.
        self._longest_reach = float(np.median(members.tree.leaf_boxes()[3:].max(axis=0)))
        self._last_viewpoint: Viewpoint | None = None
        # It is None while choices change, so that after an interruption all are measured again.
        self._surveyors: list[Surveyor] | None = None

    def update(self, viewpoint: Viewpoint, choices: Levels, is_required: bool) -> bool:
        """Bring every member's choice up to date, and return True.

        After a cut or a zoom, that can cost more than measuring what is in view. Unless it
        `is_required`, this then does nothing, and returns False.
        """
        last, self._last_viewpoint = self._last_viewpoint, viewpoint
        surveyors = self._surveyors
        if surveyors is None:
            if not (is_required or self._ball_ahead(last, viewpoint)):
                return False
            surveyors, is_required = self._start(viewpoint, choices), True

        plans = []
        for surveyor in surveyors:
            if not surveyor.covers(viewpoint):
                is_zooming = surveyor.is_by_size and last and last.lens != viewpoint.lens
                ball = None if is_zooming else self._ball_ahead(last, viewpoint)
                if not (ball or is_required):
                    return False
                plans.append((surveyor, ball or (viewpoint.eye, 0.0)))
        self._surveyors = None
        for surveyor, (anchor, reach) in plans:
            surveyor.survey(viewpoint, choices, anchor, reach)
        for surveyor in surveyors:
            surveyor.follow(viewpoint, choices)
        self._surveyors = surveyors
        return True

    def _start(self, viewpoint: Viewpoint, choices: Levels) -> list[Surveyor]:
        members = self.members
        members.update_all(viewpoint, choices)
        is_present = np.bincount(members.kinds, minlength=len(members.rules.switches)) > 0
        groups = (Switches(members.rules, by_size, is_present) for by_size in (False, True))
        return [Surveyor(members, each, choices) for each in groups if len(each.edges)]

    def _ball_ahead(
        self, last: Viewpoint | None, viewpoint: Viewpoint
    ) -> tuple[Floats, float] | None:
        """An anchor and a reach. None after a cut, or a move so fast that no watch would last."""
        if last is None:
            return None
        step, longest = math.dist(last.place, viewpoint.place), self._longest_reach
        if step * _FEWEST_STEPS > longest:
            return None
        if step == 0:
            return viewpoint.eye, 0.0
        reach = min(max(step * _MOST_STEPS, longest * _SHORTEST_REACH), longest)
        return viewpoint.eye + (viewpoint.eye - last.eye) / step * (reach * _LEAD), reach
