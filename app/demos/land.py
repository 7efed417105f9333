"""A million-vertex height field, and the brush that edits it."""

import numpy as np
from numpy.typing import ArrayLike

from app.demos.land_tiles import LandTiles
from meshcore import DynamicMesh
from meshcore.arrays import Floats, Ints
from renderer import Camera

ROW = 1000  # vertices along each side
SIDE = 200.0  # metres
_CELL = SIDE / (ROW - 1)

_TALLEST = 60.0  # metres, up or down
_COLORS_BY_HEIGHT = {
    -5.0: (0.02, 0.12, 0.3),
    -2.2: (0.06, 0.3, 0.45),
    -1.8: (0.5, 0.44, 0.26),
    -0.8: (0.17, 0.34, 0.09),
    2.5: (0.07, 0.21, 0.07),
    5.0: (0.25, 0.2, 0.15),
    8.5: (0.3, 0.28, 0.28),
    10.0: (0.92, 0.94, 1.0),
}


class Land:
    """It lies from the origin to (`SIDE`, 0, `SIDE`)."""

    def __init__(self) -> None:
        self._rows = np.zeros((ROW, ROW, 3), np.float32)
        metres = np.arange(ROW) * _CELL
        self._rows[..., 0], self._rows[..., 2] = metres, metres[:, None]
        self._heights = self._rows[..., 1]
        self._heights[:] = self._first_heights = _hills()
        self._tiles = LandTiles(self._rows)
        self._indexed: tuple[Ints, Ints] = np.arange(1), np.arange(0)
        indices = self._tiles.triangles(*self._indexed)
        self.mesh = DynamicMesh(self._rows.reshape(-1, 3), indices, colors=_colors(self._heights))
        #: How many vertices the last edit submitted.
        self.edit_size = 0

    def index_for(self, camera: Camera) -> bool:
        """Give the mesh only the triangles that `camera` may see. True if they have changed."""
        tiles = self._tiles.in_view(camera)
        are_far = self._tiles.are_far(tiles, camera)
        wanted = tiles[~are_far], tiles[are_far]
        if all(map(np.array_equal, wanted, self._indexed)):
            return False
        self.mesh.update_indices(self._tiles.triangles(*wanted))
        self._indexed = wanted
        return True

    def lift(self, center: ArrayLike, radius: float, metres: float) -> None:
        """Raise a smooth mound about (x, z), or with negative `metres` dig a hollow."""
        cell = np.asarray(center) / _CELL
        reach = radius / _CELL
        left, top = np.clip(np.ceil(cell - reach), 0, ROW).astype(int)
        right, bottom = np.clip(np.ceil(cell + reach), 0, ROW).astype(int)
        if left == right or top == bottom:
            return
        z, x = np.ogrid[top:bottom, left:right]
        falloff = np.maximum(1 - np.hypot(x - cell[0], z - cell[1]) ** 2 / reach**2, 0) ** 3
        patch = self._heights[top:bottom, left:right]
        patch[:] = np.clip(patch + metres * falloff, -_TALLEST, _TALLEST)
        self._submit(top, bottom)

    def reset(self) -> None:
        changed = np.flatnonzero((self._heights != self._first_heights).any(axis=1))
        if len(changed):
            self._heights[:] = self._first_heights
            self._submit(int(changed[0]), int(changed[-1]) + 1)

    def height_at(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Of the nearest vertex."""
        column, row = (
            np.clip(np.rint(np.divide(a, _CELL)), 0, ROW - 1).astype(int) for a in (x, z)
        )
        heights: Floats = self._heights[row, column].astype(np.float64)
        return heights

    def hit(self, origin: Floats, direction: Floats) -> Floats | None:
        """The (x, z) at which a ray first goes underground, found by marching a cell at a time."""
        middle = np.array([SIDE / 2, 0, SIDE / 2])
        direction = direction / np.linalg.norm(direction)
        nearest = float((middle - origin) @ direction)
        steps = np.arange(max(nearest - SIDE, 0), nearest + SIDE, _CELL)
        x, y, z = (origin + steps[:, None] * direction).T
        is_over_land = (np.minimum(x, z) >= 0) & (np.maximum(x, z) <= SIDE)
        buried = np.flatnonzero(is_over_land & (y <= self.height_at(x, z)))
        return np.array([x[buried[0]], z[buried[0]]]) if len(buried) else None

    def _submit(self, top: int, bottom: int) -> None:
        """Whole rows are one run of vertices, so an edit is one transaction."""
        rows, revision = self._rows[top:bottom], self.mesh.active.revision + 1
        vertices = rows.reshape(-1, 3)
        self.mesh.try_update_range(revision, top * ROW, vertices, colors=_colors(rows[..., 1]))
        self._tiles.measure(top, bottom)
        self.edit_size = len(vertices)


def _hills() -> Floats:
    """(ROW, ROW): products of waves along X and Z, each octave finer and lower than the last."""
    random, metres = np.random.default_rng(3), np.arange(ROW) * _CELL
    wavelengths = np.repeat(64 / 1.9 ** np.arange(7), 6)
    numbers = 2 * np.pi / wavelengths * random.uniform(0.4, 1.4, (2, len(wavelengths)))
    phases = random.uniform(0, 2 * np.pi, numbers.shape)
    along_z, along_x = np.sin(numbers[..., None] * metres + phases[..., None])
    heights: Floats = (along_z.T * wavelengths**0.85 / 34) @ along_x
    return heights


def _colors(heights: ArrayLike) -> Floats:
    levels, colors = list(_COLORS_BY_HEIGHT), np.array(list(_COLORS_BY_HEIGHT.values()))
    return np.stack([np.interp(np.ravel(heights), levels, channel) for channel in colors.T], axis=1)
