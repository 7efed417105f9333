"""Changing the levels of detail of boxes that have crossed a switch, and leaving the rest alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, Floats, Floats32, Ints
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


class Margin(NamedTuple):
    """How near a box must be to an edge for a survey to leave it alone."""

    metres: float
    #: Only with a lens: this share of the box's distance is added, which allows for a zoom.
    share: float = 0.0


class Watched(NamedTuple):
    """Single switches of single objects, and a *sieve* that finds those that may be crossed."""

    #: (rows, N). The last row holds each entry's *limit*, for the side that it is on.
    sieve: Floats32
    #: (N, 2), like `edges`: for an object that is short of the switch, and for one beyond it.
    limits: Floats32
    edges: Floats
    #: (6, N).
    boxes: Floats
    is_beyond: Bools
    slots: Ints
    #: What going beyond the switch adds to the object's choice.
    worths: Levels


def survey_switches(
    surveyed: Surveyed,
    zones: Zones,
    eye: Floats,
    lens: Lens | None,
    margin: Margin,
    choices: Levels,
) -> Ints:
    """Apply the switches that are crossed by more than the margin to `choices`, by slot.

    The result is the entries within the margin of their edge, which are left as they are. A leaf
    that stays wholly on one side of a switch is not read. `ahead` and `sides` are brought up to
    date. With a `lens`, the edges are the reciprocals of screen sizes, and otherwise distances.
    """
    near: Ints = kernels("switches").survey_switches(surveyed, zones, eye, lens, margin, choices)
    return near


def follow_switches(
    watched: Watched,
    weights: Floats32,
    threshold: float,
    eye: Floats,
    lens: Lens | None,
    choices: Levels,
) -> None:
    """Apply the switches that are now crossed to `choices`, by slot, and update `watched`.

    An entry may be crossed only if `weights @ sieve > threshold` differs from `is_beyond`. Its box
    is then measured, to the last bit as `choose_levels` does in float64.
    """
    kernels("switches").follow_switches(watched, weights, threshold, eye, lens, choices)
