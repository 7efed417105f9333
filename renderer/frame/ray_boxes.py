"""Which objects a ray may meet, from boxes that always hold their geometry.

The scene's box index serves for most. An object with an unsafe bounds source may stick out of its
box there, and one with lines or points is not indexed, so these get live boxes in a second index.
It is brought up to date only when a ray is cast.
"""

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from renderer.frame.poses import PosedObjects, batch_size
from renderer.frame.world import Hiding, World
from renderer.scene.measures import LiveMeasure, WholeClipMeasure
from renderer.scene.style_facts import Style
from renderer.spatial.index import BoxIndex
from renderer.storage.slots import NO_SLOTS, as_run, blocks, grouped

# Where rays find the objects of a style.
_NOWHERE, _SCENE_INDEX, _LIVE_INDEX = range(3)


class RayBoxes:
    """Each stamp here is stored after the work that it stands for, so an interruption is safe."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._membership_stamp = 0
        self._style_stamps = np.zeros(0, np.int64)
        self._index_of_style = np.zeros(0, np.uint8)

        self._live = BoxIndex()
        self._live_slots = self._live_styles = NO_SLOTS
        self._clock = 0  # the table's, when the live boxes were last worked out
        self._mesh_stamp = 0  # the newest among `_live_styles` then

    def along(self, origin: Floats, direction: Floats, max_distance: float) -> tuple[Ints, Floats]:
        """The slots whose boxes the ray enters, and where. The world must have been prepared."""
        table = self._world.table
        if self._membership_stamp != table.styles.membership_stamp:
            self._sort_styles()
        slots, entries = self._world.index.along_ray(origin, direction, max_distance)
        is_served = self._index_of_style[table.style[slots]] == _SCENE_INDEX
        slots, entries = slots[is_served], entries[is_served]
        if len(self._live_slots):
            self._refresh_live_boxes()
            more, their_entries = self._live.along_ray(origin, direction, max_distance)
            slots, entries = np.append(slots, more), np.append(entries, their_entries)
        return slots, entries

    def _sort_styles(self) -> None:
        table, styles = self._world.table, self._world.table.styles
        stamps = styles.stamp.values * (styles.member_count.values > 0)
        known, indices = np.zeros_like(stamps), np.zeros(len(stamps), np.uint8)
        known[: len(self._style_stamps)] = self._style_stamps
        indices[: len(self._index_of_style)] = self._index_of_style
        for style_id in (stamps != known).nonzero()[0].tolist():
            indices[style_id] = _index_for(styles[style_id]) if stamps[style_id] else _NOWHERE
        self._index_of_style, self._style_stamps = indices, stamps

        is_live = indices == _LIVE_INDEX
        self._live_styles = is_live.nonzero()[0]
        if len(self._live_styles) or len(self._live_slots):
            is_member = is_live[table.style.values] & table.is_object.values
            self._live.reserve(table.capacity)
            self._file(self._live_slots[~is_member[self._live_slots]], are_objects=False)
            self._live_slots = is_member.nonzero()[0]
        self._membership_stamp = styles.membership_stamp

    def _refresh_live_boxes(self) -> None:
        world, table, styles = self._world, self._world.table, self._world.table.styles
        # A fixed box stays as it is when its mesh changes, so the frame does not mark the object.
        mesh_stamp = int(styles.mesh_stamp[self._live_styles].max())
        if (self._clock, self._mesh_stamp) == (table.clock, mesh_stamp):
            return
        slots = self._live_slots
        is_stale = world.refreshed[slots] > self._clock
        is_stale |= styles.mesh_stamp[table.style[slots]] > self._mesh_stamp
        stale = slots[is_stale]
        shown = stale[world.hiding[stale] == Hiding.SHOWN]
        if len(shown):
            local = np.empty((6, len(shown)))
            serials = styles.bounding_serial[table.style[shown]]
            for _, members in grouped(np.arange(len(shown)), serials):
                local[:, members] = _live_boxes(world, shown[members])
            self._live.rows[:6, shown] = boxes.transformed(local, world.transforms(shown))
        self._file(stale, are_objects=True)
        self._clock, self._mesh_stamp = table.clock, mesh_stamp

    def _file(self, slots: Ints, are_objects: bool) -> None:
        is_present = (self._world.hiding[slots] == Hiding.SHOWN) & are_objects
        self._live.moved(as_run(slots))
        self._live.set_states(as_run(slots), is_present, np.zeros(len(slots), bool))


def has_safe_box(style: Style) -> bool:
    """Whether its box provably holds its geometry. A user's source may only say that it does."""
    bounding = style.bounding
    if bounding.following and bounding.following.share_bounds:
        return False
    return type(bounding.measure) in (LiveMeasure, WholeClipMeasure)


def solid_pieces(style: Style) -> list[int]:
    """The numbers of the pieces that stop a ray: the finest level's triangles, unless hidden."""
    if style.appearance.displacement or style.appearance.billboard:
        return []
    pieces = enumerate(zip(style.asset.pieces, style.hidden_pieces(), strict=True))
    return [
        number
        for number, (piece, is_hidden) in pieces
        if piece.level == 0 and not is_hidden and piece.mesh.snapshot.topology == "triangles"
    ]


def _index_for(style: Style) -> int:
    if not solid_pieces(style):
        return _NOWHERE
    is_indexed = all(piece.mesh.snapshot.topology == "triangles" for piece in style.asset.pieces)
    return _SCENE_INDEX if is_indexed and has_safe_box(style) else _LIVE_INDEX


def _live_boxes(world: World, slots: Ints) -> Floats:
    """(6, N or 1): in object space, around the finest level of objects of one asset."""
    asset = world.table.style_of(slots.item(0)).asset
    if any(piece.level == 0 and piece.part is None for piece in asset.pieces):
        return boxes.from_bounds(asset.mesh_bounds())
    found, size = [], batch_size(asset)
    for block in blocks(slots, size):
        box = LiveMeasure(asset).whole(PosedObjects(world.table, world.poses, asset, block))
        found.append(np.broadcast_to(box, (6, len(block))))
        if len(slots) > size:
            world.poses.forget_if_large(asset)
    return np.concatenate(found, axis=1)
