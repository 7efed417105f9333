"""Ways to name many rows of a table at once."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from meshcore.arrays import Bools, Ints, frozen

#: Rows of a table. A slice is the fast form: NumPy can use it without gathering.
Selection = int | slice | Ints

NO_SLOTS: Ints = frozen(np.empty(0, np.intp))


def as_run(slots: Ints) -> slice | Ints:
    """Ascending `slots`, as a slice if they have no gaps."""
    if len(slots):
        first, last = slots.item(0), slots.item(-1)
        if last - first == len(slots) - 1:
            return slice(first, last + 1)
    return slots


def as_array(slots: Selection) -> Ints:
    return np.arange(slots.start, slots.stop) if isinstance(slots, slice) else np.atleast_1d(slots)


def blocks(slots: Ints, size: int) -> Iterator[Ints]:
    return (slots[first : first + size] for first in range(0, len(slots), size))


def run_edges(keys: Ints) -> list[int]:
    """Where each run of equal keys starts, and then the number of keys."""
    if len(keys) <= 1:
        return [0, 1][: len(keys) + 1]
    return [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist(), len(keys)]


def grouped(slots: Ints, keys: Ints) -> list[tuple[int, Ints]]:
    """Each distinct key in ascending order, with its slots in their given order."""
    if len(slots) <= 1 or (keys == keys[0]).all():
        return [(keys.item(0), slots)] if len(slots) else []
    order = keys.argsort(kind="stable")
    keys, slots = keys[order], slots[order]
    return [(keys.item(first), slots[first:stop]) for first, stop in pairwise(run_edges(keys))]


def expanded(counts: Ints) -> tuple[Ints, Ints]:
    """For owners with `counts` members each: every member's owner, and its number under it."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


def is_among(values: Ints, ascending: Ints) -> Bools:
    """`np.isin`, for a second array that is sorted."""
    if len(ascending) == 0:
        return np.zeros(len(values), bool)
    found: Bools = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found
