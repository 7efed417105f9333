"""Whatever can be added to a scene, in one form: pieces to draw, and perhaps a model to pose."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from typing import NamedTuple

from meshcore import Bounds, DynamicMesh, MeshSnapshot, Model
from meshcore.arrays import Floats
from meshcore.mesh.dynamic import settled_snapshot
from meshcore.model.poses import Poses
from meshcore.parts.part import Part, Primitive
from renderer.scene.lod import Lod

Drawable = DynamicMesh | Model | Lod | Bounds


class PinnedMesh:
    """The one snapshot of a mesh that a frame culls and draws, while other threads update it."""

    __slots__ = ("__weakref__", "_changed", "snapshot", "source", "style_ids")
    snapshot: MeshSnapshot

    def __init__(self, source: DynamicMesh | Primitive, changed: set[weakref.ref[PinnedMesh]]):
        self.source = source
        self.style_ids: set[int] = set()
        self._changed = changed
        if isinstance(source, DynamicMesh):
            source.watch(self)  # before reading a snapshot, so that no update can slip in between
        self.pin()

    def mesh_changed(self) -> None:
        self._changed.add(weakref.ref(self))

    def pin(self) -> None:
        source = self.source
        self.snapshot = settled_snapshot(source) if isinstance(source, DynamicMesh) else source.mesh


class Piece(NamedTuple):
    """What one draw of an object covers: a mesh, or a part of a model."""

    mesh: PinnedMesh
    part: Part | None = None
    level: int = 0


class Asset:
    """A drawable as one scene holds it. The parts of `posed` come first among its `pieces`."""

    #: The model whose clips, joints and parts the user names.
    model: Model | None = None
    #: The model that is posed. It differs from `model` by having the parts of every level.
    posed: Model | None = None
    lod: Lod | None = None
    #: For the frame's pose buffer, which keeps them here so that they go when the asset does:
    #: batches of poses, each after the number of its first.
    kept_poses: tuple[tuple[int, Poses], ...] = ()

    def __init__(self, drawable: Drawable, pieces: list[Piece]) -> None:
        self.drawable = drawable
        self.pieces = tuple(pieces)
        self.meshes = tuple(piece.mesh for piece in pieces if piece.part is None)

    @cached_property
    def rest(self) -> Poses:
        assert self.posed
        return self.posed.pose().batch

    @cached_property
    def pose_size(self) -> int:
        """How many nodes or parts there are to work out in one pose."""
        assert self.posed
        return max(len(self.posed.nodes), len(self.pieces), 1)

    def levels_within(self, numbers: frozenset[int]) -> set[int]:
        """The levels that have pieces, all of which are among these."""
        others = {piece.level for number, piece in enumerate(self.pieces) if number not in numbers}
        return {self.pieces[number].level for number in numbers} - others

    def originals(self, number: int) -> frozenset[int]:
        """The parts of `model` that a piece is or stands for, if any are known."""
        return frozenset({number})

    def shown_for(self, part: int, level: int, hidden: frozenset[int]) -> Iterator[Piece]:
        """The pieces that draw a part of `model` at a level, or may draw something in its place."""
        numbers = () if part in hidden else self._stand_ins(part, level)
        return (self.pieces[each] for each in numbers if each not in hidden)

    def mesh_bounds(self) -> Bounds:
        """Around all that is not a part of a model, as it is in this frame."""
        if len(self.meshes) == 1:
            return self.meshes[0].snapshot.bounds
        return _union([mesh.snapshot.bounds for mesh in self.meshes])

    def initial_mesh_bounds(self) -> Bounds:
        """The same, as it was made."""
        sources = [mesh.source for mesh in self.meshes]
        return _union([each.initial_bounds for each in sources if isinstance(each, DynamicMesh)])

    def posed_states(self, states: Floats) -> Floats:
        """From states of `model` to those of `posed`."""
        return states

    def _stand_ins(self, part: int, level: int) -> Iterable[int]:
        return (part,)


class _ModelAsset(Asset):
    def __init__(self, model: Model, assets: Assets) -> None:
        super().__init__(model, [Piece(assets.mesh(part.primitive), part) for part in model.parts])
        self.model = self.posed = model


class _LodAsset(Asset):
    def __init__(self, lod: Lod, assets: Assets) -> None:
        pieces = []
        if merged := lod._merged:
            self.model, self.posed = merged.finest, merged.model
            for part, level in zip(merged.model.parts, merged.part_levels, strict=True):
                pieces.append(Piece(assets.mesh(part.primitive), part, level))
        self._piece_of_mesh_level: dict[int, int] = {}
        for level, mesh in enumerate(lod.levels):
            if isinstance(mesh, DynamicMesh):
                self._piece_of_mesh_level[level] = len(pieces)
                pieces.append(Piece(assets.mesh(mesh), None, level))
        super().__init__(lod, pieces)
        self.lod, self._merged = lod, merged

    def posed_states(self, states: Floats) -> Floats:
        return self._merged.widened(states) if self._merged else states

    def originals(self, number: int) -> frozenset[int]:
        _, part, level = self.pieces[number]
        if part is None or self._merged is None:
            return frozenset()
        return self._merged.originals(level, number - self._merged.first_parts[level])

    def _stand_ins(self, part: int, level: int) -> Iterable[int]:
        if level in self._piece_of_mesh_level or self._merged is None:
            return (self._piece_of_mesh_level[level],)
        return self._merged.stand_ins(level, part)


class _BoxAsset(Asset):
    """Culled and explained, but never drawn."""

    def __init__(self, box: Bounds) -> None:
        super().__init__(box, [])
        self._box = box

    def mesh_bounds(self) -> Bounds:
        return self._box

    initial_mesh_bounds = mesh_bounds


class Assets:
    """One asset per drawable and one pin per mesh, each kept for as long as some style uses it."""

    def __init__(self) -> None:
        self._assets = weakref.WeakValueDictionary[Drawable, Asset]()
        self._meshes = weakref.WeakValueDictionary[DynamicMesh | Primitive, PinnedMesh]()
        #: The meshes that have a newer snapshot than the pinned one. Any thread may add to it.
        self.changed: set[weakref.ref[PinnedMesh]] = set()

    def asset(self, drawable: Drawable) -> Asset:
        if not isinstance(drawable, Drawable):
            raise TypeError(
                "a scene holds a DynamicMesh or a Model, a Lod of those, or a Bounds, "
                f"not {type(drawable).__name__}"
            )
        if (asset := self._assets.get(drawable)) is None:
            asset = self._assets[drawable] = self._new_asset(drawable)
        return asset

    def mesh(self, source: DynamicMesh | Primitive) -> PinnedMesh:
        if (mesh := self._meshes.get(source)) is None:
            mesh = self._meshes[source] = PinnedMesh(source, self.changed)
        return mesh

    def _new_asset(self, drawable: Drawable) -> Asset:
        match drawable:
            case DynamicMesh():
                return Asset(drawable, [Piece(self.mesh(drawable))])
            case Model():
                return _ModelAsset(drawable, self)
            case Lod():
                return _LodAsset(drawable, self)
        return _BoxAsset(drawable)


def _union(boxes: list[Bounds]) -> Bounds:
    return reduce(Bounds.union, boxes) if boxes else Bounds.empty()
