"""Picking levels of detail, with one row of an array for each switch."""

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.kernels.levels import (
    LEAST_DISTANCE,
    TOO_SMALL,
    Lens,
    LevelRules,
    Levels,
    Reals,
)


@np.errstate(invalid="ignore", over="ignore")  # a point times a missing switch is NaN
def choose_levels(
    boxes: Reals,
    eye: Floats,
    lens: Lens,
    rules: LevelRules,
    kinds: Ints,
    last: Levels | None,
    tolerance: float,
) -> Levels:
    offsets = boxes[:3]
    offsets -= eye.astype(boxes.dtype, copy=False)[:, None]

    beyond = _metres_beyond(boxes, lens, rules, kinds, last)
    if not tolerance:
        return _counted(beyond > 0, rules)
    has_passed, may_have_passed = beyond >= tolerance, beyond > -tolerance
    if np.count_nonzero(has_passed) == np.count_nonzero(may_have_passed):
        return _counted(has_passed, rules)
    is_sure = (has_passed == may_have_passed).all(axis=0)
    choices: Levels = _counted(has_passed, rules) * is_sure
    return choices


def _counted(has_passed: Bools, rules: LevelRules) -> Levels:
    """From rows like those of `_metres_beyond`, which are overwritten."""
    passed = has_passed.view(np.uint8)
    if rules.vanishing is not None:
        passed[-1] *= TOO_SMALL
    choices: Levels = np.add.reduce(passed, 0, np.uint8, initial=1)
    return choices


def _metres_beyond(
    boxes: Reals, lens: Lens, rules: LevelRules, kinds: Ints, last: Levels | None
) -> Reals:
    """A row for each switch, and then one for where the box vanishes, if any can."""
    count = rules.switch_count
    beyond = np.empty((count + (rules.vanishing is not None), boxes.shape[1]), boxes.dtype)
    own, by_size_count = beyond[:count], 0
    switches = _switches(rules, kinds, last)
    if rules.is_by_size is not None:
        is_by_size = rules.is_by_size.take(kinds)
        by_size_count = int(np.count_nonzero(is_by_size))
    needs_sizes = by_size_count > 0 or rules.vanishing is not None

    if by_size_count < len(kinds):
        offsets = boxes[:3]
        gaps = gaps_of(offsets, boxes[3:], out=None if needs_sizes else offsets)
        np.subtract(gaps, switches, out=own)
    if needs_sizes:
        lengths = lengths_of(boxes.reshape(2, 3, -1).swapaxes(0, 1))
        # A box has the screen size s at the distance `filling / s`.
        distances, filling = lens.standoff or lengths[0] + LEAST_DISTANCE, lengths[1] * lens.zoom
        if by_size_count == len(kinds):
            np.subtract(distances, np.multiply(switches, filling, out=own), out=own)
        elif by_size_count:
            own[:] = np.where(is_by_size, distances - switches * filling, own)
        if rules.vanishing is not None:
            filling *= rules.vanishing.take(kinds, mode="wrap")
            np.subtract(distances, filling, out=beyond[-1])
    return beyond


def _switches(rules: LevelRules, kinds: Ints, last: Levels | None) -> Reals:
    """(count, N or 1)."""
    table, count = rules.switches, rules.switch_count
    if len(kinds) == 1:
        own: Reals = table[kinds.item(), :, :count].T
        return own[:, :1] if last is None else own.take(last, axis=1)
    if last is None and len(table) <= len(kinds):  # so the copy that `take` makes is cheap
        return table[:, 0, :count].T.take(kinds, axis=1, mode="wrap")  # the quickest mode
    _, choice_count, most = table.shape
    starts = kinds * (choice_count * most)
    if last is not None:
        starts += last * most
    found = np.empty((count, len(kinds)), table.dtype)
    for number in range(count):
        table.ravel()[number:].take(starts, out=found[number], mode="wrap")
    return found


def gaps_of(offsets: Reals, halves: Reals, out: Reals | None) -> Reals:
    """From the eye to the nearest point of each box. `out` is (3, N) working space, or None."""
    gaps = np.abs(offsets, out=out)
    np.maximum(gaps, halves, out=gaps)  # four times as fast as subtracting, and comparing with zero
    gaps -= halves
    return lengths_of(gaps)


def lengths_of(vectors: Reals) -> Reals:
    """Of (3, ...) vectors, which are overwritten. They are always summed in the same order."""
    vectors *= vectors
    total: Reals = vectors[0]
    total += vectors[1]
    total += vectors[2]
    return np.sqrt(total, out=total)
