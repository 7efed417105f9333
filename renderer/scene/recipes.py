"""What objects have in common. Python work in a frame is per recipe, never per object."""

from __future__ import annotations

import weakref
from collections import deque
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from meshcore import DynamicMesh, Model
from meshcore.arrays import Floats, Ints
from meshcore.bounds.bodies import BodySet
from meshcore.geometry import boxes
from meshcore.geometry.rounding import GPU_ROUNDING
from meshcore.model.fitting import fit_bodies
from meshcore.model.following import SharedSkeleton
from renderer.scene.assets import Asset, MeshAsset, ModelAsset
from renderer.scene.columns import Column
from renderer.scene.look import Look
from renderer.scene.slots import grouped
from renderer.scene.sources import Bodies, BoundsSource, Fixed, Live, WholeClip
from renderer.scene.table import Table


@dataclass(frozen=True)
class Following(BoundsSource):
    """A `Leader` source less the leader itself, which is in the table, so followers can batch."""

    leader_asset: Asset
    joint: int | None
    share_bounds: bool


@dataclass(eq=False)
class Batch:
    """Recipes that differ only in their bounds, and so are drawn together."""

    #: Batches are drawn in the order in which they came to be.
    order: int
    recipe_ids: set[int] = field(default_factory=set)


class Recipe:
    """An asset, a look and a bounds source, checked against each other and prepared."""

    def __init__(self, asset: Asset, look: Look, source: BoundsSource) -> None:
        self.asset, self.look, self.source = asset, look, source
        self.following = source if isinstance(source, Following) else None
        self.shares_bounds = bool(self.following and self.following.share_bounds)
        self.bodies = _prepared_bodies(asset, source)
        self.skeleton = _shared_skeleton(asset, self.following)
        self.pixel_radii = np.array([look.pixel_radius(kind) for kind in asset.topologies])
        #: Whether each part has a box of its own to be culled by.
        self.culls_parts = (
            len(asset.topologies) > 1
            and isinstance(source, Live | WholeClip | Following)
            and not (self.shares_bounds or look.billboard)
        )
        posed_by = self.following.leader_asset if self.following and self.skeleton else None
        self.batch_key = asset, look, posed_by
        self.member_count = 0
        #: Members all lie in this run of slots, which saves searching the whole table for them.
        self.span = slice(0, 0)

    def grown_by_displacement(self, rows: Floats) -> Floats:
        if (displacement := self.look.displacement) is None:
            return rows
        reach = displacement.axis_limits * (1 + GPU_ROUNDING)
        return rows + np.concatenate((np.zeros(3), reach))[:, None]


