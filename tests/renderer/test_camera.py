import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyrr import matrix44

from renderer import Camera
from renderer.camera import is_mirrored, is_orthographic
from tests.support.read_only import assert_read_only, each_way_to_copy
from tests.support.slow_culling import random_camera

ORIGIN, AHEAD = (0, 0, 0), (0, 0, -1)


def on_screen(camera, point):
    clip = np.append(point, 1) @ camera.view_projection
    return clip[:3] / clip[3]


def test_the_field_of_view_is_vertical_and_in_degrees():
    camera = Camera.perspective((0, 0, 5), ORIGIN, fov=90, aspect=2, near=1, far=5)
    assert_allclose(on_screen(camera, (10, 5, 0)), (1, 1, 1))
    assert_allclose(camera.eye, (0, 0, 5))


def test_an_orthographic_height_is_the_whole_height():
    camera = Camera.orthographic(ORIGIN, AHEAD, height=10, aspect=2, near=1, far=3)
    assert_allclose(on_screen(camera, (-10, 5, -1)), (-1, 1, -1))


@pytest.mark.parametrize("make", [Camera.perspective, Camera.orthographic])
@pytest.mark.parametrize(
    ("eye", "up"), [((0, 9, 0), (0, 1, 0)), ((0, -9, 0), (0, 1, 0)), ((0, 0, 9), (0, 0, 1))]
)
def test_looking_along_up_works(make, eye, up):
    camera = make(eye, ORIGIN, up=up)
    assert_allclose(on_screen(camera, ORIGIN)[:2], 0, atol=1e-12)
    assert np.linalg.det(camera.axes) == pytest.approx(1)


def test_looking_straight_down_puts_x_on_the_right():
    assert_allclose(Camera.perspective((0, 9, 0), ORIGIN).axes[0], (1, 0, 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Camera.perspective(ORIGIN, ORIGIN), "eye and target"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, near=5, far=5), "less than far"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, near=0), "near must be above 0"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, far=np.nan), "far must be a finite"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, fov=180), "fov"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, aspect=0), "aspect"),
        (lambda: Camera.perspective(ORIGIN, AHEAD, up=ORIGIN), "up must not"),
        (lambda: Camera.perspective((0, np.nan, 0), AHEAD), "eye must be finite"),
        (lambda: Camera.orthographic(ORIGIN, AHEAD, near=2, far=1), "less than far"),
        (lambda: Camera.orthographic(ORIGIN, AHEAD, height=-1), "height"),
        (lambda: Camera.from_matrices(np.eye(4), np.zeros((4, 4))), "projection is singular"),
        (lambda: Camera.from_matrices(np.eye(4) + np.eye(4, k=3), np.eye(4)), "transpose"),
    ],
)
def test_an_impossible_camera_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def unusual_camera(rng):
    """Perspective or orthographic, off centre, with a view that may scale and mirror."""
    camera = random_camera(rng)
    stretch = np.diag([*rng.uniform(0.5, 2, 3) * (rng.choice([-1, 1]), 1, 1), 1])
    shift = np.eye(4)
    shift[3, :2] = rng.uniform(-0.5, 0.5, 2)
    return Camera.from_matrices(camera.view @ stretch, camera.projection @ shift)


@pytest.mark.parametrize("seed", range(20))
def test_the_view_equals_pyrrs_and_the_eye_and_axes_equal_numpys(seed):
    rng = np.random.default_rng(seed)
    eye, target, up = rng.normal(0, 30, (3, 3))
    expected = matrix44.create_look_at(eye, target, up, np.float64)
    assert_allclose(Camera.perspective(eye, target, up=up).view, expected, atol=1e-12)
    for camera in (random_camera(rng), unusual_camera(rng)):
        world_from_view = np.linalg.inv(camera.view)
        left, _, right = np.linalg.svd(world_from_view[:3, :3])
        assert_allclose(camera.eye, world_from_view[3, :3], atol=1e-11)
        assert_allclose(camera.axes, left @ right, atol=1e-12)
        assert is_mirrored(camera) == (np.linalg.det(camera.view_projection) > 0)
        assert is_orthographic(camera) == (camera.projection[2, 3] == 0)


