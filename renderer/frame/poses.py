"""The pose buffer: each pose is computed at most once a frame, however many steps ask for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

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
from renderer.storage.slots import blocks, grouped

#: Positions in an array of slots, and their poses: one each, or one that they all share.
PoseBatch = tuple[slice | Ints, Poses]

_NODES_PER_BATCH = 16_384  # keeps the working arrays in cache
# About 200 MB of poses. A larger crowd is posed again for those of it that are drawn.
_NODES_KEPT = 1 << 20


@dataclass(slots=True)
class _Kept:
    """One model's poses. They are numbered in the order computed, and a slot keeps its number."""

    first_numbers: list[int] = field(default_factory=list)
    batches: list[Poses] = field(default_factory=list)


class PoseBuffer(ColumnSet):
    """A model's poses are kept until a frame in which one of its objects is posed anew."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._kept = WeakKeyDictionary[Asset, _Kept]()
        self._pose_number = Column(np.int64)
        self._next_number = 1
        #: How many poses have been computed, ever.
        self.count = 0

    def forget(self, asset: Asset) -> None:
        self._kept.pop(asset, None)

    def forget_if_large(self, asset: Asset) -> None:
        if (kept := self._kept.get(asset)) and sum(map(len, kept.batches)) > batch_size(
            asset, _NODES_KEPT
        ):
            self.forget(asset)

    def of(self, asset: Asset, slots: Ints) -> list[PoseBatch]:
        """The poses of objects of one asset. A slot may be named more than once."""
        if len(missing := self._missing(asset, slots)):
            self._compute(asset, np.unique(missing) if len(missing) > 1 else missing)
        kept, numbers = self._kept[asset], self._pose_number[slots]
        if len(kept.batches) == 1:
            return [(slice(None), _columns(kept.batches[0], numbers - kept.first_numbers[0]))]
        which = np.searchsorted(kept.first_numbers, numbers, "right") - 1
        return [
            (positions, _columns(kept.batches[n], numbers[positions] - kept.first_numbers[n]))
            for n, positions in grouped(np.arange(len(slots)), which)
        ]

    def map(self, asset: Asset, slots: Ints, measure: Callable[[Poses], Floats]) -> Floats:
        """(..., N or 1): `measure` of these objects' poses, joined along the last axis."""
        (positions, poses), *others = self.of(asset, slots)
        first = measure(poses)
        if not others:
            return first
        joined = np.empty((*first.shape[:-1], len(slots)))
        joined[..., positions] = first
        for positions, poses in others:
            joined[..., positions] = measure(poses)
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
        if not layers and (len(slots) == 1 or (_are_equal(times) and _are_equal(clips))):
            if clips.item(0) == REST:
                return asset.rest
            clips, times = clips[:1], times[:1]
        self.count += len(times)
        return model.poses(clips, times, layers)

    def _missing(self, asset: Asset, slots: Ints) -> Ints:
        kept = self._kept.get(asset)
        return slots if kept is None else slots[self._pose_number[slots] < kept.first_numbers[0]]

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

    def _keep(self, asset: Asset, slots: Ints, poses: Poses) -> None:
        # In this order, an interruption never leaves a slot with the number of a missing pose.
        first = self._next_number
        self._next_number += len(poses)
        old = self._kept.get(asset) or _Kept()
        self._kept[asset] = _Kept([*old.first_numbers, first], [*old.batches, poses])
        self._pose_number[slots] = first if len(poses) == 1 else np.arange(first, self._next_number)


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
    assert asset.posed
    return max(node_count // max(len(asset.posed.nodes), len(asset.pieces), 1), 16)


def _are_equal(values: Floats | Ints) -> bool:
    return bool(values[0] == values[-1] and (values == values[0]).all())


def _columns(poses: Poses, columns: Ints) -> Poses:
    is_whole = len(poses) == 1 or (len(columns) == len(poses) and (np.diff(columns) == 1).all())
    return poses if is_whole else poses.take(columns)
