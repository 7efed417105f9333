"""The city demo's keys and pictures, on a small city."""

import numpy as np
import pytest

from app.demos.city import cameras, sky
from app.demos.city.screen import CityDemo
from app.shell.offscreen import run_offscreen
from app.shell.screen import Drag
from renderer import Verdict
from tests.support.screens import require_opengl


class Town(CityDemo):
    """Its view has the shape of the real window's."""

    blocks_per_side = 5
    panel_width = 85


@pytest.fixture(scope="module")
def shared_run():
    require_opengl()
    with run_offscreen(Town, (320, 180)) as run:
        yield run


@pytest.fixture
def run(shared_run):
    """A test must press again any key that it presses."""
    shared_run.screen.restart()
    return shared_run


def picture(run):
    run.still()
    return run.screen.views.main.renderer.read_pixels().astype(int)


def with_and_without(run, key):
    """The pictures, and the reports, before `key` and after it."""
    pictures, reports = [], []
    for _ in range(2):
        pictures.append(picture(run))
        reports.append(run.screen.report())
        run.screen.on_key(key)
    return pictures, reports


def changed_share(first, second):
    return (first != second).any(axis=2).mean()


def test_under_stale_bounds_the_shadow_comes_and_goes_as_the_camera_pans(run):
    demo = run.screen
    demo.on_key("b")
    demo.advance(demo.moment)
    (live, stale), (kept, lost) = with_and_without(run, "s")
    assert (kept["balloon_casts_shadow"], kept["missing_pixels"]) == (True, 0)
    assert not lost["balloon_casts_shadow"]
    assert (stale >= live).all()
    assert ((stale - live)[..., :3].min(axis=2) > 25).mean() > 0.02

    demo.advance(demo.loop_seconds / 2)
    (live, stale), (_, lucky) = with_and_without(run, "s")
    demo.on_key("b")
    assert lucky["balloon_casts_shadow"]
    assert changed_share(live, stale) == 0


def test_o_changes_the_work_and_no_pixel(run):
    pictures, (on, off) = with_and_without(run, "o")
    assert changed_share(*pictures) == 0
    assert on["occluded"] == off["drawn"] - on["drawn"] > 50
    assert off["occluded"] == off["buildings"]["occluded"] == 0


def test_h_takes_the_shadows_away(run):
    (shadowed, lit), (on, off) = with_and_without(run, "h")
    assert on["shadow_casters"] > off["shadow_casters"] == 0
    assert changed_share(shadowed, lit) > 0.04
    assert shadowed.sum() < lit.sum()


def test_l_costs_triangles_and_changes_little(run):
    pictures, (on, off) = with_and_without(run, "l")
    assert off["triangles"] > 2 * on["triangles"]
    assert 0 < changed_share(*pictures) < 0.2
    assert (off["objects"], off["missing_pixels"]) == (on["objects"], 0)


def test_a_turns_antialiasing_off(run):
    (smooth, jagged), _ = with_and_without(run, "a")
    assert np.abs(np.diff(jagged, axis=1)).sum() > 1.05 * np.abs(np.diff(smooth, axis=1)).sum()


def test_nothing_is_missing_from_the_air(run):
    pictures, (street, air) = with_and_without(run, "v")
    assert changed_share(*pictures) > 0.9
    assert air["drawn"] > street["drawn"]
    assert air["missing_pixels"] == 0


def test_the_view_from_above_leaves_the_scene_as_it_was(run):
    (street, above), (_, watched) = with_and_without(run, "m")
    assert changed_share(street, above) > 0.9
    assert watched["missing_pixels"] == 0
    assert changed_share(street, picture(run)) == 0


def test_the_map_agrees_with_explain(run):
    demo = run.screen
    run.still()
    counts = demo.report()["buildings"]
    visibility = demo.stats.visibility
    verdicts = [visibility.explain(building).verdict for building in demo.city.buildings]
    assert counts["occluded"] == verdicts.count(Verdict.OCCLUDED) > 0
    assert counts["drawn"] == sum(map(visibility.is_visible, demo.city.buildings)) > 0
    assert sum(counts.values()) == len(verdicts)


def test_the_pan_stops_once_the_user_has_the_camera_and_r_resumes_it(run):
    demo, start = run.screen, run.screen.orbit.eye
    demo.on_key("up")
    assert demo.orbit.eye[2] < start[2] - 1
    yaw = demo.orbit.yaw
    demo.advance(1.0)
    assert demo.orbit.yaw == yaw
    demo.on_key("r")
    demo.advance(1.0)
    np.testing.assert_allclose(demo.orbit.eye, start)
    assert demo.orbit.yaw > yaw + 1


def test_the_camera_cannot_be_dragged_underground(run):
    run.screen.on_drag(Drag(0, -0.3, "left", False))
    run.still()
    assert run.screen.orbit.eye[1] < 0 < run.screen.views.main.camera.eye[1]


@pytest.mark.parametrize("key", ["up", "down"])
def test_the_camera_cannot_leave_the_sky_dome(run, key):
    run.screen.on_scroll(-100)
    picture(run)
    assert run.screen.report()["drawn"] > 100
    for _ in range(200):
        run.screen.on_key(key)
    assert np.linalg.norm(run.screen.orbit.eye) < 0.8 * sky.RADIUS


def test_zooming_in_keeps_the_depth_precision_of_the_street(run):
    street = cameras.camera_of(run.screen.orbit, 1).projection[3, 2]  # about twice `near`
    run.screen.on_scroll(100)
    assert cameras.camera_of(run.screen.orbit, 1).projection[3, 2] / street > 0.5
