"""What objects have in common. Facts about styles are arrays, so a frame never loops over them."""

from typing import Any, NamedTuple

import numpy as np

from meshcore import Bounds
from meshcore.arrays import Ints
from meshcore.geometry.bounds import corners_of
from meshcore.geometry.rounding import GPU_ROUNDING
from meshcore.kernels.levels import LevelRules
from renderer.scene.appearance import Appearance
from renderer.scene.assets import Asset
from renderer.scene.bounding import Bounding
from renderer.scene.lod import MAX_LEVELS, Lod
from renderer.scene.sources import LIVE
from renderer.storage.columns import Column, ColumnSet
from renderer.storage.ranges import RangeAllocator
from renderer.storage.slots import expanded

#: Columns, each with the value that a style has in it.
Facts = list[tuple[Column, Any]]


class Style(NamedTuple):
    """An asset with a bounds source and an appearance."""

    bounding: Bounding
    appearance: Appearance

    @property
    def asset(self) -> Asset:
        return self.bounding.asset

    def hidden_pieces(self) -> list[bool]:
        """A coarser level's part is hidden and shown with the parts that it stands for.

        Hiding all of the finest level hides every level, whatever their parts are called.
        """
        asset, chosen = self.asset, self.appearance.hidden_parts
        by_file = [bool(piece.part and piece.part.is_hidden) for piece in asset.pieces]
        if asset.model is None or not (chosen or any(by_file)):
            return by_file
        at_first = {number for number in range(len(asset.model.parts)) if by_file[number]}
        hidden = at_first if chosen is None else chosen
        finest = {number for number, piece in enumerate(asset.pieces) if piece.level == 0}
        if finest and finest <= hidden:
            return [True] * len(by_file)
        shown_by_hand = at_first - hidden

        def is_hidden(number: int) -> bool:
            originals = asset.originals(number)
            if originals and originals <= hidden:
                return True
            return by_file[number] and shown_by_hand.isdisjoint(originals)

        return [is_hidden(number) for number in range(len(by_file))]


class PieceRows(ColumnSet):
    """One row for each piece of each style."""

    def __init__(self) -> None:
        self.is_hidden = Column(bool)
        self.level = Column(np.uint8)
        self.pixel_radius = Column(np.float64)
        #: The part's box in the rest pose, for styles that cull their parts.
        self.rest_box = Column(np.float64, np.zeros(6))
        self.ranges = RangeAllocator()


