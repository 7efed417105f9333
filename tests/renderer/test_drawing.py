import io
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from meshcore import Bounds, DynamicMesh, Material, Texture, compose
from renderer import Camera, Fixed, Leader, Overlay, Scene, WholeClip
from tests.support.gl import assert_culling_loses_nothing, painted, view_x
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh, turn
from tests.support.slow_culling import random_camera, random_transforms

FRONT = view_x(-2, 2)
SQUARE = [(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)]


def square(**attributes):
    return DynamicMesh(SQUARE, [0, 1, 2, 0, 2, 3], **attributes)


def flat(*color, **options):
    return Material(color, unlit=True, **options)


def picture(gl, *objects, camera=FRONT):
    """RGB pixels of (mesh, material, transform) triples."""
    scene = Scene()
    for mesh, material, transform in objects:
        scene.add(mesh, transform, material=material)
    gl.draw(scene, camera)
    assert gl.ctx.error == "GL_NO_ERROR"
    return gl.read_pixels()[..., :3].astype(int)


def texture(rows, **options):
    stream = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8)).save(stream, "PNG")
    return Texture(stream.getvalue(), nearest=True, **options)


def test_pixels_are_rgba_with_the_top_row_first(gl):
    scene = Scene()
    scene.add(cube_mesh(), compose((1, 1, 0)))
    rows, columns = painted(gl, scene, FRONT).nonzero()
    assert (gl.read_pixels().shape, gl.read_pixels().dtype) == ((90, 160, 4), np.uint8)
    assert rows.max() < 45
    assert columns.min() > 80


def test_colors_are_linear_going_in_and_srgb_coming_out(gl):
    assert picture(gl, (square(), flat(0.2159, 0, 1), None))[45, 80].tolist() == [128, 0, 255]


