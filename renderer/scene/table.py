"""Every object in a scene is one row, its *slot*, in a table of arrays."""

import numpy as np

from meshcore import Pose
from meshcore.arrays import Ints
from meshcore.model.model import REST
from renderer.scene.columns import Column, Transforms
from renderer.scene.slots import Selection

#: In the clip column: the pose is not a moment of one clip, and is in `Table.custom_poses`.
CUSTOM = -2
NO_SLOT = -1


class Table:
    """The columns, which slots are taken, and which have changed since the last cull."""

    def __init__(self) -> None:
        #: Into the world.
        self.transform = Transforms()
        #: An index into the scene's `Recipes`.
        self.recipe = Column(np.int32, -1)
        #: False for free slots, and for the slot in which a crowd keeps its shared settings.
        self.is_object = Column(bool)
        self.in_crowd = Column(bool)
        self.hidden = Column(bool)
        self.tint = Column(np.float32, (1, 1, 1))

        self.clip = Column(np.int32, REST)
        self.time = Column(np.float64)
        self.custom_poses: dict[int, Pose] = {}

        self.min_distance = Column(np.float64)
        self.max_distance = Column(np.float64, np.inf)
        self.never_distance_cull = Column(bool)
        self.negative_extension = Column(np.float64, (0, 0, 0))
        self.positive_extension = Column(np.float64, (0, 0, 0))
        self.bounds_scale = Column(np.float64, 1)
        #: The box from the bounds source, in object space, where objects of a recipe can differ.
        self.own_box = Column(np.float64, np.zeros(6))

        self.leader = Column(np.int32, NO_SLOT)
        self.is_leader = Column(bool)
        #: A follower's own transform, from which `transform` is worked out.
        self.leader_offset = Column(np.float64, np.eye(4))

        #: Readings of `clock`: when the slot was taken, and when its bounds were last refreshed.
        self.born = Column(np.int64)
        self.refreshed = Column(np.int64)
        #: Whether the world box is out of date, and whether `own_box` is too.
        self.is_moved = Column(bool)
        self.is_reshaped = Column(bool)

        self._columns = [value for value in vars(self).values() if isinstance(value, Column)]
        self.clock = 0
        self.capacity = 0
        self.object_count = 0
        self.has_changes = False
        self._free: Ints = np.empty(0, np.intp)  # a stack, with the lowest slots on top at first
        self._free_count = 0

    def allocate(self, count: int) -> Ints:
        """Take `count` slots, in ascending order, holding every column's default."""
        if count > self._free_count:
            self._grow(count - self._free_count)
        self._free_count -= count
        slots = np.sort(self._free[self._free_count : self._free_count + count]).astype(np.intp)
        self.clock += 1
        self.born[slots] = self.clock
        return slots

    def release(self, slots: Ints) -> None:
        self.forget_custom_poses(slots)
        self.transform.reset(slots)
        for column in self._columns:
            column.reset(slots)
        self._free[self._free_count : self._free_count + len(slots)] = slots[::-1]
        self._free_count += len(slots)
        self.mark_moved(slots)

    def copy_settings(self, source: int, slots: Ints) -> None:
        for column in self._columns:
            if column.is_used and column is not self.born:
                column[slots] = column[source]

    def forget_custom_poses(self, slots: Selection) -> None:
        if self.custom_poses:
            chosen = np.arange(slots.start, slots.stop) if isinstance(slots, slice) else slots
            for slot in np.extract(self.clip[slots] == CUSTOM, chosen).tolist():
                del self.custom_poses[slot]

    def mark_moved(self, slots: Selection) -> None:
        self.is_moved[slots] = self.has_changes = True

    def mark_reshaped(self, slots: Selection) -> None:
        self.is_reshaped[slots] = True
        self.mark_moved(slots)

    def _grow(self, needed: int) -> None:
        # Growing by an eighth keeps adding cheap on average without doubling the memory.
        capacity = self.capacity + max(needed, self.capacity // 8, 64)
        self.transform.grow(capacity)
        for column in self._columns:
            column.grow(capacity)
        free = np.empty(capacity, np.int32)
        added = capacity - self.capacity
        free[:added] = np.arange(capacity - 1, self.capacity - 1, -1)
        free[added : added + self._free_count] = self._free[: self._free_count]
        self._free, self._free_count, self.capacity = free, self._free_count + added, capacity