class StyleFacts(ColumnSet):
    """One row for each style. `Styles` fills and clears them."""

    def __init__(self) -> None:
        self.pieces = PieceRows()

        #: Unique to a style although its number is reused; 0 in a free row.
        self.stamp = Column(np.int64)
        #: Changes whenever one of its meshes does.
        self.mesh_stamp = Column(np.int64)
        self.bounding_serial = Column(np.int64)
        self.member_count = Column(np.int32)
        #: Its members all lie between these two slots, which saves searching the whole table.
        self.span = Column(np.int32, (0, 0))
        self.first_piece = Column(np.intp)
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
        #: These four are as `LevelRules` describes them.
        self.switches = Column(np.float64, np.full((MAX_LEVELS + 1, MAX_LEVELS - 1), np.inf))
        self.most_switches = 0
        self.is_by_screen_size = Column(bool)
        self.vanishing_switch = Column(np.float64, np.inf)
        self.has_hysteresis = Column(bool)
        #: One bit for each level whose pieces are all hidden.
        self.hidden_levels = Column(np.uint8)

    def piece_rows(self, style_ids: Ints) -> tuple[Ints, Ints, Ints]:
        """For each piece of these styles: its index into `style_ids`, its number, and its row."""
        counts = self.piece_count[style_ids]
        if np.count_nonzero(counts != 1) == 0:
            count = len(counts)
            return np.arange(count), np.zeros(count, np.intp), self.first_piece[style_ids]
        owners, numbers = expanded(counts)
        return owners, numbers, self.first_piece[style_ids][owners] + numbers

    def level_rules(self) -> LevelRules:
        by_size, vanishing = self.is_by_screen_size, self.vanishing_switch
        return LevelRules(
            self.switches.values,
            self.most_switches,
            by_size.values if by_size.is_used else None,
            vanishing.values if vanishing.is_used else None,
        )

    def fills(self, style_id: int, run: slice) -> bool:
        """True only if every slot of `run` has this style. It is, for a crowd added in one go."""
        first, stop = self.span.values[style_id].tolist()
        is_solid = self.member_count.values.item(style_id) == stop - first
        return bool(is_solid and first <= run.start and run.stop <= stop)

    def members(self, style_ids: Ints, style_of_slot: Ints) -> Ints:
        """The slots that have these styles, each once, in no order."""
        first, stop = self.span[style_ids].T
        is_single = stop - first == 1
        members: Ints = first[is_single]
        if is_single.all():
            return members
        span = slice(first[~is_single].min(), stop[~is_single].max())
        is_chosen = np.zeros(self.capacity, bool)
        is_chosen[style_ids[~is_single]] = True
        return np.append(members, span.start + is_chosen[style_of_slot[span]].nonzero()[0])

    def _facts_of(self, style: Style) -> Facts:
        """For a new style. This also takes and fills its rows of `pieces`."""
        bounding, appearance, asset = style.bounding, style.appearance, style.asset
        following, displacement = bounding.following, appearance.displacement
        radii = [appearance.pixel_radius(piece.mesh.snapshot.topology) for piece in asset.pieces]
        hidden = style.hidden_pieces()
        shares_bounds = bool(following and following.share_bounds)
        culls_parts = len(asset.pieces) > 1 and bounding.measure.has_part_boxes
        culls_parts &= not (shares_bounds or appearance.billboard or asset.lod)
        facts: Facts = [
            (self.bounding_serial, bounding.serial),
            (self.piece_count, len(radii)),
            (self.box, mesh_box(bounding.measure.meshes())),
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
            numbers = frozenset(np.flatnonzero(hidden).tolist())
            facts.append((self.hidden_pieces, numbers))
            if asset.lod:
                bits = sum(1 << level for level in asset.levels_within(numbers))
                facts.append((self.hidden_levels, bits))
        if bounding.source is not LIVE and bounding.source != LIVE:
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
        return facts

    def _level_facts(self, lod: Lod) -> Facts:
        self.most_switches = max(self.most_switches, len(lod.levels) - 1)
        switches = np.full(MAX_LEVELS - 1, np.inf)
        switches[: len(lod.levels) - 1] = lod.distances or np.reciprocal(lod.screen_sizes or ())
        more, less = 1 + lod.hysteresis, 1 - lod.hysteresis
        # The reciprocal of a screen size moves by the reciprocal of that share.
        outward, inward = (more, less) if lod.screen_sizes is None else (1 / less, 1 / more)
        is_passed = np.tri(MAX_LEVELS, MAX_LEVELS - 1, -1, bool)  # by each level, of each switch
        moved = switches * np.where(is_passed, inward, outward)
        return [
            (self.has_levels, True),
            (self.is_by_screen_size, lod.screen_sizes is not None),
            (self.switches, np.vstack((switches, moved))),
            (self.has_hysteresis, lod.hysteresis > 0),
            (self.vanishing_switch, 1 / lod.min_screen_size if lod.min_screen_size else np.inf),
        ]


def mesh_box(bounds: Bounds) -> tuple[float, ...]:
    """A box row, padded for the GPU, or NaN if it is empty. Plain floats are quickest for one."""
    (x0, y0, z0), (x1, y1, z1) = corners_of(bounds).tolist()
    x, y, z = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
    width, height, depth = (x1 - x0) / 2, (y1 - y0) / 2, (z1 - z0) / 2
    width += GPU_ROUNDING * (abs(x) + width)
    height += GPU_ROUNDING * (abs(y) + height)
    depth += GPU_ROUNDING * (abs(z) + depth)
    return x, y, z, width, height, depth
