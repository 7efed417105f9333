"""Textures on the GPU: how they are laid on, and how they follow updates."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Material, Texture, compose
from meshcore.formats.images import with_textures
from meshcore.parts.material import TEXTURE_SLOTS
from renderer import Camera, Scene, Shading, Sun
from tests.renderer.test_interrupts import is_interrupted
from tests.support.gl import headless
from tests.support.gltf import image_bytes
from tests.support.shading import FRONT, UVS, drawn, flat, scene_of, square, texels

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
LOW, HIGH = (40, 90, 250), (230, 200, 140)
GLOWING = Material(metallic=0.5, roughness=0.8, emissive=(0.2, 0.2, 0.2))


def corners(pixels):
    return [tuple(pixels[row, column, :3]) for row in (20, 70) for column in (40, 120)]


def test_an_array_is_drawn_top_row_first_and_follows_updates_at_any_size(gl):
    image = texels([RED, GREEN], [BLUE, WHITE])
    scene = scene_of(square(), flat(1, 1, 1, texture=image))
    assert corners(drawn(gl, scene)) == [RED, GREEN, BLUE, WHITE]
    image.update(np.array([[BLUE, RED, RED]], np.uint8))
    assert corners(drawn(gl, scene)) == [BLUE, RED, BLUE, RED]


def test_an_update_costs_one_upload_however_many_copies_show_it(gl):
    image, scene, mesh = Texture.from_array(np.zeros((8, 16, 3), np.uint8)), Scene(), square()
    for number in range(5):
        scene.add(mesh, material=flat(1, 1, 1, texture=image.mapped(offset=(number / 5, 0))))
    gl.draw(scene, FRONT)
    assert gl.draw(scene, FRONT).bytes_uploaded == 0
    image.update(np.full((8, 16, 3), 200, np.uint8))
    assert gl.draw(scene, FRONT).bytes_uploaded == 8 * 16 * 4
    assert gl.read_pixels()[45, 80, 0] == 200


def test_mipmaps_follow_an_update_and_can_be_turned_off(gl):
    stripes = np.zeros((1, 1024, 3), np.uint8)
    images = [Texture.from_array(stripes, nearest=True, mipmaps=each) for each in (True, False)]
    scenes = [scene_of(square(), flat(1, 1, 1, texture=image)) for image in images]
    stripes[:, ::2] = 255
    for scene, image in zip(scenes, images, strict=True):
        gl.draw(scene, FRONT)
        image.update(stripes)
    assert_allclose(drawn(gl, scenes[0])[45, :, 0], 188, atol=2)  # half the light
    assert set(drawn(gl, scenes[1])[45, :, 0]) == {0, 255}


def test_each_renderer_follows_a_texture_by_itself(gl):
    image = texels([RED])
    scene = scene_of(square(), flat(1, 1, 1, texture=image))
    with headless() as other:
        gl.draw(scene, FRONT)
        other.draw(scene, FRONT)
        image.update(np.array([[GREEN]], np.uint8))
        assert corners(drawn(other, scene)) == corners(drawn(gl, scene)) == [GREEN] * 4


def test_an_update_in_the_middle_of_a_frame_waits_for_the_next(gl, monkeypatch):
    """Or the shadow pass and the picture could disagree on where a cut-out's holes are."""
    image, pixels = texels([RED]), Texture.pixels

    def update_after_reading(texture):
        monkeypatch.undo()
        old = pixels(texture)
        texture.update(np.array([[GREEN]], np.uint8))
        return old

    monkeypatch.setattr(Texture, "pixels", update_after_reading)
    scene = scene_of(square(), flat(1, 1, 1, texture=image, alpha_mode="MASK"), sun=Sun((0, 0, -1)))
    assert [corners(drawn(gl, scene))[0] for _ in range(2)] == [RED, GREEN]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_update_is_not_lost_to_an_interrupted_frame(gl):
    image = texels([RED], wrap=("mirror", "mirror"))
    glsl = "uniform sampler2D t; void surface(inout Surface s) { s.color *= texture(t, s.uv).rgb; }"
    glass = flat(1, 1, 1, texture=image, alpha_mode="BLEND")
    scene = scene_of(square(), glass, shading=Shading(glsl, {"t": image}))
    gl.draw(scene, FRONT)
    for at in count(1):
        color = (RED, GREEN, BLUE)[at % 3]
        image.update(np.array([[color] * (1 + at % 2)], np.uint8))
        if not is_interrupted(lambda: gl.draw(scene, FRONT), at):
            break
        assert corners(drawn(gl, scene)) == [color] * 4, f"interrupted at entry {at}"
    assert at > 100


