"""Rays against boxes and triangles.

A ray is `origin + distance * direction`, so distances are in lengths of `direction`: carry a
world-space ray with a unit direction into an object's space, and they stay metres in the world.
"""

import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import LARGEST, Floats, Floats32, Ints, finite_array, frozen
from meshcore.geometry.rounding import RAY_ROUNDING

Points = Floats | Floats32

# A part of a direction below this share of the whole is taken to be this, so as not to divide by 0.
_LEAST_SLOPE = 1e-100
_ENDLESS = 1e100  # stands in for an infinite half size, which a matrix product would turn to NaN
_FEW_BOXES = 4  # up to this many, plain floats are quicker than NumPy's calls
_BLOCK = 16384  # rows at a time, so that the temporaries stay in cache
# The first three are the corners that follow corners 0, 1 and 2, and the last three those after.
_NEXT_AND_LAST = np.array([1, 2, 0, 1])


class TriangleHit(NamedTuple):
    """Where a ray first meets a mesh."""

    triangle: int
    #: In lengths of the ray's direction.
    distance: float
    #: (3,), of unit length, in the vertices' space, on the side that the ray came from.
    normal: Floats
    #: Whether that side is the front, from which the corners run counter-clockwise.
    is_front: bool


def checked_ray(origin: ArrayLike, direction: ArrayLike) -> tuple[Floats, Floats]:
    """A user's ray as float64 copies, with the direction of unit length."""
    start, along = finite_array(origin, "origin", (3,)), finite_array(direction, "direction", (3,))
    if max(map(abs, start.tolist())) > LARGEST:
        raise ValueError(f"origin must be below {LARGEST:g}, but is {start.tolist()}")
    x, y, z = along.tolist()
    if (largest := max(abs(x), abs(y), abs(z))) == 0:
        raise ValueError("direction must not be (0, 0, 0)")
    x, y, z = x / largest, y / largest, z / largest  # so that the length stays within range
    length = math.hypot(x, y, z)
    return start, np.array((x / length, y / length, z / length))


def box_entries(boxes: Floats, origin: Floats, direction: Floats) -> Floats:
    """(N,): the distance at which a ray enters each of (6, N) box rows.

    It is 0 for a box around the origin, and infinite for one that is missed or empty. The boxes are
    padded for rounding, so no point in a box is hit before this distance.
    """
    if boxes.shape[1] <= _FEW_BOXES:
        start, inverse = origin.tolist(), _reciprocals(direction)
        return np.array([_box_entry(box, start, inverse) for box in boxes[:6].T.tolist()])
    padded = with_ones(np.minimum(boxes[:6], _ENDLESS))
    padded[3:6] += RAY_ROUNDING * np.add.reduce(np.abs(padded[:6]))
    is_entered, entries = Slabs(origin, direction).test(padded)
    return np.where(is_entered, entries, np.inf)


def with_ones(boxes: Floats | Floats32) -> Floats:
    """(7, N): box rows over a row of ones, as `Slabs` takes them."""
    rows = np.empty((7, boxes.shape[1]))
    rows[:6], rows[6] = boxes[:6], 1.0
    return rows


def _box_entry(box: list[float], start: list[float], inverse: list[float]) -> float:
    """`box_entries` for one box, in plain floats."""
    box = [_ENDLESS if number > _ENDLESS else number for number in box]
    if math.isnan(reach := sum(map(abs, box))):
        return math.inf
    pad = RAY_ROUNDING * (reach + sum(map(abs, start)))
    enter, leave = 0.0, math.inf
    for axis in range(3):
        middle = (box[axis] - start[axis]) * inverse[axis]
        half = (box[axis + 3] + pad) * abs(inverse[axis])
        enter, leave = max(enter, middle - half), min(leave, middle + half)
    return enter if enter <= leave else math.inf


def _reciprocals(direction: Floats) -> list[float]:
    along = direction.tolist()
    least = _LEAST_SLOPE * max(map(abs, along))
    return [1 / (part if abs(part) > least else least) for part in along]


