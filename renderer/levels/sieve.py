"""Finding, with one matrix product, the few watched switches that may have been crossed.

Each box has a *point*, and a *limit* that the point's distance must cross before the box can cross
its switch. For a point p and an eye e, the squared distance is p.p - 2 p.e + e.e. So against a
squared limit, what depends on p and what depends on e come apart into rows and their weights.
"""

import math

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32
from meshcore.geometry.rounding import WATCHED_FACE_ROUNDING, WATCHED_LEVEL_ROUNDING
from renderer.levels.ranges import Range
from renderer.levels.viewpoint import Viewpoint

_SHORTEST_UNIT = 1e-100  # far above the least distance that a centre can have


class Sieve:
    """`rows` and `limits` are as `Watched` takes them."""

    # A point times a missing switch is NaN, and a far switch can overflow.
    @np.errstate(over="ignore", invalid="ignore")
    def __init__(self, boxes: Floats, edges: Floats, is_beyond: Bools, within: Range) -> None:
        self._within = within
        offsets, halves = boxes[:3] - np.array(within.anchor)[:, None], boxes[3:]
        points, limits = (_by_size if within.lens else _by_distance)(offsets, halves, edges, within)
        squares = np.einsum("ij,ij->j", points, points)

        # In this unit, no point is farther than 1 from any eye in range.
        unit = math.sqrt(squares.max()) + within.reach
        self._unit = unit = max(unit, float(halves.max()) * WATCHED_FACE_ROUNDING, _SHORTEST_UNIT)
        squares *= unit**-2
        shrinking = (1 + within.share) ** 2  # the most that a zoom in range divides a limit by
        limits = np.fmin(limits * unit**-2, 2 * shrinking)  # which is still out of reach
        limits[0] -= WATCHED_LEVEL_ROUNDING * shrinking
        limits[1] += WATCHED_LEVEL_ROUNDING * shrinking

        self.rows = np.empty((5 if within.share else 4, len(squares)), np.float32)
        np.multiply(points, 1 / unit, out=self.rows[:3], casting="same_kind")
        if within.share:
            self.rows[3] = squares
        else:  # with no zoom to scale the limits, one row serves for both
            limits -= squares
        self.limits: Floats32 = np.empty(edges.shape, np.float32)
        self.limits[:, 0], self.limits[:, 1] = limits
        self.rows[-1] = self.limits.take(np.arange(0, edges.size, 2) + is_beyond)

    def weights(self, viewpoint: Viewpoint) -> tuple[Floats32, float]:
        """For a viewpoint in range: the weights of the rows, and the threshold for their sum."""
        (anchor_x, anchor_y, anchor_z), _, lens, share = self._within
        x, y, z = self._within.anchor if lens and lens.standoff else viewpoint.place
        unit = self._unit
        x, y, z = (x - anchor_x) / unit, (y - anchor_y) / unit, (z - anchor_z) / unit
        last = (1, -((viewpoint.lens.zoom / lens.zoom) ** 2)) if lens and share else (-1,)
        return np.array((-2 * x, -2 * y, -2 * z, *last), np.float32), -(x * x + y * y + z * z)


def _by_distance(
    offsets: Floats, halves: Floats, edges: Floats, within: Range
) -> tuple[Floats, Floats]:
    """(3, N) points, and (2, N) squared limits on the way out and on the way in.

    Each point is its box's nearest to the anchor, so the box is never the farther of the two. The
    box can be the nearer only along an axis on which the eye has passed the point, by some d within
    reach. With a half size of h, the squares then differ by at most d^2 - (d - 2h)^2, or 4 d h.
    """
    nearest = np.negative(halves)
    offsets -= np.minimum(np.maximum(offsets, nearest, out=nearest), halves, out=nearest)
    can_be_passed = np.abs(offsets, out=nearest) <= within.reach
    limits = np.square(edges.T, order="C")
    limits[1] += 4 * within.reach * np.einsum("ij,ij->j", halves, can_be_passed)
    return offsets, limits


def _by_size(
    offsets: Floats, halves: Floats, edges: Floats, within: Range
) -> tuple[Floats, Floats]:
    """The same, for the centres, at the zoom in the middle of the range."""
    assert within.lens
    if within.lens.standoff:
        offsets[0], offsets[1:] = within.lens.standoff, 0
    fillings = np.sqrt(np.einsum("ij,ij->j", halves, halves)) * within.lens.zoom
    return offsets, np.square(np.multiply(edges.T, fillings, order="C"))
