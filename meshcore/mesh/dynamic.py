"""A mesh that can change while it is being drawn."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any, Protocol

from numpy.typing import ArrayLike

from meshcore.arrays import per_axis_lengths
from meshcore.geometry.bounds import Bounds
from meshcore.mesh.attributes import Attributes, gathered
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.snapshot import MeshOptions, MeshSnapshot
from meshcore.mesh.updates import (
    NEXT,
    edited_snapshot,
    full_snapshot,
    reindexed_snapshot,
    restyled_snapshot,
)
from meshcore.mesh.validation import CORNER_COUNTS, Topology


class MeshWatcher(Protocol):
    """What `DynamicMesh.watch` takes: any object with this method."""

    def mesh_changed(self) -> None:
        """Called on the updating thread, just before and just after the snapshot is replaced."""


class DynamicMesh:
    """Each update is one transaction: vertices, indices and bounds change together or not at all.

    Any thread may update or read. Inputs are copied, so the caller may reuse its arrays.

    `vertices` are (N, 3), and are stored as float32. `indices` are flat, or one row for each
    triangle. Lines and points may go without, and then use all the vertices in order.

    `normals` (N, 3), linear `colors` (N, 3 or 4), and `uvs` and `uvs1` (N, 2) are optional.
    `attributes` holds data of your own for a shader, by name, each (N,) or (N, 1 to 4). Without
    normals the mesh is shaded flat, unless `smooth_normals` has every update compute them.

    `referenced_only` bounds only the vertices that the indices use, for buffers with spare room.
    `padding` moves each face of the bounds outward.
    """

    _active: MeshSnapshot
    _initial_bounds: Bounds
    _watchers: list[weakref.ref[MeshWatcher]]
    # Writers take turns under the first lock. The second is held only for the swap itself, so that
    # a frame never waits while a large update is checked and copied.
    _update_lock: threading.RLock
    _swap_lock: threading.RLock

    def __init__(
        self,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        revision: int = 0,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
        topology: Topology = "triangles",
        smooth_normals: bool = False,
        referenced_only: bool = False,
        padding: ArrayLike | None = None,
    ) -> None:
        if topology not in CORNER_COUNTS:
            raise ValueError(f"topology must be one of {list(CORNER_COUNTS)}, not {topology!r}")
        if smooth_normals and topology != "triangles":
            raise ValueError(f"smooth_normals needs triangles, and this mesh has {topology}")
        lengths = None if padding is None else tuple(per_axis_lengths(padding, "padding").tolist())
        options = MeshOptions(topology, bool(referenced_only), lengths, bool(smooth_normals))
        given = gathered(normals, colors, uvs, uvs1, attributes)
        first = full_snapshot(None, revision, options, vertices, indices, given)
        self.__setstate__((first, first.bounds))

    @property
    def active(self) -> MeshSnapshot:
        """The last accepted snapshot. Read it once, and its parts all belong together."""
        return self._active

    @property
    def initial_bounds(self) -> Bounds:
        """The bounds the mesh was made with: what an engine that measures once goes on using."""
        return self._initial_bounds

    def update(
        self,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
    ) -> None:
        """`try_update` at the next revision, raising an `UpdateError` if it is refused."""
        given = gathered(normals, colors, uvs, uvs1, attributes)
        with self._update_lock:
            old = self._active
            self._swap_in(full_snapshot(old, NEXT, old._options, vertices, indices, given))

    def try_update(
        self,
        revision: int,
        vertices: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
    ) -> UpdateResult:
        """Replace the mesh, if the data is sound and `revision` is above the active one.

        Without `indices` the triangles stay, and so do the attributes if the vertex count does.
        Normals never carry over, because they describe the old shape.
        """
        given = normals, colors, uvs, uvs1, attributes
        return self._try(
            lambda old: full_snapshot(
                old, revision, old._options, vertices, indices, gathered(*given)
            )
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
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
    ) -> UpdateResult:
        """Replace a run of vertices, at a cost that follows the run and not the mesh.

        The bounds stay exact: they shrink as well as grow. Attributes left out keep their values.
        """
        given = normals, colors, uvs, uvs1, attributes
        return self._try(
            lambda old: edited_snapshot(old, revision, first_vertex, vertices, gathered(*given))
        )

    def update_indices(self, indices: ArrayLike) -> None:
        """`try_update_indices` at the next revision, raising an `UpdateError` if it is refused."""
        with self._update_lock:
            self._swap_in(reindexed_snapshot(self._active, NEXT, indices))

    def try_update_indices(self, revision: int, indices: ArrayLike) -> UpdateResult:
        """Replace the indices, and keep the vertices and their attributes."""
        return self._try(lambda old: reindexed_snapshot(old, revision, indices))

    def update_attributes(
        self,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
    ) -> None:
        """`try_update_attributes` at the next revision, raising an `UpdateError` if refused."""
        given = gathered(normals, colors, uvs, uvs1, attributes)
        with self._update_lock:
            self._swap_in(restyled_snapshot(self._active, NEXT, given))

    def try_update_attributes(
        self,
        revision: int,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        attributes: Attributes | None = None,
    ) -> UpdateResult:
        """Add or replace the attributes given, one row for each vertex, and keep all else."""
        given = normals, colors, uvs, uvs1, attributes
        return self._try(lambda old: restyled_snapshot(old, revision, gathered(*given)))

    def watch(self, watcher: MeshWatcher) -> None:
        """Call `watcher.mesh_changed()` for each accepted update, for as long as `watcher` lives.

        It is called just before the snapshot is replaced and again just after, so an exception at
        any point cannot leave it untold. It should only take note, and return.
        """
        with self._swap_lock:
            alive = [reference for reference in self._watchers if reference() is not None]
            self._watchers = [*alive, weakref.ref(watcher)]

    def _try(self, build: Callable[[MeshSnapshot], MeshSnapshot]) -> UpdateResult:
        with self._update_lock:
            try:
                snapshot = build(self._active)
            except UpdateError as refusal:
                return refusal.result
            self._swap_in(snapshot)
        return UpdateResult.APPLIED

    def _swap_in(self, snapshot: MeshSnapshot) -> None:
        with self._swap_lock:
            for reference in self._watchers:
                if (watcher := reference()) is not None:
                    watcher.mesh_changed()
            self._active = snapshot
            for reference in self._watchers:
                if (watcher := reference()) is not None:
                    watcher.mesh_changed()

    def __getstate__(self) -> tuple[Any, ...]:
        """A copy has the same geometry, and is in no scene."""
        return self._active, self._initial_bounds

    def __setstate__(self, state: tuple[MeshSnapshot, Bounds]) -> None:
        self._active, self._initial_bounds = state
        self._watchers = []
        self._update_lock, self._swap_lock = threading.RLock(), threading.RLock()

    def __repr__(self) -> str:
        active = self._active
        return f"<DynamicMesh revision {active.revision}: {active.vertex_count} vertices>"


def settled_snapshot(mesh: DynamicMesh) -> MeshSnapshot:
    """`mesh.active`, for a watcher: it includes every update that the watcher has been told of.

    Plain `mesh.active` could be read between a notice and the swap that it announces.
    """
    with mesh._swap_lock:
        return mesh._active
