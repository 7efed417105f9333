"""Collects the coloured quads of many buildings, and makes each one's levels of detail."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from app.demos.city.panels import Length, Panels
from app.demos.solids import linear, quad_triangles
from meshcore import DynamicMesh
from meshcore.arrays import Floats, Floats32, Ints

Levels = Collection[int]
NEAR, MIDDLE, FAR = (0,), (1,), (2,)
NOT_FAR, EVERY_LEVEL = (0, 1), (0, 1, 2)

_DARK_GLASS, _SKY_IN_GLASS = linear(0x23324A, 0x6C93B8)


class Quads:
    """`colors` is always (3,) for all buildings, or (buildings, 3) for each."""

    def __init__(self, building_count: int) -> None:
        self._count = building_count
        self._by_level: list[list[tuple[Ints, Floats32, Floats32]]] = [[] for _ in EVERY_LEVEL]

    def add(
        self, levels: Levels, owner: Ints, corners: Floats, colors: Floats, shade: ArrayLike = 1.0
    ) -> None:
        """`corners` is (N, 4, 3). `shade` multiplies the colours, and broadcasts to that shape."""
        painted = np.empty(corners.shape, np.float32)
        painted[:] = (colors if colors.ndim == 1 else colors[owner][:, None]) * np.asarray(shade)
        for level in levels:
            self._by_level[level].append((owner, corners.astype(np.float32), painted))

    def flat(
        self, levels: Levels, panels: Panels, colors: Floats, out: float = 0.0, foot: float = 1.0
    ) -> None:
        """Panels, `out` metres in front of the wall. `foot` darkens their lower edge."""
        shade = np.array([foot, foot, 1.0, 1.0])[:, None]
        self.add(levels, panels.owner, panels.corners(out, out), colors, shade)

    def glass(self, levels: Levels, panels: Panels, out: float, brightness: Floats) -> None:
        """Panes that are lighter toward the top, as if they reflected the sky."""
        share = (brightness[:, None] * (0.25, 0.4, 1.0, 0.75))[..., None]
        colors = _DARK_GLASS + share * (_SKY_IN_GLASS - _DARK_GLASS)
        self.add(levels, panels.owner, panels.corners(out, out), np.ones(3), colors)

    def block(self, levels: Levels, panels: Panels, colors: Floats, depth: Length) -> None:
        """Panels that stand `depth` out of the wall, with a top, an underside and two ends."""
        corners = np.concatenate((panels.corners(depth, depth), panels.corners()), axis=1)
        faces = (0, 1, 2, 3), (3, 2, 6, 7), (4, 5, 1, 0), (4, 0, 3, 7), (1, 5, 6, 2)
        self.add(levels, panels.owner.repeat(5), corners[:, faces].reshape(-1, 4, 3), colors)

    def ledge(self, levels: Levels, panels: Panels, colors: Floats, depth: float) -> None:
        """A cheaper `block` for thin sills: a wedge with a level top."""
        corners = np.concatenate((panels.corners(0.0, depth), panels.corners()), axis=1)
        faces = (0, 1, 2, 3), (3, 2, 6, 7)
        self.add(levels, panels.owner.repeat(2), corners[:, faces].reshape(-1, 4, 3), colors)

    def lid(self, levels: Levels, walls: Panels, colors: Floats, drop: float = 0.0) -> None:
        """Close the boxes of `Panels.walls`, `drop` metres below their tops."""
        corners = walls.corners()[:, 3].reshape(-1, 4, 3) - (0, drop, 0)
        self.add(levels, walls.owner[::4], corners, colors)

    def meshes(self) -> list[tuple[DynamicMesh, ...]]:
        """Each building's levels, finest first."""
        return list(zip(*map(self._level_meshes, EVERY_LEVEL), strict=True))

    def _level_meshes(self, level: int) -> list[DynamicMesh]:
        owners, corners, colors = map(np.concatenate, zip(*self._by_level[level], strict=True))
        # Details are added after the wall behind them. Drawn before it, they save it being shaded.
        order = len(owners) - 1 - owners[::-1].argsort(kind="stable")
        counts = np.bincount(owners, minlength=self._count)
        triangles = quad_triangles(counts.max(initial=0)).astype(np.uint32)
        return [
            DynamicMesh(
                corners.take(own, axis=0).reshape(-1, 3),
                triangles[: 2 * len(own)],
                colors=colors.take(own, axis=0).reshape(-1, 3),
            )
            for own in np.split(order, counts.cumsum())[:-1]
        ]
