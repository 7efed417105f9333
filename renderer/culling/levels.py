"""Choosing one level of detail for each object, from one measurement of all its levels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Ints
from meshcore.kernels.boxes import squared_gaps, squared_ranges
from renderer.camera import Camera
from renderer.culling.verdicts import Rejection, Verdict
from renderer.culling.view import View
from renderer.frame.frame import Frame, Tested
from renderer.scene.lod import Lod
from renderer.scene.styles import Styles
from renderer.storage.slots import NO_SLOTS

_FIRST = np.zeros(1, np.intp)  # the slots of one box on its own


class LevelChoice(NamedTuple):
    """The level that an object has in one view, and what decided it."""

    #: 0 is the finest.
    level: int
    #: "distance", in metres, or "screen size", as a share of the view's height.
    by: str
    #: That distance or size.
    measured: float
    #: Whether hysteresis held it at this level, although `measured` alone would pick another.
    is_held: bool


class LevelTest:
    """Picks levels, and leaves out what is below its smallest size."""

    def __init__(self, frame: Frame, view: View) -> None:
        self._frame, self._camera = frame, view.camera
        self._held = NO_SLOTS, np.empty(0, np.uint8)  # ascending slots, and their levels
        #: The level of each slot that `keep` returned.
        self.levels = np.empty(0, np.uint8)

    def update_hysteresis(self) -> None:
        """For every object that has it, in view or not, so that culling cannot change a level."""
        world, styles = self._frame.world, self._frame.table.styles
        slots = world.index.present()
        slots = slots[styles.hysteresis[self._frame.table.style[slots]] > 0]
        style_ids = self._frame.table.style[slots]
        squares = self._squared_remoteness(world.index.rows, slots, style_ids)
        band, last = styles.hysteresis[style_ids], world.last_level[slots]
        # A screen size that is a share past its switch is, as a remoteness, the reciprocal of that.
        is_by_size = styles.is_by_screen_size[style_ids]
        nearer = np.where(is_by_size, 1 - band, 1 / (1 + band))
        farther = np.where(is_by_size, 1 + band, 1 / (1 - band))
        finest, coarsest = (_level(styles, style_ids, squares * by**2) for by in (nearer, farther))
        held = np.clip(np.maximum(last, 1) - 1, finest, coarsest)
        levels = np.where(last > 0, held, _level(styles, style_ids, squares))
        self._held = slots, levels
        world.last_level[slots] = levels + 1

    def keep(self, slots: Ints) -> Ints:
        if len(slots) == 0:
            return slots
        frame, styles = self._frame, self._frame.table.styles
        style_ids, rows = frame.table.style_ids(slots), frame.world.index.rows
        levels = _level(styles, style_ids, self._squared_remoteness(rows, slots, style_ids))
        if styles.hysteresis.is_used:
            last = frame.world.last_level[slots]
            levels = np.where((styles.hysteresis[style_ids] > 0) & (last > 0), last - 1, levels)
        if styles.min_screen_size.is_used:
            is_kept = ~(screen_sizes(rows, slots, self._camera) < styles.min_screen_size[style_ids])
            slots, levels = slots[is_kept], levels[is_kept]
        self.levels = levels
        return slots

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        lod = self._frame.table.style_of(slot).asset.lod
        size = screen_sizes(tested.box, _FIRST, self._camera).item()
        if lod is None or not size < lod.min_screen_size:
            return None
        limit = lod.min_screen_size
        return Rejection(Verdict.TOO_SMALL, margin=limit - size, limit=limit)

    def choice(self, slot: int, tested: Tested, lod: Lod) -> LevelChoice:
        styles, style_ids = self._frame.table.styles, self._frame.table.style[np.array([slot])]
        square = self._squared_remoteness(tested.box, _FIRST, style_ids)
        level = plain = _level(styles, style_ids, square).item()
        slots, levels = self._held
        if (index := int(slots.searchsorted(slot))) < len(slots) and slots[index] == slot:
            level = levels.item(index)
        if lod.screen_sizes is None:
            return LevelChoice(level, "distance", math.sqrt(square.item()), level != plain)
        size = screen_sizes(tested.box, _FIRST, self._camera).item()
        return LevelChoice(level, "screen size", size, level != plain)

    def _squared_remoteness(self, boxes: Floats, slots: Ints, style_ids: Ints) -> Floats:
        """(N,): each box's distance or the reciprocal of its screen size, as its style asks.

        It is left squared, which saves a square root for each object.
        """
        is_by_size, camera = self._frame.table.styles.is_by_screen_size[style_ids], self._camera
        by_size_count = np.count_nonzero(is_by_size)
        if by_size_count == 0:
            return squared_gaps(boxes, slots, camera.eye)
        by_size = _inverse_square_sizes(boxes, slots, camera)
        if by_size_count == len(style_ids):
            return by_size
        return np.where(is_by_size, by_size, squared_gaps(boxes, slots, camera.eye))


def screen_sizes(boxes: Floats, slots: Ints, camera: Camera) -> Floats:
    """(N,): the diagonal of each of `boxes[:6, slots]` as a share of the view's height.

    In perspective it goes by the distance to the centre and not by depth, so that turning the
    camera changes no level.
    """
    return 1 / np.sqrt(np.maximum(_inverse_square_sizes(boxes, slots, camera), 1e-300))


def _inverse_square_sizes(boxes: Floats, slots: Ints, camera: Camera) -> Floats:
    _, (a, b, c, _), _, (x, y, z, w) = camera.view_projection.T.tolist()  # clip y and clip w
    if (per_metre := math.hypot(x, y, z)) == 0:
        width, height, depth = boxes[3:6].take(slots, axis=1) * (math.hypot(a, b, c) / w)
        with np.errstate(divide="ignore", over="ignore"):
            squares: Floats = 1 / (width * width + height * height + depth * depth)
        return squares
    # An off-centre view adds a multiple of the forward direction to clip y, which is no zoom.
    zoom = math.hypot(b * z - c * y, c * x - a * z, a * y - b * x) / per_metre**2
    squares = squared_ranges(boxes, slots, camera.eye)
    squares *= zoom**-2
    return squares


def _level(styles: Styles, style_ids: Ints, squares: Floats) -> NDArray[np.uint8]:
    """How many of its style's switches each object is beyond. `style_ids` may be one for all."""
    levels = np.zeros(len(squares), np.uint8)
    if len(style_ids) == 1:
        for switch in styles.switches[style_ids.item()].tolist():
            if switch < math.inf:
                levels += (squares > switch * switch).view(np.uint8)
        return levels
    for column in styles.switches.values.T:
        switches = column[style_ids]
        if not (switches < np.inf).any():
            break
        levels += squares > switches * switches
    return levels
