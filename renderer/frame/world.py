"""What `prepare` works out from the table, and keeps from one frame to the next."""

from enum import IntEnum

import numpy as np

from meshcore.arrays import Floats, Ints
from renderer.frame.history import History, Rows
from renderer.frame.poses import PoseBuffer
from renderer.levels.tracker import Tracker
from renderer.scene.table import Table
from renderer.scene.table_columns import NO_SLOT
from renderer.spatial.index import BoxIndex
from renderer.storage.columns import Column, ColumnSet


class Hiding(IntEnum):
    SHOWN = 0
    HIDDEN = 1
    WITH_LEADER = 2
    EVERY_PART = 3


class World(ColumnSet):
    """Its columns are by slot, like the table's."""

    def __init__(self) -> None:
        self.table = Table()
        self.poses = PoseBuffer(self.table)
        self.index = BoxIndex()
        self.history = History()

        #: The source's box in object space, for posed objects and those that share a leader's.
        self.own_box = Column(np.float64, np.zeros(6))
        #: A follower's transform into the world.
        self.follower_transform = Column(np.float64, np.zeros((4, 3)))
        #: The slot whose transform carries the box, for an object that shares a leader's bounds.
        self.box_carrier = Column(np.int32, NO_SLOT)
        #: The table's clock when the slot's box was last worked out.
        self.refreshed = Column(np.int64)
        #: What `culling.level_memory` keeps.
        self.level_choice = Column(np.uint8)
        self.level_tracker: Tracker | None = None

        # Settings as they stand in this frame, leaders and overrides taken into account.
        self.hiding = Column(np.uint8, Hiding.SHOWN)
        self.min_distance = Column(np.float64)
        self.max_distance = Column(np.float64, np.inf)
        self.source = Column(object, None)
        self.hidden_pieces = Column(object, None)

        #: Those that follow a leader: first those whose leader follows none, and so on.
        self.followers_by_depth: list[Ints] = []
        self.leader_stamp = 0

    def grow(self, capacity: int) -> None:
        self.index.reserve(capacity)
        self.poses.grow(capacity)
        super().grow(capacity)

    def transforms(self, slots: Ints) -> Floats:
        """(4, 3, N): from object space into the world. A copy."""
        transforms = self.table.transform.take(slots)
        if self.followers_by_depth:
            follows = (self.table.leader[slots] != NO_SLOT).nonzero()[0]
            transforms[..., follows] = self.follower_transform[slots[follows]].transpose(1, 2, 0)
        return transforms

    def tested_rows(self, slots: Ints) -> Rows:
        """All that the culling tests read of these slots, in the order of `frame.Tested`."""
        settings = (
            self.hiding,
            self.min_distance,
            self.max_distance,
            self.source,
            self.hidden_pieces,
        )
        return self.index.boxes(slots).T, *(
            column[slots] if column.is_used else np.broadcast_to(column.default, len(slots))
            for column in settings
        )
