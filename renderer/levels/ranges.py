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
# Reaches are measured in *strides*. For the eye that is about the width of a leaf.
_ZOOM_STRIDE = 0.1  # as a share of the zoom

# For a path that goes on in small steps, the reach is at most a stride.
_MOST_STEPS, _FEWEST_STEPS = 30, 10  # in a reach
_SHORTEST_REACH = 0.02  # for an eye that trembles or is setting off
_LEAD = 0.85  # how far ahead the middle is, as a share of the reach

# For a path that keeps jumping to and fro, as when two cameras take turns.
_WIDEST_REACH = 2.5
_LEAST_WINDING = 5  # its length over its radius, which is 2 for a straight path
_ROOM = 1.4  # the reach over that radius

_Path = Sequence[Sequence[float]]
_Ball = tuple[Sequence[float], float]  # its middle and its reach


class Range(NamedTuple):
    """Viewpoints whose eye is within `reach` of `anchor`, and whose zoom is near that of `lens`."""

    anchor: Sequence[float]
    reach: float
    #: None for distances, which no lens changes.
    lens: Lens | None
    #: How far the two zooms may differ, as a share of the viewpoint's.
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
        """`stride` is the eye's, in metres."""
        self._stride, self._viewpoints = stride, deque[Viewpoint](maxlen=_REMEMBERED)
        self._widest_reach = _WIDEST_REACH

    def add(self, viewpoint: Viewpoint) -> bool:
        """Whether the eye came in a small step, and not by a cut."""
        trail, stride = self._viewpoints, self._stride
        trail.append(viewpoint)
        return len(trail) > 1 and _is_small(math.dist(trail[-2].place, viewpoint.place), stride)

    def range_ahead(self, is_by_size: bool) -> Range | None:
        """None after a cut, or a move or a zoom so fast that no range would last."""
        return self._range(is_by_size, _ball_ahead)

    def range_around(self, is_by_size: bool) -> Range | None:
        """None unless the eye or the zoom keeps jumping about within a few strides."""

        def guess(path: _Path, stride: float) -> _Ball | None:
            return _ball_ahead(path, stride) or _ball_around(path, stride, self._widest_reach)

        return self._range(is_by_size, guess)

    def range_here(self, is_by_size: bool) -> Range:
        now = self._viewpoints[-1]
        return Range(now.place, 0.0, now.lens if is_by_size else None, 0.0)

    def narrow(self) -> None:
        """The last range around jumps was too wide to be worth watching."""
        self._widest_reach /= 2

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
        share = spread / (zoom - spread) if spread else 0.0  # of the least zoom in the ball
        return Range(anchor, 0.0 if standoff else reach, Lens(zoom, standoff), share)


def _is_small(step: float, stride: float) -> bool:
    return step * _FEWEST_STEPS <= stride


def _ball_ahead(path: _Path, stride: float) -> _Ball | None:
    if len(path) < 2 or not _is_small(step := math.dist(path[-2], path[-1]), stride):
        return None
    if step == 0:
        return path[-1], 0.0
    reach = min(max(step * _MOST_STEPS, stride * _SHORTEST_REACH), stride)
    ahead = zip(path[-2], path[-1], strict=True)
    return [now + (now - last) / step * (reach * _LEAD) for last, now in ahead], reach


def _ball_around(path: _Path, stride: float, widest_reach: float) -> _Ball | None:
    widest = stride * widest_reach / _ROOM
    if len(path) < _REMEMBERED or math.dist(path[0], path[-1]) > 2 * widest:
        return None
    steps = [math.dist(*pair) for pair in pairwise(path)]
    middle = [(min(axis) + max(axis)) / 2 for axis in zip(*path, strict=True)]
    radius = max(math.dist(point, middle) for point in path)
    keeps_jumping = not _is_small(min(steps), stride) and sum(steps) >= radius * _LEAST_WINDING
    return (middle, radius * _ROOM) if keeps_jumping and radius <= widest else None
