"""Runs and groups within flat arrays, found without a Python loop."""

import numpy as np

from meshcore.arrays import Bools, Ints


def run_starts(flags: Bools) -> Bools:
    """True at the first of each run of true flags."""
    starts = flags.copy()
    np.greater(flags[1:], flags[:-1], out=starts[1:])
    return starts


def spans(firsts: Ints, lengths: Ints) -> Ints:
    """The integers of each range, end to end."""
    ends = np.cumsum(lengths, dtype=np.intp)
    shifts = np.repeat(firsts - (ends - lengths), lengths)
    shifts += np.arange(len(shifts))
    return shifts


def groups_of(keys: Ints) -> list[Ints]:
    """The indices of each set of equal keys, in the order that the keys first appear."""
    if not len(keys) or (keys == keys[0]).all():
        return [np.arange(len(keys))] if len(keys) else []
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return sorted(groups, key=lambda group: group[0])
