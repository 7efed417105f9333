"""The two views that screens share: what the camera sees, and that camera seen from outside."""

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit, Vector
from app.ui import culling, theme
from app.ui.theme import Color
from meshcore import Bounds
from renderer import Camera, FrameStats, Overlay, Renderer, Scene

_BACKGROUND = (0.135, 0.155, 0.2)
_OUTSIDE_BACKGROUND = (0.055, 0.063, 0.082)
_FRUSTUM_SHADE = (*culling.FRUSTUM[:3], 0.09)
_SOFTWARE = "llvmpipe", "softpipe", "SwiftShader", "Software", "Basic Render"
_VIEW_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class View:
    """A renderer whose picture lands in a rectangle of the frame.

    `rect` and `camera` are those of the last picture, which is what the user is pointing at.
    """

    def __init__(self, renderer: Renderer, border: Color | None = None) -> None:
        self.renderer = renderer
        self.rect, self.camera = Rect(0, 0, 1, 1), Orbit().camera(1.0)
        self._border = border

    def draw(
        self,
        canvas: Canvas,
        rect: Rect,
        scene: Scene,
        camera: Camera,
        overlay: Overlay,
        cull_camera: Camera | None = None,
        show_culled: bool = False,
        occlusion: bool = False,
    ) -> FrameStats:
        """Fill `rect` with what `Renderer.draw` makes of the other arguments."""
        self.rect, self.camera = rect, camera
        self.renderer.resize(rect.size)
        stats = self.renderer.draw(
            scene,
            camera,
            overlay=overlay,
            cull_camera=cull_camera,
            show_culled=show_culled,
            occlusion=occlusion,
        )
        canvas.place(self.renderer.texture, rect, self._border)
        return stats

    def watch(
        self,
        canvas: Canvas,
        rect: Rect,
        scene: Scene,
        camera: Camera,
        overlay: Overlay,
        *,
        watched: Camera,
        reach: float,
        show_culled: bool = True,
        occlusion: bool = False,
    ) -> FrameStats:
        """Show what the `watched` camera culls, and the first `reach` metres of its frustum."""
        overlay.add_frustum(watched, theme.linear(culling.FRUSTUM, 0.7), 1.5, reach)
        stats = self.draw(canvas, rect, scene, camera, overlay, watched, show_culled, occlusion)
        apex = self._pixel(watched.eye)
        rim = [self._pixel(watched.eye + reach * _ray(watched, *xy)) for xy in _VIEW_CORNERS]
        for start, end in zip(rim, rim[1:] + rim[:1], strict=True):
            if apex and start and end:
                canvas.shade(rect, (apex, start, end), _FRUSTUM_SHADE)
        self.tag(canvas, watched.eye, "camera", culling.FRUSTUM)
        return stats

    def tag(self, canvas: Canvas, point: ArrayLike, words: str, color: Color) -> None:
        """Name a point of the world, if it is in the picture."""
        if (pixel := self._pixel(point)) and self.rect.contains(pixel):
            canvas.tag(self.rect, pixel, words, color)

    def ray(self, pixel: tuple[float, float]) -> Vector:
        """The direction from the camera through a pixel, scaled to a depth of one metre."""
        x, y, width, height = self.rect
        return _ray(self.camera, 2 * (pixel[0] - x) / width - 1, 1 - 2 * (pixel[1] - y) / height)

    def _pixel(self, point: ArrayLike) -> tuple[float, float] | None:
        """Where a point of the world lands, unless it is nearer than the near plane."""
        x, y, z, w = (np.append(point, 1.0) @ self.camera.view_projection).tolist()
        left, top, width, height = self.rect
        return (left + (1 + x / w) / 2 * width, top + (1 - y / w) / 2 * height) if z > -w else None


class Views:
    """Each view has its own renderer, so that neither's framebuffer is remade every frame."""

    def __init__(self, ctx: moderngl.Context, samples: int = 4) -> None:
        self.main = View(Renderer(ctx, (1, 1), samples=samples, background=_BACKGROUND))
        self.outside = View(
            Renderer(ctx, (1, 1), samples=samples, background=_OUTSIDE_BACKGROUND), theme.OUTLINE
        )

    def set_samples(self, samples: int) -> None:
        """Change the anti-aliasing, which takes new renderers."""
        for view, background in ((self.main, _BACKGROUND), (self.outside, _OUTSIDE_BACKGROUND)):
            old = view.renderer
            view.renderer = Renderer(old.ctx, old.size, samples=samples, background=background)
            old.close()

    def close(self) -> None:
        self.main.renderer.close()
        self.outside.renderer.close()


def is_software_window(ctx: moderngl.Context) -> bool:
    """Whether frames go to a window and the CPU draws them, so that each sample slows it down."""
    return ctx.screen is not None and any(name in ctx.info["GL_RENDERER"] for name in _SOFTWARE)


def lay_out(area: Rect, inset_share: float = 0.42) -> tuple[Rect, Rect]:
    """The main view and the outside one: beneath it in a narrow area, else in its corner."""
    return area.stack(0.54) if area.aspect < 1.1 else (area, area.inset(inset_share))


def onlooker(orbit: Orbit, subject: Bounds, aspect: float) -> Orbit:
    """A view over the shoulder of `orbit`'s camera, which takes in both it and `subject`."""
    region = subject.union(Bounds(orbit.eye, orbit.eye))
    outside = Orbit(yaw=orbit.yaw - 8, pitch=50, fov=30)
    outside.frame(region.min, region.max, aspect)
    outside.zoom(0.6)  # Framing allows for any angle, and this view has only one.
    return outside


def _ray(camera: Camera, x: float, y: float) -> Vector:
    """Through a point of a perspective camera's picture, whose edges are at -1 and 1."""
    lens = camera.projection
    direction: Vector = np.array([x / lens[0, 0], y / lens[1, 1], -1.0]) @ camera.axes
    return direction
