"""The slow, obvious twin of the cull stage: eight corners at a time, in clip space."""

import numpy as np

from meshcore import compose
from renderer import Camera


def corners_in_view(corners, view_projection):
    """(N,): for (N, 8, 3) corners, whether no clip plane has all eight behind it."""
    clip = corners @ view_projection[:3] + view_projection[3]
    xyz, w = clip[..., :3], clip[..., 3:]
    return ~((xyz < -w).all(axis=1) | (xyz > w).all(axis=1)).any(axis=1)


def visible(box, transforms, camera):
    """Which instances of an object-space box are in view, by the box around each in the world."""
    placed = box.corners() @ transforms[:, :3, :3] + transforms[:, 3:, :3]
    is_high = box.corners() == box.max
    around = np.where(is_high, placed.max(axis=1, keepdims=True), placed.min(axis=1, keepdims=True))
    return corners_in_view(around, camera.view_projection)


def random_camera(rng, spread=20):
    eye, target = rng.normal(0, spread, (2, 3))
    near, aspect = rng.uniform(0.05, 2), rng.uniform(0.5, 2.5)
    far = rng.uniform(1, 6) * spread
    if rng.random() < 0.3:
        return Camera.orthographic(eye, target, rng.uniform(0.2, 3) * spread, aspect, near, far)
    far = np.inf if rng.random() < 0.3 else far
    return Camera.perspective(eye, target, rng.uniform(15, 140), aspect, near, far)


def random_transforms(rng, count, spread=40):
    """Turned, mirrored and sheared."""
    inner = compose(rotation=rng.normal(size=(count, 4)), scale=rng.normal(size=(count, 3)))
    return inner @ compose(rng.normal(0, spread, (count, 3)), scale=rng.uniform(0.5, 2, (count, 3)))
