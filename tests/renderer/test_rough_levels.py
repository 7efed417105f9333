"""Levels chosen from the BVH's float32 boxes are the ones that float64 gives."""

import numpy as np
import pytest

from meshcore import compose
from meshcore.kernels.levels import choose_levels
from renderer import Camera, Lod, Scene
from renderer.levels import members
from tests.support.pads import assert_needs_pad
from tests.support.plain_levels import PlainLevels, drawn_levels
from tests.support.rigs import cube_mesh

pytestmark = pytest.mark.usefixtures("each_form")

COUNT = 3000


@pytest.fixture
def rough_counts(monkeypatch):
    """How many objects each rough measurement took in."""
    counts = []

    def counting(boxes, *rest):
        if boxes.dtype == np.float32:
            counts.append(boxes.shape[1])
        return choose_levels(boxes, *rest)

    monkeypatch.setattr(members, "choose_levels", counting)
    return counts


@pytest.mark.parametrize("hysteresis", [0, 0.1])
@pytest.mark.parametrize("make", [Camera.perspective, Camera.orthographic])
def test_far_from_the_origin_while_objects_leave_the_tree_and_new_ones_come(
    make, hysteresis, rough_counts
):
    rng, scene, middle = np.random.default_rng(0), Scene(), np.array([3e6, 0, -2e6])
    shared = {"levels": [cube_mesh()] * 3, "hysteresis": hysteresis}
    lods = [
        Lod(distances=[105, 115], **shared),
        Lod(screen_sizes=[0.03, 0.02], min_screen_size=0.012, **shared),
    ]

    def places(count):
        return compose(
            rng.uniform(-30, 30, (count, 3)) + middle, scale=rng.uniform(0.4, 2, (count, 1))
        )

    things = {scene.add(lods[n % 2], place): lods[n % 2] for n, place in enumerate(places(COUNT))}
    plain, eye = PlainLevels(), middle + (0, 0, 100)
    for step in 0, 0, 20, 0.1, -20, 0.1, 9, 0.1:
        eye = eye + (0, 0, step)
        camera = make(eye, middle, 90)
        expected = {thing._slot: level for thing, level in plain.levels(things, camera).items()}
        assert drawn_levels(scene.cull(camera)) == expected
        assert len(set(expected.values())) == 3
        for thing, place in zip(rng.choice(list(things), 30), places(30), strict=True):
            thing.transform = place
        things |= {scene.add(lods[0], place): lods[0] for place in places(200)}
    assert rough_counts, "nothing was measured roughly, so nothing was tested"


@pytest.mark.parametrize("way", ["in view", "all at once", "surveyed"])
@pytest.mark.parametrize("option", ["distances", "screen_sizes", "min_screen_size"])
def test_a_crowd_that_stands_within_rounding_of_a_switch(option, way, rough_counts):
    rng, mesh = np.random.default_rng(0), cube_mesh()
    ways = rng.uniform((-0.4, -0.4, -1), (0.4, 0.4, -1), (COUNT, 3))
    ways *= 500 / np.linalg.norm(ways, axis=1, keepdims=True)
    sides = rng.choice([-1, 1], (COUNT, 1))
    camera, probe = Camera.perspective((0, 0, 0), (0, 0, -1), 90), Scene()
    thing = probe.add(Lod([mesh], screen_sizes=[]), compose(ways[0], scale=1e-7))
    size = probe.cull(camera).explain(thing).level.measured
    lod = {
        "distances": Lod([mesh] * 2, [500]),
        "screen_sizes": Lod([mesh] * 2, screen_sizes=[size]),
        "min_screen_size": Lod([mesh], min_screen_size=size),
    }[option]

    def holds():
        scene = Scene()
        crowd = scene.add_many(lod, compose(ways * (1 + 1e-8 * sides), scale=1e-7))
        if way == "all at once":  # which the second cull from one place does
            scene.cull(camera)
        if way == "surveyed":  # which a cut is, in a scene that has hysteresis
            scene.add(Lod([mesh] * 2, [5], hysteresis=0.1), compose((0, 0, -500)))
            for z in 300, -300:
                scene.cull(Camera.perspective((0, 0, z), (0, 0, -999), 90))
        levels = drawn_levels(scene.cull(camera))
        is_beyond = [levels.get(slot, 1) == 1 for slot in crowd._member_slots.tolist()]
        return is_beyond == (sides[:, 0] > 0).tolist()

    assert_needs_pad("ROUGH_LEVEL_ROUNDING", holds)
    assert len(rough_counts) == (4 if way == "all at once" else 2)
    assert min(rough_counts) == COUNT + (way == "surveyed")


def test_an_object_added_to_a_full_table_is_not_taken_for_the_last_one(rough_counts):
    scene, lod = Scene(), Lod([cube_mesh()] * 2, [50])
    things = [scene.add(lod) for _ in range(COUNT)]
    while things[-1]._slot + 1 < scene._state.table.capacity:
        things.append(scene.add(lod))
    scene.cull(Camera.perspective((0, 0, 10), (0, 0, 0)))
    added = scene.add(lod, compose((0, 0, -100)))
    levels = drawn_levels(scene.cull(Camera.perspective((0, 0, 20), (0, 0, 0))))
    assert levels == {thing._slot: 0 for thing in things} | {added._slot: 1}
    assert rough_counts == [len(things), len(things) + 1]


@pytest.mark.parametrize("away", [1e-25, 1e25])
def test_an_eye_too_near_or_too_far_for_float32_to_square(away):
    scene, scale = Scene(), min(away / 1000, 1)
    scene.add_many(Lod([cube_mesh()] * 3, [away / 2, 2 * away]), [compose(scale=scale)] * COUNT)
    ordinary = Camera.perspective((0, 0, 1), (0, 0, 0))
    camera = Camera(np.diag([1 / away] * 3 + [1]) @ ordinary.view, ordinary.projection)
    for _ in range(3):
        assert list(drawn_levels(scene.cull(camera)).values()) == [1] * COUNT


def test_objects_that_have_left_the_tree_are_not_measured_roughly_first(rough_counts):
    rng, scene, lod = np.random.default_rng(0), Scene(), Lod([cube_mesh()] * 2, [100])
    scene.add_many(lod, compose(rng.uniform(-30, 30, (COUNT, 3)) + (0, 0, 100)))
    ahead = compose(rng.uniform(-30, 30, (COUNT // 2, 3)) - (0, 0, 100))
    movers, camera = scene.add_many(lod, ahead), Camera.perspective((0, 0, 0), (0, 0, -1), 90)
    before = drawn_levels(scene.cull(camera))
    movers.set_transforms(ahead)
    for eye in (0, 0, 40), (0, 0, 0):  # two cuts
        after = drawn_levels(scene.cull(Camera.perspective(eye, (0, 0, -1), 90)))
    assert after == before
    assert rough_counts == [COUNT // 2]
