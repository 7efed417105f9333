"""A mesh's indices, and what is worked out from them once for all the snapshots that share them."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, frozen
from meshcore.mesh.stream import Stream

_INDICES_PER_BLOCK = 3 * 4096


class IndexStream(Stream):
    """Flat uint32 indices."""

    #: Whether they are 0, 1, 2 and so on because none were given, and so follow the vertex count.
    is_implicit = False

    def __init__(self, indices: NDArray[np.uint32], largest: int) -> None:
        Stream.__init__(self, indices)
        self.largest = largest

    @classmethod
    def implicit(cls, vertex_count: int) -> IndexStream:
        stream = cls(frozen(np.arange(vertex_count, dtype=np.uint32)), vertex_count - 1)
        stream.is_implicit = True
        return stream

    def referenced(self, vertex_count: int) -> Bools:
        """(vertex_count,): which vertices some index uses."""
        is_used = np.zeros(vertex_count, bool)
        is_used[self.array] = True
        return is_used

    @cached_property
    def referenced_count(self) -> int:
        if self.is_implicit:
            return len(self)
        return int(np.count_nonzero(self.referenced(self.largest + 1)))

    def triangles_touching(self, first: int, stop: int) -> NDArray[np.uint32]:
        """(T, 3): the triangles with a corner among vertices `first` to `stop`, in order."""
        lowest, highest = self._block_extremes
        starts = np.flatnonzero((lowest < stop) & (highest >= first)) * _INDICES_PER_BLOCK
        blocks = [self.array[start : start + _INDICES_PER_BLOCK] for start in starts]
        triangles = np.concatenate([self.array[:0], *blocks]).reshape(-1, 3)
        inside = (triangles >= first) & (triangles < stop)
        return triangles.compress(inside[:, 0] | inside[:, 1] | inside[:, 2], axis=0)

    @cached_property
    def _block_extremes(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        starts = np.arange(0, len(self), _INDICES_PER_BLOCK)
        return np.minimum.reduceat(self.array, starts), np.maximum.reduceat(self.array, starts)
