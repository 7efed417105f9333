"""Keeping the level of every object in a BVH up to date: when to survey, and when to follow."""

import numpy as np

from meshcore.kernels.levels import Levels
from renderer.levels.members import Members
from renderer.levels.ranges import Trail
from renderer.levels.surveyor import Surveyor
from renderer.levels.switches import Switches
from renderer.levels.viewpoint import Viewpoint

_MOST_WATCHED_AROUND_JUMPS = 32768  # setting up a longer watch would make one frame stutter


class Tracker:
    """`choices` are by slot. Between calls, nothing else may change those of the tree's members.

    Distances and screen sizes are surveyed apart, since a zoom changes no distance.
    """

    def __init__(self, members: Members) -> None:
        self.members = members
        self._trail = Trail(2 * float(np.median(members.tree.leaf_boxes()[3:].max(axis=0))))
        # It is None while choices change, so that after an interruption all are measured again.
        self._surveyors: list[Surveyor] | None = None

    def update(self, viewpoint: Viewpoint, choices: Levels, is_required: bool) -> bool:
        """Bring every member's choice up to date, and return True.

        After a cut or a fast zoom, that can cost more than measuring what is in view. Unless it
        `is_required`, this then does nothing, and returns False.
        """
        trail, surveyors = self._trail, self._surveyors
        # After a cut, even a watch that covers the eye costs more than measuring what is in view.
        if not (trail.add(viewpoint) or is_required or self._ignores_eye(viewpoint)):
            return False
        if surveyors is None:
            surveyors, is_required = self._start(viewpoint, choices), True

        plans = []
        for surveyor in surveyors:
            if not surveyor.covers(viewpoint):
                ahead = trail.range_ahead(surveyor.is_by_size)
                if not (ahead or is_required):
                    return False
                plans.append((surveyor, ahead))
        self._surveyors = None
        for surveyor, ahead in plans:
            if ahead:
                surveyor.survey(ahead, choices)
            else:
                self._survey_after_jump(surveyor, choices)
        for surveyor in surveyors:
            surveyor.follow(viewpoint, choices)
        self._surveyors = surveyors
        return True

    def _ignores_eye(self, viewpoint: Viewpoint) -> bool:
        """An orthographic eye changes no level while nothing goes by distance."""
        surveyors = self._surveyors if viewpoint.lens.standoff else None
        return surveyors is not None and all(each.is_by_size for each in surveyors)

    def _survey_after_jump(self, surveyor: Surveyor, choices: Levels) -> None:
        if around := self._trail.range_around(surveyor.is_by_size):
            if surveyor.survey(around, choices, _MOST_WATCHED_AROUND_JUMPS):
                return
            self._trail.narrow()
        surveyor.survey(self._trail.range_here(surveyor.is_by_size), choices)

    def _start(self, viewpoint: Viewpoint, choices: Levels) -> list[Surveyor]:
        members = self.members
        members.update_all(viewpoint, choices)
        is_present = np.bincount(members.kinds, minlength=len(members.rules.switches)) > 0
        groups = (Switches(members.rules, by_size, is_present) for by_size in (False, True))
        return [Surveyor(members, each, choices) for each in groups if len(each.edges)]
