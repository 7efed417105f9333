"""The meshes, worlds and cameras that the benchmarks share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore import Bounds, DynamicMesh, compose
from meshcore.arrays import Floats, Floats32
from renderer import Camera

CUBE = Bounds([-0.5] * 3, [0.5] * 3).corners()
CUBE_INDICES = np.array(
    [[0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6], [0, 4, 6], [0, 6, 2],
     [1, 3, 7], [1, 7, 5], [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3]]
)  # fmt: skip
FOV, NEAR = 60, 0.1


def cube() -> DynamicMesh:
    return DynamicMesh(CUBE, CUBE_INDICES)


def mesh_data(vertex_count: int) -> tuple[Floats32, NDArray[Any]]:
    """Vertices, and two triangles for each, as a closed surface has."""
    rng = np.random.default_rng(0)
    vertices = rng.random((vertex_count, 3), np.float32)
    return vertices, rng.integers(vertex_count, size=(2 * vertex_count, 3), dtype=np.uint32)


def scattered(count: int, half_size: tuple[float, float, float]) -> Floats:
    """Transforms with random turns and scales, spread evenly through a box, in random order."""
    rng = np.random.default_rng(0)
    places = rng.uniform(-1, 1, (count, 3)) * half_size
    return compose(places, rng.normal(size=(count, 4)), rng.uniform(0.5, 2, (count, 1)))


def turning_cameras(far: float, count: int = 60) -> list[Camera]:
    """One full turn on the spot, at the origin."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    targets = np.stack((np.sin(angles), np.zeros(count), np.cos(angles)), axis=1)
    return [Camera.perspective((0, 0, 0), target, FOV, near=NEAR, far=far) for target in targets]


def covered_pixels(picture: NDArray[np.uint8]) -> int:
    """How many are not the black background."""
    return int(picture[..., :3].any(axis=-1).sum())
