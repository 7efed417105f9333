import itertools

import numpy as np
import pyrr
import pytest

from app.shell.orbit import Orbit
from app.shell.screen import Drag


def project(orbit, points, aspect=1.0):
    view = pyrr.matrix44.create_look_at(orbit.eye, orbit.target, np.array([0.0, 1.0, 0.0]))
    lens = pyrr.matrix44.create_perspective_projection(orbit.fov, aspect, orbit.near, orbit.far)
    clip = np.column_stack([points, np.ones(len(points))]) @ view @ lens
    return clip[:, :3] / clip[:, 3:]


def drag(dx, dy, button="left", shift=False):
    return Drag(dx, dy, button, shift)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e7])
@pytest.mark.parametrize("aspect", [0.4, 2.0])
def test_a_framed_box_fills_the_view_without_leaving_it(scale, aspect):
    low, high = np.array([[10, 0, -1], [13, 2, 1]]) * scale
    orbit = Orbit()
    orbit.frame(low, high, aspect)
    corners = project(orbit, list(itertools.product(*zip(low, high, strict=True))), aspect)
    assert np.abs(corners).max() < 1
    assert np.abs(corners[:, :2]).max() > 0.5


@pytest.mark.parametrize("box", [([1, 2, 3], [1, 2, 3]), ([np.inf] * 3, [-np.inf] * 3)])
def test_a_point_or_an_empty_box_leaves_a_usable_camera(box):
    orbit = Orbit()
    orbit.frame(*box)
    assert 0 < orbit.near < orbit.distance < orbit.far < np.inf


@pytest.mark.parametrize("how", [{"button": "right"}, {"button": "middle"}, {"shift": True}])
def test_panning_keeps_the_subject_under_the_mouse(how):
    orbit = Orbit(yaw=70, pitch=40)
    orbit.drag(drag(0.25, 0.1, **how))
    np.testing.assert_allclose(project(orbit, [[0, 0, 0]])[0, :2], (0.5, -0.2))


def test_orbiting_carries_the_near_side_with_the_mouse():
    orbit = Orbit(yaw=0, pitch=0)
    orbit.drag(drag(0.1, 0.1))
    x, y, _ = project(orbit, [[0, 0, 1]])[0]
    assert x > 0 > y


def test_orbiting_stops_short_of_the_pole():
    orbit = Orbit()
    orbit.drag(drag(0, 50))
    assert 85 < orbit.pitch < 90


@pytest.mark.parametrize(("steps", "closer"), [(10, True), (-10, False)])
def test_endless_zooming_keeps_the_target_between_the_planes(steps, closer):
    orbit = Orbit(distance=5)
    for _ in range(2000):
        orbit.zoom(steps)
    assert (orbit.distance < 5) == closer
    assert 0 < orbit.near < orbit.distance < orbit.far < np.inf
