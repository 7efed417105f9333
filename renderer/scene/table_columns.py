"""What the table holds of each object. `table.py` has every edit to it."""

from typing import Any, NamedTuple

import numpy as np

from meshcore import Pose
from meshcore.arrays import Ints
from meshcore.model.model import REST
from renderer.scene.style_facts import Style
from renderer.scene.styles import NO_STYLE, Styles
from renderer.storage.columns import Column, ColumnSet, Transforms
from renderer.storage.slots import are_equal, distinct

NO_SLOT = -1
MAX_LAYERS = 8
# Reading the styles of this many takes no longer than finding their least and greatest.
_FEW_SLOTS = 2048


class Members(NamedTuple):
    """A crowd's instances in order, and the same as a slice if they are in one run."""

    slots: Ints
    run: slice | Ints


class LayerColumns(NamedTuple):
    clip: Column
    time: Column
    weight: Column
    under: Column


class TableColumns(ColumnSet):
    def __init__(self) -> None:
        self.styles = Styles()
        self.style = Column(np.intp, NO_STYLE)
        #: Into the world, or into the leader's space. Call `store_queued_transforms` to read it.
        self.transform = Transforms()
        #: False for free slots, and for the slot in which a crowd keeps its shared settings.
        self.is_object = Column(bool)
        #: For an instance of a crowd, the slot that holds the crowd's shared settings.
        self.crowd = Column(np.int32, NO_SLOT)
        #: The clock when the slot was taken, which tells a handle whether it is still its own.
        self.born = Column(np.int64)
        self.dirty = Column(np.uint8)

        self.hidden = Column(bool)
        self.casts_shadow = Column(bool, True)
        self.blend_order = Column(np.float64)
        self.tint = Column(np.float32, (1, 1, 1))
        self.min_distance = Column(np.float64)
        self.max_distance = Column(np.float64, np.inf)
        self.never_distance_cull = Column(bool)
        self.negative_extension = Column(np.float64, (0, 0, 0))
        self.positive_extension = Column(np.float64, (0, 0, 0))
        self.bounds_scale = Column(np.float64, 1)
        self.leader = Column(np.int32, NO_SLOT)

        #: `NO_SINGLE_CLIP` here means that the pose is in `hand_poses`.
        self.clip = Column(np.intp, REST)
        self.time = Column(np.float64)
        self.layer_count = Column(np.uint8)
        self.layers = [
            LayerColumns(*(Column(kind) for kind in (np.int32, np.float64, np.float64, np.int32)))
            for _ in range(MAX_LAYERS)
        ]

        self.hand_poses: dict[int, Pose] = {}
        self.user_data: dict[int, Any] = {}
        #: By the slot of their shared settings.
        self.crowds: dict[int, Members] = {}
        #: Single transforms wait here as float64 bytes, to be stored in one step.
        self.queued_transforms: dict[int, bytes] = {}

    def columns(self) -> list[Column | Transforms]:
        return [*super().columns(), *(column for layer in self.layers for column in layer)]

    def style_of(self, slot: int) -> Style:
        return self.styles[self.style.values.item(slot)]

    def instance_ids(self, slots: Ints) -> Ints:
        """Each object's index in its crowd, or else its rank among single objects of its style."""
        by_slot, crowds = np.zeros(self.capacity, np.intp), self.crowd.take(slots)
        for crowd in distinct(crowds[crowds != NO_SLOT]).tolist():
            members = self.crowds[crowd]
            by_slot[members.run] = np.arange(len(members.slots))
        if len(style_ids := distinct(self.style.take(slots[crowds == NO_SLOT]))):
            peers = self.styles.members(style_ids, self.style.values)
            peers = peers[self.is_object.take(peers) & (self.crowd.take(peers) == NO_SLOT)]
            peers = peers[np.lexsort((peers, self.style.take(peers)))]
            styles = self.style.take(peers)
            by_slot[peers] = np.arange(len(peers)) - styles.searchsorted(styles)
        return by_slot.take(slots)

    def style_ids(self, slots: slice | Ints) -> Ints:
        """The style of each of one or more slots, or just the one if they all have it."""
        style = self.style.values
        if isinstance(slots, slice):
            first = style[slots.start : slots.start + 1]
            if slots.stop - slots.start == 1 or self.styles.fills(first.item(0), slots):
                return first
            ids: Ints = style[slots]
        else:
            if len(slots) > _FEW_SLOTS and style.item(slots.item(0)) == style.item(slots.item(-1)):
                # `argmin` and `argmax` cost less to call than `min` and `max`.
                span = slice(slots.item(slots.argmin()), slots.item(slots.argmax()) + 1)
                if self.styles.fills(style.item(span.start), span):
                    return style[span][:1]
            ids = self.style.take(slots)
        return ids[:1] if are_equal(ids) else ids
