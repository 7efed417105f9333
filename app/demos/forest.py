"""The crowd's surroundings: a meadow, and 100,000 props of a few triangles each."""

import numpy as np

from app.demos import shapes
from app.demos.solids import PAINTED, Solid, joined, lathe, linear
from meshcore import DynamicMesh, Material, compose
from meshcore.arrays import Floats
from renderer import Crowd, Scene, Sun

RADIUS = 300.0

_SUN = Sun(
    (0.25, -0.75, -0.6),
    shadows=False,
    color=(0.9, 0.8, 0.62),
    sky=(0.33, 0.39, 0.48),
    ground=(0.26, 0.28, 0.18),
)
_BARK, _NEEDLES, _STONE = linear(0x6F4F38, 0x2A7458, 0x8E9299)
_GRASS, _GRASS_TIP, _PETAL = linear(0x5C9444, 0xA5CF66, 0xFFF4D0)
_LUSH, _DRY, _SHADE = linear(0x558F48, 0x86AE55, 0x42753F)
_FLAT = Material((1, 1, 1), double_sided=False, unlit=True)


def plant(scene: Scene, random: np.random.Generator) -> list[Crowd]:
    """Small props stop being drawn sooner, and the trees thin out towards the clearing."""
    scene.sun = _SUN
    scene.add(_meadow(random), material=_FLAT)
    crowds = []
    for prop, count, max_distance, spread in (
        (_pine(), 20_000, 110.0, 0.36),
        (lathe([(0.4, 0), (0.3, 0.22), (0, 0.3)], 5, _STONE), 20_000, 70.0, 0.45),
        (_tuft(), 60_000, 45.0, 0.62),
    ):
        places = scatter(random, count, RADIUS, spread)
        turns = shapes.yaw_quaternions(random.uniform(0, 2 * np.pi, count))
        transforms = compose(places, turns, random.uniform(0.7, 1.4, (count, 1)))
        crowd = scene.add_many(prop.mesh(), transforms, max_distance=max_distance, material=PAINTED)
        crowd.tint = random.uniform(0.8, 1.2, (count, 1)) * random.uniform(0.9, 1.1, (count, 3))
        crowds.append(crowd)
    return crowds


def add_shade(scene: Scene, max_distance: float) -> Crowd:
    """Discs of darker grass to put under characters: far cheaper than shadow maps."""
    disc = lathe([(0.42, 0.02), (0, 0.02)], 14, _SHADE).mesh()
    return scene.add_many(disc, np.empty((0, 4, 4)), max_distance=max_distance, material=_FLAT)


def scatter(random: np.random.Generator, count: int, radius: float, spread: float = 0.5) -> Floats:
    """(count, 3) places on a disc. A `spread` of 0.5 is even; less favours the rim."""
    distances, angles = radius * random.random(count) ** spread, random.uniform(0, 2 * np.pi, count)
    return np.stack((distances * np.cos(angles), np.zeros(count), distances * np.sin(angles)), 1)


def _meadow(random: np.random.Generator) -> DynamicMesh:
    """Patches of lush and dry grass, smallest in the middle."""
    vertices, indices = shapes.sheet(32, 2.0)
    vertices = RADIUS * np.sinh(4 * (vertices - (1, 0, 1))) / np.sinh(4)
    colors = _LUSH + (_DRY - _LUSH) * random.uniform(0.1, 0.7, (len(vertices), 1))
    return DynamicMesh(vertices, indices, colors=colors)


def _pine() -> Solid:
    tiers = (1.1, 0.6, 2.2), (0.85, 1.4, 2.9), (0.58, 2.2, 3.6)
    boughs = [
        lathe([(radius, bottom), (0, top)], 6, (_NEEDLES * 0.8, _NEEDLES * 1.9)).turned(30 * number)
        for number, (radius, bottom, top) in enumerate(tiers)
    ]
    return joined(*boughs, lathe([(0.2, 0), (0, 1.8)], 4, _BARK))


def _tuft() -> Solid:
    blade = lathe([(0.06, 0), (0, 0.34)], 3, (_GRASS, _GRASS_TIP))
    flower = lathe([(0.05, 0.24), (0, 0.27)], 4, _PETAL).moved(0.02, 0, 0.14)
    return joined(blade.turned(20, 2), blade.turned(-25, 2), flower)
