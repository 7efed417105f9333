"""Checking a texture by its header alone."""

from io import BytesIO

from meshcore.errors import ModelError
from meshcore.formats import limits


def checked_image(data: bytes, budget: limits.Budget) -> bytes:
    """`data`, if it is an image of a kind and size that a renderer can decode."""
    width, height = _size(data)
    limits.IMAGE_SIDE.check(max(width, height))
    limits.IMAGE_PIXELS.check(width * height)
    budget.spend(limits.TEXTURE_PIXELS, width * height)
    return data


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
