"""The leanest moderngl loop that draws the props: one uniform and one call for each.

It is told what is in view, has its matrices ready as bytes, and shades with one light.
"""

from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.props import CAMERAS, INDICES, UVS, Props
from meshcore.arrays import Floats32

_VERTEX = """
uniform mat4 u_model, u_view_projection;
in vec3 in_position;
in vec2 in_uv;
out vec3 position;
out vec2 uv;
void main() {
    vec4 world = u_model * vec4(in_position, 1.0);
    gl_Position = u_view_projection * world;
    position = world.xyz;
#ifdef TEXTURED
    uv = in_uv;
#endif
}
"""
_FRAGMENT = """
uniform sampler2D u_texture;
in vec3 position;
in vec2 uv;
out vec4 color;
void main() {
    vec3 normal = normalize(cross(dFdx(position), dFdy(position)));
    color = vec4(vec3(0.6 + 0.4 * normal.y), 1.0);
#ifdef TEXTURED
    color *= texture(u_texture, uv);
#endif
}
"""


class HandWritten:
    def __init__(
        self,
        ctx: moderngl.Context,
        size: tuple[int, int],
        props: Props,
        images: Sequence[Image.Image] = (),
        sides: int = 1,
    ) -> None:
        """Prop `n` has image `n % len(images)`."""
        self._ctx, self._framebuffer = ctx, ctx.simple_framebuffer(size)
        header = "#version 330 core\n" + "#define TEXTURED\n" * bool(images)
        self._program: Any = ctx.program(header + _VERTEX, header + _FRAGMENT)
        self._cameras = [each.view_projection.astype("f4").tobytes() for each in CAMERAS[:sides]]
        self._buffers = [ctx.buffer(each, dynamic=True) for each in props.vertices]
        draws = []
        for buffer, transform in zip(self._buffers, props.transforms, strict=True):
            content = [(buffer, "3f", "in_position")]
            content += [(ctx.buffer(UVS), "2f", "in_uv")] if images else []
            array = ctx.vertex_array(self._program, content, ctx.buffer(INDICES))
            draws.append((transform.astype("f4").tobytes(), array))
        textures: list[Any] = [_texture(ctx, image) for image in images] or [None]
        count = len(draws) // sides
        self.triangle_count = count * len(INDICES) // 3
        # For each side, the draws sorted by texture.
        self._sides = [
            [
                (texture, draws[first + number : first + count : len(textures)])
                for number, texture in enumerate(textures)
            ]
            for first in range(0, len(draws), count)
        ]

    def update(self, vertices: Sequence[Floats32]) -> None:
        for buffer, each in zip(self._buffers, vertices, strict=True):
            buffer.write(each)

    def frame(self, step: int) -> None:
        side, set_model = step % len(self._sides), self._program["u_model"].write
        self._framebuffer.use()
        self._framebuffer.clear()
        self._ctx.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._program["u_view_projection"].write(self._cameras[side])
        for texture, draws in self._sides[side]:
            if texture:
                texture.use()
            for matrix, array in draws:
                set_model(matrix)
                array.render()
        self._ctx.finish()

    def pixels(self) -> NDArray[np.uint8]:
        return np.frombuffer(self._framebuffer.read(), np.uint8).reshape(-1, 3)


def _texture(ctx: moderngl.Context, image: Image.Image) -> moderngl.Texture:
    texture = ctx.texture(image.size, 3, image.tobytes())
    texture.build_mipmaps()
    return texture
