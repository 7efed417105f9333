"""The posing kernel: one character at a time, from its clips to its box, in the nearest cache.

A character's results are one row of `out`. Records point into flat arrays of `numbers`.
Offsets are unsigned where they can be, which spares each read Python's test for a negative index.
"""

import math
from typing import Any

import numpy as np

from meshcore.kernels.numba_form.compiling import INT, kernel, reads, step, writes
from meshcore.kernels.rig_tables import BOXES, MATRICES, NOTHING

#: The `terms` of a curve that is a chain of slerps, and not of polynomials.
ARC = 0
BOX_FIELDS = "x", "y", "z", "half_x", "half_y", "half_z"


def _record(**fields: str) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


#: By position, but for `first_rank` and `stop_rank`, which are by node index as layers give it.
NODE = _record(parent="i4", shear="i4", first_rank="i4", stop_rank="i4", is_pinned="?")
CLIP = _record(is_ready="?", first_curve="u4", stop_curve="u4", base="u4")
CURVE = _record(row="u4", width="u4", terms="u4", key_count="u4", times="u4", pieces="u4")
BOX = _record(
    **dict.fromkeys(BOX_FIELDS, "f8"),
    node="u4",
    first_weight="u4",
    target_count="u4",
    ranges="u4",
    is_last="?",  # of its part
)

