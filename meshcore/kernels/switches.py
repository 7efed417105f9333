"""Changing the levels of detail of boxes that have crossed a switch, and leaving the rest alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32, Ints
from meshcore.kernels.forms import kernels
from meshcore.kernels.levels import Lens, Levels

#: How many neighbouring boxes make a leaf. In float32, that is a cache line of each row.
LEAF = 16
#: The flags for a leaf that is wholly on one side of a switch.
SHORT, PAST = 1, 2


class Zones(NamedTuple):
    """Where each leaf of boxes is wholly short of each switch, and where it is wholly past it."""

    #: (4, leaves): the centre and radius of a sphere around its boxes.
    spheres: Floats32
    #: (2, switches, leaves). It is short while the whole sphere is nearer than the first, and past
    #: while the whole sphere is farther than the second. A lens's zoom multiplies both.
    spans: Floats32
    #: (switches, leaves): its flags at the last survey. It is read unless it still has one of them.
    sides: NDArray[np.uint8]


class Surveyed(NamedTuple):
    """Boxes, and some of their switches. An *entry* numbers a switch of a box, as in `ahead`."""

    #: (6 or more, leaves * LEAF). A box of negative size stands for none.
    boxes: Floats32
    #: (leaves, LEAF), like `kinds`. There is a multiple of eight leaves.
    slots: Ints
    kinds: Ints
    #: (switches, kinds, 2): the edge to cross on the way out, and minus the one on the way in.
    #: No edge is zero. A kind that lacks a switch has infinity for both.
    edges: Floats32
    #: (switches, leaves, LEAF): of those two, the one that each box would cross next.
    ahead: Floats32
    #: What going beyond each switch adds to a choice.
    worths: Levels


class Watched(NamedTuple):
    """Single switches of single objects. Lengths are squared, which saves taking roots."""

    #: (6, N): what each is measured to. For a screen size, that is a box of no size.
    boxes: Floats
    #: The middle of the band in which hysteresis holds a level, and half of its width.
    middles: Floats
    half_bands: Floats
    #: 1 if the object is beyond the switch, and otherwise -1.
    sides: Floats
    slots: Ints
    #: What crossing it adds to the object's choice, modulo 256.
    steps: Levels
    #: A switch that is nearer than this is too close to call.
    tolerance: float


def survey_switches(
    surveyed: Surveyed, zones: Zones, eye: Floats, lens: Lens | None, margin: float, choices: Levels
) -> Ints:
    """Apply the switches that are crossed by more than `margin` metres to `choices`, by slot.

    The result is the entries within `margin` of their edge, which are left as they are. A leaf that
    stays wholly on one side of a switch is not read. `ahead` and `sides` are brought up to date.
    With a `lens`, the edges are the reciprocals of screen sizes, and otherwise distances.
    """
    near: Ints = kernels("switches").survey_switches(surveyed, zones, eye, lens, margin, choices)
    return near


def follow_switches(watched: Watched, count: int, eye: Floats, choices: Levels) -> Ints:
    """Of the first `count` switches, apply those that are now crossed to `choices`, by slot.

    Their sides and steps are reversed. But if any is too close to call, nothing changes, and the
    result is the numbers of all that may be crossed. Otherwise it is empty.
    """
    undecided: Ints = kernels("switches").follow_switches(watched, count, eye, choices)
    return undecided
