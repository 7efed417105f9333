"""The renderer's own picture, and the canvases that are drawn on to make it."""

import io
from functools import cached_property
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gpu.raw import GL_SRGB8_ALPHA8
from renderer.gpu.targets import Target

_FORMATS_MAY_DIFFER = 440


class Picture(Target):
    """Its texture is plain RGBA8 that holds sRGB values, which users read and sample as they are.

    Only a texture of an sRGB format can blend those values in linear light, so frames are drawn on
    a canvas and then copied. Each canvas is made when it is first needed.
    """

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        super().__init__(ctx, size)
        self.samples = samples

    @cached_property
    def srgb_canvas(self) -> Any:
        return self._with_depth(self._srgb_texture(self.samples))

    @cached_property
    def float_canvas(self) -> Any:
        """For premultiplied light, which in 8 bits would lose the colour of what is faint."""
        texture = self._ctx.texture(self.size, 4, samples=self.samples, dtype="f2")
        return self._with_depth(self._own(texture))

    def copy_srgb_canvas(self) -> None:
        """Call with sRGB conversion off, so that the stored values are copied as they are."""
        source = self.srgb_canvas
        # Before OpenGL 4.4, as on macOS, resolving samples cannot also change the format.
        if self.samples and self._ctx.version_code < _FORMATS_MAY_DIFFER:
            self._ctx.copy_framebuffer(self._srgb_resolved, source)
            source = self._srgb_resolved
        self._ctx.copy_framebuffer(self._without_depth, source)

    @cached_property
    def _srgb_resolved(self) -> Any:
        return self._own(self._ctx.framebuffer(self._srgb_texture(0)))

    @cached_property
    def _without_depth(self) -> Any:
        """A copy moves depth too, if both sides have it."""
        return self._own(self._ctx.framebuffer(self.texture))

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
