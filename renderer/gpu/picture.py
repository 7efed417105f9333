"""The renderer's own picture, and the canvases that are drawn on to make it."""

import io
from functools import cached_property
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gpu.raw import GL_SRGB8_ALPHA8
from renderer.gpu.targets import Target


class Picture(Target):
    """Its texture is plain RGBA8 that holds sRGB values, which users read and sample as they are.

    Only a texture of an sRGB format can blend those values in linear light, so there are twins of
    that format too. Each is made when it is first needed.
    """

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        super().__init__(ctx, size)
        self.samples = samples

    @cached_property
    def srgb_copy(self) -> Any:
        """With no depth, so that copying to it or from it moves colour alone."""
        return self._own(self._ctx.framebuffer(self._srgb_texture(0)))

    @cached_property
    def srgb_canvas(self) -> Any:
        """With the picture's samples. If it has none, this is `srgb_copy` and our own depth."""
        if self.samples:
            return self._with_depth(self._srgb_texture(self.samples))
        return self._with_depth(self.srgb_copy.color_attachments[0])

    @cached_property
    def float_canvas(self) -> Any:
        """For premultiplied light, which in 8 bits would lose the colour of what is faint."""
        texture = self._ctx.texture(self.size, 4, samples=self.samples, dtype="f2")
        return self._with_depth(self._own(texture))

    def _srgb_texture(self, samples: int) -> Any:
        texture = self._ctx.texture(self.size, 4, samples=samples, internal_format=GL_SRGB8_ALPHA8)
        return self._own(texture)

    def _with_depth(self, color: moderngl.Texture) -> Any:
        depth = self.framebuffer.depth_attachment
        if self.samples:
            depth = self._own(self._ctx.depth_renderbuffer(self.size, samples=self.samples))
        return self._own(self._ctx.framebuffer(color, depth))


def png_bytes(pixels: NDArray[np.uint8]) -> bytes:
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()
