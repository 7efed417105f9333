"""Handles to what is in a scene: `Thing` for one object, `Crowd` for many."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Bounds, Pose
from meshcore.arrays import Floats, Ints, frozen
from meshcore.geometry import boxes
from meshcore.geometry.transforms import checked_transform, checked_transforms, is_plainly_affine
from meshcore.model.model import REST, ClipKey
from renderer.api.character import Character, ClipKeys
from renderer.api.leaders import following, leaders_of_new_instances, orphaning
from renderer.api.rows import REMOVED
from renderer.api.state import SceneState
from renderer.frame.boxes import part_boxes
from renderer.frame.poses import layers_of
from renderer.frame.prepare import prepare
from renderer.scene.measures import NO_SINGLE_CLIP
from renderer.scene.sources import LIVE, BoundsSource, Following, Leader
from renderer.scene.table import Restyling
from renderer.scene.table_columns import NO_SLOT
from renderer.storage.columns import as_matrices
from renderer.storage.slots import Selection

_FLOAT64 = np.dtype(np.float64)


class Handle(Character):
    """Adds what can refer to another handle: the bounds source."""

    __slots__ = ()

    @property
    def bounds_source(self) -> BoundsSource:
        """`Live()` unless set. See `is_safe` on each source."""
        return self._as_given(self._style.bounding.source)

    @bounds_source.setter
    def bounds_source(self, source: BoundsSource) -> None:
        if not isinstance(source, BoundsSource):
            raise TypeError(
                f"a bounds source is an object such as Live() or Fixed(), not {source!r}"
            )
        leaders: tuple[Ints, Ints | int] = self._all_slots, NO_SLOT
        if isinstance(source, Leader):
            source, leaders = following(self, source)
        self._table.restyle(Restyling(self._with_source(source), leaders))

    def _as_given(self, source: BoundsSource) -> BoundsSource:
        """A style's source as the user would write it."""
        if not isinstance(source, Following):
            return source
        if (leader := int(self._table.leader[self._slot])) == NO_SLOT:
            return LIVE
        options = source.joint, source.share_bounds, source.hide_with_leader
        return Leader(handle_at(self._state, leader), *options)

    def _transforms(self) -> Floats:
        slots = self._member_slots
        self._table.store_queued_transforms()
        return frozen(as_matrices(self._table.transform.take(slots)))


class Thing(Handle):
    """One object in a scene, or one instance of a crowd.

    `Scene.add` returns it. A setting that is refused raises an error, and changes nothing.
    """

    __slots__ = ()

    @property
    def transform(self) -> Floats:
        """(4, 4), from object space into the world, or into the leader's space if it has one."""
        if (queued := self._table.queued_transforms.get(self._slot)) is not None:
            return np.frombuffer(queued).reshape(4, 4)
        return frozen(as_matrices(self._table.transform.take(np.array([self._slot])))[0])

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        # Games set thousands of these a frame, so the usual case is checked without NumPy.
        table, slot = self._table, self._own_slot
        if table.born.values.item(slot) != self._born:
            raise ValueError(REMOVED)
        if not (
            type(matrix) is np.ndarray
            and matrix.dtype is _FLOAT64
            and matrix.shape == (4, 4)
            and is_plainly_affine(data := matrix.tobytes())
        ):
            data = checked_transform(matrix).tobytes()
        table.queue_transform(slot, data)

    def set_pose(self, clip: ClipKey, time: float = 0.0, *, loop: bool = False) -> None:
        """Show a moment of a clip, as `Model.pose` does, and drop any layers."""
        if not (isinstance(time, float) and math.isfinite(time)):
            self._play(clip, time, bool(loop))
            return
        model = self._model
        index = model.clip_index(clip)
        duration: float = model.durations.item(index)
        time = time % duration if loop and duration else min(max(time, 0.0), duration)
        self._table.play(self._own_slot, index, time, None)

    @property
    def pose(self) -> Pose:
        """The pose with its layers. Set it to any `Pose` of the model, which drops them.

        A follower's is its own pose, before the nodes that it shares with its leader are replaced.
        """
        table, slot, model = self._table, self._slot, self._model
        if (clip := int(table.clip[slot])) == NO_SINGLE_CLIP:
            pose = table.hand_poses[slot]
        else:
            pose = model.pose(None if clip == REST else clip, table.time[slot])
        layers = layers_of(table, np.array([slot]))
        return Pose(model.poses_from_states(pose.batch.state, layers)) if layers else pose

    @pose.setter
    def pose(self, pose: Pose) -> None:
        if not isinstance(pose, Pose) or pose.model is not self._model:
            raise ValueError(f"pose must come from this object's own model, {self._model.name}")
        if pose.moment is None:
            self._table.play(self._slot, REST, 0.0, pose)
        else:
            self.set_pose(*pose.moment)

    @property
    def crowd(self) -> Crowd | None:
        """The crowd that this is an instance of, if any."""
        if (shared := int(self._table.crowd[self._slot])) == NO_SLOT:
            return None
        crowd = handle_at(self._state, shared)
        assert isinstance(crowd, Crowd)
        return crowd

    @property
    def index(self) -> int | None:
        """Its number in its crowd, so that `thing.crowd[thing.index] == thing`; or None."""
        if (shared := int(self._table.crowd[self._slot])) == NO_SLOT:
            return None
        slots, run = self._table.crowds[shared]
        if isinstance(run, slice):
            return int(self._slot - run.start)
        return int((slots == self._slot).argmax())

    def world_bounds(self, part: int | str | None = None) -> Bounds:
        """The box in the world that culling uses now, for the whole object or a part of a model."""
        slots = np.array([self._slot])
        index = None if part is None else self._model.part_index(part)
        frame = prepare(self._state.world)
        if index is not None and self._table.styles.culls_parts[self._table.style[self._slot]]:
            return boxes.to_bounds(part_boxes(frame.world, slots)[3][:, index])
        return boxes.to_bounds(frame.boxes(slots)[:, 0])

    def __repr__(self) -> str:
        return f"<Thing {self._own_slot}>"


