"""Rays against a snapshot, through a BVH when one will pay for itself.

Most meshes never change, so a large one gets its BVH at the first ray. One whose shapes keep being
replaced after only a few rays is tested directly, until a shape has stayed for long enough.
"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from meshcore.arrays import Floats
from meshcore.geometry.bvh import TriangleBvh
from meshcore.geometry.rays import TriangleHit, nearest_hit
from meshcore.mesh.snapshot import MeshOptions, MeshSnapshot
from meshcore.mesh.stream import Stream

_FEWEST_TRIANGLES = 4096  # below this, testing them all is as quick as descending a tree
_RAYS_PER_BUILD = 8  # about how many direct tests cost as much as a build
_WASTED_BUILDS_ALLOWED = 2


@dataclass
class _Shape:
    """One set of vertices under one set of indices. Updates of attributes alone keep it."""

    indices: Stream
    rays: int = 0
    bvh: TriangleBvh | None = None


@dataclass
class _History:
    """How one mesh has been used."""

    #: Rays at the newest shape that has had any.
    rays: int = _RAYS_PER_BUILD
    #: How many shapes in a row were replaced before a BVH would have paid.
    short_lived_shapes: int = 0


# Weak keys free a BVH with the vertices, and a history with the mesh. Threads that race here can
# build twice or miscount, which costs only time.
_SHAPES: WeakKeyDictionary[Stream, _Shape] = WeakKeyDictionary()
_HISTORIES: WeakKeyDictionary[MeshOptions, _History] = WeakKeyDictionary()


def raycast_snapshot(
    snapshot: MeshSnapshot, origin: Floats, direction: Floats, max_distance: float = math.inf
) -> TriangleHit | None:
    """`rays.nearest_hit` for a ray in the snapshot's own space. Lines and points are never hit."""
    if snapshot.topology != "triangles":
        return None
    if snapshot.triangle_count >= _FEWEST_TRIANGLES and (bvh := _bvh_if_worthwhile(snapshot)):
        return bvh.nearest_hit(origin, direction, max_distance)
    return nearest_hit(snapshot.vertices, snapshot.indices, origin, direction, max_distance)


def _bvh_if_worthwhile(snapshot: MeshSnapshot) -> TriangleBvh | None:
    streams = snapshot.streams
    history = _HISTORIES.setdefault(snapshot.options, _History())
    shape = _SHAPES.get(streams["vertices"])
    if shape is None or shape.indices is not streams["indices"]:
        shape = _SHAPES[streams["vertices"]] = _Shape(streams["indices"])
        was_short_lived = history.rays < _RAYS_PER_BUILD
        history.short_lived_shapes = history.short_lived_shapes + 1 if was_short_lived else 0
    shape.rays = history.rays = shape.rays + 1
    is_changing = history.short_lived_shapes >= _WASTED_BUILDS_ALLOWED
    if shape.bvh is None and (not is_changing or shape.rays >= _RAYS_PER_BUILD):
        shape.bvh = TriangleBvh(snapshot.vertices, snapshot.indices)
    return shape.bvh
