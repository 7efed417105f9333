"""Every object's world box, and the fastest way to test each against a frustum or a ray.

Objects that stay put are clustered in a BVH. Objects that move are *loose*, and tested one by one
in a flat pass, which is cheaper than refitting clusters around them. Both give the same answer, and
objects pass between the two by themselves.
"""

import sys

import numpy as np

from meshcore import Frustum
from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.rays import box_entries
from meshcore.kernels.boxes import cull_boxes
from renderer.spatial.clusters import Clusters
from renderer.storage.slots import NO_SLOTS, as_array, as_run

_ABSENT, _LOOSE, _CLUSTERED, _UNINDEXED = range(4)

_FEWEST_WORTH_CLUSTERING = 2048
# Clustering an object costs about as much as this many flat tests of it.
_BUILD_COST = 24
# Boxes beyond this would overflow the clusters' float32, so they stay loose, as empty ones do.
_LARGEST_CLUSTERED = 1e18
_RAY_BLOCK = 8192  # boxes at a time, so that the temporaries stay in cache


class BoxIndex:
    """Write boxes into `rows`, and report each with `moved` before the next query."""

    def __init__(self) -> None:
        #: (7, capacity): box rows over a row of ones, as `Frustum.weights` expects.
        self.rows: Floats = np.ones((7, 0))
        self._states = np.zeros(0, np.uint8)
        self._has_moved = np.zeros(0, bool)  # since the last query
        self._any_has_moved = False
        self._clusters: Clusters | None = None
        self._clustered_count = 0
        self._lists: dict[int, Ints] = {}
        self._wasted_tests = 0
        # Set while the states and the clusters may disagree. If an interruption leaves it set,
        # the clusters are dropped, which costs time and never an object.
        self._is_changing = False

    def reserve(self, capacity: int) -> None:
        if capacity > len(self._states):
            rows = np.pad(
                self.rows, ((0, 0), (0, capacity - self.rows.shape[1])), constant_values=1
            )
            self.rows, self._has_moved = rows, np.zeros(capacity, bool)
            self._states = np.pad(self._states, (0, capacity - len(self._states)))

    def boxes(self, slots: Ints) -> Floats:
        """(6, N): a copy of these slots' box rows."""
        return self.rows[:6].take(slots, axis=1, mode="wrap")  # the quickest mode

    def tree(self) -> Clusters | None:
        """It has every slot that is present and not `unclustered`."""
        return None if self._is_changing else self._clusters

    def unclustered(self) -> Ints:
        """Ascending."""
        loose, unindexed = self._list(_LOOSE), self._list(_UNINDEXED)
        return np.sort(np.append(loose, unindexed)) if len(unindexed) else loose

    def moved(self, slots: slice | Ints) -> None:
        if len(self._states) < _FEWEST_WORTH_CLUSTERING:
            return
        self._begin_change()
        states = self._states[slots]
        self._any_has_moved = True
        self._has_moved[slots] = states != _ABSENT
        if self._clusters and (is_clustered := states == _CLUSTERED).any():
            evicted = as_array(slots)[is_clustered]
            self._clusters.evict(evicted)
            self._states[evicted] = _LOOSE
            self._lists.clear()
            self._clustered_count -= len(evicted)
            if self._clustered_count == 0:
                self._clusters = None
        self._is_changing = False

    def set_states(self, slots: slice | Ints, is_present: Bools, is_unindexed: Bools) -> None:
        """For slots just reported as `moved`. Unindexed ones are left out of queries."""
        old = self._states[slots]
        new = np.where(is_unindexed, _UNINDEXED, _LOOSE) * is_present
        if (old != new).any():
            self._begin_change()
            # Most objects never move, so new ones are clustered at once if there are enough.
            added_count = int(np.count_nonzero((new == _LOOSE) & (old == _ABSENT)))
            self._wasted_tests += _BUILD_COST * added_count
            self._states[slots] = new
            self._lists.clear()
            self._is_changing = False

    def present(self) -> Ints:
        """Ascending."""
        return self._states.nonzero()[0]

    def unindexed(self) -> Ints:
        return self._list(_UNINDEXED)

    def query(self, frustum: Frustum) -> Ints:
        """The slots whose boxes touch the frustum, in no order."""
        if len(self._states) >= _FEWEST_WORTH_CLUSTERING:
            self._cluster_if_worthwhile()
        found = self._clusters.query(frustum, self.rows) if self._clusters else []
        if len(loose := self._list(_LOOSE)):
            found.append(cull_boxes(frustum.weights, self.rows, as_run(loose)))
        return np.concatenate(found) if len(found) > 1 else found[0] if found else NO_SLOTS

    def along_ray(
        self, origin: Floats, direction: Floats, max_distance: float
    ) -> tuple[Ints, Floats]:
        """The slots whose boxes a ray enters within `max_distance`, in no order, and where."""
        if len(self._states) >= _FEWEST_WORTH_CLUSTERING:
            self._cluster_if_worthwhile()
        slots = self._list(_LOOSE)
        boxes = self.rows[:6, as_run(slots)]
        if self._clusters:
            near = self._clusters.near_ray(origin, direction, max_distance)
            slots, boxes = np.append(slots, near), np.append(boxes, self.boxes(near), axis=1)
        entries = np.empty(len(slots))
        for first in range(0, len(slots), _RAY_BLOCK):
            block = slice(first, first + _RAY_BLOCK)
            entries[block] = box_entries(boxes[:, block], origin, direction)
        entered = (entries <= min(max_distance, sys.float_info.max)).nonzero()[0]
        return slots[entered], entries[entered]

    def _list(self, state: int) -> Ints:
        if self._is_changing:
            self._begin_change()
            self._is_changing = False
        if state not in self._lists:
            self._lists[state] = np.flatnonzero(self._states == state)
        return self._lists[state]

    def _begin_change(self) -> None:
        if self._is_changing:
            self._clusters, self._clustered_count = None, 0
            self._states[self._states == _CLUSTERED] = _LOOSE
            self._lists.clear()
        self._is_changing = True

    def _cluster_if_worthwhile(self) -> None:
        """Rebuild once flat tests of still objects have cost as much as a build would.

        Whatever the pattern of movement, that wastes at most about what it saves.
        """
        loose = self._list(_LOOSE)
        settled_count = len(loose)
        if self._any_has_moved:
            settled_count -= int(np.count_nonzero(self._has_moved[as_run(loose)]))
        still_count = settled_count + self._clustered_count
        self._wasted_tests = self._wasted_tests + settled_count if settled_count else 0
        if (
            still_count >= _FEWEST_WORTH_CLUSTERING
            and self._wasted_tests >= _BUILD_COST * still_count
        ):
            self._build_clusters()
        if self._any_has_moved:
            self._has_moved[:], self._any_has_moved = False, False

    def _build_clusters(self) -> None:
        self._begin_change()
        is_still = (self._states == _CLUSTERED) | (self._states == _LOOSE) & ~self._has_moved
        for row in self.rows[:6]:
            is_still &= np.abs(row) < _LARGEST_CLUSTERED
        still = np.flatnonzero(is_still)
        self._clusters = None  # freed first, to keep the peak low
        self._clusters = Clusters(self.rows, still) if len(still) else None
        self._states[still] = _CLUSTERED
        self._clustered_count, self._wasted_tests = len(still), 0
        self._lists.clear()
        self._is_changing = False
