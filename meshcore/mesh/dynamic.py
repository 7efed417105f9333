"""A mesh that can change while it is being drawn."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Protocol

from numpy.typing import ArrayLike

from meshcore.arrays import per_axis_lengths
from meshcore.geometry.bounds import Bounds
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.snapshot import MeshOptions, MeshSnapshot, edited_snapshot, full_snapshot
from meshcore.mesh.validation import CORNER_COUNTS, Topology


class MeshWatcher(Protocol):
    def mesh_changed(self) -> None:
        """Called on the updating thread, once the new snapshot is active."""


class DynamicMesh:
    """Each update is one transaction: vertices, indices and bounds change together or not at all.

    Any thread may update or read. Inputs are copied, so the caller may reuse its arrays.

    `normals` (N, 3), linear `colors` (N, 3 or 4) and `uvs` (N, 2) are optional; without normals the
    mesh is shaded flat. `referenced_only` bounds only the vertices that the indices use, for
    buffers with spare room. `padding` moves each face of the bounds outward.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        indices: ArrayLike,
        revision: int = 0,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        topology: Topology = "triangles",
        referenced_only: bool = False,
        padding: ArrayLike | None = None,
    ) -> None:
        if topology not in CORNER_COUNTS:
            raise ValueError(f"topology must be one of {list(CORNER_COUNTS)}, not {topology!r}")
        lengths = None if padding is None else per_axis_lengths(padding, "padding")
        options = MeshOptions(topology, bool(referenced_only), lengths)
        attributes = {"normals": normals, "colors": colors, "uvs": uvs}
        self._active = full_snapshot(None, options, revision, vertices, indices, attributes)
        self._initial_bounds = self._active.bounds
        self._lock = threading.Lock()
        self._watchers: list[weakref.ref[MeshWatcher]] = []

    @property
    def active(self) -> MeshSnapshot:
        """The last accepted snapshot. Read it once, and its parts all belong together."""
        return self._active

    @property
    def initial_bounds(self) -> Bounds:
        """The bounds the mesh was made with: what an engine that measures once goes on using."""
        return self._initial_bounds

    def try_update(
        self,
        revision: int,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
    ) -> UpdateResult:
        """Replace the mesh, if the data is sound and `revision` is above the active one.

        Without `indices` the triangles stay, and so do the colours and UVs if the vertex count
        does. Normals never carry over, because they describe the old shape.
        """
        attributes = {"normals": normals, "colors": colors, "uvs": uvs}
        return self._try_commit(
            lambda old: full_snapshot(old, old.options, revision, vertices, indices, attributes)
        )

    def try_update_range(
        self,
        revision: int,
        first_vertex: int,
        vertices: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
    ) -> UpdateResult:
        """Replace a run of vertices, at a cost that follows the run and not the mesh.

        The bounds stay exact: they shrink as well as grow. Attributes left out keep their values.
        """
        attributes = {"normals": normals, "colors": colors, "uvs": uvs}
        return self._try_commit(
            lambda old: edited_snapshot(old, revision, first_vertex, vertices, attributes)
        )

    def update(
        self,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
    ) -> None:
        """`try_update` at the next revision, raising an `UpdateError` if it is refused."""
        attributes = {"normals": normals, "colors": colors, "uvs": uvs}
        self._commit(
            lambda old: full_snapshot(
                old, old.options, old.revision + 1, vertices, indices, attributes
            )
        )

    def watch(self, watcher: MeshWatcher) -> None:
        """Tell `watcher` of each accepted update for as long as it lives, so it need not poll."""
        with self._lock:
            alive = [reference for reference in self._watchers if reference() is not None]
            self._watchers = [*alive, weakref.ref(watcher)]

    def _try_commit(self, build: Callable[[MeshSnapshot], MeshSnapshot]) -> UpdateResult:
        try:
            self._commit(build)
        except UpdateError as refusal:
            return refusal.result
        return UpdateResult.APPLIED

    def _commit(self, build: Callable[[MeshSnapshot], MeshSnapshot]) -> None:
        with self._lock:
            self._active = build(self._active)
        for reference in self._watchers:
            if (watcher := reference()) is not None:
                watcher.mesh_changed()

    def __repr__(self) -> str:
        active = self._active
        return f"<DynamicMesh revision {active.revision}: {active.vertex_count} vertices>"
