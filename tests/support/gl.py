"""Headless renderers, and the cameras and comparisons that pixel tests share."""

import numpy as np

from renderer import Camera, OpenGLUnavailableError, Renderer, Scene
from tests.support.requirements import unavailable


def headless(size=(160, 90), **options):
    try:
        return Renderer.headless(size, **options)
    except OpenGLUnavailableError as error:
        unavailable(str(error))


def view_x(left, right, y=0.0, height=4.0):
    """An orthographic camera that looks down -Z and sees x from `left` to `right`."""
    middle = (left + right) / 2
    return Camera.orthographic((middle, y, 50), (middle, y, 0), height, (right - left) / height)


def painted(gl, scene, camera, cull=True):
    """(height, width): the pixels that differ from an empty scene's."""
    gl.draw(Scene(), camera)
    background = gl.read_pixels()
    gl.draw(scene, camera, cull)
    return (gl.read_pixels() != background).any(axis=2)


def assert_culling_loses_nothing(gl, scene, camera):
    """Culls first, so that drawing everything cannot bring anything up to date on its behalf."""
    assert painted(gl, scene, camera).any()
    with_culling = gl.read_pixels()
    gl.draw(scene, camera, cull=False)
    np.testing.assert_array_equal(with_culling, gl.read_pixels())
