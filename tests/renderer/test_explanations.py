from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshcore import DynamicMesh, Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import Camera, Fixed, Lod, Scene, Sun, Verdict
from tests.support import rigs
from tests.support.gl import view_x
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh
from tests.support.slow_culling import random_camera, random_transforms

BOX_VIEW = Camera.orthographic((0, 0, 0), (0, 0, -1), height=4, aspect=1, near=1, far=9)
FROM_ORIGIN = Camera.perspective((0, 0, 0), (0, 0, -1))


def two_cubes(first, second):
    nodes = [Node("a", translation=first), Node("b", translation=second)]
    return Model("pair", nodes, [Part("a", 0, rigs.primitive()), Part("b", 1, rigs.primitive())])


@pytest.mark.parametrize(
    ("place", "plane"),
    [
        ((-5.5, 0, -5), "left"),
        ((5.5, 0, -5), "right"),
        ((0, -5.5, -5), "bottom"),
        ((0, 5.5, -5), "top"),
        ((0, 0, 2.5), "near"),
        ((0, 0, -12.5), "far"),
    ],
)
def test_it_names_the_plane_and_the_distance(place, plane):
    scene = Scene()
    thing = scene.add(cube_mesh(), compose(place))
    why = scene.cull(BOX_VIEW).explain(thing)
    assert (why.verdict, why.plane) == (Verdict.OUTSIDE, plane)
    assert why.margin == pytest.approx(3, abs=1e-5)
    assert str(why) == (
        f"Culled: its live bounds are 3.00 m outside the {plane} plane. "
        "The real geometry is inside them."
    )


def test_it_says_when_geometry_sticks_out_of_unsafe_bounds():
    scene, mesh = Scene(), cube_mesh()
    thing = scene.add(mesh)
    thing.bounds_source = Fixed()
    mesh.update(CUBE * 6)
    assert str(scene.cull(view_x(2, 3)).explain(thing)) == (
        "Culled: its fixed bounds (unsafe) are 1.50 m outside the left plane. "
        "The real geometry sticks out of them by 2.50 m."
    )


@pytest.mark.parametrize(
    ("limits", "verdict", "margin"),
    [
        ({"max_distance": 10.1}, Verdict.DRAWN, None),
        ({"max_distance": 9}, Verdict.TOO_FAR, 1),
        ({"min_distance": 49.9}, Verdict.DRAWN, None),
        ({"min_distance": 52}, Verdict.TOO_NEAR, 2),
    ],
)
def test_distances_run_to_the_nearest_and_farthest_point_never_the_pivot(limits, verdict, margin):
    scene = Scene()
    rod = DynamicMesh(CUBE * (0.001, 0.001, 40) + (0, 0, 470), CUBE_INDICES)  # 10 to 50 m away
    thing = scene.add(rod, compose((0, 0, -500)), **limits)
    visibility = scene.cull(FROM_ORIGIN)
    why = visibility.explain(thing)
    assert (why.verdict, visibility.is_visible(thing)) == (verdict, margin is None)
    if margin:
        assert why.margin == pytest.approx(margin, abs=0.01)
        assert why.limit == next(iter(limits.values()))
        assert next(iter(limits)) in str(why)
    thing.never_distance_cull = True
    assert scene.cull(FROM_ORIGIN).explain(thing).is_drawn


def test_distance_never_takes_a_model_apart(gl):
    scene = Scene()
    scene.add(two_cubes((0, 0, -5), (0, 0, -50)), min_distance=20, max_distance=30)
    assert gl.draw(scene, FROM_ORIGIN).triangles == 24


def test_instances_have_distances_of_their_own():
    scene = Scene()
    crowd = scene.add_many(cube_mesh(), compose([(0, 0, -20)] * 4), max_distance=5)
    crowd.max_distance = [5, 50, 5, 5]
    crowd[3].never_distance_cull = True
    assert scene.cull(FROM_ORIGIN).visible_indices(crowd).tolist() == [1, 3]


def test_turning_culling_off_skips_only_the_frustum(gl):
    scene, mesh = Scene(), cube_mesh()
    behind = scene.add(mesh, compose((0, 0, 20)))
    scene.add(mesh, compose((0, 0, -20)), max_distance=5)
    hidden = scene.add(mesh, compose((0, 0, -5)))
    hidden.hidden = True
    stats = gl.draw(scene, FROM_ORIGIN, cull=False)
    assert (stats.drawn, stats.culled) == (1, 2)
    assert stats.visibility.explain(behind).is_drawn
    assert stats.visibility.explain(hidden).verdict is Verdict.HIDDEN


