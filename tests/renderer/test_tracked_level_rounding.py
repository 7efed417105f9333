"""Tracked levels stay right where rounding, overflow or a box of no size could mislead."""

import numpy as np
import pytest

from meshcore import compose
from renderer import Camera, Lod, Scene
from renderer.levels.ranges import Range, Trail
from tests.support.level_twins import BEHIND, COUNT, Twins, from_z, mixed_lods, places
from tests.support.pads import assert_needs_pad
from tests.support.plain_levels import drawn_levels
from tests.support.rigs import CUBE, cube_mesh

pytestmark = pytest.mark.usefixtures("each_form")


def test_a_point_that_is_at_the_eye():
    start = places(np.random.default_rng(0), COUNT)
    start[0] = compose((0, 0, 0), scale=0)
    twins = Twins([Lod([cube_mesh()] * 2, screen_sizes=[1e-4], hysteresis=0.1)], start)
    for z in 0, 50, 0:
        twins.check(from_z(z))


def test_a_face_so_far_from_its_centre_that_float64_rounds_it(monkeypatch):
    scene, lod = Scene(), Lod([cube_mesh()] * 2, [40.12])
    ground = scene.add(lod, compose((0, -1e15, 0), scale=1e15 / CUBE.max()))
    top, found = ground.world_bounds().max[1], set()
    scene.add_many(lod, places(np.random.default_rng(0), COUNT) @ compose((0, top, 0)))
    monkeypatch.setattr(Trail, "range_ahead", lambda *_: Range((0, top + 40, 0), 2, None, 0))
    for y in *np.arange(39, 41, 0.01), *np.arange(41, 39, -0.01):
        visibility = scene.cull(Camera.perspective((0, top + y, 0), (0, 0, 1)))
        found.add(level := drawn_levels(visibility)[ground._slot])
        assert level == visibility.level(ground), y
    assert found == {0, 1}


def test_points_which_are_below_every_size_and_lack_some_switches():
    rng = np.random.default_rng(0)
    start = places(rng, COUNT)
    start[::3, :3, :3] = 0
    twins = Twins(mixed_lods(0.1), start)
    for z in *np.arange(0, 4, 0.1), 25, -10:
        twins.check(from_z(z))


@pytest.mark.parametrize("away", [1e19, 1e30])
def test_a_trip_to_where_float32_can_tell_nothing(away):
    lods = [*mixed_lods(0.1), Lod([cube_mesh()] * 2, [away / 2])]
    twins = Twins(lods, places(np.random.default_rng(0), COUNT))
    ordinary = Camera.perspective((0, 0, 1), (0, 0, 0))
    shrunk = np.diag([1 / away] * 3 + [1]) @ ordinary.view
    far = [Camera(compose((x, 0, 0)) @ shrunk, ordinary.projection) for x in (0, 0.1, 0.2)]
    for camera in from_z(0), from_z(0.1), *far, from_z(0.1), from_z(0.2), far[0], from_z(9):
        twins.check(camera)


def test_a_switch_too_near_for_float32():
    twins = Twins(
        [Lod([cube_mesh()] * 2, [1e-60], hysteresis=0.1)],
        places(np.random.default_rng(0), COUNT, 2),
    )
    for z in 0, 9, 0, 1, 9:
        twins.check(from_z(z))


def test_a_size_too_close_to_call_in_the_frame_that_a_distance_is_crossed():
    def camera(z, fov):
        return Camera.perspective((0, 0, z), (0, 0, -999), fov)

    probe = Scene()
    thing = probe.add(Lod([cube_mesh()], screen_sizes=[]))
    at_switch = 50 + CUBE.max()
    size = probe.cull(camera(at_switch + 0.05, 91)).explain(thing).level.measured
    lod = Lod([cube_mesh()] * 3, [50, 90], min_screen_size=size * (1 - 1e-9))
    start = np.concatenate(([compose()], places(np.random.default_rng(0), COUNT)))
    twins = Twins([lod, Lod([cube_mesh()] * 2, screen_sizes=[0.1])], start)
    twins.scene.add(Lod([cube_mesh()] * 2, [5], hysteresis=0.1), BEHIND)
    for step, fov in (-0.15, 90), (-0.05, 90), (0.05, 91):
        visibility = twins.check(camera(at_switch + step, fov))
    assert drawn_levels(visibility)[twins.crowds[0][0]._slot] == 1


@pytest.mark.parametrize("way", [1, -1], ids=["outward", "inward"])
def test_an_eye_that_crosses_a_switch_by_the_last_bit(way):
    rng, lod = np.random.default_rng(0), Lod([cube_mesh()] * 2, [40])
    start = np.concatenate((places(rng, 12, half_size=9), places(rng, COUNT)))

    def holds():
        twins = Twins([lod], start)
        twins.check(from_z(0))
        for thing in list(twins.crowds[0])[:12]:
            box = twins.scene._state.world.index.rows[:6, thing._slot]
            x, y = np.maximum(abs(box[:2]) - box[3:5], 0)
            z = box[2] + box[5] + np.sqrt(40**2 - x * x - y * y)
            for step in -0.21, -0.2, *(np.arange(-4, 5) * np.spacing(z)):
                camera = from_z(z + way * step)
                if drawn_levels(twins.scene.cull(camera)) != twins.expected(camera):
                    return False
        return True

    assert_needs_pad("WATCHED_LEVEL_ROUNDING", holds)


def test_a_band_so_wide_that_its_far_edge_could_drown_the_near_one():
    rng, hysteresis = np.random.default_rng(0), 1 - 1e-6
    twins = Twins(
        [Lod([cube_mesh()] * 2, screen_sizes=[0.01], hysteresis=hysteresis)], places(rng, COUNT, 3)
    )
    twins.check(from_z(500))
    boxes = twins.scene._state.world.index.rows[:6, [thing._slot for thing in twins.crowds[0]]]
    edges = np.linalg.norm(boxes[3:], axis=0) / np.tan(np.radians(50)) / (0.01 * (1 + hysteresis))
    crossings = np.sort(boxes[2] + np.sqrt(edges**2 - boxes[0] ** 2 - boxes[1] ** 2))
    for z in crossings[:-30:-1]:
        for step in 2e-6, 1e-6, -1e-6:
            twins.check(from_z(z + step))
