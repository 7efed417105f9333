"""Chooses the land's triangles: those of the tiles in view, and fewer for the far ones."""

from functools import cache
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from meshcore import Bounds, compose
from meshcore.arrays import Bools, Floats32, Ints
from renderer import Camera, Scene

_CELLS_PER_TILE = 27
# A tile is indexed in strips this many cells wide, so that a row of vertices is still in the vertex
# cache when the next row uses it again.
_CELLS_PER_STRIP = 9
# A far tile uses every third vertex. From this many metres, that is less than 8 pixels in 720.
_COARSE_STEP, _COARSE_DISTANCE = 3, 80.0


class LandTiles:
    """`rows` is the land's (N, N, 3) vertices, which it may go on editing. 27 must divide N - 1."""

    def __init__(self, rows: Floats32) -> None:
        self._rows = rows
        self._count = (len(rows) - 1) // _CELLS_PER_TILE
        self._starts = np.arange(self._count) * _CELLS_PER_TILE
        self._low, self._high = np.zeros((2, self._count, self._count, 3))
        # Each tile is a unit box, stretched by its transform: culled, but never drawn.
        self._scene = Scene()
        self._boxes = self._scene.add_many(Bounds((0, 0, 0), (1, 1, 1)), np.empty((0, 4, 4)))
        self.measure(0, len(rows))

    def measure(self, top: int, bottom: int) -> None:
        """Bound again the tiles that hold any of these rows of vertices."""
        first = max(top - 1, 0) // _CELLS_PER_TILE
        for number, start in enumerate(self._starts[first:], first):
            if start >= bottom:
                break
            band = self._rows[start : start + _CELLS_PER_TILE + 1]
            for corners, pick in ((self._low, np.minimum), (self._high, np.maximum)):
                columns = pick.reduce(band)
                shared = columns[self._starts + _CELLS_PER_TILE]  # with the next tile
                corners[number] = pick(pick.reduceat(columns, self._starts), shared)
        low, high = self._low.reshape(-1, 3), self._high.reshape(-1, 3)
        self._boxes.set_transforms(compose(low, scale=high - low))

    def in_view(self, camera: Camera) -> Ints:
        return self._scene.cull(camera).visible_indices(self._boxes)

    def are_far(self, tiles: Ints, camera: Camera) -> Bools:
        low, high = self._low.reshape(-1, 3)[tiles], self._high.reshape(-1, 3)[tiles]
        gaps = np.clip(camera.eye, low, high) - camera.eye
        are_far: Bools = np.linalg.norm(gaps, axis=1) > _COARSE_DISTANCE
        return are_far

    def triangles(self, fine: Ints, coarse: Ints) -> NDArray[np.uint32]:
        """(T, 3): the indices that draw some tiles in full, and others coarsely."""
        row = len(self._rows)
        first_vertices = (row * self._starts[:, None] + self._starts).astype(np.uint32).ravel()
        blocks = [
            first_vertices[tiles, None] + pattern.astype(np.uint32).ravel()
            for tiles, pattern in ((fine, _fine_tile(row)), (coarse, _coarse_tile(row)))
        ]
        return np.concatenate(blocks, axis=None).reshape(-1, 3)


def _fine_tile(row: int) -> Ints:
    """The first tile's indices, if each row of the land has `row` vertices."""
    cells = np.arange(_CELLS_PER_TILE)
    by_strip = (row * cells[:, None] + cells).reshape(_CELLS_PER_TILE, -1, _CELLS_PER_STRIP)
    indices: Ints = by_strip.swapaxes(0, 1)[..., None] + (0, row, 1, 1, row, row + 1)
    return indices


@cache
def _coarse_tile(row: int) -> Ints:
    """It keeps every vertex of the tile's edge, so that no crack opens beside a fine tile."""
    step, triangles = _COARSE_STEP, []
    for z, x in product(range(0, _CELLS_PER_TILE, step), repeat=2):
        around = [
            *((x, z + n) for n in range(step)),
            *((x + n, z + step) for n in range(step)),
            *((x + step, z + step - n) for n in range(step)),
            *((x + step - n, z) for n in range(step)),
        ]
        kept = [
            point
            for number, point in enumerate(around)
            if number % step == 0 or {0, _CELLS_PER_TILE} & set(point)
        ]
        # A fan from the corner nearest the tile's middle, which is never on its edge.
        apex = int(np.abs(np.array(kept) - _CELLS_PER_TILE / 2).sum(axis=1).argmin())
        first, *rim = np.roll(np.array(kept) @ (1, row), -apex).tolist()
        triangles += [(first, *pair) for pair in pairwise(rim)]
    return np.array(triangles)
