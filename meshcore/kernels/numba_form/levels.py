"""Picking levels of detail, in short loops that the compiler turns into vector instructions.

In compiled code, an empty array stands for None.
"""

import math
from typing import Any

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.kernels.levels import (
    LEAST_DISTANCE,
    TOO_SMALL,
    Lens,
    LevelRules,
    Levels,
    Reals,
)
from meshcore.kernels.numba_form.compiling import FLOAT, INT, kernel, reads, step, writes

_NO_FLAGS, _NO_CHOICES = np.empty(0, bool), np.empty(0, np.uint8)


def choose_levels(
    boxes: Reals,
    eye: Floats,
    lens: Lens,
    rules: LevelRules,
    kinds: Ints,
    last: Levels | None,
    tolerance: float,
) -> Levels:
    switches, count, is_by_size, vanishing = rules
    choices = np.empty(boxes.shape[1], np.uint8)
    _choose_levels(
        boxes,
        eye,
        *lens,
        np.ascontiguousarray(switches if count else switches[:, :0]),
        count,
        _NO_FLAGS if is_by_size is None else is_by_size,
        np.empty(0, boxes.dtype) if vanishing is None else vanishing,
        np.ascontiguousarray(kinds),
        _NO_CHOICES if last is None else last,
        tolerance,
        choices,
    )
    return choices


@step
def _measure(boxes: Any, eye: Any, zoom: float, standoff: float, needs_sizes: bool) -> None:
    """Overwrite the first three rows with each box's gap, distance and filling.

    A box has the screen size s at the distance `filling / s`.
    """
    real = boxes.dtype.type
    eye_x, eye_y, eye_z = real(eye[0]), real(eye[1]), real(eye[2])
    scale, fixed = real(zoom), real(standoff)
    xs, ys, zs, widths, heights, depths = boxes[0], boxes[1], boxes[2], boxes[3], boxes[4], boxes[5]
    for n in range(len(xs)):
        x, y, z = abs(xs[n] - eye_x), abs(ys[n] - eye_y), abs(zs[n] - eye_z)
        width, height, depth = widths[n], heights[n], depths[n]
        xs[n] = _length(max(x, width) - width, max(y, height) - height, max(z, depth) - depth)
        if needs_sizes:
            ys[n] = fixed if standoff else _length(x, y, z) + real(LEAST_DISTANCE)
            zs[n] = _length(width, height, depth) * scale


@step
def _length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@step
def _look_up(table: Any, kinds: Any, out: Any) -> None:
    if len(kinds) == 1:
        _fill(out, table[kinds[0]])
    else:
        for n in range(len(out)):
            out[n] = table[kinds[n]]


@step
def _fill(row: Any, value: float) -> None:
    for n in range(len(row)):
        row[n] = value


@step
def _count_switch(beyond: Any, worth: int, choices: Any, clearances: Any) -> None:
    """NaN, which a point or an empty box can give, is neither beyond it nor near it."""
    for n in range(len(beyond)):
        choices[n] += worth * (beyond[n] > 0)
        clearances[n] = abs(beyond[n]) if abs(beyond[n]) < clearances[n] else clearances[n]


def _signature(real: type) -> tuple[Any, ...]:
    view, objects = (reads(np.float64), FLOAT, FLOAT), (reads(np.intp), reads(np.uint8))
    rules = reads(real, 3), INT, reads(bool), reads(real)
    return writes(real, 2), *view, *rules, *objects, FLOAT, writes(np.uint8)


@kernel(_signature(np.float32), _signature(np.float64))
def _choose_levels(
    boxes: Any,
    eye: Any,
    zoom: float,
    standoff: float,
    switches: Any,
    count: int,
    is_by_size: Any,
    vanishing: Any,
    kinds: Any,
    last: Any,
    tolerance: float,
    choices: Any,
) -> None:
    """The rows of `boxes` are its working space."""
    size = boxes.shape[1]
    if len(boxes) != 6 or len(kinds) not in (1, size) or len(last) not in (0, size):
        raise ValueError("boxes have 6 rows, and there must be one value for each")
    _measure(boxes, eye, zoom, standoff, len(is_by_size) + len(vanishing) > 0)
    gaps, distances, fillings, beyond, clearances = boxes[0], boxes[1], boxes[2], boxes[4], boxes[5]
    _fill(choices, 1)
    _fill(clearances, np.inf)

    if len(vanishing):
        _look_up(vanishing, kinds, beyond)
        for n in range(size):
            beyond[n] = distances[n] - beyond[n] * fillings[n]
        _count_switch(beyond, TOO_SMALL, choices, clearances)
    if len(is_by_size):  # from here on, a box that goes by distance has a filling of 1
        _look_up(is_by_size, kinds, beyond)
        for n in range(size):
            gaps[n], fillings[n] = (distances[n], fillings[n]) if beyond[n] else (gaps[n], 1)
    else:
        _fill(fillings, 1)
    for number in range(count):
        if len(last):
            for n in range(size):
                beyond[n] = switches[kinds[n if len(kinds) > 1 else 0], last[n], number]
        else:
            _look_up(switches[:, 0, number], kinds, beyond)
        for n in range(size):
            beyond[n] = gaps[n] - beyond[n] * fillings[n]
        _count_switch(beyond, 1, choices, clearances)
    least = boxes.dtype.type(tolerance)
    for n in range(size):
        choices[n] = 0 if clearances[n] < least else choices[n]
