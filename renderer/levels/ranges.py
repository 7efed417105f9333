"""Guessing, from the last few viewpoints, a range that the next ones will stay within.

A guess decides only how much is measured, and never which level is chosen.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from meshcore.kernels.levels import Lens
from renderer.levels.viewpoint import Viewpoint

_REMEMBERED = 8  # viewpoints
# An eye's stride is the width of a leaf, and a zoom's is this share of it.
_ZOOM_STRIDE = 0.1

# For a path that goes on in small steps, the reach is at most a stride.
_MOST_STEPS, _FEWEST_STEPS = 30, 10  # in a reach
_SHORTEST_REACH = 0.02  # in strides, for an eye that trembles or is setting off
_LEAD = 0.85  # how far ahead the middle is, as a share of the reach

# For a path that jumps to and fro, as when two cameras take turns.
_WIDEST_REACH = 2.5  # in strides
_LEAST_WINDING = 5  # its length over its radius: 2 for a straight path, and 4 for there and back
_ROOM = 1.4  # the reach over that radius

_Path = Sequence[Sequence[float]]
_Ball = tuple[Sequence[float], float]  # its middle and its reach


class Range(NamedTuple):
    """The eye is within `reach` of `anchor`, and the zoom of `lens` within `share` of its own."""

    anchor: Sequence[float]
    reach: float
    #: None for distances, which no lens changes.
    lens: Lens | None
    share: float

    def covers(self, viewpoint: Viewpoint) -> bool:
        anchor, reach, lens, share = self
        if lens:
            zoom, standoff = viewpoint.lens
            if standoff != lens.standoff or abs(zoom - lens.zoom) > share * zoom:
                return False
            if standoff:  # an orthographic eye changes no size
                return True
        return math.dist(viewpoint.place, anchor) <= reach


class Trail:
    """Every range that it gives covers the last viewpoint that was added."""

    def __init__(self, stride: float) -> None:
        """Within a `stride`, a watch is no longer than the list that a survey reads anyway."""
        self._stride, self._viewpoints = stride, deque[Viewpoint](maxlen=_REMEMBERED)
        self._longest_step = stride / _FEWEST_STEPS

    def add(self, viewpoint: Viewpoint) -> bool:
        """Whether the eye came in a small step, and not by a cut."""
        trail = self._viewpoints
        trail.append(viewpoint)
        return len(trail) > 1 and math.dist(trail[-2].place, viewpoint.place) <= self._longest_step

    def range_ahead(self, is_by_size: bool) -> Range | None:
        """None after a cut, or a move or a zoom so fast that no range would last."""
        return self._range(is_by_size, _ball_ahead)

    def some_range(self, is_by_size: bool) -> Range:
        """The range ahead, or one around recent jumps, or else one of no width."""
        found = self._range(is_by_size, _some_ball)
        assert found
        return found

    def _range(
        self, is_by_size: bool, guess: Callable[[_Path, float], _Ball | None]
    ) -> Range | None:
        now = self._viewpoints[-1]
        if (eyes := guess([each.place for each in self._viewpoints], self._stride)) is None:
            return None
        anchor, reach = eyes
        reach = max(reach, math.dist(now.place, anchor))  # rounding can move the anchor
        if not is_by_size:
            return Range(anchor, reach, None, 0.0)
        path = [(each.lens.zoom,) for each in self._viewpoints]
        if (zooms := guess(path, now.lens.zoom * _ZOOM_STRIDE)) is None:
            return None
        ((zoom,), spread), standoff = zooms, now.lens.standoff
        share = spread / (zoom - spread) if spread else 0.0
        return Range(anchor, 0.0 if standoff else reach, Lens(zoom, standoff), share)


def _some_ball(path: _Path, stride: float) -> _Ball:
    return _ball_ahead(path, stride) or _ball_around(path, stride) or (path[-1], 0.0)


def _ball_ahead(path: _Path, stride: float) -> _Ball | None:
    if len(path) < 2 or not (step := math.dist(path[-2], path[-1])) * _FEWEST_STEPS <= stride:
        return None
    if step == 0:
        return path[-1], 0.0
    reach = min(max(step * _MOST_STEPS, stride * _SHORTEST_REACH), stride)
    ahead = zip(path[-2], path[-1], strict=True)
    return [now + (now - last) / step * (reach * _LEAD) for last, now in ahead], reach


def _ball_around(path: _Path, stride: float) -> _Ball | None:
    widest = stride * _WIDEST_REACH / _ROOM
    if math.dist(path[0], path[-1]) > 2 * widest:  # which spares most cuts the rest
        return None
    middle = [(min(axis) + max(axis)) / 2 for axis in zip(*path, strict=True)]
    radius = max(math.dist(point, middle) for point in path)
    length = sum(math.dist(*pair) for pair in pairwise(path))
    return (middle, radius * _ROOM) if radius <= min(widest, length / _LEAST_WINDING) else None
