"""Measuring the objects in one BVH. Their boxes and kinds cannot change while they are in it.

The tree's float32 boxes are quick to read, since neighbours share cache lines. A box that float32
puts too close to a switch to call must be measured again in float64.
"""

import math

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry.rounding import ROUGH_LEVEL_ROUNDING
from meshcore.kernels.levels import LEVEL_BITS, Lens, LevelRules, Levels, choose_levels
from renderer.levels.viewpoint import Viewpoint
from renderer.spatial.clusters import Clusters
from renderer.spatial.index import BoxIndex
from renderer.storage.slots import NO_SLOTS, blocks

BOXES_IN_CACHE = 8192
_LONGEST_ROUGH = 1e18  # float32 cannot square much more


class Members:
    """Wherever `choices` are passed in, they are by slot."""

    def __init__(self, index: BoxIndex, tree: Clusters, rules: LevelRules, kinds: Ints) -> None:
        """`kinds` is by slot."""
        self.index, self.tree = index, tree
        self.rules, self._rough_rules = rules, rules.in_float32()
        #: In the tree's order. One that has been removed has no kind, and any will do for it.
        self.kinds = np.maximum(kinds.take(tree.members), 0)
        self._short_kinds = self.kinds.astype(np.min_scalar_type(self.kinds.max()))  # for the cache
        self._only_kind = self.kinds[:1] if (self.kinds == self.kinds[0]).all() else None

    def split(self, entries: Ints) -> tuple[Ints, Ints]:
        """The switch that each of a survey's entries stands for, and the member's place."""
        numbers = entries // len(self.kinds)
        return numbers, entries - numbers * len(self.kinds)

    def relative(self, eye: Floats, lens: Lens | None) -> tuple[Floats, float]:
        """The eye from the tree's middle, and by how much float32 can misjudge a switch from it."""
        offset, reach = self.tree.relative(eye)
        reach += lens.standoff if lens else 0
        return offset, ROUGH_LEVEL_ROUNDING * reach if reach < _LONGEST_ROUGH else math.inf

    def measure_roughly(self, slots: Ints, viewpoint: Viewpoint, last: Levels | None) -> Levels:
        """A choice for each of one or more slots, or 0 where it must be measured in float64."""
        places, lens = self.tree.places(slots).astype(np.intp), viewpoint.lens
        # Usually none is missing, and `argmin` is the quickest way to find that out.
        missing = (places < 0).nonzero()[0] if places.item(places.argmin()) < 0 else NO_SLOTS
        offset, tolerance = self.relative(viewpoint.eye, lens)
        if 2 * len(missing) > len(slots) or tolerance == math.inf:
            return np.zeros(len(slots), np.uint8)
        boxes = self.tree.boxes[:6].take(places, axis=1, mode="wrap")  # the quickest mode
        if (kinds := self._only_kind) is None:
            kinds = self._short_kinds.take(places, mode="wrap").astype(np.intp)
        choices = choose_levels(boxes, offset, lens, self._rough_rules, kinds, last, tolerance)
        if len(missing):
            choices[missing] = 0
        return choices

    def update_all(self, viewpoint: Viewpoint, choices: Levels) -> None:
        for slots in blocks(self.tree.members[self.tree.boxes[3] >= 0], BOXES_IN_CACHE):
            last = choices.take(slots) & np.uint8(LEVEL_BITS)
            new = self.measure_roughly(slots, viewpoint, last)
            if len(unsure := (new == 0).nonzero()[0]):
                new[unsure] = self._measure_exactly(slots[unsure], viewpoint, last[unsure])
            choices[slots] = new

    def _measure_exactly(self, slots: Ints, viewpoint: Viewpoint, last: Levels) -> Levels:
        boxes, kinds = self.index.boxes(slots), self.kinds.take(self.tree.places(slots))
        return choose_levels(boxes, viewpoint.eye, viewpoint.lens, self.rules, kinds, last)
