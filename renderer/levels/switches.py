"""Where each object's switches lie, with one row for each switch."""

from typing import NamedTuple

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.kernels.levels import LEVEL_BITS, TOO_SMALL, LevelRules, Levels


class Switches(NamedTuple):
    #: (rows, N): metres from the eye, for an object that is coming nearer and for one that is
    #: going away. They differ by the hysteresis. One that it lacks is not finite.
    inward: Floats
    outward: Floats
    #: For each row: whether it goes by screen size, and so by the zoom and the box's centre.
    is_by_size: Bools
    #: For each row: the least choice that is beyond it.
    thresholds: Levels


@np.errstate(invalid="ignore", over="ignore")  # a point times a missing switch is NaN
def switches_of(rules: LevelRules, kinds: Ints, radii: Floats, zoom: float) -> Switches:
    """For objects of these kinds, whose boxes have these half diagonals."""
    count, fillings = rules.switch_count, radii * zoom
    # The coarsest level meets every switch on the way in, and the finest on the way out.
    both = rules.switches[:, (-1, 1), :count].transpose(1, 2, 0).take(kinds, axis=2, mode="wrap")
    thresholds = list(range(2, count + 2))
    if rules.is_by_size is not None:
        is_by_size = rules.is_by_size.take(kinds)
        sizes = np.where(is_by_size, both * fillings, np.inf)
        both = np.concatenate((np.where(is_by_size, np.inf, both), sizes), axis=1)
        thresholds *= 2
    if rules.vanishing is not None:
        both = np.concatenate((both, [[rules.vanishing.take(kinds) * fillings]] * 2), axis=1)
        thresholds.append(TOO_SMALL)
    rows = np.arange(len(thresholds))
    return Switches(both[0], both[1], rows >= count, np.array(thresholds, np.uint8))


def are_beyond(choices: Levels, thresholds: Levels) -> Bools:
    """Whether objects with these choices are beyond the switches with these thresholds."""
    found: Bools = choices & (thresholds | LEVEL_BITS) >= thresholds
    return found
