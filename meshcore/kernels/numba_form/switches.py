"""Testing many boxes against one switch each, in loops that become vector instructions."""

import math
from typing import Any

import numpy as np

from meshcore.arrays import Floats, Floats32, Ints
from meshcore.kernels.levels import LEAST_DISTANCE, Lens, Levels
from meshcore.kernels.numba_form.compiling import FLOAT, INT, kernel, reads, step, writes
from meshcore.kernels.switches import LEAF, PAST, SHORT, Margin, Surveyed, Watched, Zones

_LEAVES_IN_CACHE = 128
_DISTANCES = Lens(zoom=1.0, standoff=0.0)


def survey_switches(
    surveyed: Surveyed,
    zones: Zones,
    eye: Floats,
    lens: Lens | None,
    margin: Margin,
    choices: Levels,
) -> Ints:
    zoom, standoff = lens or _DISTANCES
    near: Ints = _survey_switches(
        *surveyed, *zones, eye, lens is not None, zoom, standoff, *margin, choices
    )
    return near


def follow_switches(
    watched: Watched,
    weights: Floats32,
    threshold: float,
    eye: Floats,
    lens: Lens | None,
    choices: Levels,
) -> None:
    zoom, standoff = lens or _DISTANCES
    _follow_switches(*watched, weights, threshold, eye, lens is not None, zoom, standoff, choices)


@step
def _length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@step
def _gap(x: float, y: float, z: float, width: float, height: float, depth: float) -> float:
    """From the eye to the nearest point of a box, given its offset and half size."""
    x, y, z = max(abs(x), width), max(abs(y), height), max(abs(z), depth)
    return _length(x - width, y - height, z - depth)


@step
def _nonzero(flags: Any) -> Any:
    """Of a multiple of eight bytes, each 0 or 1. It has no branch to guess wrong."""
    words = flags.view(np.uint64)
    busy, busy_count = np.empty(len(words), np.uintp), 0
    for n in range(len(words)):
        busy[np.uintp(busy_count)] = 8 * n
        busy_count += words[n] != 0
    found, count = np.empty(8 * busy_count, np.uintp), 0
    for first in busy[:busy_count]:
        for offset in range(8):
            found[np.uintp(count)] = first + np.uintp(offset)
            count += flags[first + np.uintp(offset)]
    return found[:count]


@step
def _unsettled(
    spheres: Any,
    starts: Any,
    ends: Any,
    sides: Any,
    eye: Any,
    scale: Any,
    standoff: Any,
    margin: Any,
    share: Any,
) -> Any:
    """The leaves that have failed to stay wholly on one side of a switch."""
    xs, ys, zs, radii = spheres[0], spheres[1], spheres[2], spheres[3]
    eye_x, eye_y, eye_z = eye
    now = np.empty(len(sides), np.uint8)
    for n in range(len(sides)):
        distance = standoff or _length(xs[n] - eye_x, ys[n] - eye_y, zs[n] - eye_z)
        radius = np.float32(0) if standoff else radii[n]
        spread = radius * (np.float32(1) + share) + distance * share + margin
        is_short = distance + spread < starts[n] * scale
        now[n] = SHORT * is_short | PAST * (distance - spread > ends[n] * scale)
    is_unsettled = np.empty(len(sides), np.uint8)
    for n in range(len(sides)):
        is_unsettled[n] = now[n] & sides[n] == 0
        sides[n] = now[n]
    return _nonzero(is_unsettled)


@step
def _leads_by_distance(boxes: Any, ahead: Any, leaves: Any, eye: Any, leads: Any) -> None:
    """The metres that are left before each box crosses its edge."""
    eye_x, eye_y, eye_z = eye
    for row, leaf in enumerate(leaves):
        for n in range(LEAF):
            width, height, depth = boxes[3, leaf, n], boxes[4, leaf, n], boxes[5, leaf, n]
            x, y, z = boxes[0, leaf, n], boxes[1, leaf, n], boxes[2, leaf, n]
            gap = _gap(x - eye_x, y - eye_y, z - eye_z, width, height, depth)
            edge = ahead[leaf, n]
            leads[np.uintp(row * LEAF + n)] = edge - np.copysign(gap, edge)


@step
def _leads_by_size(
    boxes: Any,
    ahead: Any,
    leaves: Any,
    eye: Any,
    zoom: Any,
    standoff: Any,
    share: Any,
    leads: Any,
) -> None:
    """The same, each less a `share` of the box's distance, but never past zero."""
    eye_x, eye_y, eye_z = eye
    for row, leaf in enumerate(leaves):
        for n in range(LEAF):
            x, y, z = boxes[0, leaf, n], boxes[1, leaf, n], boxes[2, leaf, n]
            distance = standoff or _length(x - eye_x, y - eye_y, z - eye_z)
            filling = _length(boxes[3, leaf, n], boxes[4, leaf, n], boxes[5, leaf, n]) * zoom
            edge, spread = ahead[leaf, n], distance * share if share else np.float32(0)
            lead = edge * filling - np.copysign(distance, edge)
            leads[np.uintp(row * LEAF + n)] = lead - max(min(lead, spread), -spread)


_ROUGH = reads(np.float32, 3)
_SURVEYED = reads(np.float32, 2), *[reads(np.intp, 2)] * 2, _ROUGH, writes(np.float32, 3)
_ZONES = reads(np.float32, 2), _ROUGH, writes(np.uint8, 2)
_VIEW = reads(np.float64), INT, FLOAT, FLOAT


