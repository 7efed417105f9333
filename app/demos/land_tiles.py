"""Chooses which of the land's two million triangles to index: those of the tiles in view."""

import numpy as np
from numpy.typing import NDArray

from meshcore import Bounds, compose
from meshcore.arrays import Floats32, Ints
from renderer import Camera, Scene

_CELLS_PER_TILE = 27
# A tile is indexed in strips this many cells wide, so that a row of vertices is still in the vertex
# cache when the next row uses it again.
_CELLS_PER_STRIP = 9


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

    def triangles(self, tiles: Ints) -> NDArray[np.uint32]:
        """(T, 3): the indices that draw these tiles."""
        row = len(self._rows)
        cells = np.arange(_CELLS_PER_TILE)
        by_strip = (row * cells[:, None] + cells).reshape(_CELLS_PER_TILE, -1, _CELLS_PER_STRIP)
        one_tile = by_strip.swapaxes(0, 1)[..., None] + (0, row, 1, 1, row, row + 1)
        first_vertices = (row * self._starts[:, None] + self._starts).ravel()[tiles]
        indices = first_vertices.astype(np.uint32)[:, None] + one_tile.astype(np.uint32).ravel()
        return indices.reshape(-1, 3)
