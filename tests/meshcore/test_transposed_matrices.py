"""A matrix for column vectors is refused, and no camera, however unusual, is taken for one."""

from itertools import product

import numpy as np
import pytest
from pyrr import matrix44

from meshcore import Frustum, compose
from renderer import Camera

DEPTHS = "ordinary", "infinite", "zero to one", "reversed", "reversed infinite"
LENSES = (*DEPTHS, "off centre", "oblique", "orthographic", "reversed orthographic")
CASES = 150


def pick(rng, round_numbers, low, high):
    """People choose round numbers, and those make coincidences."""
    return rng.choice(round_numbers) if rng.random() < 0.6 else rng.uniform(low, high)


def projection(kind, rng):
    near, far = pick(rng, [0.01, 0.1, 0.5, 1], 0.01, 2), pick(rng, [10, 100, 1000], 3, 1e4)
    if "orthographic" in kind:
        top = pick(rng, [1, 5], 0.1, 50)
        depths = (far, near) if "reversed" in kind else (near, far)
        return matrix44.create_orthogonal_projection(-2 * top, 2 * top, -top, top, *depths)
    fov, aspect = pick(rng, [45, 60, 90], 1, 170), pick(rng, [1, 16 / 9], 0.3, 3)
    matrix = matrix44.create_perspective_projection(fov, aspect, near, far)
    matrix[2:, 2] = {
        "infinite": (-1, -2 * near),
        "zero to one": (far / (near - far), near * far / (near - far)),
        "reversed": (near / (far - near), near * far / (far - near)),
        "reversed infinite": (0, near),
    }.get(kind, matrix[2:, 2])
    if kind == "off centre":
        matrix[2, :2] = rng.uniform(-1, 1, 2)
    if kind == "oblique":  # Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005
        plane = np.array([pick(rng, [0], -1, 1), pick(rng, [0.5, 1], -1, 1), -1, -near * 4])
        corner = np.array([*np.sign(plane[:2]), 1, 1]) @ np.linalg.inv(matrix)
        matrix[:, 2] = 2 * plane / (plane @ corner) - matrix[:, 3]
    return matrix


def view(rng, mirrored=False):
    eye = [pick(rng, [0, 0, 1, 5], -100, 100) for _ in range(3)]
    target = rng.normal(0, 20, 3) if rng.random() < 0.4 else np.zeros(3)
    if not np.any(eye) or rng.random() < 0.2:
        target = np.add(eye, (0, 0, -1))
    mirror = np.diag([*np.roll([-1 if mirrored else 1, 1, 1], rng.integers(3)), 1])
    return mirror @ Camera.perspective(eye, target).view


@pytest.mark.parametrize(("kind", "mirrored"), list(product(LENSES, [False, True])))
def test_every_kind_of_camera_passes(kind, mirrored):
    rng = np.random.default_rng(0)
    for _ in range(CASES):
        matrices = view(rng, mirrored), projection(kind, rng)
        Camera.from_matrices(*matrices)
        scale = [pick(rng, [0.01, 2], 0.1, 9) for _ in range(3)]
        for model in (np.eye(4), compose(scale=[scale[0]] * 3), compose(scale=scale)):
            matrix = model @ matrices[0] @ matrices[1]
            for dtype in (np.float64, np.float32):
                assert np.isfinite(Frustum.from_matrix(matrix.astype(dtype)).planes).all()


@pytest.mark.parametrize("kind", LENSES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_kind_of_camera_is_refused_when_transposed(kind, dtype):
    rng = np.random.default_rng(1)
    for _ in range(CASES):
        camera = Camera.perspective(*rng.normal(0, 20, (2, 3)))
        with pytest.raises(ValueError, match=r"column vectors.*transpose it"):
            Frustum.from_matrix((camera.view @ projection(kind, rng)).T.astype(dtype))


@pytest.mark.parametrize("make", [Camera.perspective, Camera.orthographic])
@pytest.mark.parametrize("eye", [(0, 0, 0), (0, 0, 5), (0, 0, 50), (0, 2, 6), (9, 0, 0)])
def test_the_cameras_of_first_programs_are_refused_when_transposed(make, eye):
    camera = make(eye, (0, 0, 0) if any(eye) else (0, 0, -1))
    with pytest.raises(ValueError, match="transpose"):
        Frustum.from_matrix(camera.view_projection.T)
    with pytest.raises(ValueError, match="transpose"):
        Camera.from_matrices(camera.view.T, camera.projection.T)