class Recipes:
    """Numbers the recipes in use, and drops each, and then its asset, with its last object."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._recipes: dict[int, Recipe] = {}
        self._ids: dict[tuple[Asset, Look, BoundsSource], int] = {}
        self._free_ids: list[int] = []
        self.batches: dict[tuple[Asset, Look, Asset | None], Batch] = {}
        self._batch_orders = count()
        self._assets: dict[DynamicMesh | Model, Asset] = {}
        self._mesh_changes: deque[weakref.ref[MeshAsset]] = deque()

        # Facts about each recipe, as arrays, to be looked up for many objects at once.
        #: The box in object space that all members share, unless they have their own.
        self.box = Column(np.float64, np.zeros(6))
        self.has_own_boxes = Column(bool)
        self.shares_bounds = Column(bool)
        self.is_billboard = Column(bool)
        self.culls_parts = Column(bool)
        self.pixel_radius = Column(np.float64)
        self._columns = [value for value in vars(self).values() if isinstance(value, Column)]

    def __getitem__(self, recipe_id: int) -> Recipe:
        return self._recipes[recipe_id]

    def of(self, slot: int) -> Recipe:
        return self._recipes[self._table.recipe[slot]]

    def asset_for(self, drawable: DynamicMesh | Model) -> Asset:
        if not isinstance(drawable, DynamicMesh | Model):
            raise TypeError(
                f"a scene holds a DynamicMesh or a Model, not {type(drawable).__name__}"
            )
        if drawable in self._assets:
            return self._assets[drawable]
        if isinstance(drawable, Model):
            return ModelAsset(drawable)
        return MeshAsset(drawable, self._mesh_changes)

    def prepare(self, asset: Asset, look: Look, source: BoundsSource) -> Recipe:
        """The recipe in use for these, or a new one. It changes nothing, so it is free to raise."""
        recipe_id = self._ids.get((asset, look, source))
        return Recipe(asset, look, source) if recipe_id is None else self._recipes[recipe_id]

    def assign(self, slots: Ints, recipe: Recipe) -> None:
        """Give one or more ascending `slots` this recipe, in place of any they had."""
        recipe_id = self._register(recipe)
        first, stop = int(slots[0]), int(slots[-1]) + 1
        if recipe.member_count:
            first, stop = min(first, recipe.span.start), max(stop, recipe.span.stop)
        recipe.span = slice(first, stop)
        recipe.member_count += len(slots)
        self.withdraw(slots)
        self._table.recipe[slots] = recipe_id
        if self.has_own_boxes[recipe_id]:
            self._table.mark_reshaped(slots)
        else:
            self._table.mark_moved(slots)

    def withdraw(self, slots: Ints) -> None:
        for recipe_id, members in grouped(slots, self._table.recipe[slots]):
            if recipe := self._recipes.get(recipe_id):
                recipe.member_count -= len(members)
                if recipe.member_count == 0:
                    self._unregister(recipe_id)

    def members(self, recipe_id: int) -> Ints:
        span = self._recipes[recipe_id].span
        members: Ints = span.start + np.flatnonzero(self._table.recipe[span] == recipe_id)
        return members

    def pin_meshes(self) -> None:
        """Take the newest snapshot of each mesh that has changed. Others are not even visited."""
        for _ in range(len(self._mesh_changes)):
            asset = self._mesh_changes.popleft()()
            if asset is not None and asset.pin_active():
                for recipe_id in asset.recipe_ids:
                    self._measure_mesh(recipe_id)
                    self._table.mark_moved(self.members(recipe_id))

    def _register(self, recipe: Recipe) -> int:
        key = recipe.asset, recipe.look, recipe.source
        if (recipe_id := self._ids.get(key)) is not None:
            return recipe_id
        recipe_id = self._free_ids.pop() if self._free_ids else len(self._recipes)
        if recipe_id >= len(self.box.values) - 1:  # the last row is for free slots, recipe -1
            for column in self._columns:
                column.grow(2 * recipe_id + 16)
        self._ids[key], self._recipes[recipe_id] = recipe_id, recipe
        self._assets[recipe.asset.drawable] = recipe.asset
        recipe.asset.recipe_ids.add(recipe_id)
        batch = self.batches.setdefault(recipe.batch_key, Batch(next(self._batch_orders)))
        batch.recipe_ids.add(recipe_id)

        self.has_own_boxes[recipe_id] = isinstance(recipe.asset, ModelAsset) or recipe.shares_bounds
        self.shares_bounds[recipe_id] = recipe.shares_bounds
        self.is_billboard[recipe_id] = recipe.look.billboard
        self.culls_parts[recipe_id] = recipe.culls_parts
        self.pixel_radius[recipe_id] = recipe.pixel_radii.max(initial=0)
        self._measure_mesh(recipe_id)
        return recipe_id

    def _unregister(self, recipe_id: int) -> None:
        recipe = self._recipes.pop(recipe_id)
        del self._ids[recipe.asset, recipe.look, recipe.source]
        self._free_ids.append(recipe_id)
        self.batches[recipe.batch_key].recipe_ids.remove(recipe_id)
        if not self.batches[recipe.batch_key].recipe_ids:
            del self.batches[recipe.batch_key]
        recipe.asset.recipe_ids.remove(recipe_id)
        if not recipe.asset.recipe_ids:
            del self._assets[recipe.asset.drawable]

    def _measure_mesh(self, recipe_id: int) -> None:
        recipe = self._recipes[recipe_id]
        if isinstance(asset := recipe.asset, MeshAsset):
            is_fixed = isinstance(recipe.source, Fixed)
            box = boxes.from_bounds(
                asset.drawable.initial_bounds if is_fixed else asset.snapshot.bounds
            )
            box[3:] += GPU_ROUNDING * (np.abs(box[:3]) + box[3:])
            self.box[recipe_id] = recipe.grown_by_displacement(box)[:, 0]


def _prepared_bodies(asset: Asset, source: BoundsSource) -> BodySet | None:
    if not isinstance(source, Bodies):
        return None
    if isinstance(asset, MeshAsset):
        raise ValueError("bodies need a model's joints, and this object is a plain mesh")
    bodies = fit_bodies(asset.drawable) if source.bodies is None else source.bodies
    counted = [body for body in bodies if body.in_bounds or source.count_all]
    return BodySet(asset.drawable, counted, source.min_size) if counted else None


def _shared_skeleton(asset: Asset, following: Following | None) -> SharedSkeleton | None:
    if following is None or following.joint is not None:
        return None
    leader = following.leader_asset
    if isinstance(asset, MeshAsset) or isinstance(leader, MeshAsset):
        return None
    skeleton = SharedSkeleton(asset.drawable, leader.drawable)
    if not skeleton and any(part.skin for part in asset.drawable.parts):
        raise ValueError(
            f"{asset.name} has no node named like one of {leader.name}, so it cannot take its "
            "pose. To carry it on one joint instead, pass `joint`"
        )
    return skeleton
