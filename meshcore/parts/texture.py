"""An image, and how it is laid on a surface."""

from __future__ import annotations

import math
import threading
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import finite_array, finite_number, frozen
from meshcore.parts.decoding import Pixels, decoded

Wrap = Literal["repeat", "clamp", "mirror"]
#: The rows of a (3, 2) matrix: where U goes, where V goes, and the offset.
UvTransform = tuple[tuple[float, ...], ...]

UV_IDENTITY: UvTransform = ((1.0, 0.0), (0.0, 1.0), (0.0, 0.0))


class _PixelStore:
    """The pixels of an array texture, shared with its `mapped` copies."""

    def __init__(self, pixels: ArrayLike, revision: int = 0) -> None:
        #: One tuple, so that one assignment replaces both.
        self.current = revision, _rgba_copy(pixels)
        self.lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        revision, pixels = self.current
        return _PixelStore, (pixels, revision)


@dataclass(frozen=True, eq=False)
class Texture:
    """An image and its sampler. UV (0, 0) is the image's top left corner, as in glTF.

    The material decides what the values mean: sRGB for base and emissive colours, and linear for
    normals, occlusion, roughness and metalness. Alpha is always linear.
    """

    #: A PNG, JPEG, WebP, BMP or TGA file's bytes, which only `pixels` pays to decode. Empty for a
    #: texture made from an array.
    image: bytes = field(repr=False)
    #: What lies beyond 0 to 1, along U and along V.
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    #: Whether magnified texels stay square, and are not blended.
    nearest: bool = False
    _: KW_ONLY
    #: Whether a distant surface is sampled from smaller copies of the image.
    mipmaps: bool = True
    #: Which of the mesh's UVs are used: 0 for `uvs`, or 1 for `uvs1`.
    uv_set: int = 0
    #: (3, 2): the image is sampled at `(u, v, 1) @ uv_transform`. `mapped` builds it.
    uv_transform: UvTransform = UV_IDENTITY
    _store: _PixelStore | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.image, bytes):
            raise TypeError(
                f"image must be a file's bytes, not {type(self.image).__name__}; "
                "for pixels, use Texture.from_array"
            )
        if len(self.wrap) != 2 or not set(self.wrap) <= set(get_args(Wrap)):
            raise ValueError(f"wrap must be two of {get_args(Wrap)}, not {self.wrap!r}")
        if self.uv_set not in (0, 1):
            raise ValueError(f"uv_set must be 0 or 1, not {self.uv_set!r}")
        rows = finite_array(self.uv_transform, "uv_transform", (3, 2)).tolist()
        object.__setattr__(self, "wrap", tuple(self.wrap))
        object.__setattr__(self, "uv_set", int(self.uv_set))
        object.__setattr__(self, "uv_transform", tuple(map(tuple, rows)))

    @classmethod
    def from_array(
        cls,
        pixels: ArrayLike,
        wrap: tuple[Wrap, Wrap] = ("repeat", "repeat"),
        nearest: bool = False,
        *,
        mipmaps: bool = True,
    ) -> Texture:
        """From (height, width, 3 or 4) uint8 pixels, top row first. They are copied."""
        return cls(b"", wrap, nearest, mipmaps=mipmaps, _store=_PixelStore(pixels))

    def update(self, pixels: ArrayLike) -> None:
        """Replace the pixels of a texture made by `from_array`, at any size, from any thread."""
        if (store := self._store) is None:
            raise ValueError(
                "a texture from an image file never changes; "
                "Texture.from_array(texture.pixels()) makes one that can"
            )
        copy = _rgba_copy(pixels)
        with store.lock:
            store.current = store.current[0] + 1, copy

    @property
    def revision(self) -> int:
        """How many times `update` has replaced the pixels.

        To keep a copy fresh, read this first and `pixels` second: the pixels are then at least as
        new as the number.
        """
        return 0 if self._store is None else self._store.current[0]

    def pixels(self) -> Pixels:
        """(height, width, 4) read-only RGBA, top row first.

        An image file is decoded on each call. One that cannot be is a white pixel, with a warning.
        """
        return decoded(self.image) if self._store is None else self._store.current[1]

    def mapped(
        self,
        uv_set: int = 0,
        *,
        offset: ArrayLike = (0, 0),
        rotation: float = 0.0,
        scale: ArrayLike = (1, 1),
    ) -> Texture:
        """The same image, laid on in another way. It follows this one's updates.

        UVs are scaled, turned by `rotation` radians and then offset, as in KHR_texture_transform.
        """
        return replace(self, uv_set=uv_set, uv_transform=uv_transform(offset, rotation, scale))


def pixel_source(texture: Texture) -> object:
    """Hashable, and equal for textures whose pixels are the same now and always will be."""
    return texture._store or texture.image


def uv_transform(offset: ArrayLike, rotation: float, scale: ArrayLike) -> UvTransform:
    """The matrix that scales, then turns, then offsets."""
    angle = finite_number(rotation, "rotation")
    cos, sin = math.cos(angle), math.sin(angle)
    u, v = finite_array(scale, "scale", (2,)).tolist()
    moved = tuple(finite_array(offset, "offset", (2,)).tolist())
    return (u * cos, -u * sin), (v * sin, v * cos), moved


def _rgba_copy(pixels: ArrayLike) -> Pixels:
    array = np.asarray(pixels)
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.size == 0:
        raise ValueError(f"pixels must have shape (height, width, 3 or 4), not {array.shape}")
    if array.dtype != np.uint8:
        raise ValueError(
            f"pixels must be uint8, not {array.dtype.name}; scale them to run from 0 to 255, "
            "then use .astype(np.uint8)"
        )
    if array.shape[2] == 4:
        return frozen(array.copy())
    rgba = np.full((*array.shape[:2], 4), 255, np.uint8)
    for channel in range(3):  # three long loops are much faster than a short one for each pixel
        rgba[..., channel] = array[..., channel]
    return frozen(rgba)
