"""An immutable array that can be edited cheaply, by sharing what the edit did not touch."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import frozen

CHUNK_SIZE = 16384  # rows
# Patches hide rows of the base that still take memory. Past this share they are merged into it.
_PATCH_SHARE = 0.2
_NO_PATCHES: Mapping[int, NDArray[Any]] = MappingProxyType({})


class Stream:
    """One array of a mesh, stored as a base plus replacements for the chunks edited since.

    Streams made from each other by `edited` share a `lineage` and count up their `version`, which
    lets a GPU copy of any earlier one catch up by uploading only the rows that changed.
    """

    __slots__ = ("__weakref__", "_journal", "_storage", "lineage", "shape", "version")

    def __init__(self, array: NDArray[Any]) -> None:
        """Take ownership of `array`. One that users will see must be read-only already."""
        self.shape: tuple[int, ...] = array.shape
        self.lineage = object()
        self.version = 0
        self._storage: tuple[NDArray[Any], Mapping[int, NDArray[Any]]] = (array, _NO_PATCHES)
        self._journal: tuple[tuple[int, int, int], ...] = ()  # (version, first row, stop row)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def array(self) -> NDArray[Any]:
        """All rows, read-only. The first call after an edit joins the chunks."""
        if self._storage[1]:
            self._merge_patches()
        return self._storage[0]

    def rows(self, first: int, stop: int) -> NDArray[Any]:
        """Rows `first` to `stop`, at a cost that grows with their number only."""
        base, patches = self._storage
        if not patches:
            return base[first:stop]
        pieces = []
        for chunk in chunks_between(first, stop):
            start = chunk * CHUNK_SIZE
            rows = patches[chunk] if chunk in patches else base[start : start + CHUNK_SIZE]
            pieces.append(rows[max(first - start, 0) : stop - start])
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def edited(self, first: int, rows: NDArray[Any]) -> Stream:
        """A stream with `rows` written from row `first` on. This one is unchanged."""
        stop = first + len(rows)
        base, shared = self._storage
        patches = dict(shared)
        for chunk in chunks_between(first, stop):
            start = chunk * CHUNK_SIZE
            patch = (
                patches[chunk] if chunk in patches else base[start : start + CHUNK_SIZE]
            ).copy()
            patch[max(first - start, 0) : stop - start] = rows[
                max(start - first, 0) : start + CHUNK_SIZE - first
            ]
            patches[chunk] = frozen(patch)

        result = object.__new__(Stream)
        result.shape, result.lineage, result.version = self.shape, self.lineage, self.version + 1
        result._storage = base, patches
        result._journal = self._journal_with((result.version, first, stop))
        if len(patches) * CHUNK_SIZE > _PATCH_SHARE * len(base):
            result._merge_patches()
        return result

    def changes_since(self, version: int) -> list[tuple[int, int]]:
        """Sorted, disjoint (first, stop) row ranges that hold every edit made after `version`."""
        merged: list[tuple[int, int]] = []
        for first, stop in sorted(entry[1:] for entry in self._journal if entry[0] > version):
            if merged and first <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(merged[-1][1], stop)
            else:
                merged.append((first, stop))
        return merged

    def _journal_with(self, entry: tuple[int, int, int]) -> tuple[tuple[int, int, int], ...]:
        """A full journal joins its two oldest entries: coarser for old copies, never wrong."""
        journal = self._journal
        if len(journal) < min(1024, 16 + len(self) // 256):
            return (*journal, entry)
        (_, first, stop), (version, next_first, next_stop) = journal[:2]
        return ((version, min(first, next_first), max(stop, next_stop)), *journal[2:], entry)

    def _merge_patches(self) -> None:
        # One assignment swaps in equal contents, so readers on other threads need no lock.
        base, patches = self._storage
        merged = base.copy()
        for chunk, patch in patches.items():
            merged[chunk * CHUNK_SIZE : (chunk + 1) * CHUNK_SIZE] = patch
        self._storage = frozen(merged), _NO_PATCHES


def chunks_between(first: int, stop: int) -> range:
    return range(first // CHUNK_SIZE, (stop - 1) // CHUNK_SIZE + 1)
