"""Every object's world box, and the fastest way to test each against a frustum.

Objects that stay put are clustered. Objects that move are *loose*, and tested one by one in a flat
pass, which is cheaper than refitting clusters around them. Both give the same answer, and objects
pass between the two by themselves.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from meshcore import Frustum
from meshcore.arrays import Bools, Floats, Ints
from renderer.culling.clusters import Clusters
from renderer.culling.planes import LARGEST_SINGLE, flat_pass
from renderer.scene.slots import Selection, as_run, blocks

_ABSENT, _LOOSE, _CLUSTERED, _SET_APART = range(4)

_BLOCK = 11_264
_FEWEST_WORTH_CLUSTERING = 2048
# Clustering an object costs about as much as this many flat tests of it.
_BUILD_COST = 24


class BoxIndex:
    def __init__(self) -> None:
        self._rows = np.ones((7, 0))  # box rows over a row of ones, as `Frustum.weights` expects
        self._states = np.zeros(0, np.uint8)
        self._clusters: Clusters | None = None
        self._clustered_count = 0
        self._lists: dict[int, Ints] = {}
        self._is_restless = np.zeros(0, bool)  # moved since the last query
        self._restless_count = 0
        self._wasted_tests = 0

    def reserve(self, capacity: int) -> None:
        if added := capacity - len(self._states):
            self._rows = np.pad(self._rows, ((0, 0), (0, added)), constant_values=1)
            self._states = np.pad(self._states, (0, added))
            self._is_restless = np.pad(self._is_restless, (0, added))

    def boxes(self, slots: Selection) -> Floats:
        """(6, N) box rows."""
        if isinstance(slots, np.ndarray):
            return self._rows[:6].take(slots, axis=1)
        return self._rows[:6, slots]

    @contextmanager
    def writing(self, slots: slice | Ints) -> Iterator[Floats]:
        """Box rows to fill, in place if they can be. `place` must follow before the next query."""
        if isinstance(slots, slice):
            yield self._rows[:6, slots]
        else:
            yield (rows := np.empty((6, len(slots))))
            self._rows[:6, slots] = rows

    def place(self, slots: slice | Ints, is_shown: Bools, is_set_apart: Bools) -> None:
        """File slots that were written. Those set apart are left out of `query`."""
        old = self._states[slots].copy()
        new = is_shown * (_LOOSE + is_set_apart.view(np.uint8) * (_SET_APART - _LOOSE))
        is_loose = new == _LOOSE
        if (old != new).any():
            numbers = np.arange(slots.start, slots.stop) if isinstance(slots, slice) else slots
            if self._clusters:
                self._clusters.evict(evicted := numbers[old == _CLUSTERED])
                self._clustered_count -= len(evicted)
                if self._clustered_count == 0:
                    self._clusters = None
            self._states[slots] = new
            self._lists.clear()
            # Most objects never move, so a newcomer is presumed still, and pays for its own build.
            self._wasted_tests += _BUILD_COST * int(np.count_nonzero(is_loose & (old == _ABSENT)))
        is_restless = is_loose & (old != _ABSENT)
        self._restless_count += int(np.count_nonzero(is_restless))
        self._restless_count -= int(np.count_nonzero(self._is_restless[slots]))
        self._is_restless[slots] = is_restless

    def shown(self) -> Ints:
        return self._states.nonzero()[0]

    def set_apart(self) -> Ints:
        return self._list(_SET_APART)

    def query(self, frustum: Frustum) -> Ints:
        """The slots whose boxes touch the frustum, in no order."""
        self._cluster_if_worthwhile()
        found = self._clusters.query(frustum, self._rows) if self._clusters else []
        for block in blocks(self._list(_LOOSE), _BLOCK):
            run = as_run(block)
            rows = self._rows[:, run] if isinstance(run, slice) else self._rows.take(run, axis=1)
            found += flat_pass(block, rows, frustum, self._rows)
        return np.concatenate(found) if found else np.empty(0, np.intp)

    def _list(self, state: int) -> Ints:
        if state not in self._lists:
            self._lists[state] = np.flatnonzero(self._states == state)
        return self._lists[state]

    def _cluster_if_worthwhile(self) -> None:
        """Rebuild once flat tests of still objects have cost as much as a build would.

        Whatever the pattern of movement, that wastes at most about what it saves.
        """
        settled_count = len(self._list(_LOOSE)) - self._restless_count
        still_count = settled_count + self._clustered_count
        self._wasted_tests = self._wasted_tests + settled_count if settled_count else 0
        if (
            still_count >= _FEWEST_WORTH_CLUSTERING
            and self._wasted_tests >= _BUILD_COST * still_count
        ):
            is_still = (self._states == _CLUSTERED) | (self._states == _LOOSE) & ~self._is_restless
            for row in self._rows[:6]:  # empty and astronomical boxes stay loose
                is_still &= np.abs(row) < LARGEST_SINGLE
            still = np.flatnonzero(is_still)
            self._clusters = None  # freed first, to keep the peak low
            self._clusters = Clusters(self._rows, still) if len(still) else None
            self._states[still] = _CLUSTERED
            self._clustered_count, self._wasted_tests = len(still), 0
            self._lists.clear()
        if self._restless_count:
            self._is_restless[:], self._restless_count = False, 0
