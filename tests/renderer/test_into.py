"""Drawing into a framebuffer of the caller's, and being used from another thread."""

from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Material, compose
from renderer import Overlay, Scene, Sun
from tests.support.gl import headless, view_x
from tests.support.random_scenes import square

FRONT, SIZE = view_x(-2, 2), (16, 16)
GREY = Material((0.2159, 0.2159, 4.0), unlit=True)
WINDOW_DEPTH = (50 - 0.1) / (1000 - 0.1)


@pytest.fixture
def ctx(gl):
    gl.draw(Scene(), FRONT)  # which makes its context current
    yield gl.ctx
    assert gl.ctx.error == "GL_NO_ERROR"


@pytest.fixture
def scene():
    """A square over the left half of the view."""
    scene = Scene()
    scene.add(square(), compose((-2, 0, 0), scale=2), material=GREY)
    return scene


def target(ctx, dtype="f1", samples=0):
    color = ctx.texture(SIZE, 4, dtype=dtype, samples=samples)
    framebuffer = ctx.framebuffer(color, ctx.depth_texture(SIZE, samples=samples))
    framebuffer.clear(0, 1, 0, 1)
    return framebuffer


def colors(framebuffer, attachment=0):
    data = framebuffer.read(components=3, dtype="f4", attachment=attachment)
    return np.frombuffer(data, np.float32).reshape(*SIZE, 3)


def depths(framebuffer):
    return np.frombuffer(framebuffer.depth_attachment.read(), np.float32).reshape(SIZE)


@pytest.mark.parametrize(
    ("dtype", "color"),
    [("f1", (128 / 255, 128 / 255, 1)), ("f2", GREY.color[:3]), ("f4", GREY.color[:3])],
)
def test_it_does_not_clear_and_gives_srgb_or_linear_as_the_target_needs(
    gl, ctx, scene, dtype, color
):
    theirs = target(ctx, dtype)
    gl.draw(scene, FRONT, into=theirs)
    assert_allclose(colors(theirs)[8, [2, 13]], [color, (0, 1, 0)], atol=1e-3)
    assert_allclose(depths(theirs)[8, [2, 13]], [WINDOW_DEPTH, 1], atol=1e-6)


def test_the_callers_nearer_depth_hides_ours(gl, ctx, scene):
    theirs = target(ctx)
    theirs.clear(1, 0, 0, 1, depth=WINDOW_DEPTH - 0.001, viewport=(0, 0, 16, 8))
    gl.draw(scene, FRONT, into=theirs)
    assert colors(theirs)[[2, 13], 2, 2].tolist() == [0, 1]


def test_depth_alone_gets_opaque_surfaces_and_no_shadow_pass(gl, ctx, scene):
    scene.add(square(), compose((2, 0, 0), scale=2), material=Material(alpha_mode="BLEND"))
    scene.sun, overlay = Sun((0, -1, -1)), Overlay()
    overlay.set_grid()
    theirs = ctx.framebuffer(depth_attachment=ctx.depth_texture(SIZE))
    theirs.clear()
    assert gl.draw(scene, FRONT, into=theirs, overlay=overlay).draw_calls == 1
    assert_allclose(depths(theirs)[8, [2, 13]], [WINDOW_DEPTH, 1], atol=1e-6)


def test_colour_alone_still_shows_the_nearest_surface(gl, ctx, scene):
    scene.add(square(), compose((0, 0, -5), scale=9), material=Material((1, 0, 0), unlit=True))
    theirs = ctx.framebuffer(ctx.texture(SIZE, 4))
    for _ in range(2):
        theirs.clear()
        gl.draw(scene, FRONT, into=theirs)
        assert colors(theirs)[8, [2, 13], 2].tolist() == [1, 0]


def test_a_multisampled_target_is_left_for_the_caller_to_resolve(gl, ctx, scene):
    next(iter(scene)).transform = compose((-2.125, 0, 0), scale=2)
    theirs, resolved = target(ctx, samples=4), target(ctx)
    gl.draw(scene, FRONT, into=theirs)
    ctx.copy_framebuffer(resolved, theirs)
    assert_allclose(colors(resolved)[8, 6:9, 2], [1, 0.5, 0], atol=0.01)


def test_only_the_viewport_and_the_first_attachment_are_touched(gl, ctx, scene):
    theirs = ctx.framebuffer([ctx.texture(SIZE, 4), ctx.texture(SIZE, 4)], ctx.depth_texture(SIZE))
    theirs.clear(0, 1, 0, 1)
    theirs.viewport = 8, 8, 8, 8
    masks = theirs.color_mask
    gl.draw(scene, FRONT, into=theirs)
    assert np.argwhere(colors(theirs)[..., 2])[[0, -1]].tolist() == [[8, 8], [15, 11]]
    assert (colors(theirs, 1) == (0, 1, 0)).all()
    assert theirs.color_mask == masks


def test_the_callers_state_is_put_back_and_does_not_disturb_ours(gl, ctx, scene):
    scene.sun = Sun((0, -1, -1))
    expected, theirs, other = target(ctx), target(ctx), target(ctx)
    gl.draw(scene, FRONT, into=expected)
    own_picture = gl.read_pixels()
    other.use()
    ctx.enable_only(moderngl.CULL_FACE | moderngl.BLEND)
    state = "cw", "front", True, (3.0, 900.0)
    ctx.front_face, ctx.cull_face, ctx.wireframe, ctx.polygon_offset = state
    ctx.depth_func, theirs.depth_mask = ">", False
    gl.draw(scene, FRONT, into=theirs, occlusion=True)
    assert (ctx.front_face, ctx.cull_face, ctx.wireframe, ctx.polygon_offset) == state
    assert (ctx.fbo, theirs.depth_mask) == (other, False)
    assert_array_equal(colors(theirs), colors(expected))
    assert_array_equal(depths(theirs), depths(expected))
    assert_array_equal(gl.read_pixels(), own_picture)
    ctx.wireframe, ctx.polygon_offset = False, (0.0, 0.0)


def test_what_cannot_be_drawn_into_is_named(gl, ctx, scene):
    released = target(ctx)
    released.release()
    for into, message in (
        (ctx.texture(SIZE, 4), "must be a moderngl.Framebuffer"),
        (released, "released"),
        (ctx.framebuffer(ctx.texture(SIZE, 4, dtype="u1")), "integers"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            gl.draw(scene, FRONT, into=into)


def test_another_thread_is_refused_and_harms_nothing(gl, scene):
    gl.draw(scene, FRONT)
    expected = gl.read_pixels()
    with ThreadPoolExecutor(1) as thread:
        own = thread.submit(headless).result()  # so that some context is current there
        for call in (lambda: gl.draw(scene, FRONT), gl.read_pixels, gl.close):
            with pytest.raises(RuntimeError, match="another thread"):
                thread.submit(call).result()
        thread.submit(own.draw, scene, FRONT).result()
        assert_array_equal(thread.submit(own.read_pixels).result(), expected)
        thread.submit(own.close).result()
    gl.draw(scene, FRONT)
    assert_array_equal(gl.read_pixels(), expected)