@kernel((*_SURVEYED, reads(np.uint8), *_ZONES, *_VIEW, FLOAT, FLOAT, writes(np.uint8)))
def _survey_switches(
    rows: Any,
    slots: Any,
    kinds: Any,
    edges: Any,
    ahead: Any,
    worths: Any,
    spheres: Any,
    spans: Any,
    sides: Any,
    exact_eye: Any,
    is_by_size: bool,
    zoom: float,
    standoff: float,
    exact_margin: float,
    exact_share: float,
    choices: Any,
) -> Any:
    if not (
        rows[:6].shape == (6, slots.size)
        and slots.shape == kinds.shape == (spheres.shape[1], LEAF)
        and ahead.shape == (*sides.shape, LEAF) == (len(edges), *slots.shape)
        and spans.shape == (2, *sides.shape)
        and (len(spheres), edges.shape[2], len(worths), len(slots) % 8) == (4, 2, len(edges), 0)
    ):
        raise ValueError("the arrays of a survey do not fit each other")
    boxes, real = rows[:6].reshape(6, -1, LEAF), np.float32
    eye, margin = (real(exact_eye[0]), real(exact_eye[1]), real(exact_eye[2])), real(exact_margin)
    scale, fixed, share = real(zoom), real(standoff), real(exact_share)
    leads = np.empty(_LEAVES_IN_CACHE * LEAF, np.float32)
    near, near_count = np.empty(len(leads), np.intp), 0
    for number in range(len(worths)):
        starts, ends, own = spans[0, number], spans[1, number], ahead[number]
        unsettled = _unsettled(
            spheres, starts, ends, sides[number], eye, scale, fixed, margin, share
        )
        for first in range(0, len(unsettled), _LEAVES_IN_CACHE):
            leaves = unsettled[first : first + _LEAVES_IN_CACHE]
            if is_by_size:
                _leads_by_size(boxes, own, leaves, eye, scale, fixed, share, leads)
            else:
                _leads_by_distance(boxes, own, leaves, eye, leads)
            found = _nonzero((leads[: len(leaves) * LEAF] <= margin).view(np.uint8))
            if near_count + len(found) > len(near):
                near = np.concatenate((near, near))
            for n in found:
                leaf, lane = leaves[n // np.uintp(LEAF)], n % np.uintp(LEAF)
                if boxes[3, leaf, lane] < 0:
                    continue
                if leads[n] >= -margin:
                    near[near_count] = (number * len(slots) + np.intp(leaf)) * LEAF + np.intp(lane)
                    near_count += 1
                    continue
                slot, kind = np.uintp(slots[leaf, lane]), np.uintp(kinds[leaf, lane])
                if slot >= len(choices) or kind >= edges.shape[1]:
                    raise IndexError("a box's slot or kind is out of range")
                goes_out = int(own[leaf, lane] > 0)
                own[leaf, lane] = edges[number, kind, goes_out]
                choices[slot] += (2 * goes_out - 1) * worths[number]
    return near[:near_count]


@step
def _suspects(sieve: Any, is_beyond: Any, weights: Any, threshold: Any) -> Any:
    totals = np.zeros(len(is_beyond), np.float32)
    for number, weight in enumerate(weights):
        row = sieve[number]
        for n in range(len(totals)):
            totals[n] += weight * row[n]
    differs = np.zeros((len(totals) + 7) // 8 * 8, np.uint8)
    for n in range(len(totals)):
        differs[n] = (totals[n] > threshold) ^ is_beyond[n]
    return _nonzero(differs)


_SIEVE = writes(np.float32, 2), reads(np.float32, 2)
_WATCHED = *_SIEVE, *[reads(np.float64, 2)] * 2, writes(bool), reads(np.intp), reads(np.uint8)


@kernel((*_WATCHED, reads(np.float32), FLOAT, *_VIEW, writes(np.uint8)))
def _follow_switches(
    sieve: Any,
    limits: Any,
    edges: Any,
    boxes: Any,
    is_beyond: Any,
    slots: Any,
    worths: Any,
    weights: Any,
    threshold: float,
    eye: Any,
    is_by_size: bool,
    zoom: float,
    standoff: float,
    choices: Any,
) -> None:
    count = len(slots)
    if not (
        sieve.shape == (max(len(weights), 1), count) == (len(weights), len(worths))
        and limits.shape == edges.shape == (count, 2)
        and boxes.shape == (6, len(is_beyond)) == (6, count)
    ):
        raise ValueError("the arrays of a watch do not fit each other")
    for n in _suspects(sieve, is_beyond, weights, np.float32(threshold)):
        x, y, z = boxes[0, n] - eye[0], boxes[1, n] - eye[1], boxes[2, n] - eye[2]
        width, height, depth, was = boxes[3, n], boxes[4, n], boxes[5, n], np.intp(is_beyond[n])
        if is_by_size:
            distance = standoff or _length(x, y, z) + LEAST_DISTANCE
            now = np.intp(distance > edges[n, was] * (_length(width, height, depth) * zoom))
        else:
            now = np.intp(_gap(x, y, z, width, height, depth) > edges[n, was])
        slot = np.uintp(slots[n])
        if slot >= len(choices):
            raise IndexError("a box's slot is out of range")
        is_beyond[n], sieve[-1, n] = now, limits[n, now]
        choices[slot] += (now - was) * worths[n]
