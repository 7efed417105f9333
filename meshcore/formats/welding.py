"""From data on each corner of a face to data on each vertex."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints

#: Welding stops once a round settles less than this share of the corners that are left.
_LEAST_PROGRESS = 1 / 16


def weld(corners: Ints, columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """Let corners share a vertex where they have the same index and equal rows in all `columns`.

    Returns one corner for each new vertex, and the new vertex of each corner.
    """
    # In each round one corner of every vertex leads, and those that equal it join it.
    leaders = np.arange(len(corners))
    leader_of_vertex = np.empty(int(corners.max(initial=0)) + 1, np.intp)
    pending, own = leaders.copy(), corners
    chosen = []
    while len(pending):
        leader_of_vertex[own[::-1]] = pending[::-1]
        candidates = leader_of_vertex[own]
        is_equal = np.ones(len(pending), bool)
        for column in columns:
            rows = column if len(pending) == len(corners) else column.take(pending, axis=0)
            for same in np.atleast_2d((rows == column.take(candidates, axis=0)).T):
                is_equal &= same
        is_leader = candidates == pending
        is_equal |= is_leader  # NaN equals nothing, not even itself
        leaders[pending[is_equal]] = candidates[is_equal]
        new = pending[is_leader]
        chosen.append(new[np.argsort(corners[new], kind="stable")])
        pending, own = pending[~is_equal], own[~is_equal]
        if is_equal.mean() < _LEAST_PROGRESS:
            break
    kept = np.concatenate([*chosen, pending])
    numbers = np.empty(len(corners), np.intp)
    numbers[kept] = np.arange(len(kept))
    return kept, numbers[leaders]
