"""The crowd's surroundings: ground, and 100,000 props of a few triangles each."""

from collections.abc import Sequence

import numpy as np

from app.demos import shapes
from meshcore import DynamicMesh, Material, compose
from meshcore.arrays import Floats
from renderer import Crowd, Scene

RADIUS = 300.0

_BARK, _NEEDLES = (0.16, 0.08, 0.04), (0.02, 0.15, 0.09)
_STONE, _GRASS, _GROUND = (0.17, 0.18, 0.2), (0.07, 0.2, 0.05), (0.05, 0.125, 0.055)

# A prop is made of cones: (sides, radius, bottom, top, colour).
_Cone = tuple[int, float, float, float, tuple[float, float, float]]
_PINE = (3, 0.2, 0, 1.8, _BARK), (6, 1.05, 0.6, 2.6, _NEEDLES), (6, 0.75, 1.7, 3.5, _NEEDLES)
_ROCK = ((5, 0.4, 0, 0.32, _STONE),)
_TUFT = ((3, 0.11, 0, 0.38, _GRASS),)


def plant(scene: Scene, random: np.random.Generator) -> list[Crowd]:
    """Small props stop being drawn sooner, and the trees thin out towards the clearing."""
    vertices, indices = shapes.sheet(1, 2 * RADIUS)
    scene.add(DynamicMesh(vertices - (RADIUS, 0, RADIUS), indices), material=Material(_GROUND))
    crowds = []
    for cones, count, max_distance, spread in (
        (_PINE, 20_000, 110.0, 0.36),
        (_ROCK, 20_000, 70.0, 0.5),
        (_TUFT, 60_000, 45.0, 0.62),
    ):
        places = scatter(random, count, RADIUS, spread)
        turns = shapes.yaw_quaternions(random.uniform(0, 2 * np.pi, count))
        transforms = compose(places, turns, random.uniform(0.7, 1.4, (count, 1)))
        crowd = scene.add_many(_prop(cones), transforms, max_distance=max_distance)
        crowd.tint = random.uniform(0.8, 1.2, (count, 1)) * random.uniform(0.9, 1.1, (count, 3))
        crowds.append(crowd)
    return crowds


def scatter(random: np.random.Generator, count: int, radius: float, spread: float = 0.5) -> Floats:
    """(count, 3) places on a disc. A `spread` of 0.5 is even; less favours the rim."""
    distances, angles = radius * random.random(count) ** spread, random.uniform(0, 2 * np.pi, count)
    return np.stack((distances * np.cos(angles), np.zeros(count), distances * np.sin(angles)), 1)


def _prop(cones: Sequence[_Cone]) -> DynamicMesh:
    vertices, indices, colors = np.empty((0, 3)), np.empty((0, 3), int), np.empty((0, 3))
    for sides, radius, bottom, top, color in cones:
        points, triangles = shapes.cone(sides, radius, bottom, top)
        indices = np.vstack((indices, triangles + len(vertices)))
        vertices = np.vstack((vertices, points))
        colors = np.vstack((colors, [color] * sides, np.multiply(color, 1.7)))  # a sunlit tip
    return DynamicMesh(vertices, indices, colors=colors)
