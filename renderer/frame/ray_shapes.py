"""A ray in the world against triangles under a transform, which may shear, mirror or flatten."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from meshcore import MeshSnapshot
from meshcore.arrays import Floats, Ints
from meshcore.geometry.bvh import TriangleBvh
from meshcore.geometry.rays import Points, TriangleHit, nearest_hit
from meshcore.mesh.raycasting import raycast_snapshot

# Up to this many vertices or triangles, moving a mesh into the world costs less than inverting.
_MOST_MOVED = 1024
# A matrix that squashes one direction this much more than another loses too much when inverted.
_WORST_CONDITION = 1e7
# Posing a mesh costs about as much as its BVH, so that is built as soon as a pose is seen to last.
_RAYS_BEFORE_BVH = 2


class Ray(NamedTuple):
    origin: Floats
    #: Of unit length, so that distances along it are metres.
    direction: Floats


class Shape(Protocol):
    """Triangles in a space of their own."""

    vertices: Points
    indices: Ints

    def cast(self, origin: Floats, direction: Floats, max_distance: float) -> TriangleHit | None:
        """As `rays.nearest_hit`, but by a BVH where one pays."""


class MeshShape:
    def __init__(self, snapshot: MeshSnapshot) -> None:
        self._snapshot = snapshot
        self.vertices: Points = snapshot.vertices
        self.indices: Ints = snapshot.indices

    def cast(self, origin: Floats, direction: Floats, max_distance: float) -> TriangleHit | None:
        return raycast_snapshot(self._snapshot, origin, direction, max_distance)


class DeformedShape:
    """A part's triangles after morphing and skinning."""

    def __init__(self, vertices: Points, indices: Ints) -> None:
        self.vertices, self.indices = vertices, indices
        self._ray_count = 0
        self._bvh: TriangleBvh | None = None

    def cast(self, origin: Floats, direction: Floats, max_distance: float) -> TriangleHit | None:
        self._ray_count += 1
        if self._bvh is None and self._ray_count > _RAYS_BEFORE_BVH:
            self._bvh = TriangleBvh(self.vertices, self.indices)
        if self._bvh:
            return self._bvh.nearest_hit(origin, direction, max_distance)
        return nearest_hit(self.vertices, self.indices, origin, direction, max_distance)


def cast_at(shape: Shape, matrix: Floats, ray: Ray, max_distance: float) -> TriangleHit | None:
    """`matrix` is (4, 3), from the shape's space into the world, where the hit's normal is."""
    linear, place = matrix[:3], matrix[3]
    is_small = max(len(shape.vertices), shape.indices.size // 3) <= _MOST_MOVED
    if is_small or (inverse := _inverse(linear)) is None:
        # Positions count from a round point near the ray. That keeps their precision far from the
        # world's origin, and tiles whose edges meet exactly still do, so no ray slips between.
        anchor = ray.origin.round(-3)
        placed = shape.vertices @ linear + (place - anchor)
        return nearest_hit(placed, shape.indices, ray.origin - anchor, ray.direction, max_distance)
    hit = shape.cast((ray.origin - place) @ inverse, ray.direction @ inverse, max_distance)
    if hit is None:
        return None
    normal = inverse @ hit.normal
    return hit._replace(normal=normal / math.hypot(*normal))


def _inverse(linear: Floats) -> Floats | None:
    """None for a (3, 3) matrix that flattens space, or nearly. Plain floats are quickest here."""
    entries = linear.ravel().tolist()
    if (size := max(map(abs, entries))) == 0:
        return None
    a, b, c, d, e, f, g, h, i = (entry / size for entry in entries)
    adjugate = (
        *(e * i - f * h, c * h - b * i, b * f - c * e),
        *(f * g - d * i, a * i - c * g, c * d - a * f),
        *(d * h - e * g, b * g - a * h, a * e - b * d),
    )
    determinant = a * adjugate[0] + b * adjugate[3] + c * adjugate[6]
    if abs(determinant) * _WORST_CONDITION <= max(*map(abs, adjugate), 1 / _WORST_CONDITION):
        return None
    inverse: Floats = np.array(adjugate).reshape(3, 3) / determinant / size
    return inverse
