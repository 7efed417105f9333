"""Street furniture, trees and cars. Each stands on its origin, and faces +Z."""

from dataclasses import replace

import numpy as np

from app.demos.solids import Solid, box, joined, lathe, linear, quads
from meshcore.arrays import Floats

_IRON, _WOOD, _BARK, _STONE, _WATER = linear(0x26343A, 0xB57A48, 0x6B4A36, 0xD8CDB8, 0x4FB0CC)
_LANTERN, _WHITE, _TYRE, _WINDSCREEN = linear(0xFFEBB0, 0xFFF6E6, 0x1D2026, 0x3A5470)
LEAVES = linear(0x5FA04A, 0x74AE48, 0x4C9450, 0x8FB845, 0x5FA04A, 0xE2A93B, 0xF0A9B8, 0x3F8A55)
CAR_PAINTS = linear(0xD6453C, 0x2F78B8, 0xF2C14A, 0xEDEAE2, 0x3E9C86, 0x39424F, 0xE58344)
CLOTHS = linear(0xD6453C, 0x2E8C96, 0xF2B63C, 0x3F6FB5)

#: A prop's levels of detail, finest first.
Prop = tuple[Solid, ...]


def tree(leaves: Floats, random: np.random.Generator) -> Prop:
    """A trunk under a few lumpy crowns."""
    crowns = [(1.75, 0.0, 4.9, 0.0)] + [
        (random.uniform(1.0, 1.35), 1.05 * np.sin(turn), random.uniform(3.7, 4.4), np.cos(turn))
        for turn in np.arange(3) * 2.1 + random.uniform(0, 2)
    ]

    def crown(radius: float, sides: int, rings: int) -> Solid:
        latitudes = np.linspace(0, np.pi, rings + 2)
        profile = [(round(radius * np.sin(a), 6), -radius * np.cos(a)) for a in latitudes]
        ball = lathe(profile, sides, leaves).turned(random.uniform(0, 360))
        lumps = random.uniform(-0.13, 0.13, ball.vertices.shape) * radius
        return replace(ball, vertices=ball.vertices + lumps)

    def level(trunk_sides: int, *foliage: Solid) -> Solid:
        trunk = lathe([(0.22, 0), (0.12, 3.8)], trunk_sides, _BARK)
        return joined(joined(*foliage).shaded(0.6, 1.25), trunk)

    return (
        level(6, *(crown(radius, 8, 4).moved(*place) for radius, *place in crowns)),
        level(4, *(crown(radius * 1.08, 5, 2).moved(*place) for radius, *place in crowns)),
        level(3, crown(2.3, 5, 2).moved(0, 4.5, 0)),
    )


def lamp() -> Prop:
    post = lathe([(0.15, 0), (0.13, 0.8), (0.06, 0.95), (0.045, 3.6), (0.13, 3.7)], 6, _IRON)
    lantern = lathe([(0, 3.7), (0.15, 3.7), (0.27, 4.2)], 4, _LANTERN)
    cap = lathe([(0, 4.2), (0.36, 4.2), (0.06, 4.42), (0, 4.62)], 4, _IRON)
    pole = lathe([(0.09, 0), (0.05, 3.7)], 3, _IRON)
    return joined(post, lantern, cap), joined(pole, lantern, cap)


def car(paint: Floats, is_van: bool) -> Prop:
    length, cabin_length, cabin_height = (4.3, 3.2, 0.85) if is_van else (3.8, 2.4, 0.55)
    body = box(1.65, 0.62, length, paint, taper=0.2).moved(0, 0.25, 0).shaded(0.6, 1)
    cabin = box(1.5, cabin_height, cabin_length, _WINDSCREEN, taper=0.8).moved(0, 0.87, -0.3)
    roof = box(1.54, 0.07, cabin_length - 0.74, paint).moved(0, 0.87 + cabin_height, -0.3)
    pillar = box(1.53, cabin_height, 1.5 if is_van else 0.14, paint).moved(0, 0.87, -0.3)
    tyre = lathe([(0, -0.1), (0.33, -0.1), (0.33, 0.1), (0.2, 0.1)], 8, _TYRE)
    wheel = joined(tyre, lathe([(0.2, 0.1), (0, 0.12)], 8, _STONE))
    axles = 0.31 * length, -0.31 * length
    wheels = [wheel.turned(-90 * x, 2).moved(0.75 * x, 0.32, z) for x in (-1, 1) for z in axles]
    lights = [
        box(0.32, 0.14, 0.1, color).moved(x, 0.62, end * (length / 2 - 0.08))
        for x in (-0.55, 0.55)
        for end, color in ((1, _LANTERN), (-1, CAR_PAINTS[0]))
    ]
    chassis = box(1.6, 0.25, 0.75 * length, _TYRE)
    return joined(body, cabin, roof, pillar, *wheels, *lights), joined(body, cabin, roof, chassis)


