"""Choosing one level of detail for each object, from one measurement of all its levels."""

from typing import NamedTuple

import numpy as np

from meshcore.arrays import Ints
from meshcore.geometry.boxes import distance_range
from meshcore.kernels.levels import LEVEL_BITS, TOO_SMALL, Levels, choose_levels
from renderer.culling.level_memory import LevelMemory
from renderer.culling.verdicts import Rejection, Verdict
from renderer.frame.frame import Frame, Tested
from renderer.scene.lod import Lod

_ONE = np.array(1, np.uint8)  # NumPy takes a microsecond to convert a plain number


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
    """Picks levels, and leaves out what is below its smallest size or has a hidden level."""

    #: The level of each slot that `keep` returned.
    levels: Levels = np.empty(0, np.uint8)

    def __init__(self, frame: Frame, memory: LevelMemory) -> None:
        self._frame, self.memory = frame, memory

    def keep(self, slots: Ints) -> Ints:
        if len(slots) == 0:
            return slots
        table, choices = self._frame.table, self.memory.choices(slots)
        # `argmax` of bytes takes half the time of `max`.
        if table.styles.vanishing_switch.is_used and choices.item(choices.argmax()) >= TOO_SMALL:
            kept = (choices < TOO_SMALL).nonzero()[0]
            slots, choices = slots.take(kept), choices.take(kept)
        self.levels = np.subtract(choices, _ONE, out=choices)
        if table.styles.hidden_levels.is_used:
            is_shown = table.styles.hidden_levels[table.style[slots]] >> self.levels & 1 == 0
            slots, self.levels = slots[is_shown], self.levels[is_shown]
        return slots

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        asset = self._frame.table.style_of(slot).asset
        if asset.lod is None:
            return None
        if (level := self.level(slot, tested)) is None:
            size, limit = self.memory.viewpoint.screen_size(tested.box), asset.lod.min_screen_size
            return Rejection(Verdict.TOO_SMALL, margin=max(limit - size, 0.0), limit=limit)
        if level in asset.levels_within(tested.hidden_pieces):
            return Rejection(Verdict.HIDDEN, hidden_by="its level")
        if part is not None and not any(asset.shown_for(part, level, tested.hidden_pieces)):
            return Rejection(Verdict.HIDDEN, hidden_by="not in its level")
        return None

    def level(self, slot: int, tested: Tested) -> int | None:
        """None below the smallest screen size."""
        plain = self._plain_choice(slot, tested)
        return None if plain >= TOO_SMALL else self._held_level(slot, tested, plain)

    def choice(self, slot: int, tested: Tested, lod: Lod) -> LevelChoice:
        viewpoint, plain = self.memory.viewpoint, self._plain_choice(slot, tested)
        level = self._held_level(slot, tested, plain)
        is_held = level != (plain & LEVEL_BITS) - 1
        if lod.screen_sizes is None:
            nearest, _ = distance_range(tested.box, viewpoint.eye)
            return LevelChoice(level, "distance", nearest.item(), is_held)
        return LevelChoice(level, "screen size", viewpoint.screen_size(tested.box), is_held)

    def _held_level(self, slot: int, tested: Tested, plain: int) -> int:
        """The level that hysteresis holds, or else that of the `plain` choice."""
        held = self.memory.held
        choice = plain if held is None or tested.hiding else int(held.item(slot))
        return (choice & LEVEL_BITS) - 1

    def _plain_choice(self, slot: int, tested: Tested) -> int:
        """Without hysteresis."""
        table, eye, lens = self._frame.table, self.memory.viewpoint.eye, self.memory.viewpoint.lens
        rules, style_ids = table.styles.level_rules(), table.style[slot : slot + 1]
        return int(choose_levels(tested.box.copy(), eye, lens, rules, style_ids).item())
