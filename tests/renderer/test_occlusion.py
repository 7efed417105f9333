import numpy as np
import pytest
from numpy.testing import assert_array_equal

from meshcore import Bounds, DynamicMesh, Material, Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import Camera, Fixed, Scene, Sun, Verdict, verify_culling, verify_scene
from renderer.culling.footprints import DepthPyramid, Footprints
from tests.support import rigs
from tests.support.gl import headless
from tests.support.random_scenes import lattice, square
from tests.support.rigs import CUBE, cube_mesh

AHEAD = Camera.perspective((0, 0, 0), (0, 0, -1))
WALL = compose((0, 0, -5), scale=20)


def behind_a_wall(material=None):
    scene = Scene()
    wall = scene.add(square(), WALL, material=material)
    return scene, wall, scene.add(cube_mesh(), compose((0, 0, -9)), material=Material((1, 0, 0)))


def drawn_with_occlusion(gl, scene, camera=AHEAD):
    """Also checks the picture."""
    stats = gl.draw(scene, camera, occlusion=True)
    shown = gl.read_pixels()
    gl.draw(scene, camera, cull=False)
    assert_array_equal(shown, gl.read_pixels())
    return stats


def test_what_is_behind_a_wall_is_culled_on_the_first_frame_and_explained(gl):
    scene, wall, block = behind_a_wall()
    stats = drawn_with_occlusion(gl, scene)
    assert (stats.drawn, stats.culled, stats.occluded) == (1, 1, 1)
    assert stats.visibility.things() == [wall]
    why = stats.visibility.explain(block)
    assert why.verdict is Verdict.OCCLUDED
    assert (why.limit, why.margin) == pytest.approx((5, 3.5), abs=0.01)
    assert "hidden by surfaces at a depth of at most 5.00 m" in str(why)


def test_it_is_opt_in_and_off_with_culling(gl):
    scene, _, _ = behind_a_wall()
    assert (
        gl.draw(scene, AHEAD).occluded == gl.draw(scene, AHEAD, False, occlusion=True).occluded == 0
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda scene, wall: scene.remove(wall),
        lambda scene, wall: setattr(wall, "hidden", True),
        lambda scene, wall: setattr(wall, "transform", compose((25, 0, -5), scale=20)),
        lambda scene, wall: wall.drawable.update(np.array(wall.drawable.active.vertices) / 999),
        lambda scene, wall: setattr(wall, "material", Material((1, 1, 1, 0.5), alpha_mode="BLEND")),
    ],
    ids=["removed", "hidden", "moved", "shrunk", "turned to glass"],
)
def test_an_occluder_that_goes_hides_nothing_in_that_very_frame(gl, change):
    scene, wall, block = behind_a_wall()
    assert drawn_with_occlusion(gl, scene).occluded == 1
    change(scene, wall)
    assert drawn_with_occlusion(gl, scene).visibility.is_visible(block)


def test_holes_and_the_backs_of_single_sided_walls_hide_nothing(gl):
    scene, wall, block = behind_a_wall(Material(double_sided=False))
    wall.transform = compose(scale=(1, 1, -1)) @ WALL
    mesh, masked = lattice()
    scene.add(mesh, compose((10, 0, -6), scale=20), material=masked)
    assert drawn_with_occlusion(gl, scene).visibility.is_visible(block)


@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize("slit", [1.0, 0.3])
def test_a_block_shows_through_a_slit_at_the_edge_of_an_odd_picture(samples, slit):
    camera = Camera.orthographic((0, 0, 0), (0, 0, -1), height=187, aspect=333 / 187)
    seen = 0
    with headless((333, 187), samples=samples) as gl:
        for x in (166.0, 165.85, -166.0):
            scene = Scene()
            places = [(x - slit / 2 - 400, 0, -5), (x + slit / 2 + 400, 0, -5)]
            scene.add_many(square(), compose(places, scale=400))
            block = scene.add(
                cube_mesh(), compose((x, 92.5, -20), scale=3), material=Material((1, 0, 0))
            )
            hidden = scene.add(cube_mesh(), compose((0, 0, -20)))
            visibility = drawn_with_occlusion(gl, scene, camera).visibility
            seen += visibility.is_visible(block)
            assert not visibility.is_visible(hidden)
    assert seen >= 2


def test_a_level_loaded_as_one_model_is_occluded_part_by_part(gl):
    nodes = [
        Node("wall", translation=(0, 0, -5), scale=(40, 40, 1)),
        Node("vase", translation=(0, 0, -9)),
    ]
    parts = [Part(node.name, number, rigs.primitive()) for number, node in enumerate(nodes)]
    scene = Scene()
    level = scene.add(Model("level", nodes, parts))
    visibility = drawn_with_occlusion(gl, scene).visibility
    assert [visibility.is_visible(level, part) for part in ("wall", "vase")] == [True, False]
    assert visibility.explain(level, "vase").verdict is Verdict.OCCLUDED
    assert visibility.explain(level).is_drawn


def test_a_second_round_finds_the_occluder_that_hidden_ones_crowded_out(gl):
    """A wall fills the left half, with larger walls behind it. On the right, a small one stands."""
    scene, heavy = Scene(), DynamicMesh(CUBE, np.tile(rigs.CUBE_INDICES, (500, 1)))
    scene.add(square(), compose((-20, 0, -5), scale=20))
    scene.add_many(square(), compose([(-21, 0, -6 - n / 10) for n in range(40)], scale=20))
    scene.add_many(heavy, compose([(-20, 0, -60 - n) for n in range(4)]))
    screen = scene.add(square(), compose((5, 0, -12), scale=2))
    behind = scene.add_many(heavy, compose([(25, 0, -60 - n) for n in range(10)]))
    visibility = drawn_with_occlusion(gl, scene).visibility
    assert visibility.is_visible(screen)
    assert not visibility.is_visible(behind)
    assert visibility.explain(behind[0]).limit == pytest.approx(12, abs=0.01)


