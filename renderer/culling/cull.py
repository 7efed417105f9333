"""Culling one view of a frame: the list of tests, and what they kept."""

from time import perf_counter

import numpy as np

from meshcore.arrays import Ints
from meshcore.kernels.levels import Levels
from renderer.culling.distance import DistanceTest
from renderer.culling.frustum import FrustumTest, PartTest
from renderer.culling.level_memory import LevelMemory
from renderer.culling.levels import LevelTest
from renderer.culling.verdicts import CullTest
from renderer.culling.view import View
from renderer.frame.frame import Frame
from renderer.levels.viewpoint import Viewpoint
from renderer.storage.slots import NO_SLOTS


class Culled:
    """What a view keeps of a frame, and the tests that decided it."""

    __slots__ = (
        "frame",
        "level_test",
        "levels",
        "lost_parts",
        "posed_count",
        "seconds",
        "slots",
        "tests",
        "view",
    )

    def __init__(self, frame: Frame, view: View) -> None:
        self.frame, self.view = frame, view
        #: In no order.
        self.slots: Ints = NO_SLOTS
        #: The level of each of `slots`, or None if the scene has no levels of detail.
        self.levels: Levels | None = None
        #: Ascending `part_keys` of the parts of `slots` that are left out.
        self.lost_parts: Ints = NO_SLOTS
        #: In the order in which their reasons are preferred.
        self.tests: list[CullTest] = []
        self.level_test: LevelTest | None = None
        self.posed_count = frame.posed_count
        self.seconds = 0.0

    def apply(self, test: CullTest) -> None:
        """Run one more test. Its `keep` must preserve the order of the slots."""
        kept = test.keep(self.slots)
        if self.levels is not None and len(kept) < len(self.slots):
            self.levels = self.levels[np.isin(self.slots, kept)]
        self.slots = kept
        self.tests.append(test)

    def apply_distances(self) -> None:
        world = self.frame.world
        if world.min_distance.is_used or world.max_distance.is_used:
            self.apply(DistanceTest(self.frame, self.view))
            self.tests.reverse()  # a distance that the user set is the more useful reason

    def apply_levels(self, memory: LevelMemory) -> None:
        self.level_test = test = LevelTest(self.frame, memory)
        self.apply(test)
        self.levels = test.levels


def cull(frame: Frame, view: View, uses_frustum: bool = True, remembers: bool = True) -> Culled:
    """Hidden objects are not in the box index, so they meet no test.

    Without `remembers`, hysteresis chooses levels as usual, but this view leaves no trace on it.
    """
    start, world, styles = perf_counter(), frame.world, frame.table.styles
    culled, poses_before = Culled(frame, view), world.poses.count
    if uses_frustum:
        frustum_test = FrustumTest(frame, view)
        culled.slots, culled.tests = frustum_test.search(), [frustum_test]
    else:
        present = world.index.present()
        culled.slots = present[~np.isnan(world.index.rows[0].take(present))]  # less empty boxes
    culled.apply_distances()
    if uses_frustum and styles.culls_parts.is_used:
        culled.apply(part_test := PartTest(frame, view))
        culled.lost_parts = part_test.lost_parts
    if styles.has_levels.is_used:
        uses_sizes = styles.is_by_screen_size.is_used or styles.vanishing_switch.is_used
        culled.apply_levels(LevelMemory(world, Viewpoint(view.camera, uses_sizes), remembers))
    culled.posed_count += world.poses.count - poses_before
    culled.seconds = perf_counter() - start
    return culled
