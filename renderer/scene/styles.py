"""What objects have in common. Facts about styles are arrays, so a frame never loops over them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from meshcore import Bounds
from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from meshcore.geometry.rounding import GPU_ROUNDING
from renderer.scene.appearance import Appearance
from renderer.scene.assets import Asset, Assets, PinnedMesh
from renderer.scene.bounding import Bounding
from renderer.scene.lod import MAX_LEVELS, Lod
from renderer.scene.sources import LIVE, BoundsSource
from renderer.storage.atomic import Step, commit
from renderer.storage.columns import Column, ColumnSet
from renderer.storage.numbering import Numbering
from renderer.storage.ranges import RangeAllocator
from renderer.storage.slots import expanded

NO_STYLE = -1

_stamps = count(1)


class Style(NamedTuple):
    """An asset with a bounds source and an appearance."""

    bounding: Bounding
    appearance: Appearance

    @property
    def asset(self) -> Asset:
        return self.bounding.asset

    def hidden_pieces(self) -> list[bool]:
        """A part that is hidden by hand is hidden in every level that has one of its name."""
        pieces, chosen = self.asset.pieces, self.appearance.hidden_parts
        if chosen is None:
            return [bool(piece.part and piece.part.is_hidden) for piece in pieces]
        names = {part.name for number in chosen if (part := pieces[number].part)}
        return [
            number in chosen or bool(level != pieces[0].level and part and part.name in names)
            for number, (_, part, level) in enumerate(pieces)
        ]


class PieceRows(ColumnSet):
    """One row for each piece of each style."""

    def __init__(self) -> None:
        self.is_hidden = Column(bool)
        self.level = Column(np.uint8)
        self.pixel_radius = Column(np.float64)
        #: The part's box in the rest pose, for styles that cull their parts.
        self.rest_box = Column(np.float64, np.zeros(6))
        self.ranges = RangeAllocator()


class Styles(ColumnSet):
    """Numbers the styles in use, and drops each, and then its asset, with its last object."""

    def __init__(self) -> None:
        self.assets = Assets()
        self.pieces = PieceRows()
        self._styles = Numbering[Style]()
        self._ids: dict[Style, int] = {}
        self._boundings = weakref.WeakValueDictionary[tuple[Asset, BoundsSource], Bounding]()
        self._unpinned: set[weakref.ref[PinnedMesh]] = set()
        #: Changes whenever a style gains or loses objects.
        self.membership_stamp = 0

        #: Unique to a style although its number is reused; 0 in a free row.
        self.stamp = Column(np.int64)
        #: Changes whenever one of its meshes does.
        self.mesh_stamp = Column(np.int64)
        self.bounding_serial = Column(np.int64)
        self.member_count = Column(np.int32)
        #: Its members all lie between these two slots, which saves searching the whole table.
        self.span = Column(np.int32, (0, 0))
        self.first_piece = Column(np.int32)
        self.piece_count = Column(np.int32)

        #: In object space: the box of what is not posed, and how far a displacement reaches.
        self.box = Column(np.float64, np.zeros(6))
        self.reach = Column(np.float64, np.zeros(3))
        #: None stands for `Live()`.
        self.source = Column(object, None)
        #: The numbers of its hidden pieces, or None.
        self.hidden_pieces = Column(object, None)
        self.is_posed = Column(bool)
        self.is_billboard = Column(bool)
        self.is_all_hidden = Column(bool)
        self.culls_parts = Column(bool)
        self.shares_bounds = Column(bool)
        self.hides_with_leader = Column(bool)
        self.takes_leaders_pose = Column(bool)
        self.pixel_radius = Column(np.float64)

        self.has_levels = Column(bool)
        self.is_by_screen_size = Column(bool)
        #: Ascending distances, or the reciprocals of screen sizes.
        self.switches = Column(np.float64, np.full(MAX_LEVELS - 1, np.inf))
        self.hysteresis = Column(np.float64)
        self.min_screen_size = Column(np.float64)

    def __getitem__(self, style_id: int) -> Style:
        return self._styles.items[style_id]

    def style(self, asset: Asset, appearance: Appearance, source: BoundsSource) -> Style:
        """Raises if the three do not fit together. It changes nothing that objects can see."""
        if (bounding := self._boundings.get((asset, source))) is None:
            bounding = self._boundings[asset, source] = Bounding(asset, source)
        return Style(bounding, appearance)

    def number(self, style: Style) -> int:
        """A style's id. A new one has no members until the steps of `recount` are run."""
        if (style_id := self._ids.get(style)) is None:
            style_id = self._styles.next_free()
            self.reserve(style_id + 2)  # the last row stays blank, for `NO_STYLE`
            commit(*self._registration(style_id, style))
        return style_id

    def recount(self, leaving: Ints | None, joining: Iterable[tuple[int, Ints]]) -> list[Step]:
        """Steps for slots that leave the styles `leaving`, and for ascending ones that join."""
        counts: dict[int, int] = {}
        if leaving is not None:
            ids, numbers = np.unique(leaving, return_counts=True)
            counts = dict(
                zip(ids.tolist(), (self.member_count[ids] - numbers).tolist(), strict=True)
            )
        spans: dict[int, tuple[int, int]] = {}
        for style_id, slots in joining:
            before = counts.get(style_id, self.member_count.values.item(style_id))
            first, stop = slots.item(0), slots.item(-1) + 1
            if before:
                old = spans.get(style_id) or self.span[style_id].tolist()
                first, stop = min(first, old[0]), max(stop, old[1])
            counts[style_id], spans[style_id] = before + len(slots), (first, stop)

        def store() -> None:
            for style_id, span in spans.items():
                self.span[style_id] = span
            for style_id, members in counts.items():
                self.member_count[style_id] = members
                if members == 0:
                    self._drop(style_id)
            self.membership_stamp = next(_stamps)

        return [store]

    def piece_rows(self, style_ids: Ints) -> tuple[Ints, Ints, Ints]:
        """For each piece of these styles: its index into `style_ids`, its number, and its row."""
        counts = self.piece_count[style_ids]
        if (counts == 1).all():
            return (
                np.arange(len(counts)),
                np.zeros(len(counts), np.intp),
                self.first_piece[style_ids],
            )
        owners, numbers = expanded(counts)
        return owners, numbers, self.first_piece[style_ids][owners] + numbers

    def has_new_snapshots(self) -> bool:
        return bool(self.assets.changed or self._unpinned)

    def pin_meshes(self, mark: Callable[[Ints], None]) -> None:
        """Take the newest snapshot of each changed mesh, and `mark` the styles whose box changes.

        A mesh stays listed until all this is done, so an interruption cannot lose an update.
        """
        self._unpinned |= self.assets.changed.copy()
        self.assets.changed -= self._unpinned
        touched: set[int] = set()
        for reference in self._unpinned:
            if (mesh := reference()) is not None:
                mesh.pin()
                touched |= mesh.style_ids
        if touched:
            styles, ids = self._styles.items, np.fromiter(touched, np.intp, len(touched))
            rows = _mesh_boxes([styles[each].bounding.measure.meshes() for each in ids.tolist()])
            mark(ids[(rows != self.box[ids]).any(axis=1)])
            self.box[ids], self.mesh_stamp[ids] = rows, next(_stamps)
        self._unpinned.clear()

    def _registration(self, style_id: int, style: Style) -> list[Step]:
        bounding, appearance, asset = style.bounding, style.appearance, style.asset
        following, displacement = bounding.following, appearance.displacement
        radii = [appearance.pixel_radius(piece.mesh.snapshot.topology) for piece in asset.pieces]
        hidden, stamp = style.hidden_pieces(), next(_stamps)
        shares_bounds = bool(following and following.share_bounds)
        culls_parts = len(asset.pieces) > 1 and bounding.measure.has_part_boxes
        culls_parts &= not (shares_bounds or appearance.billboard or asset.lod)
        facts: list[tuple[Column, object]] = [
            (self.stamp, stamp),
            (self.mesh_stamp, stamp),
            (self.bounding_serial, bounding.serial),
            (self.piece_count, len(radii)),
            (self.box, _mesh_boxes([bounding.measure.meshes()])[0]),
            (self.is_posed, asset.posed is not None),
            (self.is_billboard, appearance.billboard),
            (self.is_all_hidden, bool(hidden) and all(hidden)),
            (self.culls_parts, culls_parts),
            (self.shares_bounds, shares_bounds),
            (self.hides_with_leader, bool(following and following.hide_with_leader)),
            (self.takes_leaders_pose, bounding.skeleton is not None),
            (self.pixel_radius, max(radii, default=0.0)),
        ]
        if any(hidden):
            facts.append((self.hidden_pieces, frozenset(np.flatnonzero(hidden).tolist())))
        if bounding.source != LIVE:
            facts.append((self.source, bounding.source))
        if displacement and bounding.covers_displacement:
            facts.append((self.reach, displacement.axis_limits * (1 + GPU_ROUNDING)))
        if asset.lod:
            facts += self._level_facts(asset.lod)

        pieces = self.pieces
        first = pieces.ranges.allocate(len(radii))
        pieces.reserve(pieces.ranges.end)
        facts.append((self.first_piece, first))
        # The rows are in no style's range yet, so they can be filled outside the commit.
        for row, (piece, radius) in enumerate(zip(asset.pieces, radii, strict=True), first):
            pieces.is_hidden[row], pieces.level[row] = hidden[row - first], piece.level
            pieces.pixel_radius[row] = radius
        if culls_parts:
            pieces.rest_box[first : first + len(radii)] = asset.rest.part_boxes[..., 0]

        def store() -> None:
            for column, value in facts:
                column[style_id] = value  # type: ignore[assignment]
            for mesh in asset.meshes:
                mesh.style_ids.add(style_id)
            self._ids[style] = style_id

        return [store, partial(self._styles.put, style_id, style)]

    def _level_facts(self, lod: Lod) -> list[tuple[Column, object]]:
        switches = np.full(MAX_LEVELS - 1, np.inf)
        switches[: len(lod.levels) - 1] = lod.distances or np.reciprocal(lod.screen_sizes or ())
        return [
            (self.has_levels, True),
            (self.is_by_screen_size, lod.screen_sizes is not None),
            (self.switches, switches),
            (self.hysteresis, lod.hysteresis),
            (self.min_screen_size, lod.min_screen_size),
        ]

    def _drop(self, style_id: int) -> None:
        """May be repeated. Piece rows are freed last, so they can leak but never be freed twice."""
        rows = self.first_piece.values.item(style_id), self.piece_count.values.item(style_id)
        if (style := self._styles.items.get(style_id)) is not None:
            self._ids.pop(style, None)
            for mesh in style.asset.meshes:
                mesh.style_ids.discard(style_id)
        self.piece_count.reset(style_id)
        for column in self.columns():
            column.reset(style_id)
        self._styles.drop(style_id)
        self.pieces.ranges.free(*rows)


def _mesh_boxes(each: list[Bounds]) -> Floats:
    """(N, 6): box rows, padded for the GPU. An empty box gives NaN."""
    low, high = np.array([(box.min, box.max) for box in each]).transpose(1, 2, 0)
    with np.errstate(invalid="ignore"):
        rows = boxes.from_corners(low, high)
    rows[3:] += GPU_ROUNDING * (np.abs(rows[:3]) + rows[3:])
    return rows.T
