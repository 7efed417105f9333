"""From the clip and time columns to poses, and from poses to boxes in object space."""

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from meshcore.model.model import REST
from meshcore.model.poses import Poses
from renderer.scene.assets import ModelAsset
from renderer.scene.recipes import Recipe
from renderer.scene.slots import grouped
from renderer.scene.sources import Bodies, Fixed, WholeClip
from renderer.scene.table import CUSTOM, Table


class Poser:
    """Nothing is cached: a pose is a function of the table, so every stage gets the same one."""

    def __init__(self, table: Table) -> None:
        self._table = table
        #: How many poses have been worked out, ever.
        self.count = 0

    def poses(self, recipe: Recipe, slots: Ints) -> Poses:
        """One pose per slot of a model's recipe, or a single one if they all share it."""
        assert isinstance(recipe.asset, ModelAsset)
        own = self.own_poses(recipe.asset, slots)
        if not recipe.skeleton:
            return own
        return recipe.skeleton.follow(own, self.leader_poses(recipe, slots))

    def leader_poses(self, recipe: Recipe, slots: Ints) -> Poses:
        assert recipe.following
        assert isinstance(recipe.following.leader_asset, ModelAsset)
        return self.own_poses(recipe.following.leader_asset, self._table.leader[slots])

    def own_poses(self, asset: ModelAsset, slots: Ints) -> Poses:
        clips, times = self._table.clip[slots], self._table.time[slots]
        custom = np.flatnonzero(clips == CUSTOM)
        if len(custom) == len(slots) == 1:
            return self._table.custom_poses[int(slots[0])].batch
        if not len(custom) and (clips == clips[0]).all() and (times == times[0]).all():
            if clips[0] == REST:
                return asset.rest
            clips, times = clips[:1], times[:1]
        self.count += len(times)
        poses = asset.drawable.poses(np.maximum(clips, REST), times)
        if not len(custom):
            return poses
        state = poses.state.copy()
        for column, slot in zip(custom.tolist(), slots[custom].tolist(), strict=True):
            state[:, column] = self._table.custom_poses[slot].batch.state[:, 0]
        return asset.drawable.poses_from_states(state)

    def source_boxes(self, recipe: Recipe, slots: Ints) -> Floats:
        """(parts or 1, 6, N or 1): the boxes that a model's bounds source gives, displaced."""
        asset, source = recipe.asset, recipe.source
        assert isinstance(asset, ModelAsset)
        if recipe.bodies:
            rows = recipe.bodies.box(self.poses(recipe, slots))[None]
        elif isinstance(source, Fixed | Bodies):
            rows = self._fixed_box(asset, slots, isinstance(source, Fixed) and source.follow_root)
        elif isinstance(source, WholeClip):
            rows = self._whole_clip_boxes(asset, slots)
        else:
            rows = self.poses(recipe, slots).part_boxes
        return recipe.grown_by_displacement(rows)

    def _fixed_box(self, asset: ModelAsset, slots: Ints, follow_root: bool) -> Floats:
        box, root = boxes.from_bounds(asset.drawable.rest_bounds), asset.drawable.root_joint
        if follow_root and root is not None:
            now, rest = self.own_poses(asset, slots), asset.rest
            travel = (now.node_matrices([root]) - rest.node_matrices([root]))[:, 0, 3, :3].T
            box = box + np.concatenate((travel, np.zeros_like(travel)))
        return box[None]

    def _whole_clip_boxes(self, asset: ModelAsset, slots: Ints) -> Floats:
        rows = np.empty((len(asset.topologies), 6, len(slots)))
        for clip, columns in grouped(np.arange(len(slots)), self._table.clip[slots]):
            if clip == CUSTOM:
                rows[..., columns] = self.own_poses(asset, slots[columns]).part_boxes
            else:
                rows[..., columns] = asset.clip_boxes(clip)
        return rows


def pose_block_size(recipe: Recipe, node_budget: int = 16_384) -> int:
    """How many objects to pose at once. The default keeps the working arrays in cache."""
    assets = [recipe.asset, *([recipe.following.leader_asset] if recipe.following else [])]
    models = [asset.drawable for asset in assets if isinstance(asset, ModelAsset)]
    cost = sum(max(len(model.nodes), len(model.parts)) for model in models)
    return max(node_budget // max(cost, 1), 16)
