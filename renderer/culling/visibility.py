"""The answer of one cull."""

from functools import cached_property

import numpy as np

from meshcore.arrays import Bools, Ints, frozen
from renderer.culling.explanation import Explanation, explain
from renderer.culling.stage import CullResult
from renderer.scene.handles import Crowd, Handle, Thing, require_thing
from renderer.scene.world import World


class Visibility:
    """Which objects a cull kept. Later edits to the scene do not change the answer."""

    def __init__(self, world: World, result: CullResult) -> None:
        self._world = world
        self._result = result

    @property
    def visible_count(self) -> int:
        """Objects kept, counting each instance of a crowd."""
        return len(self._result.slots)

    @property
    def culled_count(self) -> int:
        """Objects left out for any reason: hidden, too near, too far or out of view."""
        return self._result.object_count - self.visible_count

    @property
    def posed_count(self) -> int:
        """How many poses the cull had to work out."""
        return self._result.posed_count

    def is_visible(self, thing: Thing | Crowd, part: int | str | None = None) -> bool:
        """Whether an object, or one part of a model, was kept. For a crowd: any instance."""
        slots = self._own(thing)._member_slots
        slots = slots[self._were_kept(slots)]
        if part is None:
            return len(slots) > 0
        drawn = np.ones(len(slots), bool)
        index = thing._model.part_index(part)
        for recipe in self._result.part_verdicts:
            if recipe.asset is thing._recipe.asset:
                drawn &= self._result.parts_drawn(recipe, slots)[index]
        return bool(drawn.any())

    def visible_indices(self, crowd: Crowd) -> Ints:
        """The instances of a crowd that were kept, in ascending order."""
        return frozen(np.flatnonzero(self._were_kept(self._own(crowd)._member_slots)))

    def explain(self, thing: Thing, part: int | str | None = None) -> Explanation:
        """Why an object, or one part of a model, is drawn or not. Worked out only when asked."""
        self._own(require_thing(thing))
        index = None if part is None else thing._model.part_index(part)
        return explain(self._world, self._result, thing, index)

    def _own(self, handle: Handle) -> Handle:
        if not isinstance(handle, Handle) or handle._world is not self._world:
            raise ValueError(f"{handle!r} is not in the scene that was culled")
        return handle

    def _were_kept(self, slots: Ints) -> Bools:
        is_kept = self._is_kept
        existed: Bools = self._world.table.born[slots] <= self._result.clock
        return existed & is_kept[np.minimum(slots, len(is_kept) - 1)]

    @cached_property
    def _is_kept(self) -> Bools:
        is_kept = np.zeros(self._world.table.capacity + 1, bool)
        is_kept[self._result.slots] = True
        return is_kept
