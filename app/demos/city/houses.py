"""Terraced houses with shops beneath, no two alike."""

import numpy as np

from app.demos.city.panels import Panels
from app.demos.city.plan import Lots
from app.demos.city.quads import EVERY_LEVEL, FAR, MIDDLE, NEAR, NOT_FAR, Quads
from app.demos.solids import linear
from meshcore import DynamicMesh
from meshcore.arrays import Bools, Floats

_WALLS = linear(
    *(0xF2C46D, 0xE8A05C, 0xD9704F, 0xB9553F, 0xF3E3C3, 0xEFD2A8),
    *(0xEBAF9E, 0x93B8A0, 0x7FA9C4, 0xBCD3D6, 0xF5EBDC, 0xC98A62),
)
_ROOFS = linear(0xB8543A, 0xC96A42, 0x9E4634, 0xB8543A, 0x4F5A6B, 0x5F6878, 0x5E9687)
_TRIMS = linear(0xFFF8EC, 0xF7ECD8, 0xFFFFFF)
_PAINTS = linear(0x1F6B5C, 0x24507A, 0xB53A34, 0xE09A2B, 0x2F3A4A, 0x7A2F45, 0x2E8C96)
_CANVAS, _IRON, _BRICK = linear(0xFFF6E6, 0x2B3038, 0xA05A44)
_FLOWERS = linear(0x4E8F3C, 0xD8506A, 0x5FA042)

_SHOP_HEIGHT = 3.9
_FRONT, _STREET_SIDE, _BACK = 0, 1, 2


