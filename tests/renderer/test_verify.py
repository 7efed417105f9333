import numpy as np
import pytest

from meshcore import DynamicMesh, compose, load_model
from renderer import Fixed, Live, Scene, WholeClip, verify_culling, verify_model, verify_scene
from renderer.verify.cameras import grazing_camera
from tests.support import rigs
from tests.support.gl import view_x
from tests.support.requirements import each_corpus_model
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh


@pytest.mark.parametrize("source", [Live(), WholeClip()], ids=str)
def test_safe_bounds_lose_nothing_though_they_cull(gl, character, source):
    report = verify_model(character, source, views=120, renderer=gl)
    assert (report.passed, report.views) == (True, 120)
    assert report.skipped_draws > 0


@pytest.mark.parametrize("seed", range(3))
def test_random_rigs_lose_nothing(gl, seed):
    assert verify_model(rigs.random_model(seed), views=60, renderer=gl).passed


@pytest.mark.slow
@each_corpus_model()
def test_the_corpus_loses_nothing(gl, path):
    assert verify_model(load_model(path), views=32, renderer=gl).false_culls == []


@pytest.mark.slow
@each_corpus_model()
def test_the_corpus_passes_the_check_of_levels(path):
    assert verify_culling(load_model(path), kinds=["levels"], views=16)[0].passed


def test_fixed_bounds_are_caught_the_same_way_for_the_same_seed(gl, character):
    first, again = (verify_model(character, Fixed(), views=60, renderer=gl) for _ in range(2))
    worst = first.false_culls[0]
    assert worst.pixels_lost == max(each.pixels_lost for each in again.false_culls) > 0
    assert worst.explanation.sticks_out
    assert character.clips[worst.clip].name in ("dash", "puff")
    left, right, _ = np.split(worst.picture, 3, axis=1)
    assert (left != right).any()
    assert sum(each.picture is not None for each in first.false_culls) <= 4


def test_fixed_bounds_lose_mannequiny(gl, corpus):
    model = load_model(corpus / "models" / "Mannequiny.glb")
    assert not verify_model(model, Fixed(), views=64, renderer=gl).passed


def test_bounds_just_two_percent_too_small_are_caught(gl, monkeypatch):
    monkeypatch.setattr("meshcore.bounds.joint_boxes.PART_BOX_ROUNDING", -0.02)
    assert not verify_model(rigs.skinned_cube(), views=100, renderer=gl).passed


def test_a_users_scene_is_checked_as_it_is_edited(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add(cube_mesh(), compose((0, 1.5, 0)))
    thing = scene.add(mesh)
    thing.bounds_source = Fixed()

    def cameras():
        yield view_x(1, 3)
        mesh.update(CUBE * (4, 4, 1))
        yield view_x(1, 3)

    (lost,) = verify_scene(scene, cameras(), renderer=gl).false_culls
    assert (lost.thing, lost.pixels_lost) == (thing, 80 * 90)


def test_a_draw_is_wasted_when_out_of_view_but_not_when_covered(gl):
    scene = Scene()
    scene.add(DynamicMesh(CUBE * (9, 9, 1), CUBE_INDICES))
    scene.add(cube_mesh(), compose((0, 0, -5)))
    scene.add(cube_mesh(), compose((5, 0, 0))).negative_extension = 9
    scene.add(cube_mesh(), compose((50, 0, 0)))
    report = verify_scene(scene, [view_x(-2, 2)], renderer=gl)
    assert (report.draws, report.wasted_draws, report.skipped_draws) == (3, 1, 1)


def test_grazing_cameras_cut_the_geometry_with_every_plane():
    rng, cutting = np.random.default_rng(0), set()
    points = rng.normal(size=(200, 3))
    for _ in range(100):
        planes = grazing_camera(points, 16 / 9, rng).frustum.planes
        inside = (points @ planes[:, :3].T + planes[:, 3] >= 0).mean(axis=0)
        cutting |= set(np.flatnonzero((inside > 0) & (inside < 0.05)).tolist())
    assert cutting == set(range(6))