def test_rays_are_measured_in_pixels_from_the_top_left():
    camera = Camera.perspective((0, 0, 5), ORIGIN, fov=90, aspect=2, far=np.inf)
    assert_allclose(camera.ray(100, 50, (200, 100)), [(0, 0, 5), AHEAD], atol=1e-15)
    assert_allclose(camera.ray(0, 0, (200, 100))[1], np.array([-2, 1, -1]) / 6**0.5)
    assert_allclose(camera.project((10, -5, 0), (200, 100)), (200, 100, 150**0.5))


@pytest.mark.parametrize(("near", "start"), [(1, 5), (-20, 25)])
def test_an_orthographic_ray_starts_before_all_that_is_in_view(near, start):
    camera = Camera.orthographic((0, 0, 5), ORIGIN, height=10, aspect=2, near=near)
    assert_allclose(camera.ray(0, 0, (200, 100)), [(-10, 5, start), AHEAD], atol=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_a_ray_stays_in_its_pixel_and_project_undoes_it(seed):
    rng = np.random.default_rng(seed)
    camera, (x, y) = unusual_camera(rng), rng.uniform(-50, 350, 2)
    if seed % 4 == 0:  # the whole camera in its projection
        camera = Camera.from_matrices(np.eye(4), camera.view_projection)
    origin, direction = camera.ray(x, y, (300, 200))
    assert np.linalg.norm(direction) == pytest.approx(1)
    points = origin + np.outer([2, 7, -3], direction)
    near, far = (on_screen(camera, point) for point in points[:2])
    assert_allclose([near[:2], far[:2]], [(x / 150 - 1, 1 - y / 100)] * 2, atol=1e-9)
    assert near[2] < far[2]
    expected = [(x, y, 2), (x, y, 7), (np.nan, np.nan, -3)]
    assert_allclose(camera.project(points, (300, 200)), expected, atol=1e-7)


def test_a_ray_keeps_its_aim_far_from_the_origin():
    eye = np.array([3e9, 1e9, -2e9])
    here, there = (Camera.perspective(start, start + (1, 2, 3)) for start in (0 * eye, eye))
    assert_allclose(there.ray(7, 9, (64, 36))[1], here.ray(7, 9, (64, 36))[1], atol=1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda camera: camera.ray(np.nan, 0, (4, 4)), "x must be a finite"),
        (lambda camera: camera.ray(0, 0, (4, 0)), "viewport must be a width"),
        (lambda camera: camera.ray(0, 0, (0, 0, 4, 4)), "viewport must have shape"),
        (lambda camera: camera.project((0, 0), (4, 4)), "points must have shape"),
        (lambda camera: camera.project((0, 0, np.inf), (4, 4)), "points must be finite"),
        (lambda camera: Camera(camera.view, camera.projection.T), "projection looks.*transpose"),
        (lambda camera: Camera(np.diag([1, 0, 1, 1]), camera.projection), "view is singular"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(Camera.perspective(ORIGIN, AHEAD))


@each_way_to_copy
def test_a_copied_camera_is_equal_and_read_only(copied):
    camera = Camera.orthographic((1, 2, 3), ORIGIN)
    copy, frustum = copied(camera), copied(camera.frustum)
    assert_allclose([copy.frustum.planes, frustum.planes], [camera.frustum.planes] * 2, rtol=0)
    assert_read_only(copy.view, copy.projection, copy.view_projection, copy.eye, frustum.planes)


@pytest.mark.parametrize("is_padded", [True, False])
def test_the_drift_pad_keeps_what_float32_moves_into_an_orthographic_view(is_padded, monkeypatch):
    if not is_padded:
        monkeypatch.setattr("renderer.camera.GPU_DRIFT", 0.0)
    rng, eye = np.random.default_rng(0), np.array([6e4, 5e4, 7e4])
    camera = Camera.orthographic(eye, ORIGIN, height=2, aspect=1, far=2e5)
    just_outside = np.c_[1 + rng.uniform(0, 0.01, 500), rng.uniform(-0.9, 0.9, (500, 2))]
    points = just_outside @ camera.axes
    matrix = camera.view[:3, :3] @ camera.projection[:3]
    drawn = points[(np.float32(points - eye) @ np.float32(matrix))[:, 0] < 1]
    assert len(drawn) > 10
    assert camera.frustum.intersects_many(drawn, drawn).all() == is_padded
