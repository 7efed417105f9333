"""Checking a texture by its header alone, and doing without one that cannot be used."""

from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from typing import Any

from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.parts.material import Material
from meshcore.parts.texture import Texture


def checked_image(data: bytes, budget: limits.Budget) -> bytes:
    """`data`, if it is an image of a kind and size that a renderer can decode."""
    width, height = _size(data)
    limits.IMAGE_SIDE.check(max(width, height))
    limits.IMAGE_PIXELS.check(width * height)
    budget.spend(limits.TEXTURE_PIXELS, width * height)
    return data


def with_textures(material: Material, textures: Mapping[str, Texture | None]) -> Material:
    """`material` with these textures in these slots. None is a texture that had to be left out."""
    changes: dict[str, Any] = dict(textures)
    # Without their textures, the factors of 1 that go with them would glow, or turn to metal.
    if changes.get("emissive_texture", True) is None:
        changes["emissive"] = 0, 0, 0
    if changes.get("metallic_roughness_texture", True) is None:
        changes["metallic"] = 0
    return replace(material, **changes) if changes else material


def _size(data: bytes) -> tuple[int, int]:
    from PIL.BmpImagePlugin import BmpImageFile
    from PIL.JpegImagePlugin import JpegImageFile
    from PIL.PngImagePlugin import PngImageFile
    from PIL.TgaImagePlugin import TgaImageFile
    from PIL.WebPImagePlugin import WebPImageFile

    # Not `Image.open`, which tries dozens of rarer parsers and has a size limit of its own.
    for parser in (PngImageFile, JpegImageFile, WebPImageFile, BmpImageFile, TgaImageFile):
        try:
            return parser(BytesIO(data)).size
        except Exception:  # Pillow's parsers raise many kinds
            continue
    raise ModelError("it is not a readable PNG, JPEG, WebP, BMP or TGA image")
