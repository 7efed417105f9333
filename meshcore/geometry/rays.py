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
_BLOCK = 32768  # rows at a time, so that the temporaries stay in cache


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
    padded for rounding, so no point in a box is hit before this distance (the slab test: Kay and
    Kajiya, "Ray Tracing Complex Scenes", 1986).
    """
    along = direction.tolist()
    least = _LEAST_SLOPE * max(map(abs, along))
    inverse = np.array([1 / part if abs(part) > least else 1 / least for part in along])[:, None]
    middle = boxes[:3] - origin[:, None]
    reach = np.add.reduce(np.abs(middle) + boxes[3:6])
    half = boxes[3:6] + RAY_ROUNDING * reach
    middle *= inverse
    half *= np.abs(inverse)
    enter = np.maximum.reduce(middle - half, initial=0.0)
    return np.where(enter <= np.minimum.reduce(middle + half), enter, np.inf)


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
        sides[first : first + _BLOCK] = _sides(*space.across(vertices[first : first + _BLOCK]))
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
        self._origin, self._direction = origin, direction
        along = direction.tolist()
        self._z = z = max(range(3), key=lambda axis: abs(along[axis]))
        self._x, self._y = (z + 1) % 3, (z + 2) % 3
        self._slopes = along[self._x] / along[z], along[self._y] / along[z]

    def across(self, points: Points) -> tuple[Floats, Floats]:
        """Where (..., 3) points lie, seen along the ray, which is at (0, 0)."""
        ahead = self._offsets(points, self._z)
        return (
            self._offsets(points, self._x) - self._slopes[0] * ahead,
            self._offsets(points, self._y) - self._slopes[1] * ahead,
        )

    def nearest(
        self, vertices: Points, triangles: Ints, candidates: Ints, max_distance: float
    ) -> TriangleHit | None:
        """The nearest hit among `candidates`, which are row numbers of (T, 3) `triangles`."""
        corners = vertices.take(triangles.take(candidates, axis=0).T, axis=0)  # (3, C, 3)
        x, y = self.across(corners)
        # Twice the area that the ray makes with each edge: the opposite corner's weight.
        weights = x.take(_NEXT, 0) * y.take(_LAST, 0) - y.take(_NEXT, 0) * x.take(_LAST, 0)
        is_inside = (np.minimum.reduce(weights) < 0) != (np.maximum.reduce(weights) > 0)
        # Edge on, a triangle's weights are all rounding noise, wherever along its line it lies.
        is_inside &= np.bitwise_and.reduce(_sides(x, y)) == 0
        (inside,) = is_inside.nonzero()
        if len(inside) == 0:
            return None
        weights, corners = weights.take(inside, 1), corners.take(inside, 1)
        distances = np.add.reduce(weights * self._offsets(corners, self._z))
        distances /= np.add.reduce(weights) * self._direction[self._z]
        (ahead,) = ((distances >= 0) & (distances <= max_distance)).nonzero()
        if len(ahead) == 0:
            return None
        numbers = candidates.take(inside)
        best = ahead[np.lexsort((numbers.take(ahead), distances.take(ahead)))[0]]
        return self._hit(int(numbers[best]), float(distances[best]) + 0.0, corners[:, best])

    def _offsets(self, points: Points, axis: int) -> Floats:
        offsets: Floats = np.subtract(points[..., axis], self._origin[axis], dtype=np.float64)
        return offsets

    def _hit(self, triangle: int, distance: float, corners: Points) -> TriangleHit:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners.tolist()
        ux, uy, uz, vx, vy, vz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
        normal = np.array((uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx))
        if not any(normal.tolist()):  # a sliver with no area, which still closes a gap
            normal = -self._direction
        is_front = bool(normal.dot(self._direction) < 0)
        length = math.hypot(*normal.tolist())
        return TriangleHit(
            triangle, distance, frozen(normal / (length if is_front else -length) + 0.0), is_front
        )


_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def _sides(x: Floats, y: Floats) -> NDArray[np.uint8]:
    """A bit for each side of the ray that a point is on. Corners that share one are a miss."""
    sides: NDArray[np.uint8] = (x < 0).view(np.uint8)
    for bit, is_beyond in ((2, x > 0), (4, y < 0), (8, y > 0)):
        sides |= is_beyond.view(np.uint8) * np.uint8(bit)
    return sides