def bench() -> Prop:
    seat, back = box(1.7, 0.07, 0.5, _WOOD), box(1.7, 0.34, 0.06, _WOOD)
    legs = [box(0.07, 0.42, 0.44, _IRON).moved(x, 0, 0) for x in (-0.7, 0.7)]
    stays = [box(0.07, 0.85, 0.05, _IRON).moved(x, 0, -0.28) for x in (-0.7, 0.7)]
    return (joined(seat.moved(0, 0.42, 0), back.moved(0, 0.58, -0.23), *legs, *stays),)


def planter(flowers: Floats) -> Prop:
    pot = lathe([(0.36, 0), (0.52, 0.5), (0.42, 0.5)], 7, linear(0xC06A48))
    colors = LEAVES[2] * 0.6, LEAVES[0], (LEAVES[0] + flowers) / 2, flowers
    return (joined(pot, lathe([(0.4, 0.48), (0.6, 0.75), (0.42, 1.05), (0, 1.18)], 7, colors)),)


def parasol(cloth: Floats) -> Prop:
    """Over a cafe table and its stools."""
    angles = np.arange(9) * np.pi / 4
    rim = np.stack((1.5 * np.sin(angles), np.full(9, 2.2), 1.5 * np.cos(angles)), axis=1)
    peak, hem, stripes = np.tile((0, 2.8, 0), (8, 1)), rim - (0, 0.16, 0), [cloth, _WHITE] * 4
    canopy = np.stack((rim[:-1], rim[1:], peak, peak), axis=1)
    valance = np.stack((hem[:-1], hem[1:], rim[1:], rim[:-1]), axis=1)
    sheets = [quads(side, stripes) for each in (canopy, valance) for side in (each, each[:, ::-1])]
    table = lathe([(0.04, 0), (0.04, 0.68), (0.55, 0.7), (0.55, 0.75), (0, 0.75)], 8, _WHITE)
    stool = lathe([(0.14, 0), (0.2, 0.42), (0, 0.42)], 6, _WOOD).moved(0, 0, 0.9)
    pole = lathe([(0.03, 0.75), (0.03, 2.75)], 4, _WOOD)
    return (joined(*sheets, table, pole, *(stool.turned(120 * n) for n in range(3))),)


def fountain() -> Prop:
    basin = lathe(
        [(3.3, 0), (3.3, 0.15), (3.05, 0.15), (3.05, 0.6), (2.7, 0.6), (2.7, 0.4)], 16, _STONE
    )
    pool = lathe([(2.7, 0.42), (0, 0.42)], 16, (_WATER * 0.7, _WATER * 1.3))
    stem = [(0.7, 0.4), (0.3, 0.9), (0.3, 1.4), (1.35, 1.8), (1.35, 1.92), (1.2, 1.92), (1.2, 1.85)]
    crown = [(0.22, 1.85), (0.14, 2.6), (0.62, 2.85), (0.62, 2.93), (0.1, 2.93), (0, 3.5)]
    bowl = lathe([(1.2, 1.87), (0, 1.87)], 12, _WATER * 1.2)
    return (joined(basin, pool, lathe(stem, 12, _STONE), bowl, lathe(crown, 8, _STONE)),)


def bunting(span: float) -> Prop:
    """A sagging string of flags along Z, from the origin."""
    shares = np.linspace(0, 1, round(span / 0.55))
    string = np.stack((0 * shares, -4.4 * shares * (1 - shares), span * shares), axis=1)
    tips = (string[:-1] + string[1:]) / 2 - (0, 0.55, 0)
    flags = np.stack((string[:-1], tips, tips, string[1:]), axis=1)
    colors = np.resize([*CLOTHS, _WHITE], (len(flags), 3))
    return (joined(quads(flags, colors), quads(flags[:, ::-1], colors)),)
