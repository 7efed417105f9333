"""A remembered level is always the one that measuring the object now would give."""

import numpy as np
import pytest

from meshcore import compose
from meshcore.kernels.levels import choose_levels
from renderer import Camera, Lod, Scene
from renderer.culling import level_memory
from renderer.levels import members
from renderer.spatial import index
from tests.support.plain_levels import PlainLevels, drawn_levels
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh


def random_lod(rng, mesh, has_hysteresis):
    count = int(rng.integers(1, 5))
    switches = np.sort(rng.uniform(3, 40, count - 1))
    given = {"distances": switches} if rng.random() < 0.5 else {"screen_sizes": 2 / switches}
    hysteresis = rng.choice([0, 0.05, 0.3]) * has_hysteresis
    return Lod(
        [mesh] * count, hysteresis=hysteresis, min_screen_size=rng.choice([0, 0.06]), **given
    )


def random_places(rng, count):
    return compose(rng.uniform(-30, 30, (count, 3)), scale=rng.uniform(0.3, 2, (count, 1)))


@pytest.fixture
def measured(monkeypatch):
    """How many objects each measurement took in."""
    counts = []

    def counting(boxes, *rest):
        counts.append(boxes.shape[1])
        return choose_levels(boxes, *rest)

    monkeypatch.setattr(level_memory, "choose_levels", counting)
    monkeypatch.setattr(members, "choose_levels", counting)
    return counts


