"""The GPU's copies of `Texture`s, kept up to date with their pixels."""

import moderngl
import numpy as np

from meshcore import Texture
from meshcore.parts.decoding import UNDECODABLE, Pixels
from meshcore.parts.texture import pixel_source
from renderer.gpu.ownership import OwnedResources, discard
from renderer.gpu.raw import GL_SRGB8_ALPHA8, RawCalls


class _Copy:
    def __init__(self) -> None:
        self.gl: moderngl.Texture | None = None
        self.revision: int | None = None
        self.is_undecodable = False
        self.checked_in_round = -1

    def release(self) -> None:
        gl, self.gl, self.revision, self.checked_in_round = self.gl, None, None, -1
        if gl:
            discard(gl)


class Images:
    def __init__(self, ctx: moderngl.Context, resources: OwnedResources, raw: RawCalls) -> None:
        self.ctx = ctx
        self._resources = resources
        self._raw = raw

    def use(
        self,
        texture: Texture,
        owner: object,
        unit: int,
        is_srgb: bool,
        fallback: Texture | None = None,
    ) -> int:
        """Bind it, uploading what is new. Returns the number of bytes uploaded.

        A file's copy lives as long as `owner`; an array's, as long as any texture that shares it.
        If its file cannot be decoded, `fallback` is bound, or else white.
        """
        key = is_srgb, texture.wrap, texture.nearest, texture.mipmaps
        source = pixel_source(texture)
        copy = self._resources.get(owner if isinstance(source, bytes) else source, key, _Copy)
        size = 0
        # Once a frame, so that its depth, shadow and colour passes all see the same pixels.
        if copy.checked_in_round != self._resources.round:
            if (revision := texture.revision) != copy.revision:
                size = self._upload(copy, texture, unit, is_srgb)
            copy.revision, copy.checked_in_round = revision, self._resources.round
        if copy.is_undecodable and fallback:
            return size + self.use(fallback, fallback, unit, is_srgb)
        assert copy.gl
        copy.gl.use(unit)
        return size

    def _upload(self, copy: _Copy, texture: Texture, unit: int, is_srgb: bool) -> int:
        pixels = texture.pixels()
        copy.is_undecodable, pixels = pixels is UNDECODABLE, self._within_limit(pixels)
        size = pixels.shape[1], pixels.shape[0]
        if (gl := copy.gl) and gl.size == size:
            gl.write(pixels)
        else:
            copy.release()
            kind = GL_SRGB8_ALPHA8 if is_srgb else None
            gl = self.ctx.texture(size, 4, pixels, internal_format=kind)
            gl.repeat_x, gl.repeat_y = (wrap != "clamp" for wrap in texture.wrap)
            gl.use(unit)
            for axis, wrap in enumerate(texture.wrap):
                if wrap == "mirror":
                    self._raw.mirror_texture(axis)
            copy.gl = gl
        if texture.mipmaps:
            gl.build_mipmaps()
        near = moderngl.NEAREST if texture.nearest else moderngl.LINEAR
        gl.filter = moderngl.LINEAR_MIPMAP_LINEAR if texture.mipmaps else near, near
        return pixels.nbytes

    def _within_limit(self, pixels: Pixels) -> Pixels:
        if max(pixels.shape[:2]) > (limit := self.ctx.info["GL_MAX_TEXTURE_SIZE"]):
            from PIL import Image

            size = min(pixels.shape[1], limit), min(pixels.shape[0], limit)
            pixels = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))
        return np.ascontiguousarray(pixels)
