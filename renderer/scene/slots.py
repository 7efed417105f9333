"""Ways to name many rows of the scene's table at once."""

from collections.abc import Iterator

import numpy as np

from meshcore.arrays import Ints

#: Rows of the table. A slice is the fast form: NumPy can use it without gathering.
Selection = int | slice | Ints


def as_run(slots: Ints) -> slice | Ints:
    """Ascending `slots`, as a slice if they have no gaps."""
    if len(slots) and slots[-1] - slots[0] == len(slots) - 1:
        return slice(int(slots[0]), int(slots[-1]) + 1)
    return slots


def blocks(slots: Ints, size: int) -> Iterator[Ints]:
    return (slots[first : first + size] for first in range(0, len(slots), size))


def grouped(slots: Ints, keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key in ascending order, with its slots in their given order."""
    if len(slots) == 0:
        return iter(())
    if keys.min() == keys.max():
        return iter([(int(keys[0]), slots)])
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    return zip(keys[[0, *starts]].tolist(), np.split(slots[order], starts), strict=True)
