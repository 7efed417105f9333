"""Making our context current without harming the user's.

GL calls go to whichever context is current on the thread. On Linux that may belong to EGL or GLX,
and neither will take over while the other has one: EGL fails silently, and GLX ends the process.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import moderngl

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


@contextmanager
def current(ctx: moderngl.Context) -> Iterator[None]:
    """Make a standalone context current. A window's context is left to the window's owner."""
    backend: Any = ctx.mglo._context
    if not getattr(backend, "standalone", False):
        yield
    elif type(backend).__module__ == "egl":
        with other_context_set_aside():
            backend.__enter__()
            yield
    else:
        release_egl()
        backend.__enter__()
        yield


@contextmanager
def other_context_set_aside() -> Iterator[None]:
    """Make way for a headless EGL context, and bring a GLX or a window's context back after."""
    restore = _set_aside_glx() or _remember_egl_window()
    try:
        yield
    finally:
        if restore:
            release_egl()
            restore()


def release_egl() -> None:
    """Leave no EGL context current, so that a GLX one can be."""
    if _call("libEGL.so.1", "eglGetCurrentContext"):
        _call(
            "libEGL.so.1", "eglMakeCurrent", _call("libEGL.so.1", "eglGetCurrentDisplay"), 0, 0, 0
        )


def _set_aside_glx() -> Callable[[], object] | None:
    if not _call("libGL.so.1", "glXGetCurrentContext"):
        return None
    names = "Display", "Drawable", "ReadDrawable", "Context"
    state = [_call("libGL.so.1", f"glXGetCurrent{name}") for name in names]
    _call("libGL.so.1", "glXMakeContextCurrent", state[0], 0, 0, 0)
    return lambda: _call("libGL.so.1", "glXMakeContextCurrent", *state)


def _remember_egl_window() -> Callable[[], object] | None:
    if not (draw := _call("libEGL.so.1", "eglGetCurrentSurface", _EGL_DRAW)):
        return None
    read = _call("libEGL.so.1", "eglGetCurrentSurface", _EGL_READ)
    display, context = (_call("libEGL.so.1", f"eglGetCurrent{n}") for n in ("Display", "Context"))
    return lambda: _call("libEGL.so.1", "eglMakeCurrent", display, draw, read, context)


def _call(library: str, name: str, *arguments: int) -> int:
    """Every argument and result here fits a pointer. Without the library, the result is 0."""
    function = _function(library, name, len(arguments))
    return (function(*arguments) or 0) if function else 0


@cache
def _function(library: str, name: str, argument_count: int) -> Any:
    if sys.platform != "linux":
        return None
    prototype = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * argument_count)
    try:
        return prototype((name, ctypes.CDLL(library)))
    except (OSError, AttributeError):
        return None
