"""Still objects in a two-level tree, so that most are accepted or dropped in bulk.

The tree is float32, relative to its own middle. Clusters are padded by what that can lose.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore import Frustum
from meshcore.arrays import Floats, Floats32, Ints, aligned_empty
from meshcore.geometry.rays import Slabs, with_ones
from meshcore.geometry.rounding import PLANE_SLACK, PLANE_TEST_ROUNDING
from meshcore.kernels.switches import LEAF
from renderer.spatial.hilbert import hilbert_order
from renderer.spatial.planes import least_depths, survivors

FAN_OUT = LEAF
_GAP = 1e30
_SHORTEST_REACH = 1e-9  # rounding at this scale covers every length too short for float32 to square

# A cluster's rows are a box, a one, and _GAP if it lacks a member. Against these signs they give
# its deepest corner, then its shallowest; a cluster with a gap is thus never accepted whole.
_DEEPEST_THEN_SHALLOWEST = np.array([[[1] * 7], [[1, 1, 1, -1, -1, -1, 1]]], np.float32)


class Clusters:
    """Built once. Members can leave, but not join."""

    def __init__(self, rows: Floats, slots: Ints) -> None:
        """Cluster `slots`, whose boxes are columns of `rows` (7, capacity)."""
        centers = rows[:3].take(slots, axis=1)
        ordered = slots[hilbert_order(centers)]
        #: Slots, neighbours together. It includes those that have left, and copies as padding.
        self.members = np.pad(ordered, (0, -len(slots) % FAN_OUT**2), "edge")
        # By slot, or -1. The extra entry stands for every slot that the table gains later.
        self._places = np.full(rows.shape[1] + 1, -1, np.int32)
        self._places[ordered] = np.arange(len(slots))
        self.left_count = 0

        self._origin = np.append((centers.min(axis=1) + centers.max(axis=1)) / 2, (0, 0, 0, 1))
        #: Their box rows. Padding, and a member that has left, have a negative size.
        self.boxes = aligned_empty((7, len(self.members)))  # each run of siblings is a cache line
        self.boxes[6] = 1
        for row in range(6):
            self.boxes[row] = rows[row].take(self.members) - self._origin[row]
        low, high = self.boxes[:3] - self.boxes[3:6], self.boxes[:3] + self.boxes[3:6]
        self._radius = math.hypot(*np.maximum(-low.min(axis=1), high.max(axis=1)))
        self._tolerance = float(
            PLANE_TEST_ROUNDING * self._radius + PLANE_SLACK * np.abs(self._origin).max()
        )

        self._levels: list[Floats32] = []  # from the top down
        for _ in range(2):
            low, high = fold(low, np.minimum), fold(high, np.maximum)
            level = aligned_empty((8, low.shape[1]))
            level[:3], level[3:6] = (low + high) / 2, (high - low) / 2 + 2 * self._tolerance
            level[6], level[7] = 1, 0
            self._levels.insert(0, level)
        self._numbers = np.arange(len(self.members) // FAN_OUT)
        to_origin = np.eye(7)
        to_origin[:, 6] = self._origin
        self._to_own_weights = to_origin * _DEEPEST_THEN_SHALLOWEST
        self._weights = np.zeros((2, 6, 8), np.float32)
        self._weights[1, :, 7] = -1
        self._vacate(np.arange(len(slots), len(self.members)))

    def evict(self, slots: Ints) -> None:
        self._vacate(self._places[slots])
        self._places[slots] = -1
        self.left_count += len(slots)

    def places(self, slots: Ints) -> NDArray[np.int32]:
        """Where each slot is among `members`, or -1."""
        return self._places.take(slots, mode="clip")

    def leaf_boxes(self) -> Floats32:
        """(6, N): the box of each run of `FAN_OUT` members."""
        return self._levels[-1][:6]

    def relative(self, point: Floats) -> tuple[Floats, float]:
        """The point from the tree's middle, and a length that no box reaches beyond from either."""
        offset = point - self._origin[:3]
        return offset, max(self._radius + math.hypot(*offset.tolist()), _SHORTEST_REACH)

    def query(self, frustum: Frustum, rows: Floats) -> list[Ints]:
        """The members that touch the frustum, in pieces. `rows` is as for the constructor."""
        self._weights[..., :7] = frustum.weights.dot(self._to_own_weights).swapaxes(0, 1)
        both, (top, middle) = self._weights.reshape(12, 8), self._levels

        inside, straddling = _classify(both, top)
        found = [self.members.reshape(-1, FAN_OUT**2).take(inside, 0).ravel()]
        leaves = children(self._numbers, straddling)
        inside, straddling = _classify(both, children(middle, straddling))
        found.append(children(self.members, leaves[inside]))
        leaves = leaves[straddling]

        depths = least_depths(both[:6, :7], children(self.boxes, leaves))[0]
        return found + survivors(
            children(self.members, leaves), depths, self._tolerance, frustum, rows
        )

    def near_ray(self, origin: Floats, direction: Floats, max_distance: float) -> Ints:
        """The members of every smallest cluster that a ray enters within `max_distance`."""
        slabs = Slabs(origin - self._origin[:3], direction, max_distance)

        def entered(clusters: Floats32) -> Ints:
            is_entered, _ = slabs.test(with_ones(clusters))
            return is_entered.nonzero()[0]

        top, middle = self._levels
        parents = entered(top)
        leaves = children(self._numbers, parents)[entered(children(middle, parents))]
        return children(self.members, leaves)[children(self.boxes[3], leaves) >= 0]

    def _vacate(self, places: Ints) -> None:
        self.boxes[3:6, places] = -_GAP
        for level in reversed(self._levels):
            places = places // FAN_OUT
            level[7, places] = _GAP


def _classify(weights: Floats32, clusters: Floats32) -> tuple[Ints, Ints]:
    """Which clusters are wholly in view, and which only partly."""
    touches, is_inside = least_depths(weights, clusters) >= 0
    return is_inside.nonzero()[0], (touches ^ is_inside).nonzero()[0]


def children(array: NDArray[Any], parents: Ints) -> NDArray[Any]:
    """From one row or several: the run of entries that belongs to each of `parents`."""
    if array.ndim == 1:
        return array.reshape(-1, FAN_OUT).take(parents, 0).ravel()
    return array.reshape(len(array), -1, FAN_OUT).take(parents, 1).reshape(len(array), -1)


def fold(rows: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
    """Combine each run of `FAN_OUT` columns. Pairwise, since NumPy is slow on a short axis."""
    for _ in range(FAN_OUT.bit_length() - 1):
        rows = combine(rows[..., ::2], rows[..., 1::2])
    return rows
