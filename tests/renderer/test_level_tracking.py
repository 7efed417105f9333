"""The levels of the BVH's objects are kept right by surveys and watches, in view or not."""

from itertools import count, product

import numpy as np
import pytest

from meshcore import DynamicMesh, compose
from meshcore.kernels.levels import Lens
from meshcore.kernels.switches import LEAF
from renderer import Camera, Lod, Scene
from renderer.culling.cull import cull
from renderer.culling.view import View
from renderer.levels import surveyor, tracker
from renderer.levels.members import Members
from renderer.levels.ranges import Range, Trail
from renderer.levels.tracker import Tracker
from tests.support.interrupts import is_interrupted
from tests.support.level_twins import BEHIND, COUNT, Twins, from_z, mixed_lods, places
from tests.support.plain_levels import drawn_levels
from tests.support.rigs import CUBE, cube_mesh

pytestmark = pytest.mark.usefixtures("each_form")


@pytest.fixture
def surveyed(monkeypatch):
    """How many leaves were read, in each cull that made a survey or measured them all."""
    survey, update_all, update = surveyor.survey_switches, Members.update_all, Tracker.update
    counts, now = [], []

    def counting_all(members, *rest):
        now.append(len(members.kinds) // LEAF)
        update_all(members, *rest)

    def counting(surveyed, zones, *rest):
        before = zones.sides.copy()
        near = survey(surveyed, zones, *rest)
        now.append(np.count_nonzero(before & zones.sides == 0))
        return near

    def summing(*arguments, **options):
        now.clear()
        is_updated = update(*arguments, **options)
        counts.extend([sum(now)] if now else [])
        return is_updated

    monkeypatch.setattr(surveyor, "survey_switches", counting)
    monkeypatch.setattr(Members, "update_all", counting_all)
    monkeypatch.setattr(Tracker, "update", summing)
    return counts


@pytest.mark.parametrize("hysteresis", [0, 0.003, 0.1, 0.999])
@pytest.mark.parametrize("make", [Camera.perspective, Camera.orthographic])
def test_mixed_kinds_through_turns_stops_cuts_zooms_and_edits(make, hysteresis, surveyed):
    rng = np.random.default_rng(0)
    twins = Twins(mixed_lods(hysteresis), places(rng, COUNT))
    eye, velocity, lens = np.zeros(3), np.zeros(3), 90
    for _ in range(300):
        kind, index = rng.integers(5), rng.integers(20)
        match rng.integers(40):
            case 0:
                eye = rng.uniform(-30, 30, 3)
            case 1:
                lens = rng.uniform(60, 110)
            case 2 | 3 | 4:
                velocity = rng.normal(size=3) * rng.choice([0, 0.02, 0.3])
            case 5 | 6 | 7:
                velocity = -velocity
            case 8 | 9 | 10 | 11:
                twins.move(kind, index, places(rng, 1)[0])
            case 12 | 13 | 14 | 15:
                twins.hide(kind, index, rng.random() < 0.5)
        eye = eye + velocity
        twins.check(make(eye, eye + rng.normal(size=3), lens))
    assert 10 < len(surveyed) < 100


@pytest.mark.parametrize("speed", [0, 0.03, -0.03])
def test_edits_and_queries_from_elsewhere_miss_no_level_and_need_no_new_survey(speed, surveyed):
    rng = np.random.default_rng(0)
    twins = Twins([Lod([cube_mesh()] * 3, [30, 50], hysteresis=0.05)], places(rng, COUNT))
    for frame in range(200):
        for index, place in zip(rng.integers(COUNT, size=20), places(rng, 20), strict=True):
            twins.move(0, index, place)
        visibility = twins.check(from_z(40 - speed * frame))
        ahead = View(from_z(40 - speed * (frame + 3)), None)
        cull(visibility._culled.frame, ahead, remembers=False)
    assert 0 < len(surveyed) < 20


def test_a_cut_reads_only_the_leaves_near_a_switch(surveyed):
    lod = Lod([cube_mesh()] * 2, [30], hysteresis=0.1)
    twins = Twins([lod], places(np.random.default_rng(0), 20_000, half_size=150))
    for z in 0, 100, -60, 20:
        twins.check(from_z(z))
    assert len(surveyed) == 4
    assert max(surveyed[1:]) < surveyed[0] / 10


def test_a_zoom_reads_no_leaf_for_a_switch_that_goes_by_distance(surveyed):
    lod = Lod([cube_mesh()] * 2, [30], hysteresis=0.1, min_screen_size=1e-4)
    twins = Twins([lod], places(np.random.default_rng(0), COUNT))
    for frame in range(12):
        twins.check(Camera.perspective((0, 0, frame / 100), (0, 0, -9), 90 - frame))
    assert surveyed[2:] == [0] * 10


@pytest.mark.parametrize("hysteresis", [0, 0.1])
def test_a_zoom_in_every_frame_of_a_walk(hysteresis):
    twins = Twins(mixed_lods(hysteresis), places(np.random.default_rng(0), COUNT))
    for frame in range(80):
        fov = 80 + 20 * np.sin(min(frame, 60) / 6)
        twins.check(Camera.perspective((0, 0, 20 - frame / 10), (0, 0, -99), fov))


@pytest.mark.parametrize("hysteresis", [0, 0.02])
@pytest.mark.parametrize("speed", [0, 0.1])
@pytest.mark.parametrize("make", [Camera.perspective, Camera.orthographic])
def test_a_slow_zoom_is_watched(make, speed, hysteresis, surveyed):
    twins = Twins(mixed_lods(hysteresis), places(np.random.default_rng(0), COUNT))
    for frame in range(200):
        twins.check(make((0, 0, 20 - speed * frame), (0, 0, -99), 70 + 20 * np.sin(frame / 40)))
    assert 0 < len(surveyed) < 25


@pytest.mark.parametrize("fovs", [(90, 90), (85, 95)])
def test_two_cameras_that_take_turns_nearby_share_a_watch(fovs, surveyed):
    twins = Twins(mixed_lods(0.05), places(np.random.default_rng(0), COUNT))
    for frame in range(100):
        for x, fov in zip((-5, 5), fovs, strict=True):
            twins.check(Camera.perspective((x, 0, frame / 10), (0, 0, -99), fov))
    assert 0 < len(surveyed) < 20


def test_a_watch_around_two_cameras_is_given_up_if_it_would_be_long(monkeypatch, surveyed):
    lengths, watch = [], surveyor.Watch
    monkeypatch.setattr(tracker, "_MOST_WATCHED_AROUND_JUMPS", 100)
    monkeypatch.setattr(surveyor, "Watch", lambda *all: lengths.append(len(all[2])) or watch(*all))
    twins = Twins(
        [Lod([cube_mesh()] * 3, [15, 30], hysteresis=0.05)], places(np.random.default_rng(0), COUNT)
    )
    for x in (-5, 5) * 20:
        twins.check(Camera.perspective((x, 0, 0), (0, 0, -99), 90))
    assert max(lengths, default=0) <= 100
    assert len(surveyed) == 40
    assert twins.scene._state.world.level_tracker._trail.range_around(is_by_size=False) is None


def test_the_eye_and_the_zoom_both_at_the_end_of_their_range(monkeypatch, surveyed):
    within = Range((0, 0, 0), 40, Lens(1.0, 0.0), 0.4)
    monkeypatch.setattr(Trail, "range_ahead", lambda *_: within)
    lod = Lod([cube_mesh()] * 2, screen_sizes=[0.015], hysteresis=0.01)
    twins = Twins([lod], places(np.random.default_rng(0), COUNT, half_size=80))
    for z, zoom in (0, 1), *product((-40, 40), (1 / 1.399, 1 / 0.601)):
        fov = 2 * np.degrees(np.arctan(1 / zoom))
        twins.check(Camera.perspective((0, 0, z), (0, 0, -999), fov))
    assert len(surveyed) == 1


def test_slabs_and_poles_whose_nearest_point_moves_with_the_eye():
    rng = np.random.default_rng(0)
    scales = rng.choice([0.01, 0.3, 8], (COUNT, 3))
    twins = Twins(
        [Lod([cube_mesh()] * 3, [3, 12])], compose(rng.uniform(-25, 25, (COUNT, 3)), scale=scales)
    )
    for frame in range(150):
        eye = 9 * np.sin(frame / 20 * np.array([1, 0.7, 0.4]))
        twins.check(Camera.perspective(eye, eye + rng.normal(size=3), 120))


def test_a_rare_kind_whose_switch_is_the_nearest_or_the_farthest_in_its_leaf():
    near, usual, far = (Lod([cube_mesh()] * 2, [d], hysteresis=0.01) for d in (40, 70, 100))
    twins = Twins([near, far, *[usual] * 14], places(np.random.default_rng(0), COUNT))
    for z in *np.arange(30, 130, 2.5), *np.arange(130, 30, -2.5):
        twins.check(from_z(z))


@pytest.mark.parametrize("is_undecided", [False, True])
def test_an_object_that_is_hidden_while_watched_keeps_its_level(is_undecided):
    scene, lod = Scene(), Lod([cube_mesh()] * 2, [50], hysteresis=0.01)
    thing = scene.add(lod)
    scene.add_many(lod, places(np.random.default_rng(0), COUNT))
    if is_undecided:  # a floor that is exactly at its switch from everywhere
        scene.add(Lod([cube_mesh()] * 2, [32]), compose((0, -32, 0), scale=(500, 0, 500)))
    for z in np.arange(49, 50.5, 0.1):
        assert scene.cull(from_z(z)).level(thing) == 0
    thing.hidden = True
    for z in *np.arange(50.5, 52, 0.1), *np.arange(40, 52, 0.1):
        scene.cull(from_z(z))
    thing.hidden = False
    assert drawn_levels(scene.cull(from_z(50.5)))[thing._slot] == 0


@pytest.mark.parametrize("hysteresis", [0, 0.1])
def test_lines_which_stay_out_of_the_tree_change_level_too(hysteresis):
    scene, lines = Scene(), DynamicMesh(CUBE[:2], topology="lines")
    scene.add_many(Lod([cube_mesh()] * 2, [50]), places(np.random.default_rng(0), COUNT))
    thing = scene.add(Lod([lines] * 2, [50], hysteresis=hysteresis))
    levels = [drawn_levels(scene.cull(from_z(z)))[thing._slot] for z in np.arange(48, 58, 0.2)]
    assert levels == sorted(levels)
    assert set(levels) == {0, 1}


def test_an_object_that_was_removed_before_tracking_began():
    scene, lod = Scene(), Lod([cube_mesh()] * 2, [50])
    removed, kept = scene.add(lod), scene.add(lod)
    scene.add_many(lod, places(np.random.default_rng(0), COUNT))
    assert scene.cull(from_z(-99)).visible_count == 0
    scene.remove(removed)
    levels = [drawn_levels(scene.cull(from_z(z)))[kept._slot] for z in np.arange(48, 54, 0.2)]
    assert levels == sorted(levels)
    assert set(levels) == {0, 1}


def test_objects_that_leave_the_tree_between_surveys():
    rng = np.random.default_rng(0)
    twins = Twins([Lod([cube_mesh()] * 3, [20, 30], hysteresis=0.1)], places(rng, COUNT))
    for z in 0, 0.1, 0.2:
        twins.check(from_z(z))
    for index, place in enumerate(places(rng, 300)):
        twins.move(0, index, place)
    for z in 0, 9, -20, 5, 30:
        twins.check(from_z(z))


def test_hysteresis_that_comes_into_a_tracked_scene():
    twins = Twins([Lod([cube_mesh()] * 2, [40])], places(np.random.default_rng(0), COUNT))
    for frame in range(40):
        if frame == 20:
            twins.scene.add(Lod([cube_mesh()] * 2, [5], hysteresis=0.1), BEHIND)
        twins.check(from_z(40 - frame / 10))


def test_an_eye_that_glides_at_exactly_a_switch_above_a_floor_needs_no_new_survey(surveyed):
    rng, floor = np.random.default_rng(0), compose(scale=(500, 0, 500))
    twins = Twins([Lod([cube_mesh()] * 2, [32])], np.concatenate(([floor], places(rng, COUNT))))
    for x in np.arange(20) / 64:
        visibility = twins.check(Camera.perspective((x, 32, 0), (x, 0, 1), 100))
        assert visibility.explain(twins.crowds[0][0]).level.measured == 32
    assert len(surveyed) == 1


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("jump", [0.1, -0.7, 25])
def test_an_interrupted_cull_leaves_no_level_stale(jump):
    twins = Twins(mixed_lods(0), places(np.random.default_rng(0), COUNT))
    twins.scene.add(Lod([cube_mesh()] * 2, [5], hysteresis=0.1), BEHIND)
    before, after = from_z(20), from_z(20 - jump)
    expected = twins.expected(before), twins.expected(after)
    for at in count(1):
        for camera in from_z(20.1), before:
            twins.scene.cull(camera)
        if not is_interrupted(lambda: twins.scene.cull(after), at):
            break
        assert drawn_levels(twins.scene.cull((before, after)[at % 2])) == expected[at % 2], at
    assert at > 20
