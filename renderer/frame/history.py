"""What earlier frames saw, for as long as someone may still ask them why they culled an object.

A frame does not copy the scene's boxes. Before the next frame overwrites some, their old values go
into the earlier frame's `Version`, which then points to the next. A frame finds what it saw in the
first version along that chain that has the slot. Versions that no frame can reach are freed.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints

#: Arrays whose first axis runs over some slots.
Rows = tuple[NDArray[Any], ...]

_LEAST_COST = 64  # of one version, in slots, so that many tiny ones also end their chain


class Version:
    __slots__ = ("__weakref__", "overwritten")

    def __init__(self) -> None:
        #: Ascending slots, their old rows, and the next version; or None while it is the newest.
        self.overwritten: tuple[Ints, Rows, Version | None] | None = None

    def find(self, slot: int) -> tuple[Any, ...] | None:
        """The slot's row as it was in this version, or None if it still is that."""
        version: Version | None = self
        while version and version.overwritten:
            slots, rows, version = version.overwritten
            index = int(slots.searchsorted(slot))
            if index < len(slots) and slots[index] == slot:
                return tuple(column[index] for column in rows)
        return None


class History:
    def __init__(self) -> None:
        self._newest: Callable[[], Version | None] = lambda: None
        self._chain_cost = 0

    def now(self) -> Version:
        if (version := self._newest()) is None or version.overwritten:
            version = Version()
            self._newest, self._chain_cost = weakref.ref(version), 0
        return version

    def save(self, slots: Ints, capacity: int, read: Callable[[Ints], Rows]) -> None:
        """Call before overwriting ascending `slots`. It is free if no frame is left to ask."""
        version = self._newest()
        while version and version.overwritten:  # an earlier call was interrupted
            version = version.overwritten[2]
        if version is None:
            return
        self._chain_cost += max(len(slots), _LEAST_COST)
        if self._chain_cost >= capacity:
            # Saving every slot ends the chain, so a frame that is kept for ever holds no more.
            slots = np.arange(capacity)
            version.overwritten = slots, read(slots), None
        else:
            following = Version()
            version.overwritten = slots, read(slots), following
            self._newest = weakref.ref(following)
