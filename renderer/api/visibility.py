"""The answer of one cull."""

from functools import cached_property

import numpy as np

from meshcore.arrays import Bools, Ints, frozen
from meshcore.kernels.levels import Levels
from renderer.api.explaining import explain
from renderer.api.handles import Crowd, Handle, Thing, require_thing, thing_at
from renderer.api.state import SceneState
from renderer.culling.cull import Culled
from renderer.culling.explanation import Explanation
from renderer.culling.verdicts import part_keys
from renderer.scene.assets import Asset
from renderer.storage.slots import is_among


class Visibility:
    """Which objects a cull kept. Later edits to the scene do not change the answer."""

    def __init__(self, state: SceneState, culled: Culled, casters: Ints | None = None) -> None:
        """Use `Scene.cull`, or `FrameStats.visibility`."""
        self._state = state
        self._culled = culled
        self._casters = casters

    @property
    def visible_count(self) -> int:
        """Objects kept, counting each instance of a crowd."""
        return len(self._culled.slots)

    @property
    def culled_count(self) -> int:
        """Objects left out for any reason: hidden, too near, too far, out of view or occluded."""
        return self._culled.frame.object_count - self.visible_count

    @property
    def posed_count(self) -> int:
        """How many poses the cull had to work out."""
        return self._culled.posed_count

    def things(self) -> list[Thing]:
        """The objects kept, instances of crowds included, less any removed since.

        It costs only as much as there are of them.
        """
        return [thing_at(self._state, slot) for slot in self._survivors().tolist()]

    def is_visible(self, thing: Thing | Crowd, part: int | str | None = None) -> bool:
        """Whether an object, or one part of a model, was kept. For a crowd: any instance.

        A part of a `Lod` was kept if the chosen level draws it, or something in its place.
        """
        slots = self._own(thing)._member_slots
        slots = slots[self._were_kept(slots)]
        if part is None:
            return len(slots) > 0
        return self._any_shows_part(slots, thing._style.asset, thing._model.part_index(part))

    def visible_indices(self, crowd: Crowd) -> Ints:
        """The instances of a crowd that were kept, in ascending order."""
        members = self._own(crowd)._members
        if not isinstance(members, slice):
            return frozen(np.flatnonzero(self._were_kept(crowd._member_slots)))
        own = self._kept[slice(*self._kept.searchsorted((members.start, members.stop)))]
        return frozen(own[self._existed(own)] - members.start)

    def level(self, thing: Thing) -> int | None:
        """The one level of a `Lod` that this view chose, where 0 is the finest.

        It is None below the smallest screen size, and 0 for an object without levels.
        """
        slot, culled = self._own(require_thing(thing))._slot, self._culled
        lod, test = thing._style.asset.lod, culled.level_test
        if lod is None:
            return 0
        if test is None or not self._existed(np.array([slot]))[0]:
            return None
        return test.level(slot, culled.frame.tested(slot))

    def explain(self, thing: Thing, part: int | str | None = None) -> Explanation:
        """Why an object, or one part of a model, was drawn or not. Worked out only when asked."""
        self._own(require_thing(thing))
        index = None if part is None else thing._model.part_index(part)
        return explain(self._culled, thing, index, self.is_visible(thing, part), self._casters)

    def _own(self, handle: Handle) -> Handle:
        if not isinstance(handle, Handle) or handle._state is not self._state:
            raise ValueError(f"{handle!r} is not in the scene that was culled")
        return handle

    @cached_property
    def _kept(self) -> Ints:
        return np.sort(self._culled.slots)

    @cached_property
    def _levels(self) -> Levels:
        """Of `_kept`."""
        slots, levels = self._culled.slots, self._culled.levels
        return np.zeros(len(slots), np.uint8) if levels is None else levels[slots.argsort()]

    def _survivors(self) -> Ints:
        return self._kept[self._existed(self._kept)]

    def _existed(self, slots: Ints) -> Bools:
        """Whether these slots hold the same objects as they did at the cull."""
        born = self._state.table.born[slots]
        existed: Bools = (born != 0) & (born <= self._culled.frame.clock)
        return existed

    def _were_kept(self, slots: Ints) -> Bools:
        return is_among(slots, self._kept) & self._existed(slots)

    def _any_shows_part(self, slots: Ints, asset: Asset, part: int) -> bool:
        """For kept objects of one asset."""
        slots = slots[~is_among(part_keys(slots, part), self._culled.lost_parts)]
        levels, frame = self._levels[self._kept.searchsorted(slots)], self._culled.frame
        if self._state.table.styles.pieces.is_hidden.is_used:
            pairs = zip(levels.tolist(), slots.tolist(), strict=True)
            cases = ((level, frame.tested(slot).hidden_pieces) for level, slot in pairs)
        else:
            cases = ((level, frozenset()) for level in np.unique(levels).tolist())
        return any(any(asset.shown_for(part, level, hidden)) for level, hidden in cases)
