"""The occlusion test: is a box behind this frame's occluders in every pixel that it could touch?

docs/occlusion.md says why its margins are enough.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.rounding import OCCLUSION_DEPTH_ROUNDING
from renderer.culling.cull import Culled
from renderer.culling.footprints import DepthPyramid, Footprints, footprints
from renderer.culling.verdicts import Rejection, Verdict, part_keys
from renderer.frame.boxes import part_boxes
from renderer.frame.frame import Tested
from renderer.storage.slots import NO_SLOTS, is_among

#: In a key, in place of a part's number.
_WHOLE = (1 << 32) - 1
# A model that covers this share of the picture is also tested part by part, as a level would be.
_LARGE = 0.02


class OcclusionTest:
    """Made for what the other tests kept. Give it the occluders' depth, and then apply it."""

    def __init__(self, culled: Culled) -> None:
        frame, self._view, slots = culled.frame, culled.view, np.sort(culled.slots)
        styles, style_ids = frame.table.styles, frame.table.style[slots]
        camera, size = self._view.camera, self._view.viewport
        assert size
        keys = part_keys(slots, _WHOLE)
        prints = footprints(frame.boxes(slots), camera, size, styles.pixel_radius[style_ids])
        is_shown = np.ones(len(keys), bool)
        large = slots[styles.culls_parts[style_ids] & (prints.areas > _LARGE * size[0] * size[1])]
        if len(large):
            owners, numbers, rows, boxes = part_boxes(frame.world, large)
            own_keys = part_keys(large[owners], numbers)
            parts = footprints(boxes, camera, size, styles.pieces.pixel_radius[rows])
            is_own_shown = ~(styles.pieces.is_hidden[rows] | is_among(own_keys, culled.lost_parts))
            order = np.append(keys, own_keys).argsort()
            keys, is_shown = (
                np.append(keys, own_keys)[order],
                np.append(is_shown, is_own_shown)[order],
            )
            pairs: Iterable[Any] = zip(prints, parts, strict=True)
            prints = Footprints(*(np.concatenate(pair, axis=-1)[..., order] for pair in pairs))
        # Ascending, so that an object's parts come just before the object itself.
        self._keys, self._prints, self._is_shown = keys, prints, is_shown
        self._is_occluded: Bools = np.zeros(len(keys), bool)
        self._farthest: Floats = np.ones(len(keys))
        #: Ascending: the slots of the occluded objects, and the `part_keys` of the occluded parts.
        self.occluded = self.lost_parts = NO_SLOTS

    def areas(self, keys: Ints) -> Floats:
        """The pixels in each part's rectangle, or in its object's if it has none of its own."""
        return self._prints.areas[self._keys.searchsorted(keys)]

    def set_depth(self, depth: DepthPyramid) -> None:
        self._farthest = depth.farthest(self._prints).astype(np.float64)
        self._is_occluded = self._prints.depths > self._farthest + OCCLUSION_DEPTH_ROUNDING
        slots, is_part = self._keys >> 32, self._keys & _WHOLE != _WHOLE
        self.lost_parts = self._keys[is_part & self._is_occluded]
        with_visible_parts = slots[is_part & self._is_shown & ~self._is_occluded]
        without = np.setdiff1d(slots[is_part], with_visible_parts)
        self.occluded = np.union1d(slots[~is_part & self._is_occluded], without)

    def keep(self, slots: Ints) -> Ints:
        return slots[~is_among(slots, self.occluded)]

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        own = np.arange(*self._keys.searchsorted((slot << 32, slot + 1 << 32)))
        if part is not None:
            own = own[self._keys[own] & _WHOLE == part]
        elif slot not in self.occluded:
            return None
        if len(own := own[self._is_occluded[own] & self._is_shown[own]]) == 0:
            return None
        # The whole box if that was enough, or else the part that came closest to showing.
        is_whole = self._keys[own[-1]] & _WHOLE == _WHOLE
        gaps = self._prints.depths[own] - self._farthest[own]
        index = own[-1] if is_whole else own[gaps.argmin()]
        cover, box = (
            self._metres(index, each[index]) for each in (self._farthest, self._prints.depths)
        )
        return Rejection(Verdict.OCCLUDED, margin=box - cover, limit=cover)

    def _metres(self, index: int, window_depth: float) -> float:
        """How far in front of the eye a window depth is, in the middle of a footprint."""
        camera, prints = self._view.camera, self._prints
        middle = (prints.first[:, index] + prints.last[:, index] + 1) / self._view.viewport - 1
        point = np.array((*middle, 2 * window_depth - 1, 1)) @ np.linalg.inv(camera.projection)
        if point[3] == 0:
            return np.inf
        offset = point[:3] / point[3] @ np.linalg.inv(camera.view[:3, :3])
        return float(-offset @ camera.axes[2])