def test_an_image_wider_than_the_gpu_allows_is_scaled_down(gl):
    pixels = np.zeros((1, gl.ctx.info["GL_MAX_TEXTURE_SIZE"] + 2, 3), np.uint8)
    pixels[:, pixels.shape[1] // 2 :] = RED
    scene = scene_of(square(), flat(1, 1, 1, texture=Texture.from_array(pixels)))
    assert corners(drawn(gl, scene)) == [(0, 0, 0), RED] * 2


@pytest.mark.parametrize("slot", TEXTURE_SLOTS)
@pytest.mark.parametrize(
    ("wrap", "mapping", "bands"),
    [
        ("repeat", {}, "0011"),
        ("repeat", {"offset": (0.25, 0)}, "0110"),
        ("repeat", {"scale": (2, 1)}, "0101"),
        ("clamp", {"scale": (2, 1)}, "0111"),
        ("mirror", {"scale": (2, 1), "offset": (1, 0)}, "1001"),
        ("repeat", {"uv_set": 1}, "1100"),
    ],
)
def test_each_texture_has_its_own_uv_set_transform_and_sampler(gl, slot, wrap, mapping, bands):
    def row(image):
        others = dict.fromkeys(TEXTURE_SLOTS, texels([(150, 150, 250)]))
        material = replace(GLOWING, **others | {slot: image})
        return drawn(gl, scene_of(square(uvs1=UVS * (-1, 1) + (1, 0)), material))[45, 20::40, :3]

    low, high = (row(texels([each]).mapped(**mapping))[0] for each in (LOW, HIGH))
    assert np.abs(low - high).max() > 10
    image = texels([LOW, HIGH], wrap=(wrap, "clamp")).mapped(**mapping)
    assert_allclose(row(image), [high if band == "1" else low for band in bands], atol=1)


def test_one_image_is_srgb_as_a_colour_and_linear_as_data(gl):
    image = texels([(128, 128, 128)])
    show = Shading("void surface(inout Surface s) { s.color.g = s.occlusion; }")
    material = flat(1, 1, 0, texture=image, occlusion_texture=image)
    assert corners(drawn(gl, scene_of(square(), material, shading=show)))[0] == (128, 188, 0)


def test_textures_that_the_caller_left_on_units_4_to_30_stay_bound(gl):
    ctx, material = gl.ctx, replace(GLOWING, **dict.fromkeys(TEXTURE_SLOTS, texels([HIGH])))
    glsl = "uniform sampler2D t; void surface(inout Surface s) { s.color = texture(t, s.uv).rgb; }"
    theirs = ctx.texture((1, 1), 3, bytes(GREEN))
    for unit in range(4, 31):  # moderngl itself works on the last
        theirs.use(unit)
    gl.draw(scene_of(square(), material, shading=Shading(glsl, {"t": texels([RED])})), FRONT)
    reader = Shading(glsl)
    scene = scene_of(square(), flat(1, 1, 1), compose(), shading=reader)
    for unit in range(4, 31):
        reader.uniforms["t"] = unit
        assert_array_equal(drawn(gl, scene)[45, 80, :3], GREEN)
    theirs.release()


@pytest.mark.parametrize("slot", TEXTURE_SLOTS)
def test_an_image_that_is_cut_short_is_drawn_as_one_that_the_loader_left_out(gl, slot):
    cut_short, mesh = Texture(image_bytes()[:45]), square(uvs=UVS)
    expected = drawn(gl, scene_of(mesh, with_textures(GLOWING, {slot: None})))
    with pytest.warns(UserWarning, match="cannot be decoded"):
        found = drawn(gl, scene_of(mesh, with_textures(GLOWING, {slot: cut_short})))
    assert_allclose(found, expected, atol=1)


@pytest.mark.parametrize(("alpha", "is_kept"), [(1, True), (0.5, True), (0.499, False)])
def test_vertex_alpha_that_equals_the_cutoff_leaves_no_holes(gl, alpha, is_kept):
    material = flat(1, 1, 1, alpha_mode="MASK", alpha_cutoff=max(alpha, 0.5))
    scene = scene_of(square(colors=[(1, 1, 1, alpha)] * 4), material, compose(scale=90))
    camera = Camera.perspective((1, 0.4, 1.5), (0, 0, 0), 30)
    assert set(gl.coverage(scene, camera, next(iter(scene))).ravel()) == {is_kept}