# tan x = x S(x^2) / C(x^2) to 1e-17 radians up to a right angle: the 11th convergent of Lambert's
# continued fraction. Only a quaternion's direction matters, so these stand for sine and cosine.
_TERMS = [(-1) ** (k // 2) * 2**k * math.comb(11, k) / math.perm(22, k) for k in range(12)]
_C, _S = tuple(_TERMS[0::2]), tuple(_TERMS[1::2])

# A span is a low corner, a high corner, and a sum that is NaN if any box within it was.
_NO_SPAN = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf), 0.0


@step
def _cosine_and_sine(x: float) -> tuple[float, float]:
    """Both times the same factor, which is near one."""
    q = x * x
    cosine = _C[0] + q * (_C[1] + q * (_C[2] + q * (_C[3] + q * (_C[4] + q * _C[5]))))
    sine = _S[0] + q * (_S[1] + q * (_S[2] + q * (_S[3] + q * (_S[4] + q * _S[5]))))
    return cosine, x * sine


@step
def _locate(numbers: Any, first: Any, count: Any, time: float) -> tuple[Any, float]:
    """The key at or before `time`, and the way from it to the next."""
    key, left = np.uint32(0), np.uint32(count)
    while left > 1:
        half = np.uint32(left >> 1)
        key = np.uint32(key + half) if numbers[first + key + half] <= time else key
        left = np.uint32(left - half)
    start = numbers[first + key]
    if key + 1 == count or not time > start:
        return key, 0.0
    return key, (time - start) / (numbers[first + key + 1] - start)


@step
def _sample(clip: Any, curves: Any, numbers: Any, time: float, nodes: Any, state: Any) -> None:
    for index in range(len(state)):
        state[index] = numbers[clip.base + np.uint32(index)]
    timeline, key, u = -1, np.uint32(0), 0.0
    for index in range(clip.first_curve, clip.stop_curve):
        curve = curves[index]
        if curve.times != timeline:
            timeline = curve.times
            key, u = _locate(numbers, curve.times, curve.key_count, time)
        row, width, terms = np.uint32(curve.row), curve.width, curve.terms
        if terms == ARC:
            at = np.uint32(curve.pieces + 9 * key)
            cosine, sine = _cosine_and_sine(numbers[at + 8] * u)
            for i in range(4):
                state[row + i * nodes] = numbers[at + i] * cosine + numbers[at + 4 + i] * sine
        else:
            at = np.uint32(curve.pieces + terms * width * key)
            for i in range(width):
                value = numbers[at + i]
                if terms == 2:
                    value += u * numbers[at + width + i]
                elif terms == 4:
                    higher = numbers[at + 2 * width + i] + u * numbers[at + 3 * width + i]
                    value += u * (numbers[at + width + i] + u * higher)
                state[row + i * nodes] = value


@step
def _quaternion(state: Any, at: Any, nodes: Any) -> Any:
    x, y, z, w = state[at], state[at + nodes], state[at + 2 * nodes], state[at + 3 * nodes]
    return x, y, z, 1.0 if x == y == z == w == 0 else w


@step
def _slerp(start: Any, end: Any, weight: float) -> Any:
    """The shortest turn between quaternions of any length."""
    x, y, z, w = start
    scale = 1 / math.sqrt(x * x + y * y + z * z + w * w)
    x, y, z, w = x * scale, y * scale, z * scale, w * scale
    along = x * end[0] + y * end[1] + z * end[2] + w * end[3]
    a, b, c, d = end[0] - x * along, end[1] - y * along, end[2] - z * along, end[3] - w * along
    across = math.sqrt(a * a + b * b + c * c + d * d)
    cosine, sine = _cosine_and_sine(weight * math.atan(across / abs(along)))
    sine = (-sine if along < 0 else sine) / max(across, 1e-300)
    a, b, c, d = a * sine, b * sine, c * sine, d * sine
    return x * cosine + a, y * cosine + b, z * cosine + c, w * cosine + d


@step
def _blend(state: Any, other: Any, weight: float, ranks: Any, nodes: Any, branch: Any) -> None:
    """Move the rows of `state` whose rank is within `branch` toward `other`."""
    first, stop = branch
    for row in range(len(state)):
        is_rotation = (row >= 3 * nodes) & (row < 7 * nodes)
        is_chosen = (first <= ranks[row]) & (ranks[row] < stop) & ~is_rotation
        mixed = (other[row] - state[row]) * weight + state[row]
        state[row] = mixed if is_chosen else state[row]
    for node in range(nodes):
        if first <= ranks[node] < stop:
            at = np.uint32(3 * nodes + node)
            start, end = _quaternion(state, at, nodes), _quaternion(other, at, nodes)
            if start != end:
                x, y, z, w = _slerp(start, end, weight)
                state[at], state[at + nodes] = x, y
                state[at + 2 * nodes], state[at + 3 * nodes] = z, w


@step
def _vector(numbers: Any, at: Any) -> Any:
    return numbers[at], numbers[at + 1], numbers[at + 2]


@step
def _put(numbers: Any, at: Any, vector: Any) -> None:
    numbers[at], numbers[at + 1], numbers[at + 2] = vector


@step
def _times(v: Any, a: Any, b: Any, c: Any) -> Any:
    """A row vector times the matrix whose rows are `a`, `b` and `c`."""
    return (
        v[0] * a[0] + v[1] * b[0] + v[2] * c[0],
        v[0] * a[1] + v[1] * b[1] + v[2] * c[1],
        v[0] * a[2] + v[1] * b[2] + v[2] * c[2],
    )


@step
def _add(a: Any, b: Any, times: float) -> Any:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@step
def _abs(v: Any) -> Any:
    return abs(v[0]), abs(v[1]), abs(v[2])


@step
def _matrices(nodes: Any, numbers: Any, row: Any, first: Any) -> None:
    count = np.uint32(len(nodes))
    for position in range(count):
        node, at = nodes[position], np.uint32(position)
        if node.is_pinned:
            continue
        x, y, z, w = _quaternion(row, np.uint32(at + 3 * count), count)
        twice = 2.0 / max(x * x + y * y + z * z + w * w, 1e-300)
        x2, y2, z2 = x * twice, y * twice, z * twice
        xx, yy, zz, xy, yz, zx = x * x2, y * y2, z * z2, x * y2, y * z2, z * x2
        wx, wy, wz = w * x2, w * y2, w * z2
        sx, sy, sz = row[at + 7 * count], row[at + 8 * count], row[at + 9 * count]
        a = (1 - (yy + zz)) * sx, (xy + wz) * sx, (zx - wy) * sx
        b = (xy - wz) * sy, (1 - (xx + zz)) * sy, (yz + wx) * sy
        c = (zx + wy) * sz, (yz - wx) * sz, (1 - (xx + yy)) * sz
        move = row[at], row[at + count], row[at + 2 * count]
        if node.shear >= 0:
            at = np.uint32(node.shear)
            p, q, r = _vector(numbers, at), _vector(numbers, at + 3), _vector(numbers, at + 6)
            a, b, c = _times(p, a, b, c), _times(q, a, b, c), _times(r, a, b, c)
        if node.parent >= 0:
            at = np.uint32(first + 12 * node.parent)
            p, q, r = _vector(row, at), _vector(row, at + 3), _vector(row, at + 6)
            a, b, c = _times(a, p, q, r), _times(b, p, q, r), _times(c, p, q, r)
            move = _add(_times(move, p, q, r), _vector(row, at + 9), 1.0)
        at = np.uint32(first + 12 * position)
        _put(row, at, a)
        _put(row, at + 3, b)
        _put(row, at + 6, c)
        _put(row, at + 9, move)


@step
def _widened(span: Any, box: Any) -> Any:
    (a, b, c), (d, e, f), total = span
    low, high = _add(box[0], box[1], -1.0), _add(box[0], box[1], 1.0)
    return (
        (min(a, low[0]), min(b, low[1]), min(c, low[2])),
        (max(d, high[0]), max(e, high[1]), max(f, high[2])),
        total + (high[0] + high[1] + high[2]),
    )


@step
def _from_corners(span: Any, pad: float) -> Any:
    low, high, total = span
    zero, scale = (0.0, 0.0, 0.0), np.nan if math.isnan(total) else 0.5
    center, half = _add(zero, _add(high, low, 1.0), scale), _add(zero, _add(high, low, -1.0), scale)
    return center, _add(half, _add(_abs(center), half, 1.0), pad)


@step
def _posed_box(box: Any, numbers: Any, row: Any, first_matrix: Any) -> Any:
    """A joint's box, morphed and then taken into model space."""
    center, half = (box.x, box.y, box.z), (box.half_x, box.half_y, box.half_z)
    for target in range(box.target_count):
        weight = row[box.first_weight + target]
        if weight != 0:
            at = np.uint32(box.ranges + 6 * target)
            center = _add(center, _vector(numbers, at), weight)
            half = _add(half, _vector(numbers, at + 3), abs(weight))
    at = np.uint32(first_matrix + 12 * box.node)
    a, b, c = _vector(row, at), _vector(row, at + 3), _vector(row, at + 6)
    moved = _add(_times(center, a, b, c), _vector(row, at + 9), 1.0)
    return moved, _times(half, _abs(a), _abs(b), _abs(c))


@step
def _bound(boxes: Any, numbers: Any, row: Any, first_matrix: Any, first_box: int) -> None:
    """`numbers` starts with the pad of parts and the pad of corners."""
    part_pad, corner_pad = numbers[0], numbers[1]
    part, whole, at = _NO_SPAN, _NO_SPAN, first_box
    for index in range(len(boxes)):
        part = _widened(part, _posed_box(boxes[index], numbers, row, first_matrix))
        if boxes[index].is_last:
            center, half = _from_corners(part, corner_pad)
            padded = _add(half, (1.0, 1.0, 1.0), part_pad * max(half[0], half[1], half[2]))
            _put(row, at, center)
            _put(row, at + 3, padded)
            part, whole, at = _NO_SPAN, _widened(whole, (center, padded)), at + 6
    if at == first_box + 6:
        union = _vector(row, first_box), _vector(row, first_box + 3)
    else:
        union = _from_corners(whole, corner_pad)  # with no parts, infinities make this NaN
    _put(row, at, union[0])
    _put(row, at + 3, union[1])


@step
def _unready(clips: Any, index: float) -> int:
    """The clip's place in `clips` if it has not been packed yet, or else -1."""
    if not -1 <= index < len(clips) - 1:
        raise IndexError("a clip index is out of range")
    place = int(index) if index >= 0 else len(clips) - 1
    return -1 if clips[place].is_ready else place


@step
def _check(clips: Any, playing: Any, layers: Any, node_count: int) -> int:
    """Raise if a clip or node does not exist. Return a clip that is not ready, or -1."""
    missing = -1
    for n in range(len(playing)):
        missing = max(missing, _unready(clips, float(playing[n])))
    for layer in range(len(layers)):
        for n in range(layers.shape[2]):
            if layers[layer, 2, n] != 0:
                if not -1 <= layers[layer, 3, n] < node_count:
                    raise IndexError("a node index is out of range")
                missing = max(missing, _unready(clips, layers[layer, 0, n]))
    return missing


@kernel(
    (
        *(reads(dtype) for dtype in (NODE, CLIP, CURVE, "f8", BOX, "f8", np.intp, "f8")),
        *(reads("f8", 3), writes("f8", 2), INT, INT, INT),
    )
)
def pose(
    nodes: Any,
    clips: Any,
    curves: Any,
    numbers: Any,
    boxes: Any,
    box_numbers: Any,
    playing: Any,
    times: Any,
    layers: Any,
    out: Any,
    channel_count: int,
    done: int,
    stage: int,
) -> int:
    """Take each row of `out` from the stage `done` to `stage`, and return -1.

    With nothing `playing`, layers go over the states already in `out`. If a clip is not ready,
    nothing is done and its index is returned. `numbers` starts with each state row's rank.
    """
    missing = _check(clips, playing, layers, len(nodes))
    if missing >= 0:
        return missing

    count, first_matrix = np.uint32(len(nodes)), np.uint32(channel_count)
    other = np.empty(channel_count if len(layers) else 0)
    for n in range(len(out)):
        row = out[n]
        if done == NOTHING:
            state = row[:channel_count]
            if len(playing):
                _sample(clips[playing[n]], curves, numbers, times[n], count, state)
            for layer in range(len(layers)):
                weight = layers[layer, 2, n]
                if weight != 0:
                    clip, under = clips[int(layers[layer, 0, n])], int(layers[layer, 3, n])
                    branch = 0.0, np.inf
                    if under >= 0:
                        branch = float(nodes[under].first_rank), float(nodes[under].stop_rank)
                    _sample(clip, curves, numbers, layers[layer, 1, n], count, other)
                    _blend(state, other, weight, numbers, count, branch)
        if done < MATRICES <= stage:
            _matrices(nodes, numbers, row, first_matrix)
        if stage == BOXES:
            _bound(boxes, box_numbers, row, first_matrix, channel_count + 12 * len(nodes))
    return -1


@kernel((reads("f8", 2), INT, INT, reads(np.intp), reads("f8", 3), writes("f8", 4)))
def palette(rows: Any, first: int, stop: int, positions: Any, offsets: Any, out: Any) -> None:
    """Each of `offsets`, followed by a matrix among those from `first` to `stop` of each row."""
    if offsets.shape != (len(positions), 4, 4):
        raise ValueError("there must be one offset matrix per position")
    flat, written = offsets.ravel(), out.ravel()
    for n in range(len(rows)):
        row, result = rows[n], written[12 * len(positions) * n :]
        for k in range(len(positions)):
            if not 0 <= 12 * positions[k] < stop - first:
                raise IndexError("a node index is out of range")
            at = np.uint32(first + 12 * positions[k])
            a, b, c = _vector(row, at), _vector(row, at + 3), _vector(row, at + 6)
            move = _vector(row, at + 9)
            for i in range(4):
                at = np.uint32(16 * k + 4 * i)
                moved = _add(_times(_vector(flat, at), a, b, c), move, flat[at + 3])
                _put(result, np.uint32(12 * k + 3 * i), moved)
