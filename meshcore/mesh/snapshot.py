"""One accepted state of a mesh, and the two ways to make the next one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import Bools, Floats, Floats32
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.extremes import copy_with_extremes, extremes
from meshcore.mesh import validation
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.stream import CHUNK_SIZE, Stream, chunks_between
from meshcore.mesh.validation import Topology

Attributes = Mapping[str, ArrayLike | None]


@dataclass(frozen=True, slots=True)
class MeshOptions:
    """What stays the same through all of a mesh's revisions."""

    topology: Topology = "triangles"
    referenced_only: bool = False
    padding: Floats | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class MeshSnapshot:
    """Vertices, indices and the bounds that hold them. It never changes, so it cannot go stale."""

    revision: int
    bounds: Bounds
    options: MeshOptions
    #: "vertices", "indices" and those of "normals", "colors" and "uvs" that the mesh has.
    streams: Mapping[str, Stream]
    _largest_index: int
    _chunk_extremes: Floats32  # (2, 3, chunks)
    _referenced: Bools | None  # which vertices count, if not all

    @property
    def vertices(self) -> Floats32:
        """(N, 3)."""
        return self.streams["vertices"].array

    @property
    def indices(self) -> NDArray[np.uint32]:
        """Flat: three to a triangle."""
        return self.streams["indices"].array

    @property
    def normals(self) -> Floats32 | None:
        return self._attribute("normals")

    @property
    def colors(self) -> Floats32 | None:
        """(N, 3) or (N, 4), linear."""
        return self._attribute("colors")

    @property
    def uvs(self) -> Floats32 | None:
        return self._attribute("uvs")

    @property
    def topology(self) -> Topology:
        return self.options.topology

    @property
    def vertex_count(self) -> int:
        return len(self.streams["vertices"])

    @property
    def triangle_count(self) -> int:
        return len(self.streams["indices"]) // 3 if self.topology == "triangles" else 0

    def _attribute(self, name: str) -> Floats32 | None:
        return self.streams[name].array if name in self.streams else None

    def __repr__(self) -> str:
        return f"<MeshSnapshot revision {self.revision}: {self.vertex_count} vertices>"


def full_snapshot(
    previous: MeshSnapshot | None,
    options: MeshOptions,
    revision: int,
    vertices: ArrayLike,
    indices: ArrayLike | None,
    attributes: Attributes,
) -> MeshSnapshot:
    """Check and copy a whole mesh. The order of the checks is the precedence of their results."""
    given = validation.shaped_vertices(vertices)
    count = len(given)
    kept = previous if indices is None else None
    flat = np.empty(0) if kept else validation.shaped_indices(indices, options.topology)

    with np.errstate(over="ignore"):  # too large for float32 becomes infinite, and is refused
        points, chunks = copy_with_extremes(given, CHUNK_SIZE)
    corners = _outermost(chunks)
    if not _is_finite(corners):
        raise validation.non_finite_vertex(given, points)

    streams = {"vertices": Stream(points)}
    if kept:
        largest, streams["indices"] = kept._largest_index, kept.streams["indices"]
        if largest >= count:
            raise validation.index_out_of_range(kept.indices, count)
        if count == kept.vertex_count:  # normals are dropped: they describe the old shape
            streams |= {
                name: kept.streams[name] for name in kept.streams.keys() & {"colors", "uvs"}
            }
    else:
        copy, largest = validation.checked_indices(flat, count)
        streams["indices"] = Stream(copy)
    for name, values in attributes.items():
        if values is not None:
            streams[name] = Stream(validation.checked_attribute(name, values, count))
    revision = _next_revision(previous, revision)

    referenced = None
    if options.referenced_only:
        referenced = np.zeros(count, bool)
        referenced[streams["indices"].array] = True
        _rescan(chunks, streams["vertices"], referenced, 0, count)
        corners = _outermost(chunks)
    bounds = _padded(corners, options)
    return MeshSnapshot(
        revision, bounds, options, MappingProxyType(streams), largest, chunks, referenced
    )


def edited_snapshot(
    previous: MeshSnapshot, revision: int, first: int, vertices: ArrayLike, attributes: Attributes
) -> MeshSnapshot:
    """Replace a run of vertices, copying and rescanning only the chunks it touches."""
    given = validation.shaped_vertices(vertices)
    count, total = len(given), previous.vertex_count
    if not isinstance(first, Integral) or not 0 <= int(first) <= total - count:
        message = f"{count} vertices from vertex {first} on do not fit in a mesh of {total}"
        raise UpdateError(UpdateResult.INVALID_RANGE, message)
    first = int(first)
    points = validation.float32_copy(given)
    if not np.isfinite(points).all():
        raise validation.non_finite_vertex(given, points, first)
    edits = {"vertices": points}
    for name, values in attributes.items():
        if values is not None:
            edits[name] = validation.checked_attribute(name, values, count, first)
            if (
                name not in previous.streams
                or previous.streams[name].shape[1] != edits[name].shape[1]
            ):
                message = f"the mesh has no {name} of this width to edit; add them in a full update"
                raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
    revision = _next_revision(previous, revision)

    streams = dict(previous.streams)
    for name, rows in edits.items():
        streams[name] = streams[name].edited(first, rows)
    chunks, referenced = previous._chunk_extremes.copy(), previous._referenced
    _rescan(chunks, streams["vertices"], referenced, first, first + count)
    options, largest = previous.options, previous._largest_index
    bounds = _padded(_outermost(chunks), options)
    return MeshSnapshot(
        revision, bounds, options, MappingProxyType(streams), largest, chunks, referenced
    )


def _next_revision(previous: MeshSnapshot | None, revision: int) -> int:
    if not isinstance(revision, int | np.integer):
        message = f"a revision must be an integer, not {revision!r}"
        raise UpdateError(UpdateResult.INVALID_REVISION, message)
    if previous is not None and revision <= previous.revision:
        message = f"revision {revision} is not above the active revision, {previous.revision}"
        raise UpdateError(UpdateResult.STALE_REVISION, message)
    return int(revision)


def _rescan(
    chunks: Floats32, vertices: Stream, referenced: Bools | None, first: int, stop: int
) -> None:
    for chunk in chunks_between(first, stop):
        start = chunk * CHUNK_SIZE
        points = vertices.rows(start, min(start + CHUNK_SIZE, len(vertices)))
        if referenced is not None:
            points = points.compress(referenced[start : start + CHUNK_SIZE], axis=0)
        chunks[..., chunk] = extremes(points) if len(points) else [[np.inf], [-np.inf]]


def _outermost(chunks: Floats32) -> NDArray[Any]:
    return np.array((np.minimum.reduce(chunks[0], 1), np.maximum.reduce(chunks[1], 1)))


def _is_finite(corners: Floats32) -> bool:
    return math.isfinite(sum(corners.ravel().tolist()))


def _padded(corners: Floats32, options: MeshOptions) -> Bounds:
    bounds = Bounds._unchecked(corners)
    return bounds if options.padding is None else bounds.padded(options.padding)
