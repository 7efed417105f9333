"""The sun, and a dome of sky over fields and distant hills."""

from dataclasses import replace

import numpy as np

from app.demos.city.plan import PITCH
from app.demos.solids import Solid, joined, lathe, linear
from meshcore import Material
from renderer import Sun

RADIUS = 1500.0
MATERIAL = Material((1, 1, 1), unlit=True)

SUN = Sun(
    (0.52, -0.6, -0.6),
    color=(0.98, 0.83, 0.62),
    sky=(0.3, 0.38, 0.54),
    ground=(0.3, 0.25, 0.22),
    shadow_distance=110.0,
    cascades=2,
)

_COLOR_BY_ELEVATION = {-2: 0xF6E6D2, 3: 0xEAE8E0, 9: 0xBCDAEE, 18: 0x8CBFEC, 35: 0x619FE2}
_ZENITH, _CLOUD_BASE, _CLOUD_TOP = linear(0x4A86D4, 0xD3DDF0, 0xFFFAF0)
_FIELDS, _HILL_FOOT, _HILL_TOP = linear(0x86A862, 0xBFCFC4, 0x9DB8CC)


def backdrop(city_radius: float, random: np.random.Generator) -> Solid:
    """All that lies beyond the city. Its colours have the light and the haze baked in."""
    angles = np.radians(list(_COLOR_BY_ELEVATION))
    profile = [*zip(RADIUS * np.cos(angles), RADIUS * np.sin(angles), strict=True), (0, RADIUS)]
    dome = lathe(profile, 24, [*linear(*_COLOR_BY_ELEVATION.values()), _ZENITH])
    clouds = [
        _cloud(random)
        .moved(0, 0, 6 * n - 0.9 * RADIUS)
        .turned(random.uniform(9, 27), 0)
        .turned(yaw)
        for n, yaw in enumerate(np.arange(22) * 360 / 22 + random.uniform(-5, 5, 22))
    ]
    radii = 0.82 * RADIUS, 1.3 * city_radius, city_radius - 1.5 * PITCH
    fields = lathe([(radius, -0.2) for radius in radii], 24, (_HILL_FOOT, _FIELDS, _FIELDS))
    return joined(*clouds, fields, _hills(random), dome)


def _cloud(random: np.random.Generator) -> Solid:
    """A row of overlapping half discs that face +Z, largest in the middle."""
    puffs, size = [], random.uniform(28, 55)
    for number, across in enumerate(np.linspace(-1, 1, 5)):
        radius = size * (1 - 0.6 * abs(across)) * random.uniform(0.75, 1.15)
        angles = np.linspace(0, np.pi, 10)
        rim = np.stack((1.3 * np.cos(angles), np.sin(angles), 0 * angles), axis=1) * radius
        fan = np.array([(0, n, n + 1) for n in range(1, 9)])
        colors = _CLOUD_BASE + np.minimum(rim[:, 1:2] / (0.6 * size), 1) * (
            _CLOUD_TOP - _CLOUD_BASE
        )
        puffs.append(Solid(rim, fan, colors).moved(1.7 * size * across, 0, number))
    return joined(*puffs)


def _hills(random: np.random.Generator, sides: int = 72) -> Solid:
    ring = lathe([(0.8 * RADIUS, -1), (0.85 * RADIUS, 1)], sides, (_HILL_FOOT, _HILL_TOP))
    vertices, heights = ring.vertices.copy(), random.uniform(5, 50, sides)
    vertices[sides:, 1] = heights + np.roll(heights, 1)
    return replace(ring, vertices=vertices)
