"""Cameras chosen to catch bounds that are too small.

A random view nearly always sees all of a model or none of it, and proves nothing. These put one
plane of the frustum just inside the geometry's outermost point, so only a sliver is in view.
"""

import numpy as np

from meshcore import Bounds
from meshcore.arrays import Floats
from renderer.camera import Camera

# The middle of each face of the clip cube, in the order of the frustum's planes.
_FACE_MIDDLES = np.array([[-1, 0], [1, 0], [0, -1], [0, 1], [0, 0], [0, 0]])
_NEAR, _FAR = 4, 5


def grazing_camera(vertices: Floats, aspect: float, rng: np.random.Generator) -> Camera:
    """A camera with one of its six planes across the tip of (N, 3) `vertices`."""
    size = Bounds.from_vertices(vertices).diagonal or 1.0
    height = size * 10 ** rng.uniform(-1.5, 0.2)
    plane = int(rng.integers(6))
    local, distance = _camera_at_origin(plane, height, size, aspect, rng)
    on_plane = np.append(_FACE_MIDDLES[plane] * (aspect, 1) * height / 2, -distance)

    # A box is tightest, and so most easily wrong, along its own axes.
    outward = rng.normal(size=3)
    if rng.random() < 0.7:
        outward = np.eye(3)[rng.integers(3)] * rng.choice((-1, 1))
    outward /= np.linalg.norm(outward)
    tip = vertices[np.argmax(vertices @ outward)]
    # Mostly a sliver; sometimes a good part of the model, or a near miss that should be culled.
    depth = height * rng.choice((0.02, 0.1, 0.6, -0.1), p=(0.4, 0.3, 0.15, 0.15))

    world_from_camera = np.eye(4)
    inward = local.frustum.planes[plane, :3]
    turn = world_from_camera[:3, :3] = _basis(inward, rng).T @ _basis(outward, rng)
    world_from_camera[3, :3] = tip - outward * depth * rng.uniform(0.5, 1) - on_plane @ turn
    return Camera.from_matrices(np.linalg.inv(world_from_camera), local.projection)


def _camera_at_origin(
    plane: int, height: float, size: float, aspect: float, rng: np.random.Generator
) -> tuple[Camera, float]:
    """A camera looking down -Z, and the distance at which its view is `height` high."""
    fov = rng.uniform(20, 100)
    distance = height / 2 / np.tan(np.radians(fov) / 2)
    near = distance if plane == _NEAR else distance / 20
    far = distance if plane == _FAR else distance + 3 * size
    eye, target = (0, 0, 0), (0, 0, -1)
    if rng.random() < 0.35:
        return Camera.orthographic(eye, target, height, aspect, near, far), distance
    if plane != _FAR and rng.random() < 0.2:
        far = np.inf
    return Camera.perspective(eye, target, fov, aspect, near, far), distance


def _basis(first: Floats, rng: np.random.Generator) -> Floats:
    """A right-handed basis, as rows, that starts with the unit vector `first`."""
    second = np.cross(first, rng.normal(size=3))
    second /= np.linalg.norm(second)
    return np.array((first, second, np.cross(first, second)))
