"""Your own moderngl geometry and a scene in one framebuffer, each hiding the other by depth."""

import sys
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from app.sample import sample_model_path
from meshcore import load_model
from renderer import Camera, Renderer, Scene

SIZE = (640, 360)

# Your side: a context, a framebuffer, and a shader that draws a spiral ribbon.
settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
ctx = moderngl.create_context(standalone=True, **settings)
target = ctx.framebuffer(ctx.texture(SIZE, 4), ctx.depth_renderbuffer(SIZE))
program: Any = ctx.program(
    vertex_shader=Path(__file__).with_suffix(".vert").read_text(),
    fragment_shader=Path(__file__).with_suffix(".frag").read_text(),
)
angles = np.linspace(0, 6 * np.pi, 240).repeat(2)
heights = angles / 12 + np.tile([0, 0.1], 240)
spiral = np.stack((0.8 * np.sin(angles), heights, 0.8 * np.cos(angles)), axis=1, dtype="f4")
ribbon = ctx.vertex_array(program, ctx.buffer(spiral), "in_position")

# Ours: a scene, and a camera whose matrix both sides use. Its bytes are a GLSL mat4.
scene = Scene()
fox = scene.add(load_model(sample_model_path()))
fox.set_pose("idle", 1.0)
camera = Camera.perspective(eye=(1.2, 1.7, 3.2), target=(0, 0.8, 0), fov=40)
program["view_projection"].write(camera.view_projection.astype("f4"))


def picture() -> Any:
    return np.frombuffer(target.read(), np.uint8).reshape(SIZE[1], SIZE[0], 3)[::-1]


with Renderer(ctx) as gl:
    target.use()
    target.clear(0.1, 0.11, 0.14)
    ctx.enable(moderngl.DEPTH_TEST)
    ribbon.render(moderngl.TRIANGLE_STRIP)
    before = picture()
    gl.draw(scene, camera, into=target)  # no clear: it tests and writes your depth
    after, is_fox = picture(), gl.coverage(scene, camera, fox)

is_ribbon, is_changed = (before != before[0, 0]).any(axis=2), (after != before).any(axis=2)
print(f"the fox hides {(is_ribbon & is_changed).sum()} pixels of the ribbon")
print(f"the ribbon hides {(is_fox & ~is_changed).sum()} pixels of the fox")
Image.fromarray(after).save("shared_frame.png")
