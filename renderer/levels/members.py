"""Measuring the objects in one BVH. Their boxes and kinds cannot change while they are in it.

The tree's float32 boxes are quick to read, since neighbours share cache lines. A box that float32
puts too close to a switch to call must be measured again in float64.
"""

import math

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.rounding import ROUGH_LEVEL_ROUNDING
from meshcore.kernels.levels import LEVEL_BITS, Lens, LevelRules, Levels, choose_levels
from renderer.levels.viewpoint import Viewpoint
from renderer.spatial.clusters import FAN_OUT, Clusters, children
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
        #: In the tree's order. Few bytes each keep more of them in cache.
        self.kinds = kinds.take(tree.members).astype(np.min_scalar_type(len(rules.switches)))
        self._only_kind = self.kinds[:1] if (self.kinds == self.kinds[0]).all() else None

    def kinds_of(self, slots: Ints) -> Ints:
        return self.kinds.take(self.tree.places(slots)).astype(np.intp)

    def relative(self, eye: Floats, lens: Lens) -> tuple[Floats, float]:
        """The eye from the tree's middle, and by how much float32 can misjudge a switch from it."""
        offset, reach = self.tree.relative(eye)
        reach += lens.standoff
        return offset, ROUGH_LEVEL_ROUNDING * reach if reach < _LONGEST_ROUGH else math.inf

    def measure_roughly(
        self, slots: Ints, viewpoint: Viewpoint, last: Levels | None
    ) -> tuple[Levels, Bools] | None:
        """A choice for each of one or more slots, and whether it must be measured again.

        None if most of them are not in the tree.
        """
        places, lens = self.tree.places(slots).astype(np.intp), viewpoint.lens
        # Usually none is missing, and `argmin` is the quickest way to find that out.
        missing = (places < 0).nonzero()[0] if places.item(places.argmin()) < 0 else NO_SLOTS
        if 2 * len(missing) > len(slots):
            return None
        boxes = self.tree.boxes[:6].take(places, axis=1, mode="wrap")  # the quickest mode
        kinds = self.kinds.take(places, mode="wrap") if self._only_kind is None else self._only_kind
        offset, tolerance = self.relative(viewpoint.eye, lens)
        chosen = choose_levels(boxes, offset, lens, self._rough_rules, kinds.astype(np.intp), last)
        is_unsure = chosen.clearances <= tolerance
        if len(missing):
            is_unsure[missing] = True
        return chosen.choices, is_unsure

    def update_roughly(
        self, leaves: Ints, offset: Floats, lens: Lens, margin: float, choices: Levels
    ) -> Ints:
        """Update the members of `leaves`, for an eye at `offset` from the tree's middle.

        Those within `margin` of a switch are left as they are, and returned.
        """
        near = [NO_SLOTS]
        for block in blocks(leaves, BOXES_IN_CACHE // FAN_OUT):
            slots, boxes = children(self.tree.members, block), children(self.tree.boxes[:6], block)
            kinds = children(self.kinds, block) if self._only_kind is None else self._only_kind
            is_member, old = boxes[3] >= 0, choices.take(slots)
            last = old & np.uint8(LEVEL_BITS)
            new, clearances = choose_levels(
                boxes, offset, lens, self._rough_rules, kinds.astype(np.intp), last
            )
            is_clear = clearances > margin
            changed = (is_member & is_clear & (new != old)).nonzero()[0]
            choices[slots.take(changed)] = new.take(changed)
            near.append(slots.compress(is_member & ~is_clear))
        return np.concatenate(near)

    def update_exactly(self, slots: Ints, viewpoint: Viewpoint, choices: Levels) -> None:
        eye, lens = viewpoint.eye, viewpoint.lens
        for block in blocks(slots, BOXES_IN_CACHE):
            boxes, kinds = self.index.boxes(block), self.kinds_of(block)
            last = choices.take(block) & np.uint8(LEVEL_BITS)
            choices[block] = choose_levels(boxes, eye, lens, self.rules, kinds, last).choices
