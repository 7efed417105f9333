"""Blending in linear light, and transparent backgrounds."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from meshcore import DynamicMesh, Material, compose
from renderer import Camera, Renderer, Scene, Shading
from tests.support.gl import headless
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh, turn
from tests.support.shading import (
    FRONT,
    drawn,
    drawn_into,
    flat,
    linear,
    scene_of,
    square,
    srgb_levels,
)

GL_FRAMEBUFFER_SRGB, GL_SRGB8_ALPHA8 = 0x8DB9, 0x8C43
WALL, GLASS = np.array((0.02, 0.6, 0.1)), np.array((1.0, 0.0, 0.3))
MIXED = 0.25 * GLASS + 0.75 * WALL
TURNED = compose(rotation=turn([0, 0, 1], 20), scale=[0.5] * 3)
each_sampling = pytest.mark.parametrize("samples", [0, 4])


def glass(color, alpha):
    return flat(*color, alpha, alpha_mode="BLEND")


def glass_on_wall():
    scene = scene_of(square(), flat(*WALL))
    scene.add(square(), compose((0, 0, 1)), material=glass(GLASS, 0.25))
    return scene


@each_sampling
@pytest.mark.parametrize("background", [(0, 0, 0), (0, 0, 0, 0)], ids=["opaque", "transparent"])
def test_our_own_picture_blends_in_linear_light_and_holds_plain_srgb(samples, background):
    with headless(samples=samples, background=background) as gl:
        pixel = drawn(gl, glass_on_wall())[45, 80]
        assert_allclose(pixel, (*srgb_levels(MIXED), 255), atol=1.5)
        # Sampling an sRGB format would decode it.
        reader = gl.ctx.program(
            vertex_shader="#version 330\nuniform sampler2D t; out vec4 value;"
            "void main() { value = texelFetch(t, ivec2(80, 45), 0); }",
            varyings=["value"],
        )
        result = gl.ctx.buffer(reserve=16)
        gl.ctx.simple_framebuffer((1, 1)).use()
        gl.texture.use(0)
        gl.ctx.vertex_array(reader, []).transform(result, vertices=1)
        assert_allclose(np.frombuffer(result.read(), "f4") * 255, pixel, atol=0.01)


@each_sampling
@pytest.mark.parametrize("background", [(0, 0, 0), (0, 0, 0, 0)], ids=["opaque", "transparent"])
def test_opaque_pixels_stay_exact_in_a_frame_that_blends(samples, background):
    scene, cells = Scene(), np.arange(256)
    places = np.stack((cells % 16 / 4 - 1.875, 1.875 - cells // 16 / 4, 0 * cells), axis=1)
    tiles = scene.add_many(square(), compose(places, scale=1 / 16), material=flat(1, 1, 1))
    tiles.tint = linear(cells)[:, None] * (1, 1, 1)
    scene.add(square(), compose((0, 0, -1)), material=glass(GLASS, 0.5))
    with headless((64, 64), samples=samples, background=background) as gl:
        assert_array_equal(drawn(gl, scene)[2::4, 2::4, 0].ravel(), cells)


def test_the_resolve_for_older_opengl_gives_the_same_picture():
    scene = glass_on_wall()
    scene.add(square(), TURNED @ compose((0, 0, 2)))
    with headless() as gl:
        expected = drawn(gl, scene)
        gl.draw(Scene(), FRONT)
        gl.ctx.version_code = 410
        assert_array_equal(drawn(gl, scene), expected)


def test_the_callers_float_and_srgb_targets_blend_in_linear_light_but_not_a_plain_one(gl):
    scene = glass_on_wall()
    assert_allclose(drawn_into(gl, scene, dtype="f2")[45, 80], MIXED, atol=1e-3)
    in_srgb = drawn_into(gl, scene, dtype="f1", internal_format=GL_SRGB8_ALPHA8)
    assert_allclose(in_srgb[45, 80], srgb_levels(MIXED), atol=1.5)
    as_stored = 0.25 * srgb_levels(GLASS) + 0.75 * srgb_levels(WALL)
    assert_allclose(drawn_into(gl, scene, dtype="f1")[45, 80], as_stored, atol=1.5)


@each_sampling
@pytest.mark.parametrize("is_on", [False, True])
def test_the_callers_srgb_switch_changes_nothing_and_is_left_as_it_was(samples, is_on):
    with headless(samples=samples) as gl:
        ctx = gl.ctx
        (ctx.enable_direct if is_on else ctx.disable_direct)(GL_FRAMEBUFFER_SRGB)
        assert_allclose(drawn(gl, glass_on_wall())[45, 80, :3], srgb_levels(MIXED), atol=1.5)
        theirs = ctx.texture((1, 1), 4, internal_format=GL_SRGB8_ALPHA8)
        ctx.framebuffer(theirs).clear(0.2)
        assert theirs.read()[0] == pytest.approx(124 if is_on else 51, abs=1)


@each_sampling
def test_a_transparent_background_gives_straight_alpha_at_edges(samples):
    with headless(samples=samples, background=(1, 1, 1, 0)) as gl:
        pixels = drawn(gl, scene_of(square(), flat(*linear((200, 100, 30))), TURNED))
    alpha = pixels[..., 3]
    assert len(np.unique(alpha)) == (5 if samples else 2)
    assert (pixels[alpha > 0][:, :3] == (200, 100, 30)).all()
    assert (pixels[alpha == 0][:, :3] == 255).all()


@each_sampling
@pytest.mark.parametrize("alpha", [0.02, 0.5])
def test_glass_on_nothing_keeps_its_colour_even_at_its_edges(samples, alpha):
    with headless(samples=samples, background=(0, 0, 0, 0)) as gl:
        pixels = drawn(gl, scene_of(square(), glass(WALL, alpha), TURNED))
    assert pixels[45, 80, 3] == pytest.approx(255 * alpha, abs=0.6)
    assert np.abs(pixels[pixels[..., 3] > 0][:, :3] - srgb_levels(WALL)).max() < 1


def test_glass_is_laid_over_a_half_clear_background():
    with headless(background=(*srgb_levels(WALL) / 255, 0.5)) as gl:
        pixels = drawn(gl, scene_of(square(), glass(GLASS, 0.25), TURNED))
    alpha = 0.25 + 0.75 * 0.5
    color = (0.25 * GLASS + 0.75 * 0.5 * WALL) / alpha
    assert_allclose(pixels[45, 80], (*srgb_levels(color), 255 * alpha), atol=1)
    assert_allclose(pixels[0, 0], (*srgb_levels(WALL), 127.5), atol=1)


def test_a_transparent_picture_laid_on_a_colour_equals_one_drawn_on_that_colour():
    scene = scene_of(cube_mesh(), None, compose(rotation=turn([1, 2, 1], 40), scale=[2] * 3))
    with headless(background=(0, 0, 0, 0)) as gl:
        clear = drawn(gl, scene)
    with headless(background=(0.2, 0.4, 1)) as gl:
        expected = drawn(gl, scene)[..., :3]
    alpha = clear[..., 3:] / 255
    assert_allclose(alpha * clear[..., :3] + (1 - alpha) * (51, 102, 255), expected, atol=1.6)


@pytest.mark.parametrize(
    ("background", "message"),
    [((0, 0), "3 numbers, or 4"), ((0, 0, 0, 2), "from 0 to 1"), ((0, 0, 0, np.nan), "finite")],
)
def test_a_bad_background_is_refused(gl, background, message):
    with pytest.raises(ValueError, match=message):
        Renderer(gl.ctx, background=background)


def test_jupyter_gets_the_last_frame_until_the_renderer_is_closed():
    with headless(background=(0, 0, 0, 0)) as gl:
        gl.draw(scene_of(square(), flat(*WALL), compose((1, 3, 0))), FRONT)
        assert_array_equal(Image.open(io.BytesIO(gl._repr_png_())), gl.read_pixels())
    assert gl._repr_png_() is None


@pytest.mark.parametrize("is_view_mirrored", [False, True])
@pytest.mark.parametrize("count", [1, 2], ids=["alone", "instanced"])
@pytest.mark.parametrize("step", [1, -1], ids=["triangles in order", "reversed"])
@pytest.mark.parametrize("width", [1, -1], ids=["plain", "mirrored"])
def test_the_near_side_of_double_sided_glass_blends_over_its_far_side(
    gl, width, step, count, is_view_mirrored
):
    red_before_green = np.where(CUBE[:, 2:] > 0, (1.0, 0, 0), (0, 1.0, 0))
    triangles = np.reshape(CUBE_INDICES, (-1, 3))[::step].ravel()
    mesh, scene = DynamicMesh(CUBE, triangles, colors=red_before_green), Scene()
    scene.add(square(), compose((0, 0, -4)), material=flat(0, 0, 0))
    unchanged = Shading("void surface(inout Surface s) {}")
    for n in range(count):
        place = compose((0, 0, -2 * n), scale=(width, 1, 1))
        scene.add(mesh, place, material=glass((1, 1, 1), 0.5)).shading = unchanged
    camera = Camera(FRONT.view, FRONT.projection * (-1 if is_view_mirrored else 1, 1, 1, 1))
    expected = np.array((0.5, 0.25, 0)) * (1, 1.25)[count - 1]
    assert_allclose(drawn_into(gl, scene, camera)[40, 70, :3], expected, atol=1e-3)
    stats = gl.draw(scene, camera)
    assert (stats.draw_calls, stats.triangles) == (2, 2 + 12 * count)


@pytest.mark.parametrize(("roughness", "is_ordered"), [(0.2, True), (1, False)])
def test_glossy_glass_pays_for_ordered_sides_and_plain_glass_does_not(gl, roughness, is_ordered):
    material = Material((1, 1, 1, 0.5), alpha_mode="BLEND", roughness=roughness)
    colors, triangles = CUBE + 0.5, np.reshape(CUBE_INDICES, (-1, 3))
    one, other = (
        drawn(gl, scene_of(DynamicMesh(CUBE, each.ravel(), colors=colors), material))
        for each in (triangles, triangles[::-1])
    )
    assert np.array_equal(one, other) == is_ordered


def test_blend_order_comes_before_depth(gl):
    scene = Scene()
    panes = scene.add_many(square(), compose([(0, 0, 0), (0, 0, -1), (0, 0, 1)]))
    panes.material, panes.tint = glass((1, 1, 1), 1), np.eye(3)
    for orders, on_top in (0, 2), ([0, 0, -1], 0), ([0, 0.5, 0], 1):
        panes.blend_order = orders
        assert drawn(gl, scene)[45, 80, :3].argmax() == on_top
    with pytest.raises(ValueError, match="blend_order must be finite"):
        panes[1].blend_order = np.nan
    assert panes[1].blend_order == 0.5
