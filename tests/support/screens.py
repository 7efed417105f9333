"""What the tests of the demos and the viewer share."""

import numpy as np

from tests.support.gl import headless


def require_opengl():
    headless().close()


def quad_pixels(picture):
    """(height, width): the quad demo's blues and violets, right of any panel's accents."""
    red, green, blue = np.array(picture.convert("RGB"), int).transpose(2, 0, 1)
    is_quad = (blue > 190) & (blue - np.minimum(red, green) > 50)
    has_panel = picture.width == 1280
    is_quad[:, : 340 * has_panel] = False
    return is_quad


def fox_pixels(picture):
    """(height, width): the bundled character's orange fur."""
    red, green, blue = np.array(picture.convert("RGB"), int).transpose(2, 0, 1)
    return (red > 150) & (green > 0.42 * red) & (green < 0.62 * red) & (blue < 0.6 * green)
