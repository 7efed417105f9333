"""A false cull as a picture."""

import numpy as np
from numpy.typing import NDArray

from meshcore import Bounds
from renderer.api.access import locate
from renderer.api.scene import Scene
from renderer.camera import Camera
from renderer.frame.prepare import prepare
from renderer.overlay import Overlay
from renderer.renderer import Renderer
from renderer.verify.report import FalseCull

_LEAST_WIDTH = 480
_BOUNDS_COLOR = (1.0, 0.45, 0.05)
_FRUSTUM_COLOR = (0.2, 0.55, 1.0)


def side_by_side(gl: Renderer, scene: Scene, found: FalseCull) -> NDArray[np.uint8]:
    """The view with culling, the view without, and both it and the bounds from outside."""
    width, height = gl.size
    scale = -(-_LEAST_WIDTH // width)
    outside, overlay = _from_outside(found, width / height)
    panes = []
    with Renderer(gl.ctx, (width * scale, height * scale)) as large:
        for cull in (True, False):
            large.draw(scene, found.camera, cull, occlusion=found.kind == "occlusion")
            panes.append(large.read_pixels())
        large.draw(scene, outside, False, overlay=overlay, cull_camera=found.camera)
        panes.append(large.read_pixels())
    return np.concatenate(panes, axis=1)


def _from_outside(found: FalseCull, aspect: float) -> tuple[Camera, Overlay]:
    camera, bounds = found.camera, found.explanation.bounds
    state, slot = locate(found.thing)
    vertices = prepare(state.world).exact_vertices(slot, None, camera)
    real = Bounds.from_vertices(np.concatenate(vertices))
    both = real.union(bounds)
    # Looking across the line from the bounds to the geometry shows the gap between the two.
    gap = np.abs(real.center - bounds.center)
    toward_eye = (1.0, 0.35, 0.3) if gap[2] > gap[0] else (0.3, 0.35, 1.0)
    radius = both.radius or 1.0
    eye = both.center + np.multiply(toward_eye, 2.8 * radius)

    overlay = Overlay()
    overlay.add_box(bounds, _BOUNDS_COLOR)
    near = camera.frustum.planes[4]
    reach = float((real.corners() @ near[:3] + near[3]).max())
    overlay.add_frustum(camera, _FRUSTUM_COLOR, length=max(reach, radius / 10))
    return Camera.perspective(eye, both.center, 40, aspect, radius / 10, radius * 50), overlay
