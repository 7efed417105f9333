"""Choosing one level of detail for each object, from one measurement of all its levels."""

from typing import NamedTuple

import numpy as np

from meshcore.arrays import Floats, Ints
from renderer.camera import Camera
from renderer.culling.verdicts import Rejection, Verdict
from renderer.culling.view import View
from renderer.frame.frame import Frame, Tested
from renderer.scene.lod import Lod
from renderer.scene.styles import Styles
from renderer.storage.slots import NO_SLOTS


class LevelChoice(NamedTuple):
    """The level that an object has in one view, and what decided it."""

    #: 0 is the finest.
    level: int
    #: "distance", in metres, or "screen size", as a share of the view's height.
    by: str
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
        remoteness = self._remoteness(self._frame.boxes(slots), style_ids)
        band, last = styles.hysteresis[style_ids], world.last_level[slots]
        # A screen size that is a share past its switch is, as a remoteness, the reciprocal of that.
        is_by_size = styles.is_by_screen_size[style_ids]
        finest = _level(
            styles, style_ids, remoteness * np.where(is_by_size, 1 - band, 1 / (1 + band))
        )
        coarsest = _level(
            styles, style_ids, remoteness * np.where(is_by_size, 1 + band, 1 / (1 - band))
        )
        held = np.clip(np.maximum(last, 1) - 1, finest, coarsest)
        levels = np.where(last > 0, held, _level(styles, style_ids, remoteness))
        self._held = slots, levels
        world.last_level[slots] = levels + 1

    def keep(self, slots: Ints) -> Ints:
        styles, style_ids = self._frame.table.styles, self._frame.table.style.values.take(slots)
        if len(slots) and style_ids.min() == style_ids.max():
            style_ids = style_ids[:1]
        boxes = self._frame.boxes(slots)
        levels = _level(styles, style_ids, self._remoteness(boxes, style_ids))
        if styles.hysteresis.is_used:
            last = self._frame.world.last_level[slots]
            levels = np.where((styles.hysteresis[style_ids] > 0) & (last > 0), last - 1, levels)
        if styles.min_screen_size.is_used:
            is_kept = ~(screen_sizes(boxes, self._camera) < styles.min_screen_size[style_ids])
            slots, levels = slots[is_kept], levels[is_kept]
        self.levels = levels
        return slots

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        lod = self._frame.table.style_of(slot).asset.lod
        size = screen_sizes(tested.box, self._camera).item()
        if lod is None or not size < lod.min_screen_size:
            return None
        limit = lod.min_screen_size
        return Rejection(Verdict.TOO_SMALL, margin=limit - size, limit=limit)

    def choice(self, slot: int, tested: Tested, lod: Lod) -> LevelChoice:
        styles, style_ids = self._frame.table.styles, self._frame.table.style[np.array([slot])]
        remoteness = self._remoteness(tested.box, style_ids)
        level = plain = _level(styles, style_ids, remoteness).item()
        slots, levels = self._held
        if (index := int(slots.searchsorted(slot))) < len(slots) and slots[index] == slot:
            level = levels.item(index)
        if lod.screen_sizes is None:
            return LevelChoice(level, "distance", remoteness.item(), level != plain)
        size = screen_sizes(tested.box, self._camera).item()
        return LevelChoice(level, "screen size", size, level != plain)

    def _remoteness(self, boxes: Floats, style_ids: Ints) -> Floats:
        """(N,): each box's distance or the reciprocal of its screen size, as its style asks."""
        is_by_size = self._frame.table.styles.is_by_screen_size[style_ids]
        if not is_by_size.any():
            return _distances(boxes, self._camera)
        with np.errstate(divide="ignore"):
            by_size: Floats = 1 / screen_sizes(boxes, self._camera)
        if is_by_size.all():
            return by_size
        return np.where(is_by_size, by_size, _distances(boxes, self._camera))


def screen_sizes(boxes: Floats, camera: Camera) -> Floats:
    """(N,): each box's diagonal as a share of the view's height.

    In perspective it goes by the distance to the centre and not by depth, so that turning the
    camera changes no level.
    """
    clip = camera.view_projection
    radii = np.sqrt(np.einsum("in,in->n", boxes[3:], boxes[3:]))
    per_metre = float(np.linalg.norm(clip[:3, 3]))
    if per_metre == 0:
        return radii * float(np.linalg.norm(clip[:3, 1]) / abs(clip[3, 3]))
    # An off-centre view adds a multiple of the forward direction to clip y, which is no zoom.
    zoom = float(np.linalg.norm(np.cross(clip[:3, 1], clip[:3, 3]))) / per_metre**2
    offsets = boxes[:3] - camera.eye[:, None]
    distances = np.sqrt(np.einsum("in,in->n", offsets, offsets))
    sizes: Floats = radii * zoom / np.maximum(distances, 1e-200)
    return sizes


def _distances(boxes: Floats, camera: Camera) -> Floats:
    gaps = boxes[:3] - camera.eye[:, None]
    np.abs(gaps, out=gaps)
    gaps -= boxes[3:]
    np.maximum(gaps, 0.0, out=gaps)
    distances: Floats = np.sqrt(np.einsum("in,in->n", gaps, gaps))
    return distances


def _level(styles: Styles, style_ids: Ints, remoteness: Floats) -> np.typing.NDArray[np.uint8]:
    """How many of its style's switches each object is beyond. `style_ids` may be one for all."""
    levels = np.zeros(len(remoteness), np.uint8)
    for column in styles.switches.values.T:
        switches = column[style_ids]
        if not (switches < np.inf).any():
            break
        levels += remoteness > switches
    return levels
