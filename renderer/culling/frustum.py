"""The frustum test: of whole objects, and then of the parts of those that cross its edge."""

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.frustum import PLANE_NAMES
from meshcore.kernels.boxes import enclosed_boxes
from renderer.culling.verdicts import Rejection, Verdict, part_keys
from renderer.culling.view import View
from renderer.frame.boxes import part_boxes
from renderer.frame.frame import Frame, Tested
from renderer.storage.slots import NO_SLOTS

_NO_RADII: Floats = np.empty(0)


class FrustumTest:
    """It comes first, and asks the box index in place of testing a list of slots."""

    def __init__(self, frame: Frame, view: View) -> None:
        self._frame, self._view = frame, view
        self._kept = NO_SLOTS
        # The slots that were tested one by one, and the pixel radius that each had then.
        self._sized, self._radii = NO_SLOTS, _NO_RADII

    def search(self) -> Ints:
        index = self._frame.world.index
        self._kept = index.query(self._view.frustum())
        if len(sized := index.unindexed()):
            self._kept = np.append(self._kept, self._touching(sized))
        return self._kept

    def keep(self, slots: Ints) -> Ints:
        self._kept = self._touching(slots)
        return self._kept

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        if slot in self._kept:
            return None
        radius = self._radii[self._sized == slot].max(initial=0)
        return outside(self._view.frustum(radius).depths(tested.box)[:, 0])

    def _touching(self, slots: Ints) -> Ints:
        table = self._frame.table
        radii = table.styles.pixel_radius[table.style[slots]]
        self._sized, self._radii = slots, radii
        return slots.compress(_depths(self._view, self._frame.boxes(slots), radii).min(axis=0) >= 0)


class PartTest:
    """An object that is wholly in view needs no more tests, so only the rest are taken apart."""

    #: Ascending `part_keys` of the parts that are out of view.
    lost_parts = NO_SLOTS
    _keys = NO_SLOTS  # of the parts tested, ascending
    _depths: Floats = np.empty((6, 0))
    _is_hidden: Bools = np.empty(0, bool)

    def __init__(self, frame: Frame, view: View) -> None:
        self._frame, self._view = frame, view

    def keep(self, slots: Ints) -> Ints:
        frame, styles = self._frame, self._frame.table.styles
        candidates = slots[styles.culls_parts[frame.table.style[slots]]]
        inside = enclosed_boxes(self._view.frustum().weights, frame.world.index.rows, candidates)
        if len(inside) == len(candidates):
            return slots
        crossing = np.sort(candidates[np.isin(candidates, inside, invert=True, kind="table")])
        owners, numbers, rows, boxes = part_boxes(frame.world, crossing)
        self._keys = part_keys(crossing[owners], numbers)
        self._depths = _depths(self._view, boxes, styles.pieces.pixel_radius[rows])
        self._is_hidden = styles.pieces.is_hidden[rows]
        is_in_view = self._depths.min(axis=0) >= 0
        self.lost_parts = self._keys[~is_in_view]
        has_no_part_in_view = np.ones(len(crossing), bool)
        has_no_part_in_view[owners[is_in_view & ~self._is_hidden]] = False
        lost = crossing[has_no_part_in_view]
        return slots[np.isin(slots, lost, invert=True, kind="table")] if len(lost) else slots

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        own = slice(*self._keys.searchsorted((slot << 32, slot + 1 << 32)))
        depths = self._depths[:, own]
        if depths.size == 0:
            return None
        least = np.where(self._is_hidden[own], -np.inf, depths.min(axis=0))
        nearest = int(least.argmax()) if part is None else part
        if depths[:, nearest].min() >= 0:
            return None
        return outside(depths[:, nearest])._replace(nearest_part=nearest if part is None else None)


def _depths(view: View, boxes: Floats, pixel_radii: Floats) -> Floats:
    """(6, N): `Frustum.depths`, with each box tested against the frustum for its own radius."""
    depths = view.frustum().depths(boxes)
    if pixel_radii.any():
        for radius in np.unique(pixel_radii[pixel_radii > 0]).tolist():
            is_this_size = pixel_radii == radius
            depths[:, is_this_size] = view.frustum(radius).depths(boxes[:, is_this_size])
    return depths


def outside(depths: Floats) -> Rejection:
    """From one box's (6,) depths inside the planes."""
    plane = int(depths.argmin())
    return Rejection(Verdict.OUTSIDE, PLANE_NAMES[plane], max(-float(depths[plane]), 0.0))
