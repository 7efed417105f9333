"""Still objects, grouped with their neighbours so that most are culled a cluster at a time."""

import numpy as np

from meshcore import Frustum
from meshcore.arrays import Floats, Ints

CLUSTER_SIZE = 32


class Clusters:
    """Built once. Members can leave, but not join."""

    def __init__(self, rows: Floats, slots: Ints) -> None:
        """Cluster `slots`, whose boxes are columns of `rows` (7, capacity)."""
        count = -(-len(slots) // CLUSTER_SIZE)
        ordered = slots[_morton_order(rows[:3].take(slots, axis=1))]
        members = np.pad(ordered, (0, count * CLUSTER_SIZE - len(slots)), "edge")
        self._members = members.astype(np.int32).reshape(count, CLUSTER_SIZE)
        self._rows = rows.take(self._members, axis=1)
        self._places = np.empty(rows.shape[1], np.int32)
        self._places[ordered] = np.arange(len(slots))

        self._boxes = np.ones((7, count))
        for axis in range(3):
            center, half = self._rows[axis], self._rows[3 + axis]
            low, high = (center - half).min(axis=1), (center + half).max(axis=1)
            self._boxes[axis] = (low + high) / 2
            self._boxes[3 + axis] = (high - low) / 2 + 1e-12 * (np.abs(low) + np.abs(high))
        #: A cluster with a gap in it is never accepted whole; its gaps fail the members' test.
        self._is_full = np.ones(count, bool)
        self._vacate(np.arange(len(slots), count * CLUSTER_SIZE))

    def evict(self, slots: Ints) -> None:
        self._vacate(self._places[slots])

    def query(self, frustum: Frustum) -> list[Ints]:
        """The members that touch the frustum, in two parts, in no order."""
        weights = frustum.weights
        # Each cluster's deepest corner, then its shallowest, against each plane.
        corners = (weights * _DEEPEST_THEN_SHALLOWEST).reshape(12, 7) @ self._boxes
        touches, is_inside = np.minimum.reduce(corners.reshape(2, 6, -1), 1) >= 0
        is_inside &= self._is_full
        straddling = (touches ^ is_inside).nonzero()[0]

        depths = weights @ self._rows.take(straddling, axis=1).reshape(7, -1)
        survivors = self._members.take(straddling, axis=0).ravel()[np.minimum.reduce(depths) >= 0]
        return [self._members.compress(is_inside, axis=0).ravel(), survivors]

    def _vacate(self, places: Ints) -> None:
        self._rows[6].reshape(-1)[places] = np.nan
        self._is_full[places // CLUSTER_SIZE] = False


_DEEPEST_THEN_SHALLOWEST = np.array([[[1.0] * 7], [[1, 1, 1, -1, -1, -1, 1]]])


def _morton_order(centers: Floats) -> Ints:
    """The order of (3, N) points along a Z-order curve, which keeps neighbours together."""
    low = centers.min(axis=1)
    scale = (2**21 - 1) / max(float((centers.max(axis=1) - low).max()), 1e-30)
    codes = np.zeros(centers.shape[1], np.uint64)
    for axis in range(3):
        bits = ((centers[axis] - low[axis]) * scale).astype(np.uint64)
        for shift, mask in _SPREAD_STEPS:
            bits |= bits << np.uint64(shift)
            bits &= np.uint64(mask)
        codes |= bits << np.uint64(axis)
    return codes.argsort()


# Halving steps that move bit i of a 21-bit number to bit 3i.
_SPREAD_STEPS = [
    (2 * run, sum(1 << (bit // run * 3 * run + bit % run) for bit in range(21)))
    for run in (16, 8, 4, 2, 1)
]
