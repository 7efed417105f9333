"""The meshes that a scene draws, numbered, and how each is best drawn."""

from __future__ import annotations

import weakref
from itertools import count
from typing import NamedTuple

import numpy as np

from meshcore import MeshSnapshot
from meshcore.arrays import Ints
from meshcore.geometry.bounds import corners_of
from meshcore.parts.part import Primitive
from renderer.queue.shells import shell_of
from renderer.scene.assets import PinnedMesh
from renderer.storage.columns import Column, ColumnSet
from renderer.storage.numbering import Numbering

#: In place of a mesh's number: each instance of the draw is a different mesh of one arena.
JOINED = -1

# Above this a mesh has buffers of its own, so that it can be replaced without a GPU stall.
_MOST_VERTICES_IN_ARENA = 16_384
# Copying this many indices into a joined draw costs about as much as a draw call of their own.
_MOST_INDICES_JOINED = 3_000

_stamps = count(1)


class Layout(NamedTuple):
    """What meshes must have in common to share buffers and a program."""

    topology: str
    #: The name and width of each vertex attribute, sorted.
    attributes: tuple[tuple[str, int], ...]


def layout_of(snapshot: MeshSnapshot) -> Layout:
    widths = [(name, each.shape[1]) for name, each in snapshot.streams.items() if name != "indices"]
    return Layout(snapshot.topology, tuple(sorted(widths)))


class _Entry:
    __slots__ = ("mesh", "needs_own_buffers", "revision")

    def __init__(self, mesh: weakref.ref[PinnedMesh], needs_own_buffers: bool) -> None:
        self.mesh = mesh
        self.needs_own_buffers = needs_own_buffers
        self.revision: int | None = None


