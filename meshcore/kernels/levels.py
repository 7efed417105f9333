"""Picking a level of detail from a box: count the switches that the box is beyond.

A screen size is reached at a distance too, which grows with the box. So every switch is compared in
metres, and one tolerance serves for them all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, Floats, Ints
from meshcore.kernels.forms import kernels

Levels = NDArray[np.uint8]
#: Float64, or float32 for a rough answer.
Reals = NDArray[Any]

#: A *choice* is one more than the level, so that 0 means none yet, and perhaps this flag.
TOO_SMALL = 128
LEVEL_BITS = TOO_SMALL - 1
#: Added to a centre's distance, so that a box of no size has no screen size even at the eye.
LEAST_DISTANCE = 1e-150


class LevelRules(NamedTuple):
    """One row for each kind of object."""

    #: (kinds, choices, most): ascending distances, or the reciprocals of screen sizes, as they lie
    #: for an object whose last choice that was. A missing one is infinite.
    switches: Reals
    #: No kind has more switches.
    switch_count: int
    #: None if every kind goes by distance.
    is_by_size: Bools | None
    #: The reciprocals of the smallest screen sizes, or None if no kind has one.
    vanishing: Reals | None

    def in_float32(self) -> "LevelRules":
        with np.errstate(over="ignore"):
            switches = self.switches[:, :, : self.switch_count].astype(np.float32, order="C")
            vanishing = None if self.vanishing is None else self.vanishing.astype(np.float32)
        return self._replace(switches=switches, vanishing=vanishing)


class Lens(NamedTuple):
    #: The screen size of a box of half diagonal 1, at a distance of 1.
    zoom: float
    #: An orthographic camera sizes every box as if it were this far away. 0 in perspective.
    standoff: float


def choose_levels(
    boxes: Reals,
    eye: Floats,
    lens: Lens,
    rules: LevelRules,
    kinds: Ints,
    last: Levels | None = None,
    tolerance: float = 0.0,
) -> Levels:
    """For (6, N) C-contiguous `boxes`, which are overwritten. One kind may stand for them all.

    The rules must have the boxes' precision. In float64, both forms and any number of boxes agree
    to the last bit. A box that is nearer to a switch than `tolerance` metres gets no choice.
    """
    form = kernels("levels")
    choices: Levels = form.choose_levels(boxes, eye, lens, rules, kinds, last, tolerance)
    return choices