def test_a_bare_box_is_occluded_but_occludes_nothing(gl):
    scene, _, _ = behind_a_wall()
    behind = scene.add(Bounds((-1, -1, -20), (1, 1, -19)))
    scene.add(Bounds((-99, -99, -2), (99, 99, -1)))
    stats = drawn_with_occlusion(gl, scene)
    assert (stats.drawn, stats.visibility.explain(behind).verdict) == (2, Verdict.OCCLUDED)


def test_an_occluded_object_still_casts_its_shadow(gl):
    scene = Scene()
    scene.sun = Sun((1, -1, 0))
    scene.add(cube_mesh(), compose((0, -2.5, 0), scale=(99, 1, 99)))
    scene.add(square(), compose((-20, 0, -5), scale=20)).casts_shadow = False
    caster = scene.add(cube_mesh(), compose((-2, 2, -9)))
    why = drawn_with_occlusion(gl, scene).visibility.explain(caster)
    assert (why.verdict, why.casts_into_view) == (Verdict.OCCLUDED, True)


def test_unsafe_bounds_lose_only_their_own_object_and_verify_says_so(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add(square(), WALL)
    stale = scene.add(mesh, compose((0, 0, -30), scale=9), material=Material((1, 0, 0)))
    stale.bounds_source = Fixed()
    mesh.update(CUBE / 9 + (0, 0, 3.1))
    small = scene.add(DynamicMesh(CUBE / 9, rigs.CUBE_INDICES), compose((0, 0, -4)))
    assert gl.draw(scene, AHEAD, occlusion=True).visibility.is_visible(small)
    assert verify_scene(scene, [AHEAD], renderer=gl).passed
    (found,) = verify_scene(scene, [AHEAD], renderer=gl, occlusion=True).false_culls
    assert (found.thing, found.kind) == (stale, "occlusion")


@pytest.mark.parametrize("samples", [0, 4])
def test_in_part_of_the_callers_framebuffer(gl, samples):
    (scene, wall, block), ctx = behind_a_wall(), gl.ctx
    gl.draw(scene, AHEAD)
    theirs = ctx.simple_framebuffer((90, 70), samples=samples)
    theirs.viewport = 13, 7, 61, 35
    assert gl.draw(scene, AHEAD, into=theirs, occlusion=True).occluded == 1
    wall.transform = compose((20.1, 0, -5), scale=20)
    assert gl.draw(scene, AHEAD, into=theirs, occlusion=True).visibility.is_visible(block)
    assert ctx.error == "GL_NO_ERROR"


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 13), (16, 32)])
def test_the_pyramid_gives_the_exact_farthest_depth_of_any_rectangle(shape):
    rng = np.random.default_rng(0)
    tiles = rng.random(shape, np.float32)
    first, last = np.sort(rng.integers(0, np.multiply(shape[::-1], 3), (2, 300, 2)), axis=0)
    expected = [
        tiles[a[1] // 3 : b[1] // 3 + 1, a[0] // 3 : b[0] // 3 + 1].max()
        for a, b in zip(first, last, strict=True)
    ]
    assert_array_equal(DepthPyramid(tiles, 3).farthest(Footprints(first.T, last.T, None)), expected)


def test_every_kind_of_culling_passes_and_every_control_is_caught(character):
    checks = verify_culling(character, views=6)
    assert [check.kind for check in checks] == ["frustum", "shadows", "levels", "occlusion"]
    assert all(check.passed and check.control_pixels_changed for check in checks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "nodes",
    [
        [Node("a", translation=(-500, 0, 0)), Node("b", translation=(500, 0, 0))],
        [Node("a", scale=(0, 0, 0))],
        [Node("a", translation=(1e7, 0, 0))],
        [],
    ],
    ids=["sparse", "of no size", "far away", "empty"],
)
def test_the_checks_pass_for_a_model_that_is_hard_to_see(nodes):
    parts = [Part(node.name, n, rigs.primitive()) for n, node in enumerate(nodes)]
    assert all(check.passed for check in verify_culling(Model("odd", nodes, parts), views=8))


def test_the_check_of_levels_poses_the_model(character, monkeypatch):
    def with_clips_mixed_up(name, nodes, parts, clips):
        return Model(name, nodes, parts, clips[::-1])

    monkeypatch.setattr("meshcore.model.levels.Model", with_clips_mixed_up)
    (check,) = verify_culling(character, kinds=["levels"], views=12)
    assert check.pixels_changed > 0


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("shadows", "renderer.culling.cascades.GPU_DRIFT", -0.01),
        ("levels", "renderer.api.visibility.Visibility.level", lambda self, thing: 0),
        ("occlusion", "renderer.culling.occlusion.OCCLUSION_DEPTH_ROUNDING", -0.5),
    ],
)
def test_each_check_fails_when_the_renderer_itself_is_broken(monkeypatch, kind, name, value):
    monkeypatch.setattr(name, value)
    (check,) = verify_culling(kinds=[kind], views=12)
    assert check.pixels_changed > 0
    assert not check.passed
