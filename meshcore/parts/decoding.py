"""From an image file's bytes to RGBA pixels."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import frozen

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[np.uint8]

#: One white pixel. This very array is the result for every image that cannot be decoded.
UNDECODABLE: Pixels = frozen(np.full((1, 1, 4), 255, np.uint8))

_PNG_BIT_DEPTH_OFFSET = 24


def decoded(data: bytes) -> Pixels:
    """(height, width, 4), read-only."""
    from PIL import Image

    try:
        image: Image.Image = Image.open(io.BytesIO(data))
        if image.mode.startswith("I"):
            return frozen(_from_16_bit_grey(image))
        if image.format == "PNG" and "transparency" in image.info:
            _scale_color_key(image, data[_PNG_BIT_DEPTH_OFFSET])
        return frozen(np.asarray(image.convert("RGBA")))
    except Exception as cause:  # each of Pillow's decoders fails in its own way
        warnings.warn(f"a texture cannot be decoded and is left out: {cause}", stacklevel=3)
        return UNDECODABLE


def _from_16_bit_grey(image: Image.Image) -> Pixels:
    """Pillow would clip it, and not scale it."""
    levels = np.asarray(image)
    pixels = np.empty((*levels.shape, 4), np.uint8)
    pixels[..., :3] = (levels >> 8)[..., None]
    pixels[..., 3] = 255 * (levels != image.info.get("transparency", -1))
    return pixels


def _scale_color_key(image: Image.Image, bit_depth: int) -> None:
    """Pillow scales a PNG's samples to 8 bits, but not the one colour that is transparent."""
    key = image.info["transparency"]
    if image.mode == "L" and key < 2**bit_depth:
        image.info["transparency"] = key * 255 // (2**bit_depth - 1)
    elif image.mode == "RGB" and bit_depth == 16:  # the samples' low bytes are already lost
        image.info["transparency"] = tuple(channel >> 8 for channel in key)