def test_a_view_between_two_parts_names_the_nearer():
    scene = Scene()
    thing = scene.add(two_cubes((-10, 0, 0), (4, 0, 0)))
    visibility = scene.cull(view_x(-1, 1))
    assert visibility.visible_count == 0
    assert "no part is in view; 'b' is 2.50 m outside the right" in str(visibility.explain(thing))
    assert visibility.explain(thing, "a").plane == "left"


def test_it_admits_when_the_object_was_edited_after_the_cull():
    scene, mesh = Scene(), cube_mesh()
    moved, still = scene.add(mesh), scene.add(mesh)
    visibility = scene.cull(view_x(-1, 1))
    moved.transform = compose((9, 0, 0))
    assert visibility.explain(moved).is_edited
    assert not visibility.explain(still).is_edited


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_the_explanation_always_agrees_with_the_cull(seed):
    rng, scene = np.random.default_rng(seed), Scene()
    line = DynamicMesh(CUBE, [0, 7], topology="lines")
    drawables = cube_mesh(), line, rigs.random_model(seed)
    crowds = [scene.add_many(each, random_transforms(rng, 12, spread=20)) for each in drawables]
    for crowd in crowds:
        crowd.max_distance, crowd.min_distance = rng.uniform(30, 90, 12), rng.uniform(0, 30, 12)
        crowd.line_width, crowd.bounds_scale = 30, rng.uniform(1, 1.5)
    crowds[2].set_pose(0, rng.random(12))
    visibility = scene.cull(random_camera(rng), (100, 100))
    for crowd, parts in zip(crowds, ([None], [None], [None, 0, 1, 2]), strict=True):
        for thing in crowd:
            for part in parts:
                why = visibility.explain(thing, part)
                assert why.is_drawn == visibility.is_visible(thing, part)
                assert not why.sticks_out


@pytest.mark.parametrize("size", [1, 80])
def test_a_later_change_of_point_size_does_not_change_the_margin(gl, size):
    scene = Scene()
    dot = scene.add(DynamicMesh([(0, 0, 0)], topology="points"), compose((7, 0, -5)))
    dot.point_size = 10
    visibility = gl.draw(scene, FROM_ORIGIN).visibility
    before = visibility.explain(dot)
    dot.point_size = size
    after = visibility.explain(dot)
    assert (after.plane, after.margin, after.is_edited) == ("right", before.margin, True)
    assert 0 < before.margin != gl.draw(scene, FROM_ORIGIN).visibility.explain(dot).margin


def test_only_the_parts_that_are_in_a_shadow_are_said_to_cast(gl):
    def model(names, of_points):
        dots = replace(rigs.primitive(), mesh=DynamicMesh(CUBE, topology="points").active)
        nodes = [Node(name, translation=(0, 2 * n, 0)) for n, name in enumerate(names)]
        parts = [
            Part(name, n, dots if name == of_points else rigs.primitive())
            for n, name in enumerate(names)
        ]
        return Model("knight", nodes, parts)

    scene, names = Scene(), ("body", "cape", "sparks", "plume", "sword")
    scene.sun, finest = Sun((0, -1, -1)), model(names, "sparks")
    plain = scene.add(finest, compose((0, 0, -20)))
    far = scene.add(Lod([finest, model(names[:4], "plume")], [1]), compose((2, 0, -20)))
    plain.hidden_parts = far.hidden_parts = ["cape"]
    visibility = gl.draw(scene, FROM_ORIGIN).visibility
    for thing, casting in (plain, ["body", "plume", "sword"]), (far, ["body", "sparks"]):
        assert visibility.explain(thing).casts_into_view
        assert [n for n in names if visibility.explain(thing, n).casts_into_view] == casting


def test_a_depth_behind_an_orthographic_eye_prints_as_others_do(gl):
    scene = Scene()
    scene.add(cube_mesh(), compose((0, 0, 4.5), scale=(50, 50, 1)))
    thing, camera = (
        scene.add(cube_mesh()),
        Camera.orthographic((0, 0, -140), (0, 0, -141), near=-500),
    )
    why = gl.draw(scene, camera, occlusion=True).visibility.explain(thing)
    assert "a depth of at most -145.00 m" in str(why)
