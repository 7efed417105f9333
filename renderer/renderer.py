"""Drawing a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, Floats, Ints, finite_array, frozen
from renderer.camera import Camera
from renderer.culling import stage
from renderer.culling.visibility import Visibility
from renderer.draws import Draw, culled_draws, list_draws
from renderer.gpu import feedback
from renderer.gpu.context import create_headless_context, release_headless_context
from renderer.gpu.current import other_context_set_aside
from renderer.gpu.device import Device
from renderer.gpu.feedback import MeasuredDisplacement
from renderer.gpu.overlay_painter import paint_grid, paint_lines
from renderer.gpu.painter import Tally
from renderer.overlay import Overlay
from renderer.scene.handles import Thing, require_thing
from renderer.scene.scene import Scene
from renderer.scene.settings import optional

_DEFAULT_SIZE = (640, 360)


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
        if not isinstance(ctx, moderngl.Context):
            kind = type(ctx).__name__
            raise TypeError(f"ctx must be a moderngl.Context, not {kind}; see Renderer.headless")
        if not isinstance(samples, int | np.integer) or samples < 0:
            raise ValueError(f"samples must be a whole number, 0 or more, not {samples!r}")
        self._background = (*finite_array(background, "background", (3,)).tolist(), 1.0)
        self._size = None if size is None else stage.checked_size(size, "size")
        self._owns_context = False
        self._device = Device(ctx, int(samples))
        if size is not None:
            self.resize(size)

    @classmethod
    def headless(cls, size: tuple[int, int] = _DEFAULT_SIZE, **options: Any) -> Self:
        """A renderer with a context of its own, which needs no display. Options as `Renderer`."""
        with other_context_set_aside():
            ctx = create_headless_context()
            try:
                renderer = cls(ctx, size, **options)
            except BaseException:
                release_headless_context(ctx)
                raise
        renderer._owns_context = True
        return renderer

    @property
    def ctx(self) -> moderngl.Context:
        ctx: moderngl.Context = self._device.ctx
        return ctx

    @property
    def size(self) -> tuple[int, int]:
        return self._size or self._device.bound_size() or _DEFAULT_SIZE

    def resize(self, size: tuple[int, int]) -> None:
        checked, limit = stage.checked_size(size, "size"), self._device.largest_side
        if max(checked) > limit:
            raise ValueError(f"size {size} is above this GPU's limit, {limit} a side")
        with self._device.active():
            self._size = checked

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
        overlay = optional(overlay, Overlay, "overlay") or Overlay()
        with self._device.active() as painter:
            size = self.size
            result = self._cull(scene, cull_camera or camera, cull)  # snapshot, pose, bounds, cull
            start, world, tally = perf_counter(), scene._world, Tally()
            opaque, blended = list_draws(world, result, stage.require_camera(camera))
            with self._device.drawing("picture", size, self._background) as target:
                painter.paint(opaque, camera, size, tally)  # upload what changed, draw
                paint_grid(painter, overlay.grid, camera, size)
                painter.paint(blended, camera, size, tally)
                if show_culled:
                    painter.paint(culled_draws(world, result, camera), camera, size, Tally())
                paint_lines(painter, overlay.lines, camera, size)
            if self._size is None and self._device.bound_size():
                self._device.present(target)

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
        with self._device.active():
            return self._device.last_picture(self.size).texture

    def read_pixels(self) -> NDArray[np.uint8]:
        """The last frame: (height, width, 4), top row first."""
        with self._device.active():
            return np.ascontiguousarray(self._device.last_picture(self.size).read())

    def coverage(self, scene: Scene, camera: Camera, thing: Thing, cull: bool = True) -> Bools:
        """(height, width): the pixels where `thing` is the nearest surface, from an id buffer."""
        result = self._cull(scene, camera, cull)
        slot = Visibility(scene._world, result)._own(require_thing(thing))._slot
        opaque, blended = list_draws(scene._world, result, camera)
        slots, _ = self._draw_ids(opaque + blended, camera)
        covered: Bools = slots == slot
        return covered

    def read_vertices(self, thing: Thing, part: int | str | None = None) -> Floats:
        """(V, 3): where the GPU puts an object's vertices in the world, by transform feedback.

        Parts come in order. A billboard is shown facing +Z.
        """
        return frozen(self._feed_back(thing, part)[0])

    def measure_displacement(self, thing: Thing) -> MeasuredDisplacement:
        """How far an object's displacement moves its vertices, with its current uniforms."""
        if (displacement := require_thing(thing).displacement) is None:
            raise ValueError("this object has no displacement to measure")
        return feedback.measured(self._feed_back(thing, None)[1], displacement)

    def close(self) -> None:
        """Release every GL object that this renderer made. Closing twice is harmless."""
        self._device.close(with_context=self._owns_context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cull(self, scene: Scene, camera: Camera, uses_frustum: bool) -> stage.CullResult:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene must be a Scene, not {type(scene).__name__}")
        return stage.cull(scene._world, stage.View(camera, self.size, uses_frustum))

    def _draw_ids(self, draws: list[Draw], camera: Camera) -> tuple[Ints, Ints]:
        with self._device.active():
            return self._device.draw_ids(draws, camera, self.size)

    def _feed_back(self, thing: Thing, part: int | str | None) -> tuple[Floats, Floats]:
        with self._device.active() as painter, self._device.drawing("ids", self.size):
            return feedback.read_back(painter, require_thing(thing), part)
