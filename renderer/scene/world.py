"""A scene's state, and the frame's first steps: snapshot, pose, world bounds."""

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from meshcore.geometry.transforms import IDENTITY, transform_points
from renderer.camera import Camera
from renderer.culling.index import BoxIndex
from renderer.scene.assets import MeshAsset
from renderer.scene.posing import Poser, pose_block_size
from renderer.scene.recipes import Recipe, Recipes
from renderer.scene.slots import as_run, blocks, grouped
from renderer.scene.sources import Live
from renderer.scene.table import NO_SLOT, Table

_BLOCK = 12_288  # objects per step, so that their matrices stay in cache


class World:
    """Edits only mark slots in the table. `refresh` does the work, once, for all of them."""

    def __init__(self) -> None:
        self.table = Table()
        self.recipes = Recipes(self.table)
        self.poser = Poser(self.table)
        self.index = BoxIndex()

    def refresh(self) -> None:
        """Bring every world box up to date with the meshes, poses and transforms."""
        table = self.table
        self.recipes.pin_meshes()
        if not table.has_changes:
            return
        followers = self._followers_to_refresh()
        if table.is_reshaped.is_used:
            self._measure(np.flatnonzero(table.is_reshaped.values & table.is_object.values))
        if len(followers):
            self._follow(followers)

        moved = np.flatnonzero(table.is_moved.values)
        self.index.reserve(table.capacity)
        for block in blocks(moved, _BLOCK):
            run = as_run(block)
            with self.index.writing(run) as out:
                self._find_world_boxes(block, run, out)
        run = as_run(moved)
        is_shown = table.is_object[run]
        if table.hidden.is_used:
            is_shown = is_shown & ~table.hidden[run]
        is_pixel_sized = np.zeros(len(moved), bool)
        if self.recipes.pixel_radius.is_used:
            is_pixel_sized = self.recipes.pixel_radius[table.recipe[run]] > 0
        self.index.place(run, is_shown, is_pixel_sized)

        table.clock += 1
        table.refreshed[run] = table.clock
        table.is_moved.reset(run)
        table.is_reshaped.reset(run)
        table.has_changes = False

    def remove(self, slots: Ints) -> None:
        """Free slots. Their followers stay where they are, with live bounds."""
        table = self.table
        if table.is_leader[slots].any():
            self.refresh()
            orphans = np.flatnonzero(np.isin(table.leader.values, slots))
            for recipe_id, members in grouped(orphans, table.recipe[orphans]):
                old = self.recipes[recipe_id]
                self.recipes.assign(members, self.recipes.prepare(old.asset, old.look, Live()))
            table.leader.reset(orphans)
        table.object_count -= int(np.count_nonzero(table.is_object[slots]))
        self.recipes.withdraw(slots)
        table.release(slots)

    def part_boxes(self, recipe: Recipe, slots: Ints) -> Floats:
        """(parts, 6, N) in the world, for a recipe that culls its parts one by one."""
        parts = self.poser.source_boxes(recipe, slots)
        grown = self._with_margins(parts, boxes.union(parts), slots)
        return boxes.transformed(grown, self.table.transform.rows(slots))

    def draw_transforms(self, recipe: Recipe, slots: Ints, camera: Camera) -> Floats:
        """(N, 4, 4). A billboard keeps its place and scale, and takes the camera's axes."""
        transforms = self.table.transform[slots]
        if recipe.look.billboard:
            scales = np.linalg.norm(transforms[:, :3, :3], axis=2, keepdims=True)
            transforms[:, :3, :3] = scales * camera.axes
        return transforms

    def exact_vertices(self, slot: int, part: int | None, camera: Camera) -> Floats:
        """(V, 3): where an object's vertices really are in the world, before any displacement."""
        recipe, slots = self.recipes.of(slot), np.array([slot])
        if isinstance(recipe.asset, MeshAsset):
            mesh = recipe.asset.snapshot
            points = [
                mesh.vertices[mesh.indices] if mesh.options.referenced_only else mesh.vertices
            ]
        else:
            poses, parts = self.poser.poses(recipe, slots), recipe.asset.drawable.parts
            points = [
                poses.vertices(each)[0] for each in (parts if part is None else [parts[part]])
            ]
        matrix = self.draw_transforms(recipe, slots, camera)[0]
        return transform_points(np.concatenate([np.empty((0, 3)), *points]), matrix)

    def _followers_to_refresh(self) -> Ints:
        """Mark the followers of changed leaders, and return every follower that is marked."""
        table = self.table
        if not table.leader.is_used:
            return np.empty(0, np.intp)
        followers: Ints = np.flatnonzero(table.leader.values != NO_SLOT)
        followers = followers.compress(
            table.is_moved[followers] | table.is_moved[table.leader[followers]]
        )
        leaders = table.leader[followers]
        table.mark_moved(followers)
        is_posed = table.is_reshaped[leaders] & self.recipes.has_own_boxes[table.recipe[followers]]
        table.mark_reshaped(followers[is_posed])
        return followers

    def _measure(self, slots: Ints) -> None:
        """Pose models, and keep the box that each one's bounds source gives."""
        for recipe_id, members in grouped(slots, self.table.recipe[slots]):
            recipe = self.recipes[recipe_id]
            if not (recipe.shares_bounds or isinstance(recipe.asset, MeshAsset)):
                for block in blocks(members, pose_block_size(recipe)):
                    self.table.own_box[block] = boxes.union(
                        self.poser.source_boxes(recipe, block)
                    ).T

    def _follow(self, followers: Ints) -> None:
        table = self.table
        for recipe_id, members in grouped(followers, table.recipe[followers]):
            recipe = self.recipes[recipe_id]
            assert recipe.following
            for block in blocks(members, pose_block_size(recipe)):
                leaders, offsets = table.leader[block], table.leader_offset[block].copy()
                offsets[:, :, 3] = IDENTITY[3]  # a distant leader would magnify any noise there
                if (joint := recipe.following.joint) is not None:
                    sockets = self.poser.leader_poses(recipe, block).node_matrices([joint])
                    offsets = offsets @ sockets[:, 0]
                table.transform[block] = offsets @ table.transform[leaders]
                if recipe.shares_bounds:
                    shared = recipe.grown_by_displacement(self._object_boxes(leaders, leaders))
                    table.own_box[block] = shared.T

    def _find_world_boxes(self, slots: Ints, run: slice | Ints, world: Floats) -> None:
        """Fill `world`, (6, N). `run` names the same slots."""
        table, recipes = self.table, self.recipes
        frames = run
        local = self._object_boxes(slots, run)
        if recipes.shares_bounds.is_used:
            frames = np.where(recipes.shares_bounds[table.recipe[run]], table.leader[run], slots)
        transforms = table.transform.rows(frames)
        boxes.transformed(local, transforms, out=world)
        if recipes.is_billboard.is_used:
            # A billboard may face any way, so it is bounded by the sphere that it turns within.
            turning = np.flatnonzero(recipes.is_billboard[table.recipe[frames]])
            reach = np.broadcast_to(np.abs(local[:3]) + local[3:], (3, len(slots)))[:, turning]
            scales = np.linalg.norm(transforms[:3, :, turning], axis=1)
            world[:3, turning] = transforms[3][:, turning]
            world[3:, turning] = np.linalg.norm(reach * scales, axis=0)

    def _object_boxes(self, slots: Ints, run: slice | Ints) -> Floats:
        """(6, N or 1): the finished boxes in object space. `run` names the same slots."""
        recipe_ids = self.table.recipe[run]
        if recipe_ids.min() == recipe_ids.max() and not self.recipes.has_own_boxes[recipe_ids[0]]:
            rows = self.recipes.box[recipe_ids[:1]].T
        else:
            rows = self.recipes.box.values.take(recipe_ids, axis=0)
            is_own = self.recipes.has_own_boxes[recipe_ids]
            rows[is_own] = self.table.own_box[slots[is_own]]
            rows = np.ascontiguousarray(rows.T)
        return self._with_margins(rows, rows, run)

    def _with_margins(self, rows: Floats, whole: Floats, slots: slice | Ints) -> Floats:
        """Extend, then scale, the `whole` box, and move each face of `rows` as far as its faces."""
        table = self.table
        columns = table.negative_extension, table.positive_extension, table.bounds_scale
        if not any(column.is_used for column in columns):
            return rows
        negative, positive, scale = (column[slots].T for column in columns)
        extension = (positive + negative) / 2
        growth = extension + (whole[3:] + extension) * (scale - 1)
        change: Floats = np.concatenate(((positive - negative) / 2, growth))
        return rows + change
