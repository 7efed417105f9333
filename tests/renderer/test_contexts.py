"""Living beside other renderers, and inside the user's own context."""

import gc

import moderngl
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from meshcore import DynamicMesh, Material, Texture
from renderer import Renderer, Scene
from tests.support.gl import headless, painted, view_x
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh
from tests.support.xvfb import virtual_display

FRONT = view_x(-2, 2)


def test_one_mesh_is_drawn_by_two_renderers_in_turn(gl):
    scene, mesh = Scene(), cube_mesh()
    scene.add(mesh)
    with headless() as other:
        for size in (1, 2, 3):
            mesh.update(CUBE * size)
            first, second = painted(gl, scene, FRONT), painted(other, scene, FRONT)
            assert_array_equal(first, second)
            assert first[45].sum() == 40 * size
    assert painted(gl, scene, FRONT).any()


def test_in_the_users_context_it_fills_their_viewport_and_restores_their_framebuffer(gl):
    gl.draw(Scene(), FRONT)
    ctx, scene = gl.ctx, Scene()
    scene.add(DynamicMesh(CUBE * 9, CUBE_INDICES), material=Material((1, 0, 0), unlit=True))
    theirs = ctx.simple_framebuffer((40, 20))
    theirs.use()
    theirs.clear()
    theirs.viewport = (20, 0, 20, 20)
    with Renderer(ctx) as guest:
        guest.draw(scene, FRONT)
        assert guest.read_pixels().shape == (20, 20, 4)
    assert ctx.fbo is theirs
    assert np.frombuffer(theirs.read(), np.uint8)[:120:3].tolist() == [0] * 20 + [255] * 20
    assert ctx.error == "GL_NO_ERROR"


def test_a_closed_renderer_says_so():
    gl = headless()
    gl.close()
    gl.close()
    for call in (lambda: gl.draw(Scene(), FRONT), gl.read_pixels, lambda: gl.resize((8, 8))):
        with pytest.raises(ValueError, match="closed"):
            call()


@pytest.mark.parametrize("size", [(0, 10), (10.5, 10), (10**6, 10), "big"])
def test_an_impossible_size_is_refused(gl, size):
    with pytest.raises(ValueError, match="size"):
        gl.resize(size)
    assert gl.size == (160, 90)


def test_the_users_scope_state_and_garbage_collection_do_not_disturb_it(character):
    scene = Scene()
    scene.add(character)
    scene.add(cube_mesh(), material=Material((0, 1, 0, 0.5), alpha_mode="BLEND"))
    with headless((40, 20)) as host:
        host.draw(scene, FRONT)
        expected, ctx = host.read_pixels(), host.ctx
        ctx.gc_mode, ctx.blend_equation, ctx.wireframe = "context_gc", moderngl.MAX, True
        sampler = ctx.sampler(filter=(moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR))
        for unit in range(4):
            sampler.use(unit)
        theirs = ctx.simple_framebuffer((40, 20))
        with Renderer(ctx) as guest, ctx.scope(theirs):
            guest.draw(scene, FRONT)
        del guest
        gc.collect()
        ctx.gc()
        pixels = np.frombuffer(theirs.read(components=4), np.uint8).reshape(20, 40, 4)
        assert_array_equal(pixels[::-1], expected)
        ctx.gc_mode, late = None, Renderer(ctx)
    late.close()
    with pytest.raises(ValueError, match="closed"):
        late.draw(scene, FRONT)


@pytest.mark.parametrize("api", ["NATIVE", "EGL"])
def test_beside_the_users_window(api):
    with virtual_display() as display, display.launch("-m", "tests.support.own_window", api) as run:
        run.wait_for_output("headless 200, window 200, headless 200")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda gl, crowd: Renderer((64, 36)), "moderngl.Context"),
        (lambda gl, crowd: gl.draw(Scene(), FRONT, overlay="boxes"), "Overlay"),
        (lambda gl, crowd: gl.draw([], FRONT), "must be a Scene"),
        (lambda gl, crowd: gl.read_vertices(crowd), r"crowd\[i\]"),
        (lambda gl, crowd: gl.measure_displacement(None), "Scene.add"),
        (lambda gl, crowd: Material(texture="wood.png"), "must be a Texture"),
        (lambda gl, crowd: Texture(b"", wrap="clamp"), "two of"),
        (lambda gl, crowd: setattr(crowd, "min_distance", 10), "above max_distance"),
    ],
)
def test_the_wrong_kind_of_argument_is_named(gl, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(gl, Scene().add_many(cube_mesh(), [], max_distance=5))


def test_a_caller_who_never_set_the_culled_face_still_has_back_faces_culled():
    with headless() as fresh:
        fresh.draw(Scene(), FRONT)
        assert fresh.ctx.cull_face == "back"
        fresh.ctx.cull_face = "front_and_back"
        fresh.draw(Scene(), FRONT)
        assert fresh.ctx.cull_face == "front_and_back"
