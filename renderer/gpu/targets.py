"""Framebuffers to draw into."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gpu.ownership import discard


class Target:
    """A colour texture with depth, drawn to directly or through a multisampled twin."""

    def __init__(
        self, ctx: moderngl.Context, size: tuple[int, int], samples: int = 0, dtype: str = "f1"
    ) -> None:
        self._ctx = ctx
        self.size = size
        self.texture = ctx.texture(size, 4, dtype=dtype)
        depth = ctx.depth_renderbuffer(size, samples=samples)
        self._owned: list[Any] = [self.texture, depth]
        if samples:
            color = ctx.renderbuffer(size, samples=samples)
            self.framebuffer = ctx.framebuffer(color, depth)
            self._resolved = ctx.framebuffer(self.texture)
            self._owned += [color, self._resolved]
        else:
            self.framebuffer = self._resolved = ctx.framebuffer(self.texture, depth)
        self._owned.append(self.framebuffer)
        self._resolved.clear()

    def resolve(self) -> None:
        if self._resolved is not self.framebuffer:
            self._ctx.copy_framebuffer(self._resolved, self.framebuffer)

    def read(self) -> NDArray[Any]:
        """(height, width, 4), top row first."""
        dtype = self.texture.dtype
        pixels = np.empty((*self.size[::-1], 4), np.uint8 if dtype == "f1" else np.float32)
        self._resolved.read_into(pixels, components=4, dtype=dtype)
        return pixels[::-1]

    def release(self) -> None:
        while self._owned:
            discard(self._owned.pop())
