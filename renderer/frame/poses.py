"""The pose buffer: each pose is computed at most once a frame, however many steps ask for it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from meshcore.animation.blending import Layer
from meshcore.arrays import Bools, Floats, Ints
from meshcore.model.model import REST
from meshcore.model.poses import Poses
from renderer.scene.assets import Asset
from renderer.scene.bounding import Bounding
from renderer.scene.measures import NO_SINGLE_CLIP
from renderer.scene.table import Table
from renderer.storage.columns import Column, ColumnSet
from renderer.storage.slots import are_equal, blocks, distinct, grouped, is_ascending

#: Positions in an array of slots, and their poses: one each, or one that they all share.
PoseBatch = tuple[slice | Ints, Poses]

_ALL = slice(None)
_NODES_PER_BATCH = 49_152  # about 9 MB of poses
# About 200 MB of poses. A larger crowd is posed again for those of it that are drawn.
_NODES_KEPT = 1 << 20


class PoseBuffer(ColumnSet):
    """A model's poses are kept until a frame in which one of its objects is posed anew.

    They are numbered in the order computed, and each slot keeps the number of its own.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._pose_number = Column(np.int64)
        self._next_number = 1
        #: How many poses have been computed, ever.
        self.count = 0

    def forget(self, asset: Asset) -> None:
        asset.kept_poses = ()

    def forget_if_large(self, asset: Asset) -> None:
        if sum(len(poses) for _, poses in asset.kept_poses) > batch_size(asset, _NODES_KEPT):
            self.forget(asset)

    def of(self, asset: Asset, slots: Ints) -> list[PoseBatch]:
        """The poses of objects of one asset. A slot may be named more than once."""
        missing = self._missing(asset, slots)
        if len(missing) == len(slots) and self._fit_one_batch(asset, slots):
            return [(_ALL, self._keep(asset, slots, self.own_poses(asset, slots)))]
        if len(missing):
            self._compute(asset, distinct(missing))
        kept, numbers = asset.kept_poses, self._pose_number[slots]
        if len(kept) == 1:
            return [(_ALL, _columns(kept[0][1], numbers - kept[0][0]))]
        which = np.searchsorted([first for first, _ in kept], numbers, "right") - 1
        return [
            (positions, _columns(kept[n][1], numbers[positions] - kept[n][0]))
            for n, positions in grouped(np.arange(len(slots)), which)
        ]

    def map(self, asset: Asset, slots: Ints, measure: Callable[[Poses], Floats]) -> Floats:
        """(..., N or 1): `measure` of these objects' poses, joined along the last axis."""
        batches = self.of(asset, slots)
        if len(batches) == 1:
            return measure(batches[0][1])
        measured = [measure(poses) for _, poses in batches]
        joined = np.empty((*measured[0].shape[:-1], len(slots)))
        for (positions, _), values in zip(batches, measured, strict=True):
            joined[..., positions] = values
        return joined

    def are_at_rest(self, slots: Ints) -> Bools:
        """A model at rest needs no pose of its own: what it would give is stored with its style."""
        table = self._table
        is_at_rest: Bools = (table.clip[slots] == REST) & (table.layer_count[slots] == 0)
        if table.styles.takes_leaders_pose.is_used:
            is_at_rest &= ~table.styles.takes_leaders_pose[table.style[slots]]
        return is_at_rest

    def own_poses(self, asset: Asset, slots: Ints) -> Poses:
        """From the table's clips, layers and hand-set poses, before any leader has its say."""
        table, model = self._table, asset.posed
        assert model
        clips, times, layers = table.clip[slots], table.time[slots], layers_of(table, slots)
        if table.hand_poses and (is_by_hand := clips == NO_SINGLE_CLIP).any():
            states = np.empty((len(model.rig.rest), len(slots)))
            by_hand = [table.hand_poses[slot].batch.state for slot in slots[is_by_hand].tolist()]
            states[:, is_by_hand] = asset.posed_states(np.concatenate(by_hand, axis=1))
            if not is_by_hand.all():
                states[:, ~is_by_hand] = model.poses(clips[~is_by_hand], times[~is_by_hand]).state
            self.count += len(slots)
            return model.poses_from_states(states, layers)
        if not layers:
            if len(slots) > 1 and are_equal(times) and are_equal(clips):
                clips, times = clips[:1], times[:1]
            if len(clips) == 1 and clips.item() == REST:
                return asset.rest
        self.count += len(times)
        return model.poses(clips, times, layers)

    def _missing(self, asset: Asset, slots: Ints) -> Ints:
        kept = asset.kept_poses
        return slots[self._pose_number[slots] < kept[0][0]] if kept else slots

    def _fit_one_batch(self, asset: Asset, slots: Ints) -> bool:
        if self._table.styles.takes_leaders_pose.is_used:
            return False
        return len(slots) == 1 or (1 < len(slots) <= batch_size(asset) and is_ascending(slots))

    def _compute(self, asset: Asset, slots: Ints) -> None:
        table, styles = self._table, self._table.styles
        if styles.takes_leaders_pose.is_used:
            style_ids = table.style[slots]
            keys = styles.bounding_serial[style_ids] * styles.takes_leaders_pose[style_ids]
            for key, members in grouped(slots, keys):
                # Posing one group's leaders may have posed members of the next.
                for block in blocks(self._missing(asset, members), batch_size(asset)):
                    if key:
                        self._follow(table.style_of(block.item(0)).bounding, block)
                    else:
                        self._keep(asset, block, self.own_poses(asset, block))
        else:
            for block in blocks(slots, batch_size(asset)):
                self._keep(asset, block, self.own_poses(asset, block))

    def _follow(self, bounding: Bounding, slots: Ints) -> None:
        assert bounding.following
        assert bounding.skeleton
        asset, leaders = bounding.asset, self._table.leader[slots]
        for positions, led_by in self.of(bounding.following.leader_asset, leaders):
            if len(members := self._missing(asset, slots[positions])):
                if len(led_by) > len(members):
                    led_by = led_by.take(np.isin(slots[positions], members).nonzero()[0])
                own = self.own_poses(asset, members)
                self._keep(asset, members, bounding.skeleton.follow(own, led_by))

    def _keep(self, asset: Asset, slots: Ints, poses: Poses) -> Poses:
        # In this order, an interruption never leaves a slot with the number of a missing pose.
        first = self._next_number
        stop = self._next_number = first + len(poses)
        asset.kept_poses += ((first, poses),)
        self._pose_number[slots] = first if stop == first + 1 else np.arange(first, stop)
        return poses


