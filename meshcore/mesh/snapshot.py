"""One accepted state of a mesh."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, Floats, Floats32, frozen
from meshcore.geometry.bounds import Bounds, bounds_from_corners
from meshcore.mesh.attributes import BUILT_IN_STREAMS
from meshcore.mesh.indices import IndexStream
from meshcore.mesh.stream import Stream
from meshcore.mesh.validation import Topology


@dataclass(frozen=True, eq=False)
class MeshOptions:
    """What stays the same through all of a mesh's revisions. They share one of these."""

    topology: Topology = "triangles"
    referenced_only: bool = False
    padding: tuple[float, ...] | None = None
    smooth_normals: bool = False


class MeshSnapshot:
    """Vertices, indices and the bounds that hold them. It never changes, so it cannot go stale."""

    # A plain class, since filling a frozen dataclass would cost a fifth of a small update.
    __slots__ = (
        "__weakref__",
        "_bounds",
        "_chunk_extremes",
        "_indices",
        "_options",
        "_referenced",
        "_revision",
        "_streams",
    )

    def __init__(
        self,
        revision: int,
        options: MeshOptions,
        streams: dict[str, Stream],
        indices: IndexStream,
        corners: Floats,
        chunk_extremes: Floats32,
        referenced: Bools | None,
    ) -> None:
        """Snapshots come from `DynamicMesh.active`."""
        streams["indices"] = self._indices = indices
        self._revision = revision
        self._options = options
        self._streams = streams
        self._chunk_extremes = chunk_extremes  # (2, 3, chunks)
        self._referenced = referenced  # which vertices count toward the bounds, if not all
        self._bounds = bounds_from_corners(corners)
        if options.padding:
            self._bounds = self._bounds.padded(options.padding)

    @property
    def revision(self) -> int:
        """The number of the update that made this snapshot."""
        return self._revision

    @property
    def bounds(self) -> Bounds:
        """The box around the vertices, in the mesh's own space, with the mesh's padding."""
        return self._bounds

    @property
    def options(self) -> MeshOptions:
        """The `topology`, `referenced_only`, `padding` and `smooth_normals` of the mesh."""
        return self._options

    @property
    def streams(self) -> Mapping[str, Stream]:
        """For renderers: "vertices", "indices" and each attribute that the mesh has, by name."""
        return MappingProxyType(self._streams)

    @property
    def vertices(self) -> Floats32:
        """(N, 3), in the mesh's own space."""
        return self._streams["vertices"].array

    @property
    def indices(self) -> NDArray[np.uint32]:
        """Flat: three to a triangle, two to a line or one to a point."""
        return self._indices.array

    @property
    def normals(self) -> Floats32 | None:
        """(N, 3), or None for a mesh that is shaded flat."""
        return self._attribute("normals")

    @property
    def colors(self) -> Floats32 | None:
        """(N, 3) or (N, 4), linear."""
        return self._attribute("colors")

    @property
    def uvs(self) -> Floats32 | None:
        """(N, 2), with (0, 0) at a texture's top left corner."""
        return self._attribute("uvs")

    @property
    def uvs1(self) -> Floats32 | None:
        """(N, 2): a second set of UVs, for textures whose `uv_set` is 1."""
        return self._attribute("uvs1")

    @property
    def attributes(self) -> Mapping[str, Floats32]:
        """The custom attributes by name, each (N, 1 to 4)."""
        names = custom_attribute_widths(self)
        return MappingProxyType({name: self._streams[name].array for name in names})

    @property
    def topology(self) -> Topology:
        """What the indices describe: "triangles", "lines" or "points"."""
        return self._options.topology

    @property
    def vertex_count(self) -> int:
        """How many vertices there are, used or not."""
        return self._streams["vertices"].shape[0]

    @property
    def unused_vertex_count(self) -> int:
        """How many vertices no index uses, and so are not drawn."""
        return self.vertex_count - self._indices.referenced_count

    @property
    def triangle_count(self) -> int:
        """How many triangles there are: 0 for lines and points."""
        return self._indices.shape[0] // 3 if self.topology == "triangles" else 0

    def _attribute(self, name: str) -> Floats32 | None:
        return self._streams[name].array if name in self._streams else None

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {name: stream.array for name, stream in self._streams.items()}
        measures = self._chunk_extremes, self._referenced
        return _restored, (
            self._revision,
            self._options,
            arrays,
            self._indices.is_implicit,
            *measures,
        )

    def __repr__(self) -> str:
        return f"<MeshSnapshot revision {self.revision}: {self.vertex_count} vertices>"


def custom_attribute_widths(snapshot: MeshSnapshot) -> dict[str, int]:
    """How many numbers a vertex has in each custom attribute. It reads no array."""
    streams = snapshot._streams
    return {name: streams[name].shape[1] for name in sorted(streams.keys() - BUILT_IN_STREAMS)}


def outermost(chunk_extremes: Floats32) -> Floats:
    """(2, 3), read-only: the minimum and maximum over all chunks."""
    low, high = np.minimum.reduce(chunk_extremes[0], 1), np.maximum.reduce(chunk_extremes[1], 1)
    return frozen(np.array((low, high), np.float64))


def _restored(
    revision: int,
    options: MeshOptions,
    arrays: dict[str, NDArray[Any]],
    is_implicit: bool,
    chunk_extremes: Floats32,
    referenced: Bools | None,
) -> MeshSnapshot:
    # Copied, because an unpickled array may be a view of a buffer that the caller can still write.
    copies = {name: frozen(array.copy()) for name, array in arrays.items()}
    flat = copies.pop("indices")
    indices = IndexStream.implicit(len(flat)) if is_implicit else IndexStream(flat, int(flat.max()))
    streams = {name: Stream(array) for name, array in copies.items()}
    chunks, referenced = chunk_extremes.copy(), None if referenced is None else referenced.copy()
    return MeshSnapshot(revision, options, streams, indices, outermost(chunks), chunks, referenced)
