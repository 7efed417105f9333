"""The ways to make a mesh's next snapshot. None of them changes the previous one.

In each, the order of the checks is the precedence of their results. A `revision` of `NEXT` is one
above the previous snapshot's.
"""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Bools, Floats32
from meshcore.kernels.points import copy_points, extremes
from meshcore.mesh import validation
from meshcore.mesh.attributes import Attributes
from meshcore.mesh.indices import IndexStream
from meshcore.mesh.normals import edited_normals, smooth_normals
from meshcore.mesh.precision import warn_if_rounding_shows
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.snapshot import MeshOptions, MeshSnapshot, outermost
from meshcore.mesh.stream import CHUNK_SIZE, Stream, chunks_between

NEXT: Any = object()

_FLOAT32 = np.dtype(np.float32)


def full_snapshot(
    previous: MeshSnapshot | None,
    revision: int,
    options: MeshOptions,
    vertices: ArrayLike,
    indices: ArrayLike | None,
    attributes: Attributes,
) -> MeshSnapshot:
    """Check and copy a whole mesh. Without `indices`, the previous ones are kept."""
    given = validation.shaped_vertices(vertices)
    count, flat, kept = len(given), None, None
    if indices is None and previous is not None and not previous._indices.is_implicit:
        kept = previous._indices
    elif indices is None and options.topology != "triangles":
        validation.require_whole_lines(count, options.topology)
    else:
        flat = validation.shaped_indices(indices, options.topology)

    points, chunks, corners, is_finite = copy_points(given, CHUNK_SIZE)
    if not is_finite:
        raise validation.non_finite_vertex(given, points)

    streams = {}
    if flat is not None:
        copy, largest = validation.checked_indices(flat, count)
        kept = IndexStream(copy, largest)
    elif previous is not None and previous._streams["vertices"].shape[0] == count:
        kept, streams = previous._indices, previous._streams.copy()
        streams.pop("normals", None)  # they describe the old shape
    elif kept is None:
        kept = IndexStream.implicit(count)
    elif kept.largest >= count:
        raise validation.index_out_of_range(kept.array, count)
    streams["vertices"] = Stream(points)
    if attributes:
        streams |= _attribute_streams(attributes, options, count)
    revision = _next_revision(previous, revision)

    referenced = None
    if options.referenced_only:
        referenced = kept.referenced(count)
        chunks = _rescanned(chunks, streams["vertices"], referenced, 0, count)
        corners = outermost(chunks)
    if given.dtype is not _FLOAT32:
        warn_if_rounding_shows(given, points, corners, count)
    if options.smooth_normals:
        streams["normals"] = Stream(smooth_normals(points, kept.array.reshape(-1, 3)))
    return MeshSnapshot(revision, options, streams, kept, corners, chunks, referenced)


def edited_snapshot(
    previous: MeshSnapshot, revision: int, first: int, vertices: ArrayLike, attributes: Attributes
) -> MeshSnapshot:
    """Replace a run of vertices, copying and rescanning only the chunks it touches."""
    given = validation.shaped_vertices(vertices)
    count, total, options = len(given), previous.vertex_count, previous._options
    if not isinstance(first, Integral) or not 0 <= int(first) <= total - count:
        message = f"{count} vertices from vertex {first} on do not fit in a mesh of {total}"
        raise UpdateError(UpdateResult.INVALID_RANGE, message)
    first, stop = int(first), int(first) + count
    points = validation.float32_copy(given)
    if not np.isfinite(points).all():
        raise validation.non_finite_vertex(given, points, first)
    streams, indices = previous._streams.copy(), previous._indices
    edits = {"vertices": points}
    for name, stream in _attribute_streams(attributes, options, count, first).items():
        if name not in streams or streams[name].shape[1] != stream.shape[1]:
            message = f"the mesh has no {name} of this width to edit; add them in a full update"
            raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
        edits[name] = stream.array
    revision = _next_revision(previous, revision)

    for name, rows in edits.items():
        streams[name] = streams[name].edited(first, rows)
    referenced = previous._referenced
    chunks = _rescanned(previous._chunk_extremes, streams["vertices"], referenced, first, stop)
    corners = outermost(chunks)
    if given.dtype is not _FLOAT32:
        warn_if_rounding_shows(given, points, corners, total)
    if options.smooth_normals:
        normals = streams["normals"]
        streams["normals"] = edited_normals(normals, streams["vertices"], indices, first, stop)
    return MeshSnapshot(revision, options, streams, indices, corners, chunks, referenced)


def reindexed_snapshot(previous: MeshSnapshot, revision: int, indices: ArrayLike) -> MeshSnapshot:
    """Replace the indices, and share the vertices and their attributes."""
    options, count = previous._options, previous.vertex_count
    flat = validation.shaped_indices(indices, options.topology)
    checked = IndexStream(*validation.checked_indices(flat, count))
    revision = _next_revision(previous, revision)

    streams, chunks, referenced = previous._streams.copy(), previous._chunk_extremes, None
    if options.referenced_only:
        referenced = checked.referenced(count)
        chunks = _rescanned(chunks, streams["vertices"], referenced, 0, count)
    if options.smooth_normals:
        streams["normals"] = Stream(smooth_normals(previous.vertices, checked.array.reshape(-1, 3)))
    return MeshSnapshot(revision, options, streams, checked, outermost(chunks), chunks, referenced)


def restyled_snapshot(
    previous: MeshSnapshot, revision: int, attributes: Attributes
) -> MeshSnapshot:
    """Add or replace attributes, and share everything else."""
    options, chunks = previous._options, previous._chunk_extremes
    if not attributes:
        raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, "there are no attributes to update")
    streams = previous._streams | _attribute_streams(attributes, options, previous.vertex_count)
    revision = _next_revision(previous, revision)
    indices, referenced = previous._indices, previous._referenced
    return MeshSnapshot(revision, options, streams, indices, outermost(chunks), chunks, referenced)


def _attribute_streams(
    attributes: Attributes, options: MeshOptions, count: int, first: int = 0
) -> dict[str, Stream]:
    if options.smooth_normals and "normals" in attributes:
        message = "this mesh computes its own normals, because it was made with smooth_normals"
        raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
    return {
        name: Stream(validation.checked_attribute(name, values, count, first))
        for name, values in attributes.items()
        if values is not None
    }


def _next_revision(previous: MeshSnapshot | None, revision: int) -> int:
    if revision is NEXT and previous is not None:
        return previous._revision + 1
    if type(revision) is not int and not isinstance(revision, int | np.integer):
        message = f"a revision must be an integer, not {revision!r}"
        raise UpdateError(UpdateResult.INVALID_REVISION, message)
    if previous is not None and revision <= previous._revision:
        message = f"revision {revision} is not above the active revision, {previous.revision}"
        raise UpdateError(UpdateResult.STALE_REVISION, message)
    return int(revision)


def _rescanned(
    chunk_extremes: Floats32, vertices: Stream, referenced: Bools | None, first: int, stop: int
) -> Floats32:
    """A copy of `chunk_extremes`, with the chunks of vertices `first` to `stop` measured again."""
    chunks = chunk_extremes.copy()
    for chunk in chunks_between(first, stop):
        start = chunk * CHUNK_SIZE
        points = vertices.rows(start, min(start + CHUNK_SIZE, len(vertices)))
        if referenced is not None:
            points = points.compress(referenced[start : start + CHUNK_SIZE], axis=0)
        chunks[..., chunk] = extremes(points) if len(points) else [[np.inf], [-np.inf]]
    return chunks
