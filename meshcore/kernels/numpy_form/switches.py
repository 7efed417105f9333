"""Testing many boxes against one switch each. Only the few that cross are then picked out."""

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32, Ints
from meshcore.kernels.levels import Lens, Levels
from meshcore.kernels.numpy_form.levels import lengths_of, squared_lengths
from meshcore.kernels.switches import LEAF, PAST, SHORT, Surveyed, Watched, Zones

_LEAVES_IN_CACHE = 512
_NO_ENTRIES: Ints = np.empty(0, np.intp)
_SIGN_BIT = np.uint32(2**31)


# Where there is no box, or a point lacks a switch, a measurement can be infinite or NaN.
@np.errstate(invalid="ignore", over="ignore")
def survey_switches(
    surveyed: Surveyed, zones: Zones, eye: Floats, lens: Lens | None, margin: float, choices: Levels
) -> Ints:
    rough_eye, near = eye.astype(np.float32)[:, None], [_NO_ENTRIES]
    is_unsettled = _unsettled(zones, rough_eye, lens, margin)
    # A leaf is measured once, however many switches it lies near.
    if len(every := np.flatnonzero(is_unsettled.any(axis=0))) == 0:
        return _NO_ENTRIES
    distances, fillings = _measure(surveyed.boxes, every, rough_eye, lens)
    for number, is_own in enumerate(is_unsettled.take(every, axis=1)):
        if len(rows := is_own.nonzero()[0]) == 0:
            continue
        leaves, measured = every.take(rows), distances.take(rows, axis=0)
        leads = surveyed.ahead[number].take(leaves, axis=0)
        bits = measured.view(np.uint32)
        bits |= leads.view(np.uint32) & _SIGN_BIT  # twice as fast as `np.copysign`
        if fillings is not None:
            leads *= fillings.take(rows, axis=0)
        leads -= measured  # the metres that are left before each box crosses its edge
        found = (leads.ravel() <= margin).nonzero()[0]
        places = leaves.take(found // LEAF) * LEAF + (found & (LEAF - 1))
        is_box, has_crossed = surveyed.boxes[3].take(places) >= 0, leads.take(found) < -margin
        _cross(surveyed, number, places.compress(is_box & has_crossed), choices)
        near.append(places.compress(is_box & ~has_crossed) + number * surveyed.slots.size)
    return np.concatenate(near)


def follow_switches(watched: Watched, count: int, eye: Floats, choices: Levels) -> Ints:
    boxes, middles, half_bands, sides, slots, steps, tolerance = watched
    near = boxes[:, :count].copy()  # NumPy is slow on short rows that lie apart
    gaps, halves = near[:3], near[3:]
    gaps -= eye[:, None]
    np.abs(gaps, out=gaps)
    np.maximum(gaps, halves, out=gaps)
    gaps -= halves
    leads = squared_lengths(gaps)
    leads -= middles[:count]
    leads *= sides[:count]
    leads += half_bands[:count]
    crossed: Ints = (leads <= tolerance).nonzero()[0]
    leads = leads.take(crossed)
    if len(crossed) == 0 or leads.item(leads.argmax()) >= -tolerance:
        return crossed
    taken = steps.take(crossed)
    np.add.at(choices, slots.take(crossed), taken)
    steps[crossed], sides[crossed] = -taken, -sides.take(crossed)
    return crossed[:0]


def _unsettled(zones: Zones, eye: Floats32, lens: Lens | None, margin: float) -> Bools:
    """(switches, leaves): whether it has failed to stay wholly on one side."""
    spans = zones.spans * lens.zoom if lens else zones.spans
    if lens and lens.standoff:
        nearest, farthest = lens.standoff - margin, lens.standoff + margin
    else:
        distances, spreads = lengths_of(zones.spheres[:3] - eye), zones.spheres[3] + margin
        nearest, farthest = distances - spreads, distances + spreads
    is_short, is_past = farthest < spans[0], nearest > spans[1]
    sides = is_short.view(np.uint8) * SHORT | is_past.view(np.uint8) * PAST
    is_unsettled: Bools = sides & zones.sides == 0
    zones.sides[:] = sides
    return is_unsettled


def _measure(
    boxes: Floats32, leaves: Ints, eye: Floats32, lens: Lens | None
) -> tuple[Floats32, Floats32 | None]:
    """Both (leaves, LEAF): distances, and with a lens, where each box would fill the view."""
    by_leaf, distances, radii = boxes[:6].reshape(6, -1, LEAF), [], []
    for first in range(0, len(leaves), _LEAVES_IN_CACHE):
        block = by_leaf.take(leaves[first : first + _LEAVES_IN_CACHE], axis=1).reshape(6, -1)
        offsets, halves = block[:3], block[3:]
        offsets -= eye
        if lens is None:
            np.abs(offsets, out=offsets)
            np.maximum(offsets, halves, out=offsets)
            offsets -= halves
        else:
            radii.append(lengths_of(halves))
        distances.append(lengths_of(offsets))
    measured = np.concatenate(distances).reshape(-1, LEAF)
    if lens is None:
        return measured, None
    if lens.standoff:
        measured[:] = lens.standoff
    return measured, np.concatenate(radii).reshape(-1, LEAF) * lens.zoom


def _cross(surveyed: Surveyed, number: int, places: Ints, choices: Levels) -> None:
    ahead, worth = surveyed.ahead[number].ravel(), surveyed.worths[number]
    goes_out = (ahead.take(places) > 0).view(np.uint8)
    ahead[places] = surveyed.edges[number].take(surveyed.kinds.take(places) * 2 + goes_out)
    np.add.at(choices, surveyed.slots.take(places), (goes_out * 2 - 1) * worth)