class Slabs:
    """The slab test of one ray (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986).

    The distances to a box's six faces are linear in its centre and half size, so one matrix product
    finds them for any number of boxes.
    """

    def __init__(
        self, origin: Floats, direction: Floats, max_distance: float = math.inf, reach: float = 0.0
    ) -> None:
        """Boxes are padded as if their rows' absolute values summed to `reach`."""
        (ox, oy, oz), (x, y, z) = origin.tolist(), _reciprocals(direction)
        ax, ay, az = abs(x), abs(y), abs(z)
        pad = RAY_ROUNDING * (reach + abs(ox) + abs(oy) + abs(oz))
        rows = (
            # The distances to the three near faces, and to the ray's start.
            *(x, 0.0, 0.0, -ax, 0.0, 0.0, -x * ox - ax * pad),
            *(0.0, y, 0.0, 0.0, -ay, 0.0, -y * oy - ay * pad),
            *(0.0, 0.0, z, 0.0, 0.0, -az, -z * oz - az * pad),
            *(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
            # Minus those to the far faces, and to the ray's end.
            *(-x, 0.0, 0.0, -ax, 0.0, 0.0, x * ox - ax * pad),
            *(0.0, -y, 0.0, 0.0, -ay, 0.0, y * oy - ay * pad),
            *(0.0, 0.0, -z, 0.0, 0.0, -az, z * oz - az * pad),
            *(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -min(max_distance, sys.float_info.max)),
        )
        self._weights = np.fromiter(rows, np.float64, len(rows)).reshape(8, 7)

    def test(self, boxes: Floats) -> tuple[NDArray[np.bool_], Floats]:
        """Whether the ray enters each of (7, N) boxes from `with_ones`, and at what distance."""
        limits = np.maximum.reduce(self._weights.dot(boxes).reshape(2, 4, -1), axis=1)
        enter = limits[0]
        return enter <= -limits[1], enter


def nearest_hit(
    vertices: Points,
    indices: Ints,
    origin: Floats,
    direction: Floats,
    max_distance: float = math.inf,
) -> TriangleHit | None:
    """The nearest hit on either side of any triangle, found by testing them all.

    `vertices` are (V, 3), and `indices` flat or (T, 3). Of triangles at one distance, the first
    wins. A ray cannot slip between triangles that share an edge or a corner.
    """
    triangles, space = indices.reshape(-1, 3), RaySpace(origin, direction)
    sides = np.empty(len(vertices), np.uint8)
    for first in range(0, len(vertices), _BLOCK):
        sides[first : first + _BLOCK] = _sides(space.sheared(vertices[first : first + _BLOCK]))
    found = [np.empty(0, np.intp)]
    for first in range(0, len(triangles), _BLOCK):
        a, b, c = sides.take(triangles[first : first + _BLOCK]).T
        found.append(first + np.flatnonzero((a & b & c) == 0))
    return space.nearest(vertices, triangles, np.concatenate(found), max_distance)


class RaySpace:
    """Space sheared so that a ray runs along an axis, and a hit is a question in two dimensions.

    A vertex gets the same coordinates in every triangle, and an edge gets exactly opposite values
    in the two that share it, so rounding opens no gap (Woop, Benthin and Wald, "Watertight
    Ray/Triangle Intersection", 2013).
    """

    def __init__(self, origin: Floats, direction: Floats) -> None:
        start, along = origin.tolist(), direction.tolist()
        sizes = list(map(abs, along))
        z = sizes.index(max(sizes))
        x, y = (z + 1) % 3, (z + 2) % 3
        self._direction, self._step = along, along[z]
        self._axes = np.array((x, y, z))
        numbers = np.array((start[x], start[y], start[z], along[x] / along[z], along[y] / along[z]))
        self._origin, self._slopes = numbers[:3, None], numbers[3:, None]

    def sheared(self, points: Points) -> Floats:
        """(3, N), for (N, 3) points. The ray starts at zero, and runs along the last axis."""
        offsets: Floats = points.T[self._axes] - self._origin
        offsets[:2] -= self._slopes * offsets[2]
        return offsets

    def nearest(
        self, vertices: Points, triangles: Ints, candidates: Ints, max_distance: float
    ) -> TriangleHit | None:
        """The nearest hit among `candidates`, which are row numbers of (T, 3) `triangles`."""
        corners = vertices.take(triangles.take(candidates, axis=0).T, axis=0)  # (3, C, 3)
        sheared = self.sheared(corners.reshape(-1, 3)).reshape(3, 3, -1)  # axis, corner, triangle
        x, y = sheared[:2].take(_NEXT_AND_LAST, axis=1)
        # Twice the area that the ray makes with each edge: the opposite corner's weight.
        weights = x[:3] * y[1:] - y[:3] * x[1:]
        (inside,) = ((np.minimum.reduce(weights) < 0) != (np.maximum.reduce(weights) > 0)).nonzero()

        # A ray passes through few triangles, so plain floats finish the work soonest.
        hits = []
        for row in inside.tolist():
            (a, b, c), (xs, ys, zs) = weights[:, row].tolist(), sheared[..., row].tolist()
            distance = (a * zs[0] + b * zs[1] + c * zs[2]) / (a + b + c) / self._step
            # Edge on, a triangle's weights are all rounding noise, wherever along its line it is.
            is_around = min(xs) <= 0 <= max(xs) and min(ys) <= 0 <= max(ys)
            if is_around and 0 <= distance <= max_distance:
                hits.append((distance + 0.0, candidates.item(row), row))
        if not hits:
            return None
        distance, triangle, row = min(hits)
        return TriangleHit(triangle, distance, *self._facing_normal(corners[:, row]))

    def _facing_normal(self, corners: Points) -> tuple[Floats, bool]:
        """The unit normal on the ray's side, and whether that is the front."""
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners.tolist()
        ux, uy, uz, vx, vy, vz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        dx, dy, dz = self._direction
        if not (x or y or z):  # a sliver with no area, which still closes a gap
            x, y, z = -dx, -dy, -dz
        is_front = x * dx + y * dy + z * dz < 0
        length = math.hypot(x, y, z) * (1 if is_front else -1)
        return frozen(np.array((x / length + 0.0, y / length + 0.0, z / length + 0.0))), is_front


def _sides(sheared: Floats) -> NDArray[np.uint8]:
    """A bit for each side of the ray that a point is on. Corners that share one are a miss."""
    x, y, _ = sheared
    sides: NDArray[np.uint8] = (x < 0).view(np.uint8)
    for bit, is_beyond in ((2, x > 0), (4, y < 0), (8, y > 0)):
        sides |= is_beyond.view(np.uint8) * np.uint8(bit)
    return sides
