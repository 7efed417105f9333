"""Testing many boxes against one switch each. Only the few that cross are then picked out."""

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32, Ints
from meshcore.kernels.levels import Lens, Levels
from meshcore.kernels.numpy_form.levels import lengths_of, squared_lengths
from meshcore.kernels.switches import LEAF, Surveyed, Watched, Zones

_LEAVES_IN_CACHE = 512
_NO_ENTRIES: Ints = np.empty(0, np.intp)
_SIGN_BIT = np.uint32(2**31)


# Where there is no box, or a point lacks a switch, a measurement can be infinite or NaN.
@np.errstate(invalid="ignore", over="ignore")
def survey_switches(
    surveyed: Surveyed, zones: Zones, eye: Floats, lens: Lens | None, margin: float, choices: Levels
) -> Ints:
    rough_eye, near = eye.astype(np.float32)[:, None], [_NO_ENTRIES]
    for number, is_unsettled in enumerate(_unsettled(zones, rough_eye, lens, margin)):
        if len(leaves := is_unsettled.nonzero()[0]) == 0:
            continue
        leads = surveyed.ahead[number].take(leaves, axis=0)
        by_leaf = surveyed.boxes[:6].reshape(6, -1, LEAF)
        for first in range(0, len(leaves), _LEAVES_IN_CACHE):
            block = slice(first, first + _LEAVES_IN_CACHE)
            boxes = by_leaf.take(leaves[block], axis=1).reshape(6, -1)
            _measure_leads(boxes, rough_eye, lens, leads[block].ravel())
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
    is_short = farthest < spans[0]
    sides = ((nearest > spans[1]) & ~is_short).view(np.int8) - is_short.view(np.int8)
    is_unsettled: Bools = sides * zones.sides <= 0
    zones.sides[:] = sides
    return is_unsettled


def _measure_leads(boxes: Floats32, eye: Floats32, lens: Lens | None, ahead: Floats32) -> None:
    """Replace each edge with the metres that are left before it is crossed."""
    offsets, halves = boxes[:3], boxes[3:]
    offsets -= eye
    if lens is None:
        np.abs(offsets, out=offsets)
        np.maximum(offsets, halves, out=offsets)
        offsets -= halves
    measured = lengths_of(offsets)
    if lens and lens.standoff:
        measured[:] = lens.standoff
    # Several times as fast as `np.copysign`.
    measured.view(np.uint32)[:] |= ahead.view(np.uint32) & _SIGN_BIT
    if lens:
        ahead *= lengths_of(halves) * lens.zoom
    ahead -= measured


def _cross(surveyed: Surveyed, number: int, places: Ints, choices: Levels) -> None:
    ahead, worth = surveyed.ahead[number].ravel(), surveyed.worths[number]
    goes_out = (ahead.take(places) > 0).view(np.uint8)
    ahead[places] = surveyed.edges[number].take(surveyed.kinds.take(places) * 2 + goes_out)
    np.add.at(choices, surveyed.slots.take(places), (goes_out * 2 - 1) * worth)
