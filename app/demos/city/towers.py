"""Downtown: towers that step back as they rise."""

import numpy as np

from app.demos.city.panels import Panels
from app.demos.city.plan import Lots
from app.demos.city.quads import EVERY_LEVEL, FAR, NEAR, NOT_FAR, Quads
from app.demos.solids import linear
from meshcore import DynamicMesh
from meshcore.arrays import Floats

_STONE = linear(0xE6DCCB, 0xCFD8E2, 0xB4C6DA, 0xE3C8B0, 0x9DB4CE, 0xF0EBE2)
_GLASS = linear(0x6F9CC4, 0x5F86B0, 0x7FB0C2, 0x7D93B8)
_ROOF = linear(0x8E97A3)
_STOREY = 3.6
#: Each tier's top, as a share of the height, and its width, as a share of the lot's.
_TIERS = (0.68, 1.0), (0.9, 0.78), (1.0, 0.52)


def tower_meshes(
    lots: Lots, centrality: Floats, random: np.random.Generator
) -> list[tuple[DynamicMesh, ...]]:
    """Each tower's levels of detail, finest first. `centrality`, up to 1, makes it taller."""
    count, quads = len(lots.width), Quads(len(lots.width))
    if count == 0:
        return []
    height = 34 + 130 * centrality * random.uniform(0.45, 1, count) ** 2
    stone, glass = random.choice(_STONE, count), random.choice(_GLASS, count)
    has_piers, bay = random.random(count) < 0.5, random.uniform(2.4, 3.8, count)

    bottom = np.zeros(count)
    for top_share, width_share in _TIERS:
        top = np.maximum(height * top_share * random.uniform(0.9, 1.1, count), bottom + 5)
        walls = Panels.walls(lots.width * width_share, lots.depth * width_share, bottom, top)
        quads.flat(EVERY_LEVEL, walls, stone, foot=0.8)
        quads.lid(EVERY_LEVEL, walls, _ROOF)
        glazed = walls.grown(-0.8, -0.9)
        ribbons = glazed.of(~has_piers).rows(_STOREY).grown(0.0, -0.65)
        quads.flat(EVERY_LEVEL, ribbons, glass, 0.15)
        piered = glazed.of(has_piers)
        strips = piered.columns(bay[piered.owner]).grown(-0.45, 0.0)
        quads.flat(FAR, strips, glass, 0.15, foot=0.6)
        quads.flat(NOT_FAR, strips.rows(_STOREY).grown(0.0, -0.25), glass, 0.1, foot=0.75)
        quads.flat(NEAR, ribbons.columns(bay[ribbons.owner]).middle(0.14), stone, 0.2)
        bottom = top

    masts = Panels.walls(np.full(count, 0.7), np.full(count, 0.7), bottom, bottom + height / 7)
    quads.flat(EVERY_LEVEL, masts.of(random.random(count) < 0.3), stone)
    return quads.meshes()