class Houses:
    """Each house draws its own proportions, colours and features. All are then built together."""

    def __init__(self, lots: Lots, random: np.random.Generator) -> None:
        self._lots, self._random = lots, random
        count = self._count = len(lots.width)
        self._storey = random.uniform(2.8, 3.2, count)
        storeys = random.integers(2, 5, count) + lots.is_corner * random.integers(2, size=count)
        self._eaves = _SHOP_HEIGHT + storeys * self._storey + 0.5
        self._bay = random.uniform(2.0, 2.7, count)
        self._window_width = random.uniform(0.9, 1.2, count)
        self._window_height = random.uniform(1.5, 1.85, count)
        self._wall = self._pick(_WALLS) * random.uniform(0.92, 1.05, (count, 3))
        self._roof = self._pick(_ROOFS) * random.uniform(0.8, 1.1, (count, 1))
        self._trim, self._paint = self._pick(_TRIMS), self._pick(_PAINTS)
        self._quads = Quads(count)

    def meshes(self) -> list[tuple[DynamicMesh, ...]]:
        """Each house's levels of detail, finest first."""
        lots, quads = self._lots, self._quads
        walls = Panels.walls(lots.width, lots.depth, 0.0, self._eaves)
        quads.flat(EVERY_LEVEL, walls, self._wall, foot=0.72)
        is_corner = lots.is_corner[walls.owner]
        facades = walls[(walls.side == _FRONT) | (is_corner & (walls.side == _STREET_SIDE))]
        backs = walls[~is_corner & (walls.side == _BACK)]

        self._add_shops(facades.band(0.0, _SHOP_HEIGHT))
        self._add_street_windows(self._windows(facades))
        self._add_glass(NOT_FAR, self._windows(backs), 0.06)
        cornices = facades.band(facades.height - 0.4, 0.4)
        quads.block(NEAR, cornices, self._trim, 0.32)
        quads.flat(MIDDLE, cornices, self._trim, 0.1)
        self._add_roofs(walls.band(walls.height, 0.0))
        return quads.meshes()

    def _windows(self, walls: Panels) -> Panels:
        upper = walls.band(_SHOP_HEIGHT, walls.height - _SHOP_HEIGHT - 0.5).grown(-0.3, 0.0)
        storeys = upper.rows(self._storey[upper.owner])
        bays = storeys.columns(self._bay[storeys.owner])
        own = bays.owner
        return bays.middle(self._window_width[own]).band(0.75, self._window_height[own])

    def _add_street_windows(self, windows: Panels) -> None:
        quads, style = self._quads, self._random.integers(4, size=self._count)
        shuttered = windows.of(style == 0)
        quads.flat(NOT_FAR, shuttered.grown(0.4 * shuttered.width, 0.0), self._paint, 0.03)
        quads.flat(NOT_FAR, windows.grown(0.11, 0.11), self._trim, 0.06)
        self._add_glass(NOT_FAR, windows, 0.09)
        self._add_glass(FAR, windows, 0.15)
        quads.flat(NEAR, windows.middle(0.08), self._trim, 0.11)
        quads.flat(NEAR, windows.band(0.68 * windows.height, 0.08), self._trim, 0.11)
        quads.ledge(NEAR, windows.grown(0.2, 0.0).band(-0.26, 0.18), self._trim, 0.24)

        hooded = windows.of(style == 1).grown(0.22, 0.0)
        quads.ledge(NEAR, hooded.band(hooded.height + 0.1, 0.26), self._trim, 0.28)
        planted = windows.of(style == 2)
        planted = planted[self._random.random(len(planted)) < 0.5]
        quads.block(NEAR, planted.band(-0.12, 0.32), self._pick(_FLOWERS), 0.34)
        railed = windows.of(style == 3).grown(0.25, 0.0)
        railed = railed[railed.origin[:, 1] < _SHOP_HEIGHT + 2]
        quads.block(NEAR, railed.band(-0.4, 0.16), self._trim, 0.6)
        quads.flat(NEAR, railed.band(0.55, 0.06), _IRON, 0.56)
        quads.flat(NEAR, railed.band(-0.24, 0.8).columns(0.24).middle(0.05), _IRON, 0.56)

    def _add_shops(self, fronts: Panels) -> None:
        quads, is_painted = self._quads, self._some(0.6)
        joinery = np.where(is_painted[:, None], self._paint, self._trim * 0.8)
        shops = fronts.grown(-0.3, 0.0).band(0.0, 3.4)
        quads.flat(NOT_FAR, shops, joinery, 0.05, foot=0.7)
        quads.ledge(NEAR, fronts.band(_SHOP_HEIGHT - 0.2, 0.26), self._trim, 0.2)
        bays = shops.grown(-0.15, 0.0).columns(1.9).grown(-0.14, 0.0)
        is_door = np.diff(bays.owner, prepend=-1) != 0
        self._add_glass(NOT_FAR, bays[~is_door].band(0.7, 1.95), 0.09)
        self._add_glass(NOT_FAR, bays[is_door].middle(1.0).band(0.2, 2.45), 0.09)
        self._add_glass(FAR, shops.band(0.6, 2.1), 0.15)

        has_awning = self._some(0.55)
        letters = shops.of(~has_awning).middle(2.6).band(2.9, 0.28).columns(0.33).grown(-0.05, 0.0)
        letters = letters[self._random.random(len(letters)) < 0.85]
        quads.flat(NEAR, letters, np.where(is_painted[:, None], _CANVAS, self._paint), 0.09)
        awnings = shops.of(has_awning).band(2.65, 0.75)
        quads.add(MIDDLE, awnings.owner, awnings.corners(1.3, 0.06), (self._paint + _CANVAS / 3))
        stripes = awnings.columns(0.45)
        for first, colors in enumerate((self._paint, _CANVAS)):
            cloth = stripes[np.arange(first, len(stripes), 2)]
            quads.add(NEAR, cloth.owner, cloth.corners(1.3, 0.06), colors)
            quads.flat(NEAR, cloth.band(-0.22, 0.22), colors, 1.3)
        quads.add(NOT_FAR, awnings.owner, awnings.corners(1.3, 0.06)[:, ::-1], self._paint, 0.7)

    def _add_roofs(self, eaves: Panels) -> None:
        """Each wall's top edge rises and leans inward. An edge that stays upright is a gable."""
        lots, quads, own = self._lots, self._quads, eaves.owner
        is_gabled = self._some(0.5) & ~lots.is_corner  # toward the street
        rise = np.where(is_gabled, lots.width * 0.62, 3.0) * self._random.uniform(
            0.85, 1.2, self._count
        )
        lean_x = np.select((is_gabled, lots.is_corner), (lots.width / 2, 2.0), 0.0)
        lean_z = np.select((is_gabled, lots.is_corner), (0.0, 2.0), lots.depth / 2)
        top = self._eaves + rise
        ridges = Panels.walls(lots.width - 2 * lean_x, lots.depth - 2 * lean_z, top, top)
        faces = np.concatenate((eaves.corners()[:, :2], ridges.corners()[:, 2:]), axis=1)
        is_upright = np.where(eaves.side % 2, lean_x[own], lean_z[own]) == 0
        quads.add(EVERY_LEVEL, own[is_upright], faces[is_upright], self._wall)
        weathering = np.array([0.8, 0.8, 1.1, 1.1])[:, None]
        quads.add(EVERY_LEVEL, own[~is_upright], faces[~is_upright], self._roof, weathering)
        quads.lid(EVERY_LEVEL, ridges.of(lots.is_corner), self._roof * 0.8)

        fronts = eaves[eaves.side == _FRONT]
        self._add_gable_trim(fronts.of(is_gabled), faces[eaves.side == _FRONT][is_gabled])
        is_street_side = (eaves.side == _STREET_SIDE) & lots.is_corner[own]
        self._add_dormers(eaves[(eaves.side == _FRONT) | is_street_side].of(~is_gabled))
        across = self._random.uniform(-0.3, 0.3, self._count) * lots.width
        stacks = fronts.middle(0.9).shifted(across, out=-0.45 * lots.depth).band(0.0, rise + 0.8)
        quads.block(NOT_FAR, stacks, _BRICK, 0.7)
        quads.add(NOT_FAR, stacks.owner, stacks.corners()[:, ::-1], _BRICK)

    def _add_gable_trim(self, fronts: Panels, gables: Floats) -> None:
        """An attic window, and a board along each slope."""
        attics = fronts.middle(0.9).band(0.6, 1.15)
        self._quads.flat(NOT_FAR, attics.grown(0.11, 0.11), self._trim, 0.06)
        self._add_glass(NOT_FAR, attics, 0.09)
        left, right, peak = (gables[:, corner] + (0, 0, 0.1) for corner in range(3))
        for start, end in ((left, peak), (peak, right)):
            board = np.stack((start, end, end + (0, 0.42, 0), start + (0, 0.42, 0)), axis=1)
            self._quads.add(NOT_FAR, fronts.owner, board, self._trim)
            self._quads.add(NOT_FAR, fronts.owner, board[:, ::-1], self._trim)

    def _add_dormers(self, eaves: Panels) -> None:
        dormers = eaves.grown(-1.3, 0.0).columns(2.6).middle(1.2).band(0.3, 1.35)
        self._quads.block(NOT_FAR, dormers.shifted(out=-3.0), self._trim, 2.75)
        self._add_glass(NOT_FAR, dormers.grown(-0.2, -0.2), -0.2)

    def _add_glass(self, levels: tuple[int, ...], panes: Panels, out: float) -> None:
        self._quads.glass(levels, panes, out, self._random.uniform(0.15, 1, len(panes)))

    def _pick(self, colors: Floats) -> Floats:
        return self._random.choice(colors, self._count)

    def _some(self, share: float) -> Bools:
        return self._random.random(self._count) < share
