"""Every object in a scene is one row, its *slot*, in a table of arrays.

Only this module writes the columns. Each edit is atomic (see `storage.atomic`) and marks what it
changed, so that the next frame can redo just that. Arguments have been checked by the caller.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore import Pose
from meshcore.arrays import Floats, Ints
from renderer.scene.measures import NO_SINGLE_CLIP
from renderer.scene.style_facts import Style
from renderer.scene.table_columns import MAX_LAYERS, NO_SLOT, Members, TableColumns
from renderer.storage.atomic import Step, commit
from renderer.storage.columns import Column
from renderer.storage.free_slots import FreeSlots
from renderer.storage.slots import NO_SLOTS, Selection, as_array, as_run, is_ascending

# Dirty flags: what the next frame must redo for a slot. Any of them brings a new world box.
MOVED, POSED, SETTINGS = 1, 2, 4
_EVERYTHING = MOVED | POSED | SETTINGS


class Restyling(NamedTuple):
    #: Ascending slots, each group with the style that it is to have.
    groups: Sequence[tuple[Ints, Style]]
    #: If their leaders change too: slots, and the slot that each is to follow or `NO_SLOT`.
    leaders: tuple[Ints, Ints | int] | None = None
    #: If they move too: slots, and their (N, 4, 4) transforms.
    transforms: tuple[Ints, Floats] | None = None


class Table(TableColumns):
    def __init__(self) -> None:
        super().__init__()
        #: The union of the `dirty` column.
        self.changes = 0
        self.clock = 0
        #: Changes whenever a slot gains or loses a leader.
        self.leader_stamp = 0
        self.object_count = 0
        self._free_slots = FreeSlots()

    # ---- Adding and removing ----

    def add(self, style: Style, transform: Floats | None, distances: tuple[float, float]) -> int:
        slots, steps = self._claim(1, 1, style)
        slot = slots.item(0)

        def fill() -> None:
            self.is_object[slot] = True
            self.min_distance[slot], self.max_distance[slot] = distances
            if transform is not None:
                self.transform[slot] = transform

        commit(*steps, fill)
        return slot

    def add_crowd(self, style: Style, transforms: Floats, distances: tuple[float, float]) -> int:
        slots, steps = self._claim(len(transforms) + 1, len(transforms), style)
        shared, members = slots.item(0), _members(slots[1:])

        def fill() -> None:
            self.is_object[members.run], self.crowd[members.run] = True, shared
            self.min_distance[slots], self.max_distance[slots] = distances
            self.transform[members.run] = transforms
            self.crowds[shared] = members

        commit(*steps, fill)
        return shared

    def grow_crowd(self, shared: int, transforms: Floats, leaders: Ints | None) -> None:
        """New instances copy the shared settings, and follow `leaders` if those are given."""
        old = self.crowds[shared].slots
        count = len(transforms) - len(old)
        added, steps = self._claim(count, count, self.style_of(shared))
        members = _members(np.concatenate((old, added)))

        def fill() -> None:
            for column in self.columns():
                if isinstance(column, Column) and column.is_used and column is not self.born:
                    column[added] = column[shared]
            if leaders is not None:
                self.leader[added] = leaders
            self.is_object[added], self.crowd[added] = True, shared
            self.crowds[shared] = members
            self.leader_stamp = self.clock
            self.mark(added, _EVERYTHING)

        commit(*steps, fill, *self._moving(members.run, transforms))

    def shrink_crowd(self, shared: int, transforms: Floats, orphans: Restyling) -> None:
        kept, dropped = np.split(self.crowds[shared].slots, [len(transforms)])
        members = _members(kept.copy())
        commit(
            *self._releasing(np.sort(dropped), orphans),
            partial(self.crowds.__setitem__, shared, members),
            *self._moving(members.run, transforms),
        )

    def remove(self, slots: Ints, orphans: Restyling) -> None:
        """Free ascending `slots`, and restyle those that followed them."""
        commit(*self._releasing(slots, orphans))

    # ---- Editing ----

    def set_values(self, column: Column, slots: Selection, values: ArrayLike, flags: int) -> None:
        commit(partial(self.mark, slots, flags), partial(column.__setitem__, slots, values))

    def set_user_data(self, slot: int, value: Any) -> None:
        self.user_data[slot] = value

    def queue_transform(self, slot: int, matrix: bytes) -> None:
        self.queued_transforms[slot] = matrix

    def set_transforms(self, slots: slice | Ints, transforms: NDArray[Any]) -> None:
        commit(*self._moving(slots, transforms))

    def restyle(self, change: Restyling) -> None:
        commit(*self._restyling(change, NO_SLOTS))

    def play(self, slots: Selection, clips: ArrayLike, times: ArrayLike, pose: Pose | None) -> None:
        """Show a moment of a clip, or for one slot a hand-set `pose`, and drop all layers."""
        forgotten = self._keys_among(self.hand_poses, slots) if self.hand_poses else ()

        def store() -> None:
            self.mark(slots, POSED)
            for slot in forgotten:
                self.hand_poses.pop(slot, None)
            if pose is not None:
                assert isinstance(slots, int)
                self.hand_poses[slots] = pose
            self.clip[slots] = clips if pose is None else NO_SINGLE_CLIP
            self.time[slots] = times
            self.layer_count.reset(slots)

        commit(store)

    def add_layer(self, slots: Selection, values: Sequence[NDArray[Any]]) -> None:
        """`values` are the fields of `LayerColumns`, each one value or one per slot."""
        counts = np.atleast_1d(self.layer_count[slots]).copy()
        writes: list[Step] = []
        for depth in range(counts.min(initial=MAX_LAYERS), counts.max(initial=0) + 1):
            is_here = counts == depth
            whole = is_here.all()
            chosen = slots if whole else as_array(slots)[is_here]
            for column, each in zip(self.layers[depth], values, strict=True):
                own = each if whole or each.ndim == 0 else each[is_here]
                writes.append(partial(column.__setitem__, chosen, own))
        grown = counts.item(0) + 1 if isinstance(slots, int) else counts + 1
        recount = partial(self.layer_count.__setitem__, slots, grown)
        commit(partial(self.mark, slots, POSED), *writes, recount)

    # ---- What a frame calls ----

    def settle(self) -> None:
        """Store queued transforms and pin new snapshots, so that `dirty` lists every change."""
        self.store_queued_transforms()
        if self.styles.has_new_snapshots():
            self.styles.pin_meshes(self._mark_members)

    def store_queued_transforms(self) -> None:
        if queued := self.queued_transforms:
            slots = np.fromiter(queued, np.intp, len(queued))
            self.mark(slots, MOVED)
            self.transform[slots] = np.frombuffer(b"".join(queued.values())).reshape(-1, 4, 4)
            queued.clear()

    def mark(self, slots: Selection, flags: int) -> None:
        self.changes |= flags
        if self.dirty.is_used:
            self.dirty.values[slots] |= flags
        else:
            self.dirty[slots] = flags

    def mark_clean(self, slots: slice | Ints) -> None:
        self.dirty[slots] = 0
        self.changes = 0

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    # ---- The steps of edits ----

    def _claim(self, count: int, object_count: int, style: Style) -> tuple[Ints, list[Step]]:
        """Ascending slots that hold every column's default, and the steps that take them."""
        slots, take_slots = self._free_slots.taking(count)
        self.reserve(slots.item(-1) + 1)
        style_id, now = self.styles.number(style), self.tick()
        run = slots.item(0) if count == 1 else as_run(slots)
        object_count += self.object_count

        def occupy() -> None:
            self.object_count = object_count
            self.born[run], self.style[run] = now, style_id
            self.mark(run, _EVERYTHING)

        return slots, [take_slots, occupy, *self.styles.recount(None, [(style_id, slots)])]

    def _releasing(self, slots: Ints, orphans: Restyling) -> list[Step]:
        self.store_queued_transforms()
        object_count = self.object_count - int(np.count_nonzero(self.is_object[slots]))
        by_slot: list[dict[int, Any]] = [self.hand_poses, self.user_data, self.crowds]
        keys = [self._keys_among(entries, slots) for entries in by_slot]
        run, now = as_run(slots), self.tick()
        had_leader = self.leader.is_used and bool((self.leader[run] != NO_SLOT).any())

        def release() -> None:
            for column in self.columns():
                column.reset(run)
            for entries, own in zip(by_slot, keys, strict=True):
                for slot in own:
                    entries.pop(slot, None)
            self.object_count = object_count
            if had_leader:
                self.leader_stamp = now
            self.mark(run, _EVERYTHING)

        return [*self._restyling(orphans, slots), release, self._free_slots.freeing(slots)]

    def _restyling(self, change: Restyling, removed: Ints) -> list[Step]:
        self.store_queued_transforms()
        joining = [(self.styles.number(style), slots) for slots, style in change.groups]
        leaving = self.style[np.concatenate([removed, *(slots for _, slots in joining)])]
        now = self.tick()

        def store() -> None:
            for style_id, slots in joining:
                self.mark(slots, _EVERYTHING)
                self.style[slots] = style_id
            if change.leaders:
                self.leader[change.leaders[0]], self.leader_stamp = change.leaders[1], now
            if change.transforms:
                self.transform[change.transforms[0]] = change.transforms[1]

        return [store, *self.styles.recount(leaving, joining)]

    def _moving(self, slots: slice | Ints, transforms: NDArray[Any]) -> list[Step]:
        self.store_queued_transforms()
        store = partial(self.transform.__setitem__, slots, transforms)
        return [partial(self.mark, slots, MOVED), store]

    def _mark_members(self, style_ids: Ints) -> None:
        members = self.styles.members(style_ids, self.style.values)
        # A posed object's box includes those of its meshes, if it has both.
        self.mark(members, MOVED | POSED * bool(self.styles.is_posed[style_ids].any()))

    @staticmethod
    def _keys_among(entries: dict[int, Any], slots: Selection) -> list[int]:
        if isinstance(slots, int):
            return [slots]
        chosen = as_array(slots) if entries else NO_SLOTS
        if len(chosen) <= len(entries):
            return [slot for slot in chosen.tolist() if slot in entries]
        keys = np.fromiter(entries, np.intp, len(entries))
        return list(keys[np.isin(keys, chosen)].tolist())


def _members(slots: Ints) -> Members:
    return Members(slots, as_run(slots) if is_ascending(slots) else slots)
