"""Testing many boxes against one switch each. Only the few that cross are then picked out."""

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32, Ints
from meshcore.kernels.levels import LEAST_DISTANCE, Lens, Levels
from meshcore.kernels.numpy_form.levels import gaps_of, lengths_of
from meshcore.kernels.switches import LEAF, PAST, SHORT, Margin, Surveyed, Watched, Zones

_LEAVES_IN_CACHE = 512
_MOST_SIEVED = 65536  # at a time, since BLAS shares a larger product among threads
_NO_ENTRIES: Ints = np.empty(0, np.intp)
_SIGN_BIT = np.uint32(2**31)


# Where there is no box, or a point lacks a switch, a measurement can be infinite or NaN.
@np.errstate(invalid="ignore", over="ignore")
def survey_switches(
    surveyed: Surveyed,
    zones: Zones,
    eye: Floats,
    lens: Lens | None,
    margin: Margin,
    choices: Levels,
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
        margins = measured.ravel() * margin.share + margin.metres if margin.share else margin.metres
        leads = surveyed.ahead[number].take(leaves, axis=0)
        bits = measured.view(np.uint32)
        bits |= leads.view(np.uint32) & _SIGN_BIT  # twice as fast as `np.copysign`
        if fillings is not None:
            leads *= fillings.take(rows, axis=0)
        leads -= measured  # the metres that are left before each box crosses its edge
        found = (leads.ravel() <= margins).nonzero()[0]
        places = leaves.take(found // LEAF) * LEAF + (found & (LEAF - 1))
        is_box = surveyed.boxes[3].take(places) >= 0
        has_crossed = leads.take(found) < -(np.take(margins, found) if margin.share else margins)
        _cross(surveyed, number, places.compress(is_box & has_crossed), choices)
        near.append(places.compress(is_box & ~has_crossed) + number * surveyed.slots.size)
    return np.concatenate(near)


def follow_switches(
    watched: Watched,
    weights: Floats32,
    threshold: float,
    eye: Floats,
    lens: Lens | None,
    choices: Levels,
) -> None:
    sieve, limits, edges, boxes, is_beyond, slots, worths = watched
    differs = _weigh(weights, sieve) > threshold
    differs ^= is_beyond
    if len(suspects := differs.nonzero()[0]) == 0:
        return
    pairs, was_beyond = suspects + suspects, is_beyond.take(suspects)
    own_edges = edges.take(pairs + was_beyond)
    now_beyond = _are_beyond(boxes.take(suspects, axis=1, mode="wrap"), own_edges, eye, lens)
    is_beyond[suspects], sieve[-1][suspects] = now_beyond, limits.take(pairs + now_beyond)
    steps = now_beyond.view(np.uint8) - was_beyond.view(np.uint8)
    np.add.at(choices, slots.take(suspects), steps * worths.take(suspects))


def _weigh(weights: Floats32, sieve: Floats32) -> Floats32:
    if sieve.shape[1] <= _MOST_SIEVED:
        sums: Floats32 = weights.dot(sieve)
        return sums
    starts = range(0, sieve.shape[1], _MOST_SIEVED)
    return np.concatenate([weights @ sieve[:, first : first + _MOST_SIEVED] for first in starts])


def _are_beyond(boxes: Floats, edges: Floats, eye: Floats, lens: Lens | None) -> Bools:
    offsets, halves = boxes[:3], boxes[3:]
    offsets -= eye.repeat(len(edges)).reshape(3, -1)  # broadcasting is slow to start
    if lens is None:
        return gaps_of(offsets, halves, out=offsets) > edges
    distances, radii = lengths_of(boxes.reshape(2, 3, -1).swapaxes(0, 1))
    with np.errstate(over="ignore", invalid="ignore"):
        edges *= radii * lens.zoom
    found: Bools = (lens.standoff or distances + LEAST_DISTANCE) > edges
    return found


def _unsettled(zones: Zones, eye: Floats32, lens: Lens | None, margin: Margin) -> Bools:
    """(switches, leaves): whether it has failed to stay wholly on one side."""
    spans = zones.spans * lens.zoom if lens else zones.spans
    if lens and lens.standoff:
        spread = margin.metres + margin.share * lens.standoff
        nearest, farthest = lens.standoff - spread, lens.standoff + spread
    else:
        distances, spreads = lengths_of(zones.spheres[:3] - eye), zones.spheres[3] + margin.metres
        if margin.share:
            spreads += (distances + zones.spheres[3]) * margin.share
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
            distances.append(gaps_of(offsets, halves, out=offsets))
        else:
            distances.append(lengths_of(offsets))
            radii.append(lengths_of(halves))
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
