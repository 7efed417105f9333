"""What lies flat: roads, pavements, road markings and the paving of the square."""

import numpy as np

from app.demos.city.plan import BUILDING_LINE, KERB, KERB_HEIGHT, PITCH
from app.demos.solids import Solid, box, joined, lathe, linear, quads
from meshcore.arrays import Floats

_ROAD, _MARKING, _PAVEMENT, _KERBSTONE = linear(0x62666F, 0xE9E6DC, 0xC4BBAC, 0xDAD5CA)
_LAWN = linear(0x6E9C4E)
_SANDSTONE, _TERRACOTTA = linear(0xE0CFB2, 0xCB9A7A)
_PAINT_HEIGHT = 0.02
_LAWN_EDGE = BUILDING_LINE - 3


def block(random: np.random.Generator | None = None) -> Solid:
    """A block's ground, out to the middle of its streets. With `random`, it is the square's.

    Nothing lies beneath anything else except the markings, so no pixel is shaded twice.
    """
    pieces = [
        _ring(KERB, PITCH / 2, 0.0, _ROAD),
        _ring(KERB - 0.3, KERB, KERB_HEIGHT, _KERBSTONE),
        lathe([(KERB * 2**0.5, 0), (KERB * 2**0.5, KERB_HEIGHT)], 4, _KERBSTONE * 0.7),
        *(_markings().turned(90 * side) for side in range(4)),
    ]
    if random is not None:
        return joined(*pieces, _paving(random))
    lawn = box(2 * _LAWN_EDGE, KERB_HEIGHT, 2 * _LAWN_EDGE, _LAWN)
    return joined(*pieces, _ring(_LAWN_EDGE, KERB - 0.3, KERB_HEIGHT, _PAVEMENT), lawn)


def _ring(inner: float, outer: float, height: float, color: Floats) -> Solid:
    """A level square frame, between two distances from the middle."""
    return lathe([(outer * 2**0.5, height), (inner * 2**0.5, height)], 4, color)


def _markings() -> Solid:
    """This block's half of one street: the centre line, and a zebra crossing at each end."""
    dashes = [(x, PITCH / 2 - 0.04, 1.0, 0.04) for x in np.linspace(-15, 15, 7)]
    zebras = [(x, KERB + 0.55 + 1.1 * n, 1.4, 0.28) for x in (-21, 21) for n in range(4)]
    x, z, half_x, half_z = np.array(dashes + zebras).T
    return quads(_rectangles(x, z, half_x, half_z, _PAINT_HEIGHT), _MARKING)


def _paving(random: np.random.Generator, count: int = 31) -> Solid:
    """Flagstones, each of its own shade, with a lattice of darker ones."""
    column, row = np.indices((count, count), np.float64).reshape(2, -1) - count // 2
    size = 2 * (KERB - 0.3) / count
    is_dark = (column % 6 == 3) | (row % 6 == 3)
    colors = np.where(is_dark[:, None], _TERRACOTTA, _SANDSTONE)
    colors *= random.uniform(0.9, 1.05, (len(colors), 1))
    half = np.full(len(colors), size / 2)
    return quads(_rectangles(column * size, row * size, half, half, KERB_HEIGHT), colors)


def _rectangles(x: Floats, z: Floats, half_x: Floats, half_z: Floats, height: float) -> Floats:
    """(N, 4, 3), level and facing up."""
    xs = x[:, None] + half_x[:, None] * (-1, 1, 1, -1)
    zs = z[:, None] + half_z[:, None] * (1, 1, -1, -1)
    return np.stack((xs, np.full_like(xs, height), zs), axis=2)