def test_every_srgb_level_comes_out_exactly(gl):
    levels = np.arange(256) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    scene, cells = Scene(), np.arange(256)
    places = np.stack((cells % 16 / 4 - 1.875, 1.875 - cells // 16 / 4, 0 * cells), axis=1)
    tiles = scene.add_many(square(), compose(places, scale=1 / 16), material=flat(1, 1, 1))
    tiles.tint = linear[:, None] * (1, 1, 1)
    gl.draw(scene, FRONT)
    rows = ((np.arange(16) + 0.5) * 90 / 16).astype(int)
    assert_array_equal(gl.read_pixels()[rows, 5::10, 0].ravel(), cells)


def test_edges_are_anti_aliased_and_faces_are_lit(gl):
    turned = compose(rotation=turn([1, 2, 1], 40), scale=[2] * 3)
    assert len(np.unique(picture(gl, (cube_mesh(), flat(1, 1, 1), turned))[..., 0])) > 2
    shades, counts = np.unique(picture(gl, (cube_mesh(), None, turned))[..., 0], return_counts=True)
    assert np.ptp(shades[counts > 100][1:]) > 25


def test_a_texture_starts_at_its_top_left_and_multiplies_the_tint(gl):
    image = texture([[(128, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]])
    mesh = square(uvs=[(0, 1), (1, 1), (1, 0), (0, 0)], colors=[(1, 0, 1)] * 4)
    pixels = picture(gl, (mesh, flat(1, 1, 1, texture=image), None))
    assert [pixels[20, 40].tolist(), pixels[70, 120].tolist()] == [[128, 0, 0], [255, 0, 255]]


@pytest.mark.parametrize(
    ("wrap", "bands"), [("repeat", "0101"), ("clamp", "0111"), ("mirror", "0110")]
)
def test_wrap_modes(gl, wrap, bands):
    image = texture([[(0, 0, 0), (255, 255, 255)]], wrap=(wrap, "clamp"))
    mesh = square(uvs=[(0, 1), (2, 1), (2, 0), (0, 0)])
    row = picture(gl, (mesh, flat(1, 1, 1, texture=image), None))[45, 20::40, 0]
    assert "".join(map(str, row // 255)) == bands


@pytest.mark.parametrize(("mode", "red"), [("OPAQUE", 255), ("MASK", 0), ("BLEND", 137)])
def test_alpha_modes(gl, mode, red):
    glass = square(), flat(1, 0, 0, 0.25, alpha_mode=mode), compose((0, 0, 1))
    assert picture(gl, glass, (square(), flat(0, 0, 0), None))[45, 80, 0] == red


def test_blended_objects_are_drawn_from_far_to_near(gl):
    mesh = square()
    near = mesh, flat(1, 0, 0, 0.9, alpha_mode="BLEND"), compose((0, 0, 1))
    far = mesh, flat(0, 0, 1, 0.9, alpha_mode="BLEND"), None
    assert picture(gl, near, far)[45, 80, 0] == picture(gl, far, near)[45, 80, 0] > 220


@pytest.mark.parametrize(
    ("scale", "double_sided", "is_seen"),
    [((1, 1, 1), False, True), ((-1, 1, 1), False, True), ((-1, 1, -1), False, False),
     ((1, 1, -1), False, False), ((-1, 1, -1), True, True)],
    ids=["front", "mirrored front", "back", "mirrored back", "double-sided back"],
)  # fmt: skip
def test_which_side_is_drawn(gl, scale, double_sided, is_seen):
    material = flat(1, 0, 0, double_sided=double_sided)
    assert (picture(gl, (square(), material, compose(scale=scale)))[45, 80, 0] == 255) == is_seen


def test_a_mirroring_camera_still_sees_the_front(gl):
    mirror = Camera.from_matrices(FRONT.view @ compose(scale=(-1, 1, 1)), FRONT.projection)
    front = square(), flat(1, 0, 0, double_sided=False), None
    assert picture(gl, front, camera=mirror)[45, 80, 0] == 255


def test_a_culled_object_gets_no_draw_call_and_no_upload(gl):
    scene = Scene()
    scene.add(cube_mesh(), compose((9, 0, 0)))
    stats = gl.draw(scene, FRONT)
    assert (stats.drawn, stats.culled, stats.draw_calls, stats.triangles) == (0, 1, 0, 0)
    assert stats.bytes_uploaded == stats.bytes_streamed == 0


def test_objects_that_share_a_mesh_are_one_draw_however_they_were_added(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add_many(mesh, [np.eye(4)] * 5)
    for index in range(5):
        thing = scene.add(mesh)
        thing.tint, thing.positive_extension = (index / 5, 0, 0), index
    thing.bounds_source = Fixed()
    stats = gl.draw(scene, FRONT)
    assert (stats.drawn, stats.draw_calls, stats.triangles) == (10, 1, 120)


def test_an_animated_crowd_is_one_draw_per_part_and_looks_like_its_members(gl, character):
    places, clips, times = compose([(-2, -1, 0), (0, -1, 0), (2, -1, 0)]), [0, 1, 2], [1, 0.7, 1.5]
    scene, camera = Scene(), view_x(-4, 4)
    scene.add_many(character, places).set_pose(clips, times)
    assert gl.draw(scene, camera).draw_calls == len(character.parts)
    together, separately = painted(gl, scene, camera), False
    for place, clip, time in zip(places, clips, times, strict=True):
        scene = Scene()
        scene.add(character, place).set_pose(clip, time)
        separately |= painted(gl, scene, camera)
    assert_array_equal(together, separately)


def test_only_accepted_changes_are_uploaded(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add(mesh)
    assert gl.draw(scene, FRONT).bytes_uploaded == 8 * 12 + 36 * 4
    before = gl.read_pixels()
    assert not mesh.try_update(1, CUBE * 3, [0, 1, 8])
    assert gl.draw(scene, FRONT).bytes_uploaded == 0
    assert_array_equal(gl.read_pixels(), before)
    mesh.update(CUBE * 3)
    assert gl.draw(scene, FRONT).bytes_uploaded == 8 * 12


def test_edits_made_while_culled_upload_just_their_bytes(gl):
    rng, scene = np.random.default_rng(0), Scene()
    mesh = DynamicMesh(rng.random((200_000, 3)), np.arange(300))
    thing = scene.add(mesh)
    gl.draw(scene, FRONT)
    for revision, first in enumerate((0, 16_000, 16_500, 199_000), 1):
        mesh.try_update_range(revision, first, -rng.random((1000, 3)))
        assert gl.draw(scene, view_x(50, 51)).bytes_uploaded == 0
    assert gl.draw(scene, FRONT).bytes_uploaded == 3500 * 12
    patched = gl.read_pixels()
    scene.remove(thing)
    scene.add(DynamicMesh(mesh.active.vertices, np.arange(300)))
    gl.draw(scene, FRONT)
    assert_array_equal(patched, gl.read_pixels())


def test_a_mesh_may_change_size_and_attributes(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add(mesh)
    cube = painted(gl, scene, FRONT)
    mesh.update(SQUARE, [0, 1, 2, 0, 2, 3], colors=[(1, 0, 0, 1)] * 4, normals=[(0, 0, 1)] * 4)
    assert painted(gl, scene, FRONT).all()
    assert gl.read_pixels()[45, 80, 1] == 0
    mesh.update(CUBE, CUBE_INDICES)
    assert_array_equal(painted(gl, scene, FRONT), cube)


@pytest.mark.parametrize("seed", range(6))
def test_culling_never_changes_the_picture_of_a_mixed_scene(gl, character, seed):
    rng, scene = np.random.default_rng(seed), Scene()
    materials = None, Material(double_sided=False), Material((1, 0, 0, 0.5), alpha_mode="BLEND")
    for material in (*materials, materials[-1]):
        scene.add_many(cube_mesh(), random_transforms(rng, 600, 15), material=material)
    scene.add_many(square(), random_transforms(rng, 30, 15)).billboard = True
    scene.add_many(DynamicMesh(CUBE, range(8), topology="points"), random_transforms(rng, 99, 15))
    scene.add_many(character, random_transforms(rng, 20, 8)).set_pose(1, rng.uniform(0, 2, 20))
    camera = random_camera(rng, spread=8)
    assert_culling_loses_nothing(gl, scene, camera)
    assert gl.draw(scene, camera).culled > 0


@pytest.mark.parametrize("alpha_mode", ["OPAQUE", "BLEND"])
def test_python_work_in_a_frame_does_not_grow_with_what_is_out_of_view(gl, alpha_mode):
    def calls_with(unseen_count):
        scene, mesh, calls = Scene(), cube_mesh(), []
        for index in range(3 + unseen_count):
            material = Material((index / 999, 0, 0, 0.5), alpha_mode=alpha_mode)
            place = compose((50 * (index >= 3), 0, 0))
            scene.add(mesh if index % 2 or index < 3 else cube_mesh(), place, material=material)
        gl.draw(scene, FRONT)
        sys.setprofile(lambda *_: calls.append(None))
        gl.draw(scene, FRONT)
        sys.setprofile(None)
        return len(calls)

    assert calls_with(500) <= 1.1 * calls_with(5)


def test_coincident_surfaces_keep_their_order_whatever_is_culled(gl, character):
    scene = Scene()
    away = scene.add(character, compose((500, 0, 0)))
    follower, other = scene.add(character, compose((-500, 0, 0))), scene.add(character)
    follower.bounds_source, follower.tint = Leader(away), (0, 0, 1)
    other.bounds_source = WholeClip()
    assert_culling_loses_nothing(gl, scene, FRONT)


@pytest.mark.parametrize("is_telephoto", [False, True])
def test_a_very_distant_camera_loses_nothing_to_float32(gl, is_telephoto):
    rng, scene = np.random.default_rng(0), Scene()
    thing = scene.add(cube_mesh())
    for _ in range(20):
        eye = rng.normal(size=3) * 1e6
        distance = np.linalg.norm(eye)
        make = Camera.perspective if is_telephoto else Camera.orthographic
        size = np.degrees(2 / distance) if is_telephoto else 2
        camera = make(eye, (0, 0, 0), size, near=distance - 50, far=distance + 50)
        up = camera.axes[1]
        thing.transform = compose(up * (1.0001 + np.abs(up).sum() / 2))
        assert_array_equal(painted(gl, scene, camera), painted(gl, scene, camera, cull=False))


def test_from_outside_a_culled_object_shows_as_red_wireframe(gl):
    scene, overlay = Scene(), Overlay()
    scene.add(cube_mesh(), compose(scale=[2] * 3))
    overlay.add_box(Bounds([-1.5] * 3, [1.5] * 3), (0, 1, 0))
    overlay.add_frustum(Camera.perspective((0, 0, 0), (9, 0, 0), far=np.inf), (0, 0, 1), length=1)
    overlay.set_grid((0, -1, 0))
    camera = Camera.perspective((2, 3, 5), (0, 0, 0))
    stats = gl.draw(scene, camera, cull_camera=view_x(5, 6), show_culled=True, overlay=overlay)
    pixels = gl.read_pixels()[..., :3].astype(int)
    strongest = pixels.argmax(axis=2)[np.ptp(pixels, axis=2) > 90]
    assert stats.draw_calls == 0
    assert all(20 < count < 1200 for count in np.bincount(strongest, minlength=3))
