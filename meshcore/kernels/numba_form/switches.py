"""Testing many boxes against one switch each, in loops that become vector instructions."""

import math
from typing import Any

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.kernels.levels import Lens, Levels
from meshcore.kernels.numba_form.compiling import FLOAT, INT, kernel, reads, step, writes
from meshcore.kernels.switches import LEAF, PAST, SHORT, Surveyed, Watched, Zones

_LEAVES_IN_CACHE = 128
_DISTANCES = Lens(zoom=1.0, standoff=0.0)


def survey_switches(
    surveyed: Surveyed, zones: Zones, eye: Floats, lens: Lens | None, margin: float, choices: Levels
) -> Ints:
    zoom, standoff = lens or _DISTANCES
    near: Ints = _survey_switches(
        *surveyed, *zones, eye, lens is not None, zoom, standoff, margin, choices
    )
    return near


def follow_switches(watched: Watched, count: int, eye: Floats, choices: Levels) -> Ints:
    undecided: Ints = _follow_switches(*watched, count, eye, choices)
    return undecided


@step
def _length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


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
) -> Any:
    """The leaves that have failed to stay wholly on one side of a switch."""
    xs, ys, zs, radii = spheres[0], spheres[1], spheres[2], spheres[3]
    eye_x, eye_y, eye_z = eye
    now = np.empty(len(sides), np.uint8)
    for n in range(len(sides)):
        distance = standoff or _length(xs[n] - eye_x, ys[n] - eye_y, zs[n] - eye_z)
        spread = margin if standoff else radii[n] + margin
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
            x = max(abs(boxes[0, leaf, n] - eye_x), width) - width
            y = max(abs(boxes[1, leaf, n] - eye_y), height) - height
            z = max(abs(boxes[2, leaf, n] - eye_z), depth) - depth
            edge = ahead[leaf, n]
            leads[np.uintp(row * LEAF + n)] = edge - np.copysign(_length(x, y, z), edge)


@step
def _leads_by_size(
    boxes: Any, ahead: Any, leaves: Any, eye: Any, zoom: Any, standoff: Any, leads: Any
) -> None:
    eye_x, eye_y, eye_z = eye
    for row, leaf in enumerate(leaves):
        for n in range(LEAF):
            x, y, z = boxes[0, leaf, n], boxes[1, leaf, n], boxes[2, leaf, n]
            distance = standoff or _length(x - eye_x, y - eye_y, z - eye_z)
            filling = _length(boxes[3, leaf, n], boxes[4, leaf, n], boxes[5, leaf, n]) * zoom
            edge = ahead[leaf, n]
            leads[np.uintp(row * LEAF + n)] = edge * filling - np.copysign(distance, edge)


_ROUGH = reads(np.float32, 3)
_SURVEYED = reads(np.float32, 2), *[reads(np.intp, 2)] * 2, _ROUGH, writes(np.float32, 3)
_ZONES = reads(np.float32, 2), _ROUGH, writes(np.uint8, 2)
_VIEW = reads(np.float64), INT, FLOAT, FLOAT, FLOAT


@kernel((*_SURVEYED, reads(np.uint8), *_ZONES, *_VIEW, writes(np.uint8)))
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
    scale, fixed = real(zoom), real(standoff)
    leads = np.empty(_LEAVES_IN_CACHE * LEAF, np.float32)
    near, near_count = np.empty(len(leads), np.intp), 0
    for number in range(len(worths)):
        starts, ends, own = spans[0, number], spans[1, number], ahead[number]
        unsettled = _unsettled(spheres, starts, ends, sides[number], eye, scale, fixed, margin)
        for first in range(0, len(unsettled), _LEAVES_IN_CACHE):
            leaves = unsettled[first : first + _LEAVES_IN_CACHE]
            if is_by_size:
                _leads_by_size(boxes, own, leaves, eye, scale, fixed, leads)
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


_BANDS = reads(np.float64, 2), reads(np.float64), reads(np.float64)
_WATCHED = *_BANDS, writes(np.float64), reads(np.intp), writes(np.uint8), FLOAT


@kernel((*_WATCHED, INT, reads(np.float64), writes(np.uint8)))
def _follow_switches(
    boxes: Any,
    middles: Any,
    half_bands: Any,
    sides: Any,
    slots: Any,
    steps: Any,
    tolerance: float,
    count: int,
    eye: Any,
    choices: Any,
) -> Any:
    xs, ys, zs, widths, heights, depths = boxes[0], boxes[1], boxes[2], boxes[3], boxes[4], boxes[5]
    eye_x, eye_y, eye_z, leads = eye[0], eye[1], eye[2], np.empty(count)
    for n in range(count):
        x = max(abs(xs[n] - eye_x), widths[n]) - widths[n]
        y = max(abs(ys[n] - eye_y), heights[n]) - heights[n]
        z = max(abs(zs[n] - eye_z), depths[n]) - depths[n]
        leads[n] = (x * x + y * y + z * z - middles[n]) * sides[n] + half_bands[n]
    crossed, found, is_sure = np.empty(count, np.intp), 0, True
    for n in range(count):
        if leads[n] <= tolerance:
            crossed[found] = n
            found += 1
            is_sure &= leads[n] < -tolerance
    if not is_sure:
        return crossed[:found]
    for n in crossed[:found]:
        choices[slots[n]] += steps[n]
        steps[n], sides[n] = 256 - steps[n], -sides[n]
    return crossed[:0]
