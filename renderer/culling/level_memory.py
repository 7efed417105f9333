"""Each object's level of detail in one view: remembered if it cannot have changed, or measured."""

import numpy as np

from meshcore.arrays import Ints
from meshcore.kernels.levels import LEVEL_BITS, Levels, choose_levels
from renderer.frame.world import World
from renderer.levels.members import BOXES_IN_CACHE, Members
from renderer.levels.tracker import Tracker
from renderer.levels.viewpoint import Viewpoint
from renderer.storage.slots import as_run, blocks

# These decide only how much is measured, and never which level is chosen.
_LEAST_SHARE_TRACKED = 0.02  # of the tree, that a view must show for tracking all of it to pay
_FEWEST_MEASURED_ROUGHLY = 1024


class LevelMemory:
    """One view's use of what the scene remembers. Without `remembers` it leaves no trace."""

    def __init__(self, world: World, viewpoint: Viewpoint, remembers: bool) -> None:
        self._world, self.viewpoint = world, viewpoint
        self._has_hysteresis = world.table.styles.has_hysteresis.is_used
        self._may_track, self._is_tracked = remembers, False
        # The index cannot say this later: the search for shadow casters may rebuild its tree.
        self._has_cleared = False
        #: With hysteresis, the choice for every slot. Keeping them all up to date, in view or not,
        #: means that culling cannot change a level.
        self.held = self._every_choice() if self._has_hysteresis and remembers else None

    def choices(self, slots: Ints) -> Levels:
        """A new array, for one or more slots."""
        if self.held is not None:
            return self.held.take(slots, mode="wrap")  # the quickest mode
        if (tracker := self._tracker()) is None:
            return self._exactly(slots)
        if self._may_track and len(slots) >= _LEAST_SHARE_TRACKED * len(tracker.members.kinds):
            self._may_track, self._is_tracked = False, self._track(tracker)
        if self._is_tracked:
            choices: Levels = self._world.level_choice.values.take(slots, mode="wrap")
            if not self._has_cleared:
                return choices
        elif len(slots) >= _FEWEST_MEASURED_ROUGHLY:
            choices = tracker.members.measure_roughly(slots, self.viewpoint, self._last(slots))
        else:
            return self._exactly(slots)
        if np.count_nonzero(choices) < len(slots):
            unknown = (choices == 0).nonzero()[0]
            choices[unknown] = self._exactly(slots.take(unknown))
        return choices

    def _track(self, tracker: Tracker) -> bool:
        """If that pays, update the choices of the tree's members, and clear all others."""
        choices = self._world.level_choice.writable()
        if not tracker.update(self.viewpoint, choices, is_required=False):
            return False
        if len(others := self._world.index.unclustered()):
            choices[as_run(others)], self._has_cleared = 0, True
        return True

    def _every_choice(self) -> Levels:
        """A hidden object is not in the index, so it keeps the level that it had."""
        choices: Levels = self._world.level_choice.writable()
        if tracker := self._tracker():
            tracker.update(self.viewpoint, choices, is_required=True)
        for block in blocks(self._world.index.unclustered(), BOXES_IN_CACHE):
            run = as_run(block)
            choices[run] = self._exactly(run)
        return choices.copy()

    def _tracker(self) -> Tracker | None:
        """That of the tree, if there is one. A new tree gets a new one."""
        world, tree = self._world, self._world.index.tree()
        if tree is None:
            world.level_tracker = None
        elif world.level_tracker is None or world.level_tracker.members.tree is not tree:
            rules, kinds = world.table.styles.level_rules(), world.table.style.values
            world.level_tracker = Tracker(Members(world.index, tree, rules, kinds))
        return world.level_tracker

    def _last(self, slots: slice | Ints) -> Levels | None:
        return self._world.level_choice[slots] & LEVEL_BITS if self._has_hysteresis else None

    def _exactly(self, slots: slice | Ints) -> Levels:
        index, table, viewpoint = self._world.index, self._world.table, self.viewpoint
        boxes = index.rows[:6, slots].copy() if isinstance(slots, slice) else index.boxes(slots)
        rules, kinds, last = table.styles.level_rules(), table.style_ids(slots), self._last(slots)
        return choose_levels(boxes, viewpoint.eye, viewpoint.lens, rules, kinds, last)
