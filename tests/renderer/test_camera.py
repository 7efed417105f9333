import numpy as np
import pytest
from numpy.testing import assert_allclose

from renderer import Camera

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