class Crowd(Handle):
    """Any number of instances of one mesh or model. `crowd[i]` is a `Thing`.

    A setting applies to every instance, and to those added later. `hidden`, `casts_shadow`, `tint`,
    `blend_order` and the distance settings also take one value for each instance; reading one gives
    the last shared value.
    """

    __slots__ = ()

    def __len__(self) -> int:
        """The number of instances."""
        return len(self._member_slots)

    def __getitem__(self, index: int) -> Thing:
        """One instance. A negative index counts from the end."""
        slots = self._member_slots
        if not -len(slots) <= operator.index(index) < len(slots):
            raise IndexError(f"there is no instance {index} in a crowd of {len(slots)}")
        return Thing(self._state, slots.item(index))

    def __iter__(self) -> Iterator[Thing]:
        """Every instance, in order."""
        return (self[index] for index in range(len(self)))

    @property
    def transforms(self) -> Floats:
        """(N, 4, 4): a read-only copy of each instance's `Thing.transform`."""
        return self._transforms()

    def set_transforms(self, transforms: ArrayLike) -> None:
        """Move every instance, by (N, 4, 4) matrices from object space into the world.

        If N changes, the instances that remain keep their poses, and new ones are in the rest pose.
        """
        matrices, shared = checked_transforms(transforms), self._slot
        slots, run = self._table.crowds[shared]
        if len(matrices) == len(slots):
            self._table.set_transforms(run, matrices)
        elif len(matrices) < len(slots):
            orphans = orphaning(self._state, slots[len(matrices) :])
            self._table.shrink_crowd(shared, matrices, orphans)
        else:
            leaders = leaders_of_new_instances(self._table, shared, len(matrices))
            self._table.grow_crowd(shared, matrices, leaders)

    def set_pose(self, clips: ClipKeys, times: ArrayLike = 0.0, *, loop: bool = False) -> None:
        """Show a moment of a clip, in seconds, and drop any layers.

        `clips` and `times` are each one value for all, or (N,) with one for each instance.
        """
        self._play(clips, times, loop)

    @property
    def _member_slots(self) -> Ints:
        return self._table.crowds[self._slot].slots

    @property
    def _members(self) -> Selection:
        return self._table.crowds[self._slot].run

    @property
    def _all_slots(self) -> Ints:
        return np.sort(np.append(self._member_slots, self._slot), kind="stable")

    @property
    def _shape(self) -> tuple[int, ...]:
        return (len(self),)

    def __repr__(self) -> str:
        is_live = self._table.born.values.item(self._own_slot) == self._born
        return f"<Crowd of {len(self)}>" if is_live else "<Crowd, removed>"


def handle_at(state: SceneState, slot: int) -> Thing | Crowd:
    """The very handle that the user holds for a taken slot, or else a new one equal to it."""
    known: Thing | Crowd | None = state.handles.get(slot)
    if known is not None and known._born == state.table.born.values.item(slot):
        return known
    return Crowd(state, slot) if slot in state.table.crowds else Thing(state, slot)


def thing_at(state: SceneState, slot: int) -> Thing:
    thing = handle_at(state, slot)
    assert isinstance(thing, Thing)
    return thing


def require_thing(handle: object) -> Thing:
    if isinstance(handle, Crowd):
        raise TypeError("this needs one object: pass crowd[i], not the whole crowd")
    if not isinstance(handle, Thing):
        raise TypeError(f"this needs an object from `Scene.add`, not {type(handle).__name__}")
    return handle
