"""Where the colour passes draw: the renderer's own picture, or a framebuffer of the caller's."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import moderngl

from meshcore.arrays import as_numbers, finite_array
from renderer.gpu.depth_targets import DepthTarget
from renderer.gpu.device import Device, Size
from renderer.gpu.ownership import discard
from renderer.gpu.picture import Picture

Defines = tuple[str, ...]
_CLAMPED_LINEAR = ("CLAMPED_OUTPUT",)


class Destination(NamedTuple):
    size: Size
    #: What the fragment shader must write: sRGB by default, or linear colour for "LINEAR_OUTPUT"
    #: and "CLAMPED_OUTPUT", or nothing for "DEPTH_ONLY".
    defines: Defines = ()
    #: Makes a destination that stores sRGB blend in linear light, and yields the defines for that.
    linear_blending: Callable[[], AbstractContextManager[Defines]] | None = None

    def blending(self) -> AbstractContextManager[Defines]:
        """Draw blended surfaces within this, with the defines that it yields."""
        return self.linear_blending() if self.linear_blending else nullcontext(self.defines)


def checked_background(background: Any) -> tuple[float, ...]:
    """sRGB and straight alpha, from three or four numbers."""
    if (shape := as_numbers(background, "background").shape) not in ((3,), (4,)):
        raise ValueError(f"background must be 3 numbers, or 4 with alpha, but has shape {shape}")
    rgba = (*finite_array(background, "background", shape).tolist(), 1.0)[:4]
    if not 0 <= rgba[3] <= 1:
        raise ValueError(f"background's alpha must be from 0 to 1, not {rgba[3]:g}")
    return rgba


def own_picture(
    device: Device, size: Size, background: tuple[float, ...], blends: bool
) -> AbstractContextManager[Destination]:
    """Cleared first, and resolved after. `blends` says whether it will get blended surfaces."""
    picture = device.picture(size)
    if background[3] < 1:
        return _transparent(device, picture, background)
    return (_on_srgb_canvas if blends or picture.samples else _direct)(device, picture, background)


@contextmanager
def _direct(
    device: Device, picture: Picture, background: tuple[float, ...]
) -> Iterator[Destination]:
    """The same pixels as the canvas would give, without the copy."""
    with device.bound(picture.framebuffer):
        device.ctx.fbo.clear(*background)
        yield Destination(picture.size)


@contextmanager
def _on_srgb_canvas(
    device: Device, picture: Picture, background: tuple[float, ...]
) -> Iterator[Destination]:
    with device.bound(picture.srgb_canvas), device.painter.raw.srgb_conversion(False):
        device.ctx.fbo.clear(*background)
        yield Destination(picture.size, (), partial(_converting, device))
        picture.copy_srgb_canvas()


@contextmanager
def _transparent(
    device: Device, picture: Picture, background: tuple[float, ...]
) -> Iterator[Destination]:
    ctx, painter, (*srgb, alpha) = device.ctx, device.painter, background
    with device.bound(picture.float_canvas):
        ctx.fbo.clear(*(alpha * _linear(each) for each in srgb), alpha)
        yield Destination(picture.size, _CLAMPED_LINEAR)
    program = painter.programs.get("straight_alpha", frozenset({f"SAMPLES {picture.samples}"}))
    program.set({"u_background": tuple(srgb)})
    triangle = painter.resources.get(program, "triangle", lambda: ctx.vertex_array(program.gl, []))
    with device.bound(picture.framebuffer):
        picture.float_canvas.color_attachments[0].use(0)
        triangle.render(vertices=3)


@contextmanager
def _converting(device: Device) -> Iterator[Defines]:
    """Only blending is left to the GPU's own conversion, which is not exact everywhere."""
    with device.painter.raw.srgb_conversion(True):
        yield _CLAMPED_LINEAR


def _linear(srgb: float) -> float:
    srgb = min(max(srgb, 0.0), 1.0)
    return srgb / 12.92 if srgb <= 0.04045 else float(((srgb + 0.055) / 1.055) ** 2.4)


def viewport_size(device: Device, framebuffer: Any) -> Size:
    """Also checks that `framebuffer` can be drawn into."""
    if not isinstance(framebuffer, moderngl.Framebuffer):
        raise TypeError(f"into must be a moderngl.Framebuffer, not {type(framebuffer).__name__}")
    if not hasattr(framebuffer.mglo, "viewport"):
        raise ValueError("the framebuffer to draw into has been released")
    if framebuffer.ctx is not device.ctx:
        raise ValueError("the framebuffer to draw into belongs to another moderngl context")
    if (dtype := _color_dtype(framebuffer)) and dtype[0] in "iu":
        raise ValueError(f"cannot draw colours into a framebuffer of integers (dtype {dtype!r})")
    width, height = framebuffer.viewport[2:]
    if width < 1 or height < 1:
        raise ValueError(f"the framebuffer to draw into has an empty viewport, {width} by {height}")
    return width, height


@contextmanager
def callers_framebuffer(device: Device, framebuffer: Any) -> Iterator[Destination]:
    """As it is: its contents, viewport, scissor and colour mask all stand."""
    dtype, masks = _color_dtype(framebuffer), framebuffer.color_mask
    defines = ("DEPTH_ONLY",) if dtype is None else ("LINEAR_OUTPUT",) * (dtype in ("f2", "f4"))
    has_several = len(framebuffer.color_attachments or ()) > 1
    raw = device.painter.raw
    with (
        _with_depth(device, framebuffer) as framebuffer,
        device.bound(framebuffer),
        raw.srgb_conversion(False),
    ):
        is_srgb = dtype == "f1" and framebuffer.color_attachments and raw.is_drawing_to_srgb()
        blending = partial(_converting, device) if is_srgb else None
        try:
            if has_several:  # a shader leaves undefined the attachments that it does not write
                framebuffer.color_mask = (masks[0], *[(False,) * 4] * (len(masks) - 1))
            yield Destination(viewport_size(device, framebuffer), defines, blending)
        finally:
            if has_several:
                framebuffer.color_mask = masks


@contextmanager
def _with_depth(device: Device, theirs: Any) -> Iterator[Any]:
    """Surfaces are not drawn in depth order, so colour alone is lent a cleared depth buffer."""
    if theirs.depth_attachment or not theirs.color_attachments:
        yield theirs
        return
    ctx, size, samples = device.ctx, theirs.size, theirs.samples
    depth = device.target(f"lent depth {samples}", size, lambda: DepthTarget(ctx, size, samples))
    depth.framebuffer.clear()
    both = ctx.framebuffer(theirs.color_attachments, depth.texture)
    try:
        both.viewport, both.scissor = theirs.viewport, theirs.scissor
        both.color_mask = theirs.color_mask
        yield both
    finally:
        discard(both)


def _color_dtype(framebuffer: Any) -> str | None:
    """None if it has only depth. A window's framebuffer lists no attachments at all."""
    if framebuffer.color_attachments:
        return str(framebuffer.color_attachments[0].dtype)
    return None if framebuffer.depth_attachment else "f1"
