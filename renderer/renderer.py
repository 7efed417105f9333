"""Drawing a scene."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from meshcore import Material
from meshcore.arrays import Bools, Floats, Ints, finite_array, frozen
from renderer import draws as draw_lists
from renderer.camera import Camera
from renderer.culling import stage
from renderer.culling.visibility import Visibility
from renderer.draws import Draw
from renderer.gpu import feedback
from renderer.gpu.context import create_headless_context, make_current
from renderer.gpu.feedback import MeasuredDisplacement
from renderer.gpu.overlay_painter import paint_grid, paint_lines
from renderer.gpu.painter import Painter, Tally
from renderer.gpu.targets import Target
from renderer.overlay import Overlay
from renderer.scene.handles import Thing
from renderer.scene.scene import Scene

_DEFAULT_SIZE = (640, 360)
_CULLED = Material(color=(1.0, 0.06, 0.05), unlit=True)


@dataclass(frozen=True)
class FrameStats:
    #: Objects, counting each instance of a crowd.
    drawn: int
    culled: int
    draw_calls: int
    triangles: int
    #: Mesh and texture data. It is 0 when no mesh in view is new or has changed.
    bytes_uploaded: int
    #: Instance matrices and poses, which are sent for what is drawn in every frame.
    bytes_streamed: int
    #: CPU seconds in each stage: "bounds" (posing included), "cull" and "draw".
    seconds: dict[str, float] = field(compare=False)
    #: The cull that this frame drew, to ask `explain`.
    visibility: Visibility = field(compare=False, repr=False)


class Renderer:
    """Draws scenes into a picture of its own: lit, anti-aliased, sRGB.

    With a `size` the picture stays off screen, for `read_pixels` or `texture`. Without one, it
    follows the size of the viewport of whichever framebuffer is bound, and is copied there.
    """

    def __init__(
        self,
        ctx: moderngl.Context,
        size: tuple[int, int] | None = None,
        *,
        samples: int = 4,
        background: Sequence[float] = (0.09, 0.10, 0.125),
    ) -> None:
        """`background` is sRGB. A `samples` of 0 or 1 turns anti-aliasing off."""
        if not isinstance(samples, int) or samples < 0:
            raise ValueError(f"samples must be a whole number, 0 or more, not {samples!r}")
        make_current(ctx)
        self._ctx = ctx
        self._background = finite_array(background, "background", (3,)).tolist()
        self._samples = min(1 << samples.bit_length() - 1, ctx.max_samples) if samples > 1 else 0
        self._largest_side = ctx.info["GL_MAX_RENDERBUFFER_SIZE"]
        self._size = None if size is None else self._checked_size(size)
        self._targets: dict[str, Target] = {}
        self._painter: Painter | None = Painter(ctx)
        self._owns_context = False

    @classmethod
    def headless(cls, size: tuple[int, int] = _DEFAULT_SIZE, **options: Any) -> Self:
        """A renderer with a context of its own, which needs no display. Options as `Renderer`."""
        ctx = create_headless_context()
        try:
            renderer = cls(ctx, size, **options)
        except BaseException:
            ctx.release()
            raise
        renderer._owns_context = True
        return renderer

    @property
    def ctx(self) -> moderngl.Context:
        return self._ctx

    @property
    def size(self) -> tuple[int, int]:
        if self._size:
            return self._size
        if self._ctx.fbo is None:
            return _DEFAULT_SIZE
        width, height = self._ctx.fbo.viewport[2:]
        return max(width, 1), max(height, 1)

    def resize(self, size: tuple[int, int]) -> None:
        self._activate()
        self._size = self._checked_size(size)

    def draw(
        self,
        scene: Scene,
        camera: Camera,
        cull: bool = True,
        *,
        overlay: Overlay | None = None,
        cull_camera: Camera | None = None,
        show_culled: bool = False,
    ) -> FrameStats:
        """Draw one frame. `cull=False` skips the frustum, but not hiding or draw distances.

        To watch culling from outside, cull for another `cull_camera`, and `show_culled` objects as
        red wireframe.
        """
        painter, size = self._activate(), self.size
        result = self._cull(scene, cull_camera or camera, cull)  # snapshot, pose, bounds, cull
        start, world = perf_counter(), scene._world
        draws = draw_lists.list_draws(world, result, stage.View(camera, size).camera)
        target = self._target("color")
        with self._drawing_into(target, (*self._background, 1.0)):
            opaque_count = sum(draw.material.alpha_mode != "BLEND" for draw in draws)
            tally = painter.paint(draws[:opaque_count], camera, size, Tally())  # upload, draw
            if overlay and overlay.grid:
                paint_grid(painter, overlay.grid, camera, size)
            if opaque_count < len(draws):
                painter.paint(draws[opaque_count:], camera, size, tally)
            if show_culled:
                self._paint_wireframes(draw_lists.culled_draws(world, result, camera), camera)
            if overlay and overlay.lines:
                paint_lines(painter, overlay.lines, camera, size)
            target.resolve()
        if self._size is None and self._ctx.fbo is not None:
            self._present(target)

        visibility = Visibility(world, result)
        seconds = {"bounds": result.bounds_seconds, "cull": result.cull_seconds}
        return FrameStats(
            visibility.visible_count,
            visibility.culled_count,
            tally.draw_calls,
            tally.triangles,
            tally.bytes_uploaded,
            tally.bytes_streamed,
            seconds | {"draw": perf_counter() - start},
            visibility,
        )

    @property
    def texture(self) -> moderngl.Texture:
        """The last frame, as RGBA8 with its bottom row first. A resize replaces it."""
        return self._last_frame().texture

    def read_pixels(self) -> NDArray[np.uint8]:
        """The last frame: (height, width, 4), top row first."""
        return np.ascontiguousarray(self._last_frame().read())

    def coverage(self, scene: Scene, camera: Camera, thing: Thing, cull: bool = True) -> Bools:
        """(height, width): the pixels where `thing` is the nearest surface, from an id buffer."""
        result = self._cull(scene, camera, cull)
        slot = Visibility(scene._world, result)._own(thing)._slot
        slots, _ = self._draw_ids(draw_lists.list_draws(scene._world, result, camera), camera)
        covered: Bools = slots == slot
        return covered

    def read_vertices(self, thing: Thing, part: int | str | None = None) -> Floats:
        """(V, 3): where the GPU puts an object's vertices in the world, by transform feedback.

        Parts come in order. A billboard is shown facing +Z.
        """
        return frozen(self._feed_back(thing, part)[0])

    def measure_displacement(self, thing: Thing) -> MeasuredDisplacement:
        """How far an object's displacement moves its vertices, with its current uniforms."""
        if (displacement := thing.displacement) is None:
            raise ValueError("this object has no displacement to measure")
        return feedback.measured(self._feed_back(thing, None)[1], displacement)

    def close(self) -> None:
        """Release every GL object that this renderer made. Closing twice is harmless."""
        if self._painter is not None:
            self._activate().release()
            self._painter = None
            for target in self._targets.values():
                target.release()
            if self._owns_context:
                self._ctx.release()

    def __enter__(self) -> Self:
        self._activate()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _activate(self) -> Painter:
        if self._painter is None:
            raise ValueError("this renderer has been closed")
        make_current(self._ctx)
        self._painter.resources.collect()
        return self._painter

    def _checked_size(self, size: tuple[int, int]) -> tuple[int, int]:
        if max(checked := stage.checked_size(size, "size")) > self._largest_side:
            raise ValueError(f"size {size} is above this GPU's limit, {self._largest_side} a side")
        return checked

    def _cull(self, scene: Scene, camera: Camera, uses_frustum: bool) -> stage.CullResult:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene must be a Scene, not {type(scene).__name__}")
        return stage.cull(scene._world, stage.View(camera, self.size, uses_frustum))

    def _target(self, kind: str) -> Target:
        target = self._targets.get(kind)
        if target is None or target.size != self.size:
            if target:
                target.release()
            samples, dtype = (self._samples, "f1") if kind == "color" else (0, "f4")
            target = self._targets[kind] = Target(self._ctx, self.size, samples, dtype)
        return target

    def _last_frame(self) -> Target:
        self._activate()
        return self._targets.get("color") or self._target("color")

    @contextmanager
    def _drawing_into(self, target: Target, clear: tuple[float, ...]) -> Iterator[None]:
        """Bind and clear `target`. The caller's framebuffer and enable flags come back after."""
        ctx: Any = self._ctx
        previous, scope = ctx.fbo, ctx.scope(target.framebuffer, moderngl.DEPTH_TEST)
        try:
            with scope:
                ctx.fbo = target.framebuffer  # a scope binds it without telling the context
                ctx.depth_func, ctx.front_face, ctx.wireframe = "<=", "ccw", False
                over = moderngl.ONE_MINUS_SRC_ALPHA
                ctx.blend_func = moderngl.SRC_ALPHA, over, moderngl.ONE, over
                ctx.fbo.clear(*clear)
                yield
        finally:
            ctx.fbo = previous
            scope.release()

    def _paint_wireframes(self, draws: Iterator[Draw], camera: Camera) -> None:
        red = (replace(draw, material=_CULLED, is_wireframe=True) for draw in draws)
        self._ctx.wireframe = True
        try:
            self._activate().paint(red, camera, self.size, Tally())
        finally:
            self._ctx.wireframe = False

    def _present(self, target: Target) -> None:
        ctx, painter = self._ctx, self._activate()
        program = painter.programs.get("present")
        triangle = painter.resources.get(
            painter, "present", lambda: ctx.vertex_array(program.gl, [])
        )
        scope = ctx.scope(ctx.fbo, moderngl.NOTHING)
        with scope:
            target.texture.use(0)
            triangle.render(vertices=3)
        scope.release()

    def _draw_ids(self, draws: list[Draw], camera: Camera) -> tuple[Ints, Ints]:
        """Each (height, width): the slot, or -1, and the part of the nearest surface."""
        painter, target = self._activate(), self._target("ids")
        with self._drawing_into(target, (0.0, 0.0, 0.0, 0.0)):
            painter.paint(draws, camera, self.size, Tally(), ids=True)
        ids = target.read()
        return ids[..., 0].astype(np.int32) - 1, ids[..., 1].astype(np.int32)

    def _feed_back(self, thing: Thing, part: int | str | None) -> tuple[Floats, Floats]:
        painter = self._activate()
        with self._drawing_into(self._target("ids"), (0.0, 0.0, 0.0, 0.0)):
            return feedback.read_back(painter, thing, part)
