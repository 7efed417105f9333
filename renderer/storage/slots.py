"""Ways to name many rows of a table at once."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def blocks(slots: Ints, size: int) -> list[Ints]:
    if 0 < len(slots) <= size:
        return [slots]
    return [slots[first : first + size] for first in range(0, len(slots), size)]


def is_ascending(slots: Ints) -> bool:
    """Strictly, so that none is there twice."""
    return len(slots) < 2 or np.count_nonzero(slots[1:] <= slots[:-1]) == 0


def distinct(slots: Ints) -> Ints:
    """`np.unique`, which takes ten times as long for a thousand."""
    if is_ascending(slots):
        return slots
    ordered = np.sort(slots)
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1]))


def are_equal(values: NDArray[Any]) -> bool:
    """Of one or more."""
    if values.item(0) != values.item(-1):
        return False
    return len(values) < 3 or np.count_nonzero(values != values[0]) == 0


def run_edges(keys: Ints) -> list[int]:
    """Where each run of equal keys starts, and then the number of keys."""
    if len(keys) <= 1:
        return [0, 1][: len(keys) + 1]
    return [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist(), len(keys)]


def grouped(slots: Ints, keys: Ints) -> list[tuple[int, Ints]]:
    """Each distinct key in ascending order, with its slots in their given order."""
    if len(slots) == 0:
        return []
    if len(slots) == 1 or are_equal(keys):
        return [(keys.item(0), slots)]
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
