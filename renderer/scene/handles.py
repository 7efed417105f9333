"""Handles to what is in a scene: `Thing` for one object, `Crowd` for many."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Bounds, Model, Pose
from meshcore.arrays import Floats, Ints, frozen
from meshcore.geometry import boxes
from meshcore.geometry.transforms import checked_transform, checked_transforms
from meshcore.model.model import REST, ClipKey
from renderer.scene.recipes import Following
from renderer.scene.settings import Settings
from renderer.scene.slots import Selection, as_run
from renderer.scene.sources import BoundsSource, Leader
from renderer.scene.table import CUSTOM, NO_SLOT
from renderer.scene.world import World

_NO_CHAINS = "a follower cannot also be a leader: let both follow the first leader"


class Handle(Settings):
    """Adds what depends on other objects and on the model: leaders and poses."""

    __slots__ = ()

    @property
    def bounds_source(self) -> BoundsSource:
        """`Live()` unless set. See `is_safe` on each source."""
        following, leader = self._recipe.following, int(self._world.table.leader[self._slot])
        if following is None:
            return self._recipe.source
        return Leader(Thing(self._world, leader), following.joint, following.share_bounds)

    @bounds_source.setter
    def bounds_source(self, source: BoundsSource) -> None:
        self._set_source(source)

    def _set_source(self, source: BoundsSource) -> None:
        if not isinstance(source, BoundsSource):
            raise TypeError(
                f"a bounds source is an object such as Live() or Fixed(), not {source!r}"
            )
        table, slots = self._world.table, self._all_slots
        own_transforms = self._read_transforms(slots)
        if isinstance(source, Leader):
            self._restyle(self._following(source))
            leader = source.leader
            table.leader[self._members] = leader._member_slots if leader._shape else leader._slot
            table.leader[self._slot] = leader._slot
            table.is_leader[leader._all_slots] = True
        else:
            self._restyle(source)
            table.leader.reset(slots)
        self._write_transforms(slots, own_transforms)

    def _following(self, source: Leader) -> Following:
        table, leader = self._world.table, source.leader
        if not isinstance(leader, Handle) or leader._world is not self._world:
            raise ValueError("a leader must be an object or a crowd in the same scene")
        if leader._shape not in ((), self._shape):
            raise ValueError("a crowd can lead only a crowd of the same size")
        slots, leader_slots = self._all_slots, leader._all_slots
        if np.isin(leader_slots, slots).any():
            raise ValueError("an object cannot be its own leader")
        if (table.leader[leader_slots] != NO_SLOT).any() or (
            table.is_leader[slots].any() and np.isin(table.leader.values, slots).any()
        ):
            raise ValueError(_NO_CHAINS)
        joint = None if source.joint is None else leader._model.node_index(source.joint)
        return Following(leader._recipe.asset, joint, bool(source.share_bounds))

    @property
    def _member_slots(self) -> Ints:
        """`_members`, always as an array."""
        return np.array([self._slot])

    @property
    def _model(self) -> Model:
        if not isinstance(model := self.drawable, Model):
            raise ValueError("this object is a plain mesh: only models have joints and poses")
        return model

    def _play(self, clips: Ints, times: ArrayLike, loop: bool) -> None:
        seconds = self._one_or_each(times, "time")
        if not np.isfinite(seconds).all():
            raise ValueError("time must be a finite number of seconds")
        table, members = self._world.table, self._members
        table.forget_custom_poses(members)
        table.clip[members] = clips
        table.time[members] = self._model.clip_times(clips, seconds, loop=loop)
        table.mark_reshaped(members)

    def _read_transforms(self, slots: Ints) -> Floats:
        table = self._world.table
        follows = (table.leader[slots] != NO_SLOT)[:, None, None]
        own: Floats = np.where(follows, table.leader_offset[slots], table.transform[slots])
        return own

    def _write_transforms(self, slots: Selection, transforms: Floats) -> None:
        table = self._world.table
        table.transform[slots] = transforms
        if table.leader.is_used and (table.leader[slots] != NO_SLOT).any():
            table.leader_offset[slots] = transforms
        table.mark_moved(slots)


class Thing(Handle):
    """One object in a scene, or one instance of a crowd."""

    __slots__ = ()

    @property
    def transform(self) -> Floats:
        """(4, 4), from object space into the world, or into the leader's space if it has one."""
        return frozen(self._read_transforms(self._all_slots)[0])

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        self._write_transforms(self._slot, checked_transform(matrix))

    def set_pose(self, clip: ClipKey, time: float = 0.0, *, loop: bool = False) -> None:
        """Show a moment of a clip, as `Model.pose` does."""
        self._play(np.array(self._model.clip_index(clip)), time, loop)

    @property
    def pose(self) -> Pose:
        """Set it for a cross-fade, or for joints and weights by hand.

        A follower's is its own pose, before the nodes that it shares with its leader are replaced.
        """
        table, slot, model = self._world.table, self._slot, self._model
        if (clip := int(table.clip[slot])) == CUSTOM:
            return table.custom_poses[slot]
        return model.pose(None if clip == REST else clip, table.time[slot])

    @pose.setter
    def pose(self, pose: Pose) -> None:
        if not isinstance(pose, Pose) or pose.model is not self._model:
            raise ValueError(f"pose must come from this object's own model, {self._model.name}")
        self.set_pose(*(pose.moment or (None, 0.0)))
        if pose.moment is None:
            self._world.table.clip[self._slot] = CUSTOM
            self._world.table.custom_poses[self._slot] = pose

    def world_bounds(self, part: int | str | None = None) -> Bounds:
        """The box that culling uses now, for the whole object or for one part of a model."""
        slot, world = self._slot, self._world
        index = None if part is None else self._model.part_index(part)
        world.refresh()
        if index is not None and self._recipe.culls_parts:
            return boxes.to_bounds(world.part_boxes(self._recipe, self._all_slots)[index, :, 0])
        return boxes.to_bounds(world.index.boxes(slot))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Thing) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[World, int, int]:
        return self._world, self._own_slot, self._born

    def __repr__(self) -> str:
        return f"<Thing {self._own_slot}>"


