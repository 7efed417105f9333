"""A user's program: a glfw window of their own, with headless renderers before and beside it."""

import sys

import glfw
import moderngl
import numpy as np

from meshcore import Material
from renderer import Renderer, Scene
from tests.support.gl import view_x
from tests.support.rigs import cube_mesh

scene, camera = Scene(), view_x(-2, 2)
scene.add(cube_mesh(), material=Material((1, 0, 0), unlit=True))


def red_pixels(gl):
    gl.draw(scene, camera)
    return np.count_nonzero(gl.read_pixels()[..., 0] == 255)


with Renderer.headless((80, 40)) as earlier:
    red_pixels(earlier)

glfw.init()
glfw.window_hint(glfw.CONTEXT_CREATION_API, getattr(glfw, f"{sys.argv[1]}_CONTEXT_API"))
window = glfw.create_window(80, 40, "own window", None, None)
glfw.make_context_current(window)
if sys.argv[1] == "EGL":

    class Loader:
        load_opengl_function = staticmethod(lambda name: glfw.get_proc_address(name) or 0)

    moderngl.init_context(Loader())
ctx = moderngl.get_context()

headless = Renderer.headless((80, 40))
before = red_pixels(headless)
ctx.screen.use()
with Renderer(ctx) as own:
    own.draw(scene, camera)
    in_window = np.count_nonzero(np.frombuffer(ctx.screen.read(), np.uint8)[::3] == 255)
glfw.destroy_window(window)
print(f"headless {before}, window {in_window}, headless {red_pixels(headless)}", flush=True)
