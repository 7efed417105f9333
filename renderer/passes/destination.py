"""Where the colour passes draw: the renderer's own picture, or a framebuffer of the caller's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import moderngl

from renderer.gpu.device import Device, Size


class Destination(NamedTuple):
    size: Size
    #: What the fragment shader must write: sRGB by default, or "LINEAR_OUTPUT", or "DEPTH_ONLY".
    defines: tuple[str, ...] = ()


@contextmanager
def own_picture(device: Device, size: Size, background: tuple[float, ...]) -> Iterator[Destination]:
    """Cleared first, and resolved after."""
    target = device.picture(size)
    with device.bound(target.framebuffer):
        device.ctx.fbo.clear(*background)
        yield Destination(size)
        target.resolve()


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
    with device.bound(framebuffer):
        try:
            if has_several:  # a shader leaves undefined the attachments that it does not write
                framebuffer.color_mask = (masks[0], *[(False,) * 4] * (len(masks) - 1))
            yield Destination(viewport_size(device, framebuffer), defines)
        finally:
            if has_several:
                framebuffer.color_mask = masks


def _color_dtype(framebuffer: Any) -> str | None:
    """None if it has only depth. A window's framebuffer lists no attachments at all."""
    if framebuffer.color_attachments:
        return str(framebuffer.color_attachments[0].dtype)
    return None if framebuffer.depth_attachment else "f1"
