"""Culling shadow casters: against the view's volume swept toward the sun, never the view itself."""

from typing import NamedTuple

import numpy as np

from meshcore import Frustum
from meshcore.arrays import Ints
from renderer.culling.cascades import Cascades
from renderer.culling.cull import Culled
from renderer.culling.distance import DistanceTest
from renderer.culling.levels import LevelTest


class Casters(NamedTuple):
    #: Every caster, with the level that the main view gives it.
    culled: Culled
    #: For each cascade, the ascending slots to draw into it.
    by_cascade: list[Ints]


def cull_casters(main: Culled, cascades: Cascades, tests_volume: bool) -> Casters:
    """Hiding, draw distances and levels apply just as they do in the `main` view."""
    frame, world, table = main.frame, main.frame.world, main.frame.table
    slots = world.index.present()
    if tests_volume:
        slots = world.index.query(Frustum(cascades.outer_planes))
        slots = np.sort(np.append(slots, world.index.unindexed()))
    slots = slots[table.casts_shadow[slots] & (table.styles.piece_count[table.style[slots]] > 0)]
    is_inside = np.ones((len(cascades.each), len(slots)), bool)
    if tests_volume:
        boxes = frame.boxes(slots)
        is_inside[:] = [Frustum(cascade.planes).touches(boxes) for cascade in cascades.each]

    casters = Culled(frame, main.view)
    casters.slots = slots[is_inside.any(axis=0)]
    if world.min_distance.is_used or world.max_distance.is_used:
        casters.apply(DistanceTest(frame, main.view))
    if table.styles.has_levels.is_used:
        casters.apply(level_test := LevelTest(frame, main.view))
        casters.levels = level_test.levels
    return Casters(casters, [slots[each] for each in is_inside])
