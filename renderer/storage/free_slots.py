"""Which slots of a table are free, so that those of removed objects are used again."""

import numpy as np

from meshcore.arrays import Ints
from renderer.storage.atomic import Step


class FreeSlots:
    """Its methods change nothing: each returns the step of an atomic edit that does."""

    def __init__(self) -> None:
        self._freed: Ints = np.empty(0, np.int32)  # a stack
        self._freed_count = 0
        self._used_count = 0  # slots from here up have never been taken

    def taking(self, count: int) -> tuple[Ints, Step]:
        """`count` free slots in ascending order, and the step that takes them."""
        freed_count = max(self._freed_count - count, 0)
        used_count = self._used_count + count - (self._freed_count - freed_count)
        slots = np.arange(self._used_count, used_count)
        if self._freed_count:
            slots = np.concatenate((np.sort(self._freed[freed_count : self._freed_count]), slots))

        def take() -> None:
            self._freed_count, self._used_count = freed_count, used_count

        return slots, take

    def freeing(self, slots: Ints) -> Step:
        first, stop = self._freed_count, self._freed_count + len(slots)
        if stop > len(self._freed):
            self._freed = np.resize(self._freed, min(2 * stop, self._used_count))

        def free() -> None:
            self._freed[first:stop], self._freed_count = slots[::-1], stop

        return free
