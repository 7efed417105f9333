"""Which of a BVH's leaves lie near a switch, or have passed one since they were last measured."""

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.boxes import distance_range
from meshcore.kernels.levels import Lens
from renderer.levels.members import BOXES_IN_CACHE, Members
from renderer.levels.switches import switches_of
from renderer.spatial.clusters import fold


class Zones:
    """A leaf is wholly short of a switch, wholly past it, or neither."""

    def __init__(self, members: Members) -> None:
        spans = []
        for first in range(0, len(members.kinds), BOXES_IN_CACHE):
            block = slice(first, first + BOXES_IN_CACHE)
            halves = members.tree.boxes[3:6, block].astype(np.float64)
            radii, kinds = np.linalg.norm(halves, axis=0), members.kinds[block].astype(np.intp)
            switches = switches_of(members.rules, kinds, radii, zoom=1.0)
            exists = np.isfinite(switches.inward) & (halves[0] >= 0)
            nearest = fold(np.where(exists, switches.inward, np.inf), np.minimum)
            spans.append((nearest, fold(np.where(exists, switches.outward, -np.inf), np.maximum)))
        self._boxes, self._is_by_size = members.tree.leaf_boxes(), switches.is_by_size[:, None]
        #: (2, switches, leaves): the distances between which a member may be on either side.
        self._spans = np.concatenate(spans, axis=2)
        self._zoomed = 0.0, self._spans

    @np.errstate(over="ignore", invalid="ignore")  # from very far away, no leaf is on either side
    def sides(self, eye: Floats, lens: Lens, margin: float) -> Bools:
        """(2, switches, leaves): short of each by more than `margin`, and past it by more.

        `eye` is relative to the tree's middle.
        """
        if lens.zoom != self._zoomed[0]:
            zooms = np.where(self._is_by_size, lens.zoom, 1.0)
            self._zoomed = lens.zoom, (self._spans * zooms).astype(np.float32)
        starts, ends = self._zoomed[1]
        nearest, farthest = distance_range(self._boxes, eye.astype(np.float32))
        if lens.standoff:
            nearest = np.where(self._is_by_size, lens.standoff, nearest)
            farthest = np.where(self._is_by_size, lens.standoff, farthest)
        return np.array((farthest + margin < starts, nearest - margin > ends))


def unsettled(now: Bools, before: Bools | None) -> Ints:
    """From two results of `Zones.sides`: the leaves that did not stay clear of each switch."""
    if before is None:
        return np.arange(now.shape[2])
    is_short, is_past = now & before
    return np.flatnonzero(~(is_short | is_past).all(axis=0))