@pytest.mark.parametrize("has_tree", [False, True])
@pytest.mark.parametrize("has_hysteresis", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_through_walks_cuts_zooms_and_edits(seed, has_hysteresis, has_tree, measured, monkeypatch):
    if has_tree:
        monkeypatch.setattr(index, "_FEWEST_WORTH_CLUSTERING", 16)
        monkeypatch.setattr(index, "_BUILD_COST", 2)
    rng, scene, mesh = np.random.default_rng(seed), Scene(), cube_mesh()
    lods = [random_lod(rng, mesh, has_hysteresis) for _ in range(6)]
    things = {
        scene.add(lod := lods[n % 6], place): lod for n, place in enumerate(random_places(rng, 120))
    }
    things[scene.add(mesh)] = None
    plain, eye, velocity, make, lens = (
        PlainLevels(),
        np.zeros(3),
        np.zeros(3),
        Camera.perspective,
        90,
    )
    seen_count = 0
    for frame in range(500):
        thing = list(things)[rng.integers(len(things))]
        match rng.integers(120):
            case 0:
                eye = rng.uniform(-20, 20, 3)
            case 1:
                make, lens = (
                    rng.choice([Camera.perspective, Camera.orthographic]),
                    rng.uniform(30, 110),
                )
            case 2:
                mesh.update(CUBE * rng.uniform(0.5, 1.5), CUBE_INDICES)
            case 3 | 4 | 5 | 6:
                velocity = rng.normal(size=3) * rng.choice([0, 0.01, 0.03, 0.5])
            case 7 | 8 | 9 | 10:
                thing.transform = random_places(rng, 1)[0]
            case 11 | 12 | 13 | 14:
                thing.hidden = not thing.hidden
            case 15 | 16 | 17:
                scene.remove(thing)
                del things[thing]
                things[scene.add(lods[frame % 6], random_places(rng, 1)[0])] = lods[frame % 6]
        eye = np.clip(eye + velocity, -30, 30)
        camera = make(eye, eye + (np.sin(frame / 40), 0.1, np.cos(frame / 40)), lens)

        visibility = scene.cull(camera)
        found, expected = drawn_levels(visibility), plain.levels(things, camera)
        in_view = {
            t._slot: level
            for t, level in expected.items()
            if camera.frustum.intersects(t.world_bounds())
        }
        assert found == in_view, frame
        seen_count += len(things if has_hysteresis else visibility._culled.tests[0]._kept)
    if has_tree:
        assert sum(measured) < 0.9 * seen_count, "nothing was remembered, so nothing was tested"


@pytest.mark.parametrize("speed", [0.03, -0.03])
@pytest.mark.parametrize(
    "options",
    [
        {"distances": [12, 30]},
        {"screen_sizes": [0.2, 0.08]},
        {"distances": [12, 30], "min_screen_size": 0.06},
        {"distances": [12, 30], "hysteresis": 0.1},
        {"screen_sizes": [0.2, 0.08], "hysteresis": 0.1},
    ],
)
def test_walking_straight_at_a_crowd_or_away_from_it(options, speed, measured):
    lod, places = Lod([cube_mesh()] * 3, **options), random_places(np.random.default_rng(0), 4000)
    scene, forgetful, seen_count = Scene(), Scene(), 0
    scene.add_many(lod, places)
    moving = forgetful.add_many(lod, places)
    for frame in range(300):
        camera = Camera.perspective((0, 0, 25 - speed * frame), (0, 0, -99))
        moving.set_transforms(places)
        expected = drawn_levels(forgetful.cull(camera))
        seen_count += measured.pop()
        assert drawn_levels(scene.cull(camera)) == expected, frame
    assert sum(measured) < seen_count / 2


@pytest.mark.parametrize("mover_count", [1500, 1600, 1700, 1800])
def test_casters_keep_their_levels_when_the_search_for_them_rebuilds_the_tree(mover_count):
    rng, scene, lod = np.random.default_rng(0), Scene(), Lod([cube_mesh()] * 2, [40])
    scene.add_many(lod, random_places(rng, 2000))
    movers = scene.add_many(lod, random_places(rng, mover_count))
    camera, boxes = Camera.perspective((0, 0, 50), (0, 0, 0)), scene._state.world.index
    for frame in range(40):
        if frame == 3:
            movers.set_transforms(random_places(rng, mover_count))
        culled = scene.cull(camera)._culled
        boxes.query(camera.frustum)
        again = culled.level_test.memory.choices(culled.slots) - 1
        assert again.tolist() == culled.levels.tolist(), frame
    assert len(boxes.unclustered()) == 0


def test_a_camera_that_only_turns_soon_measures_nothing(measured):
    scene = Scene()
    scene.add_many(Lod([cube_mesh()] * 2, [20]), random_places(np.random.default_rng(0), 5000))
    turn = [
        Camera.perspective((0, 0, 0), (np.sin(a), 0, np.cos(a))) for a in np.arange(0, 6.3, 0.1)
    ]
    for camera in turn * 12:
        scene.cull(camera)
    measured.clear()
    assert min(scene.cull(camera).visible_count for camera in turn) > 500
    assert sum(measured) < 100


def test_a_switch_so_near_that_the_rounding_of_a_lens_crosses_it():
    camera, scene = Camera.perspective((0, 0, 30), (0, 0, 0)), Scene()
    probe = scene.add(Lod([cube_mesh()] * 2, screen_sizes=[1]))
    size = scene.cull(camera).explain(probe).level.measured
    lod = Lod([cube_mesh()] * 2, screen_sizes=[size * (1 - 1e-13)])
    found = set()
    for widening in 0, 5e-13, 1e-11, 1e-9:
        wider = Camera(camera.view, camera.projection * (1, 1 - widening, 1, 1))
        scene, fresh = Scene(), Scene()
        for each in scene, fresh:
            each.add_many(lod, [compose()] * 3000)
        for _ in range(3):
            assert set(drawn_levels(scene.cull(camera)).values()) == {0}
        levels = drawn_levels(scene.cull(wider))
        assert levels == drawn_levels(fresh.cull(wider))
        found |= set(levels.values())
    assert found == {0, 1}


def test_a_zoom_measures_no_level_that_goes_by_distance(measured):
    scene = Scene()
    scene.add_many(Lod([cube_mesh()] * 2, [20]), random_places(np.random.default_rng(0), 5000))
    for number, fov in enumerate(range(90, 30, -5)):
        assert scene.cull(Camera.perspective((0, 0, 0), (0, 0, -1), fov)).visible_count
        if number == 1:  # the first cull, and the one that starts to remember
            measured.clear()
    assert not measured


def test_an_orthographic_camera_measures_no_size_however_fast_it_pans(measured):
    rng, scene = np.random.default_rng(0), Scene()
    scene.add_many(Lod([cube_mesh()] * 2, screen_sizes=[0.03]), random_places(rng, 5000))
    for frame, x in enumerate([0, 0.1, *rng.uniform(-30, 30, 20)]):
        assert scene.cull(Camera.orthographic((x, 0, 50), (x, 0, 0), 60)).visible_count > 1000
        if frame == 1:
            measured.clear()
    assert not measured


def test_a_camera_that_turns_and_trembles_keeps_levels_that_go_by_screen_size(measured):
    rng, scene = np.random.default_rng(0), Scene()
    scene.add_many(Lod([cube_mesh()] * 2, screen_sizes=[0.1]), random_places(rng, 5000))
    for frame in range(200):
        eye = (3.1, 1.7, -2.3) + rng.normal(size=3) * 1e-5
        scene.cull(Camera.perspective(eye, eye + rng.normal(size=3), 70))
        if frame == 1:
            measured.clear()
    assert not measured


def test_an_object_as_far_away_as_one_can_be():
    scene, far = Scene(), cube_mesh()
    far.update(CUBE * 1e28 + 1e29, CUBE_INDICES)
    scene.add(Lod([far] * 2, [20], hysteresis=0.1), compose(scale=1e29))
    near = scene.add(Lod([cube_mesh()] * 2, [20]))
    for _ in range(3):
        visibility = scene.cull(Camera.perspective((0, 0, 30), (0, 0, 0)))
        assert drawn_levels(visibility) == {near._slot: 1}