class MeshList(ColumnSet):
    """A small mesh lives in an arena. If only one object uses it, it is also *joined*: its indices
    go into one draw call with those of other such meshes. Any other mesh is drawn instanced.

    That depends on the scene alone, and never on what is in view.
    """

    def __init__(self) -> None:
        self._entries = Numbering[_Entry]()
        self._ids: dict[tuple[weakref.ref[PinnedMesh], bool], int] = {}
        self.layouts: list[Layout] = []
        self._layout_numbers: dict[tuple[object, ...], int] = {}
        #: Each layout's place in sorted order, which does not depend on which was seen first.
        self.layout_ranks: Ints = np.empty(0, np.intp)
        #: Changes whenever a mesh is dropped.
        self.drop_stamp = 0

        #: Unique to a mesh although its number is reused; 0 in a free row.
        self.stamp = Column(np.int64)
        #: Changes whenever the GPU's copy must.
        self.version = Column(np.int64)
        self.layout = Column(np.intp)
        self.index_count = Column(np.int64)
        self.center = Column(np.float64, np.zeros(3))
        self.triangle_count = Column(np.int64)
        self.has_colors = Column(bool)
        self.is_triangles = Column(bool)
        self.is_in_arena = Column(bool)
        self.is_repeated = Column(bool)
        #: Its own number, or `JOINED`.
        self.drawn_as = Column(np.intp)

        #: The indices of its shell, or None; and how many triangles that leaves out.
        self.shell = Column(object, None)
        self.detail_count = Column(np.int64)
        self._is_shell_settled = Column(bool)

    def number(self, mesh: PinnedMesh, needs_own_buffers: bool) -> int:
        """A mesh needs buffers of its own if its shader counts its vertices or primitives."""
        key = weakref.ref(mesh), needs_own_buffers
        if (mesh_id := self._ids.get(key)) is None:
            mesh_id = self._ids[key] = self._entries.next_free()
            self._entries.put(mesh_id, _Entry(*key))
            self.reserve(mesh_id + 1)
            self.stamp[mesh_id] = next(_stamps)
        return mesh_id

    def snapshot(self, mesh_id: int) -> MeshSnapshot:
        return self._pinned(mesh_id).snapshot

    def primitive(self, mesh_id: int) -> Primitive | None:
        source = self._pinned(mesh_id).source
        return source if isinstance(source, Primitive) else None

    def set_use_counts(self, counts: Ints) -> None:
        """How many instances of each mesh the scene has. Those with none are dropped."""
        unused = ((counts == 0) & (self.stamp.values != 0)).nonzero()[0]
        for mesh_id in unused.tolist():
            entry = self._entries[mesh_id]
            del self._ids[entry.mesh, entry.needs_own_buffers]
            self._entries.drop(mesh_id)
        if len(unused):
            for column in (self.stamp, self.shell, self.detail_count, self._is_shell_settled):
                column.reset(unused)
            self.drop_stamp = next(_stamps)
        switched = ((counts > 1) != self.is_repeated.values).nonzero()[0]
        self.is_repeated[switched], self.version[switched] = counts[switched] > 1, next(_stamps)
        self._choose_draws(switched)

    def refresh(self, mesh_ids: Ints) -> None:
        """Take the facts of these meshes from their pinned snapshots, where those are new."""
        changed, facts, corners = [], [], []
        for mesh_id in mesh_ids.tolist():
            entry, snapshot = self._entries[mesh_id], self.snapshot(mesh_id)
            if entry.revision != snapshot.revision:
                entry.revision, streams = snapshot.revision, snapshot.streams
                fits = streams["vertices"].shape[0] <= _MOST_VERTICES_IN_ARENA
                is_in_arena = fits and not entry.needs_own_buffers
                changed.append(mesh_id)
                corners.append(corners_of(snapshot.bounds))
                facts.append((self._layout_number(snapshot), len(streams["indices"]), is_in_arena))
        if changed:
            ids, (layouts, index_counts, are_in_arena) = np.array(changed), np.array(facts).T
            self.layout[ids], self.index_count[ids] = layouts, index_counts
            self.is_in_arena[ids], self.version[ids] = are_in_arena, next(_stamps)
            has_colors = np.array(["colors" in dict(each.attributes) for each in self.layouts])
            is_triangles = np.array([each.topology == "triangles" for each in self.layouts])
            self.has_colors[ids] = has_colors[layouts]
            self.is_triangles[ids] = is_triangles[layouts]
            self.triangle_count[ids] = index_counts // 3 * is_triangles[layouts]
            both = np.concatenate(corners)
            self.center[ids] = (both[::2] + both[1::2]) / 2
            self._choose_draws(ids)
            self.shell.reset(ids)
            self.detail_count.reset(ids)

    def find_shells(self, mesh_ids: Ints) -> None:
        """For triangle meshes, once each. One that then changes is drawn whole from there on."""
        is_new = self.is_in_arena[mesh_ids] & ~self._is_shell_settled[mesh_ids]
        for mesh_id in set(mesh_ids[is_new].tolist()):
            snapshot = self.snapshot(mesh_id)
            if (shell := shell_of(snapshot.vertices, snapshot.indices)) is not None:
                self.shell[mesh_id] = shell
                self.detail_count[mesh_id] = self.triangle_count[mesh_id] - len(shell) // 3
            self._is_shell_settled[mesh_id] = True

    def _choose_draws(self, mesh_ids: Ints) -> None:
        is_small = self.index_count[mesh_ids] <= _MOST_INDICES_JOINED
        is_joined = is_small & self.is_in_arena[mesh_ids] & ~self.is_repeated[mesh_ids]
        self.drawn_as[mesh_ids] = np.where(is_joined, JOINED, mesh_ids)

    def _pinned(self, mesh_id: int) -> PinnedMesh:
        mesh = self._entries[mesh_id].mesh()
        assert mesh, "only the meshes of live styles are drawn"
        return mesh

    def _layout_number(self, snapshot: MeshSnapshot) -> int:
        """Its streams, unsorted, are quicker to look up than its layout is to make."""
        key = snapshot.topology, *[(name, s.shape[1:]) for name, s in snapshot.streams.items()]
        if (number := self._layout_numbers.get(key)) is None:
            if (layout := layout_of(snapshot)) not in self.layouts:
                self.layouts.append(layout)
                in_order = sorted(self.layouts)
                self.layout_ranks = np.array([in_order.index(each) for each in self.layouts])
            number = self._layout_numbers[key] = self.layouts.index(layout)
        return number