class PosedObjects:
    """Objects of one asset, as a bounds source sees them."""

    __slots__ = ("_asset", "_buffer", "_slots", "_table")

    def __init__(self, table: Table, buffer: PoseBuffer, asset: Asset, slots: Ints) -> None:
        self._table, self._buffer, self._asset, self._slots = table, buffer, asset, slots

    def clips(self) -> Ints:
        table, slots = self._table, self._slots
        return np.where(table.layer_count[slots] == 0, table.clip[slots], NO_SINGLE_CLIP)

    def map(self, measure: Callable[[Poses], Floats]) -> Floats:
        return self._buffer.map(self._asset, self._slots, measure)

    def subset(self, columns: Ints) -> PosedObjects:
        return PosedObjects(self._table, self._buffer, self._asset, self._slots[columns])


def layers_of(table: Table, slots: Ints) -> list[Layer]:
    """As many layers as any of `slots` has. Those with fewer get layers of no weight."""
    if not table.layer_count.is_used:
        return []
    counts = table.layer_count[slots]
    layers = []
    for depth, (clip, time, weight, under) in enumerate(table.layers[: counts.max()]):
        has_it = counts > depth
        clips = np.where(has_it, clip[slots], REST)
        layers.append(Layer(clips, time[slots] * has_it, weight[slots] * has_it, under[slots]))
    return layers


def batch_size(asset: Asset, node_count: int = _NODES_PER_BATCH) -> int:
    """How many objects of a model have about this many nodes between them."""
    return max(node_count // asset.pose_size, 16)


def _columns(poses: Poses, columns: Ints) -> Poses:
    is_whole = len(poses) == 1 or (len(columns) == len(poses) and (np.diff(columns) == 1).all())
    return poses if is_whole else poses.take(columns)
