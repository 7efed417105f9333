"""Framebuffers to draw into."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gpu.ownership import Releasable, discard


class Target:
    """A colour texture with depth."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], *, dtype: str = "f1") -> None:
        self._ctx = ctx
        self._owned: list[Releasable] = []
        self.size = size
        self.texture: moderngl.Texture = self._own(ctx.texture(size, 4, dtype=dtype))
        depth = self._own(ctx.depth_renderbuffer(size))
        self.framebuffer: moderngl.Framebuffer = self._own(ctx.framebuffer(self.texture, depth))
        self.framebuffer.clear()

    def read(self) -> NDArray[Any]:
        """(height, width, 4), top row first."""
        dtype = self.texture.dtype
        pixels = np.empty((*self.size[::-1], 4), np.uint8 if dtype == "f1" else np.float32)
        self.framebuffer.read_into(pixels, components=4, dtype=dtype)
        return pixels[::-1]

    def release(self) -> None:
        while self._owned:
            discard(self._owned.pop())

    def _own(self, resource: Releasable) -> Any:
        self._owned.append(resource)
        return resource