def require_thing(handle: object) -> Thing:
    if isinstance(handle, Crowd):
        raise TypeError("this needs one object: pass crowd[i], not the whole crowd")
    if not isinstance(handle, Thing):
        raise TypeError(f"this needs an object from `Scene.add`, not {type(handle).__name__}")
    return handle


class Crowd(Handle):
    """Any number of instances of one mesh or model. `crowd[i]` is a `Thing`."""

    __slots__ = ("_led_by", "_run", "_slots")

    def __init__(self, world: World, settings_slot: int) -> None:
        super().__init__(world, settings_slot)
        self._slots: Ints = np.empty(0, np.intp)
        self._run: slice | Ints = self._slots
        self._led_by: Leader | None = None

    def __len__(self) -> int:
        return len(self._member_slots)

    def __getitem__(self, index: int) -> Thing:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no instance {index} in a crowd of {len(self)}")
        return Thing(self._world, int(self._slots[index]))

    def __iter__(self) -> Iterator[Thing]:
        return (self[index] for index in range(len(self)))

    @property
    def bounds_source(self) -> BoundsSource:
        """`Live()` unless set. See `is_safe` on each source."""
        return self._led_by if self._led_by and self._recipe.following else self._recipe.source

    @bounds_source.setter
    def bounds_source(self, source: BoundsSource) -> None:
        self._set_source(source)
        self._led_by = source if isinstance(source, Leader) else None

    @property
    def transforms(self) -> Floats:
        """A read-only (N, 4, 4) copy."""
        return frozen(self._read_transforms(self._member_slots))

    def set_transforms(self, transforms: ArrayLike) -> None:
        """Move every instance. If N changes, survivors keep their poses and new ones rest."""
        matrices = checked_transforms(transforms)
        if len(matrices) != len(self):
            self._resize(len(matrices))
        self._write_transforms(self._run, matrices)

    def set_pose(
        self,
        clips: ClipKey | Sequence[ClipKey] | Ints,
        times: ArrayLike = 0.0,
        *,
        loop: bool = False,
    ) -> None:
        """`clips` and `times` are each one value for all, or one per instance."""
        self._play(self._clip_indices(clips), times, loop)

    def _clip_indices(self, clips: Any) -> Ints:
        model = self._model
        if isinstance(clips, np.ndarray) and clips.ndim == 0:
            clips = clips.item()
        if isinstance(clips, str) or not isinstance(clips, Sequence | np.ndarray):
            return np.array(model.clip_index(clips))
        if len(clips) != len(self) or getattr(clips, "ndim", 1) != 1:
            raise ValueError(f"clips must be one value, or one for each of {len(self)} instances")
        keys = clips.tolist() if isinstance(clips, np.ndarray) else clips
        indices = {key: model.clip_index(key) for key in set(keys)}
        return np.fromiter(map(indices.__getitem__, keys), np.intp, len(keys))

    def _resize(self, count: int) -> None:
        world, table, old_count = self._world, self._world.table, len(self)
        if count < old_count:
            world.remove(self._slots[count:])
            self._slots = self._slots[:count].copy()
        else:
            source = self.bounds_source
            leaders = source.leader if isinstance(source, Leader) else None
            if isinstance(leaders, Crowd):
                if len(leaders) < count:
                    raise ValueError(
                        f"this crowd follows one of {len(leaders)}: grow that one first"
                    )
                if (table.leader[leaders._slots[old_count:count]] != NO_SLOT).any():
                    raise ValueError(_NO_CHAINS)
            added = table.allocate(count - old_count)
            table.copy_settings(self._slot, added)
            table.recipe.reset(added)
            world.recipes.assign(added, self._recipe)
            table.is_object[added] = table.in_crowd[added] = True
            table.object_count += len(added)
            if isinstance(leaders, Crowd):
                table.leader[added] = leaders._slots[old_count:count]
            self._slots = np.concatenate((self._slots, added))
        is_ascending = (self._slots[1:] > self._slots[:-1]).all()
        self._run = as_run(self._slots) if is_ascending else self._slots

    @property
    def _member_slots(self) -> Ints:
        _ = self._slot  # raises if the crowd was removed
        return self._slots

    @property
    def _members(self) -> Selection:
        _ = self._slot
        return self._run

    @property
    def _all_slots(self) -> Ints:
        return np.sort(np.append(self._slots, self._slot))

    @property
    def _shape(self) -> tuple[int, ...]:
        return (len(self),)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self._slots)}>"
