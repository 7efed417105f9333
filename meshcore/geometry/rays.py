"""Rays against boxes and triangles.

A ray is `origin + distance * direction`, so distances are in lengths of `direction`: carry a
world-space ray with a unit direction into an object's space, and they stay metres in the world.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import LARGEST, Floats, Floats32, Ints, finite_array, frozen
from meshcore.geometry.rounding import RAY_ROUNDING

Points = Floats | Floats32

# A part of a direction below this share of the whole is taken to be this, so as not to divide by 0.
_LEAST_SLOPE = 1e-100
_ENDLESS = 1e100  # stands in for an infinite half size, which a matrix product would turn to NaN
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
    if np.abs(start).max() > LARGEST:
        raise ValueError(f"origin must be below {LARGEST:g}, but is {start.tolist()}")
    if (largest := np.abs(along).max()) == 0:
        raise ValueError("direction must not be (0, 0, 0)")
    along /= largest  # so that the length can neither overflow nor underflow
    return start, along / math.hypot(*along)


def box_entries(boxes: Floats, origin: Floats, direction: Floats) -> Floats:
    """(N,): the distance at which a ray enters each of (6, N) box rows.

    It is 0 for a box around the origin, and infinite for one that is missed or empty. The boxes are
    padded for rounding, so no point in a box is hit before this distance.
    """
    padded = np.minimum(boxes[:6], _ENDLESS)
    padded[3:] += RAY_ROUNDING * np.add.reduce(np.abs(padded))
    enter, leave = Slabs(origin, direction, 0.0).spans(padded)
    return np.where(enter <= leave, enter, np.inf)


class Slabs:
    """The slab test of one ray (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986).

    The distances to a box's six faces are linear in its centre and half size, so one matrix product
    finds them for any number of boxes.
    """

    def __init__(self, origin: Floats, direction: Floats, reach: float) -> None:
        """Boxes are padded as if their rows' absolute values summed to `reach`."""
        start, along = origin.tolist(), direction.tolist()
        least = _LEAST_SLOPE * max(map(abs, along))
        pad = RAY_ROUNDING * (reach + sum(map(abs, start)))
        # Rows 0 to 2 give the distances to the near faces, and 3 to 5 minus those to the far ones.
        rows = [[0.0] * 7 for _ in range(6)]
        for axis, part in enumerate(along):
            inverse = 1 / (part if abs(part) > least else least)
            for row, sign in (rows[axis], inverse), (rows[axis + 3], -inverse):
                row[axis], row[axis + 3] = sign, -abs(sign)
                row[6] = -sign * start[axis] - abs(sign) * pad
        matrix = np.array(rows)
        self._weights, self._offsets = matrix[:, :6], matrix[:, 6:]

    def spans(self, boxes: Floats) -> tuple[Floats, Floats]:
        """Where the ray enters and leaves (6, N) box rows. It meets those where enter <= leave."""
        faces = self._weights @ boxes
        faces += self._offsets
        return np.maximum.reduce(faces[:3], initial=0.0), -np.maximum.reduce(faces[3:])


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
