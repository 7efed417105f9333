"""The street plan: square blocks, the lots on them, and a public square at the origin."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from app.demos.shapes import yaw_quaternions
from meshcore import compose
from meshcore.arrays import Bools, Floats

# Metres from the middle of a block.
BUILDING_LINE = 20.0
FOOTWAY = 21.7
FURNITURE_LINE = 23.0
KERB = 23.6
PARKING_LANE = 24.6
DRIVING_LANE = 26.8
#: From one block to the next.
PITCH = 56.0
KERB_HEIGHT = 0.14

_HOUSE_DEPTH = 10.5
_DOWNTOWN_RADIUS = 105.0


class Lots(NamedTuple):
    """Where N buildings stand. In its own space each is centred on the origin and faces +Z."""

    transforms: Floats
    width: Floats
    depth: Floats
    #: Whether its +X wall is on a street too.
    is_corner: Bools


class Plan:
    """`blocks_per_side` must be odd, so that the square is in the middle."""

    def __init__(self, blocks_per_side: int, random: np.random.Generator) -> None:
        if blocks_per_side < 3 or blocks_per_side % 2 == 0:
            raise ValueError(f"blocks_per_side must be odd and at least 3, not {blocks_per_side}")
        reach = blocks_per_side // 2
        # The square's row is shifted by half a block, so that an avenue leads to each side of it.
        places = [
            (x - 0.5 * (z != 0), 0, z)
            for z in range(-reach, reach + 1)
            for x in range(-reach, reach + 1)
            if (x, z) != (0, 0)
        ]
        #: (N, 3): the middle of each block, apart from the square.
        self.blocks: Floats = np.array(places) * PITCH
        #: From the origin to the edge of the city.
        self.radius = (reach + 1) * PITCH
        downtown = np.array([0, 0, -0.8 * self.radius])
        #: 1 at the heart of downtown, and 0 from its edge outward.
        centrality = 1 - np.linalg.norm(self.blocks - downtown, axis=1) / _DOWNTOWN_RADIUS / 1.5
        has_towers = (centrality > 0.2) & (np.abs(self.blocks[:, 2]) > 1.5 * PITCH)
        self.houses = _terraces(self.blocks[~has_towers], random)
        self.towers = _quarters(self.blocks[has_towers], random)
        self.tower_centrality: Floats = centrality[has_towers].repeat(4)


def around(centers: Floats, along: Floats | list[float], out: float, turn: float = 0.0) -> Floats:
    """(blocks * 4 * len(along), 4, 4): transforms on each side of each block, facing the street.

    They are `out` metres from its middle, and `along` metres from the middle of the side.
    """
    offsets = np.zeros((len(along), 3))
    offsets[:, 0], offsets[:, 2] = along, out
    on_one_side = compose(offsets, yaw_quaternions(np.radians(turn)))
    placed: Floats = on_one_side @ _sides(centers)[:, None]
    return placed.reshape(-1, 4, 4)


def _sides(centers: Floats) -> Floats:
    """(blocks * 4, 4, 4): each block's middle, turned to face each of its streets."""
    quarter_turns = np.tile(np.arange(4) * np.pi / 2, len(centers))
    return compose(centers.repeat(4, axis=0), yaw_quaternions(quarter_turns))


def _terraces(centers: Floats, random: np.random.Generator) -> Lots:
    """Each side of a block has two or three houses and then a corner house."""
    end = BUILDING_LINE - _HOUSE_DEPTH
    rows = []
    for side in range(4 * len(centers)):
        widths = random.uniform(1, 1.45, random.choice((2, 3), p=(0.3, 0.7)))
        edges = [-end, *(2 * end * widths.cumsum() / widths.sum() - end), BUILDING_LINE]
        rows += [(side, left, right) for left, right in pairwise(edges)]
    sides, left, right = np.array(rows).T
    is_corner = right == BUILDING_LINE
    depth = np.where(is_corner, _HOUSE_DEPTH, random.uniform(8, 9.5, len(rows)))
    setback = np.where(is_corner, 0, random.uniform(0, 0.35, len(rows)))
    middles = (left + right) / 2, 0 * left, BUILDING_LINE - setback - depth / 2
    transforms = compose(np.stack(middles, axis=1)) @ _sides(centers)[sides.astype(int)]
    return Lots(transforms, right - left, depth, is_corner)


def _quarters(centers: Floats, random: np.random.Generator) -> Lots:
    """Four towers to a block."""
    transforms = around(centers, [BUILDING_LINE / 2], BUILDING_LINE / 2)
    width, depth = random.uniform(0.78, 0.98, (2, len(transforms))) * BUILDING_LINE
    return Lots(transforms, width, depth, np.ones(len(transforms), bool))
