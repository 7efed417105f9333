"""Runs a screen in a desktop window.

glfw is imported only when a window is wanted: loading it is slow, and fails on bare servers.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import moderngl

from app.errors import UsageError
from app.output.terminal import printable
from app.shell.events import EventRouter
from app.shell.screen import Screen
from app.shell.stage import Stage
from app.ui.painter import Size
from renderer.gpu.context import OpenGLUnavailableError

_SMALLEST_WINDOW = (640, 480)
_LONGEST_STEP = 0.25  # seconds; after a stall, animation resumes where it was


def has_display() -> bool:
    """Whether a window could open. A display that is named but does not answer counts as none."""
    glfw = _start_glfw()
    if glfw:
        glfw.terminate()
    return glfw is not None


def run_window(make_screen: Callable[[moderngl.Context], Screen], size: Size = (1280, 720)) -> None:
    """Show a screen until Esc is pressed or the window is closed. `size` is in points."""
    glfw = _start_glfw()
    if glfw is None:
        raise UsageError(
            "there is no display to open a window on; --screenshot and --record work without one"
        )
    with ExitStack() as cleanup:
        cleanup.callback(glfw.terminate)
        window, ctx = _open_window(glfw, size)
        cleanup.callback(ctx.release)
        stage = cleanup.enter_context(closing(Stage(ctx)))
        screen = cleanup.enter_context(closing(make_screen(ctx)))
        _run_frames(glfw, window, ctx, stage, screen)


def _start_glfw() -> Any:
    """The glfw module, initialised, or None if it finds no display."""
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        return None
    try:
        import glfw
    except ImportError:  # Its library needs the window system's, which a server may lack.
        return None
    glfw.ERROR_REPORTING = "ignore"  # Results are checked instead; the default prints warnings.
    glfw.init_hint(glfw.COCOA_CHDIR_RESOURCES, False)
    return glfw if glfw.init() else None


def _open_window(glfw: Any, size: Size) -> tuple[Any, moderngl.Context]:
    """A window, still hidden, with its context current."""
    hints = {
        glfw.CONTEXT_VERSION_MAJOR: 3,
        glfw.CONTEXT_VERSION_MINOR: 3,
        glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
        glfw.OPENGL_FORWARD_COMPAT: True,
        glfw.SCALE_TO_MONITOR: True,
        glfw.VISIBLE: False,
        # Views arrive finished, so the window needs colour only.
        glfw.DEPTH_BITS: 0,
        glfw.STENCIL_BITS: 0,
    }
    for hint, value in hints.items():
        glfw.window_hint(hint, value)
    window = glfw.create_window(*size, "cullproof", None, None)
    if not window:  # A null pointer, which is not None.
        raise _no_opengl((glfw.get_error()[1] or b"no reason given").decode(errors="replace"))
    glfw.set_window_size_limits(window, *_SMALLEST_WINDOW, glfw.DONT_CARE, glfw.DONT_CARE)
    glfw.make_context_current(window)
    glfw.swap_interval(1)
    try:
        return window, moderngl.create_context(require=330)
    except Exception as cause:  # glcontext raises bare Exceptions
        raise _no_opengl(str(cause)) from cause


def _no_opengl(cause: str) -> OpenGLUnavailableError:
    return OpenGLUnavailableError(
        f"no window with OpenGL 3.3 could be opened ({cause}). Install or update your graphics "
        "driver; on Debian and Ubuntu, `sudo apt-get install libgl1 libgl1-mesa-dri`."
    )


def _run_frames(
    glfw: Any, window: Any, ctx: moderngl.Context, stage: Stage, screen: Screen
) -> None:
    events = EventRouter(glfw, window, stage, screen)
    title = screen.title
    glfw.set_window_title(window, printable(title))
    glfw.show_window(window)
    previous = time.perf_counter()
    while not glfw.window_should_close(window):
        events.poll()
        now = time.perf_counter()
        seconds, previous = min(now - previous, _LONGEST_STEP), now
        size = glfw.get_framebuffer_size(window)
        if 0 in size or glfw.get_window_attrib(window, glfw.ICONIFIED):
            glfw.wait_events_timeout(0.1)  # Waiting for good would make Ctrl-C wait too.
            continue

        screen.advance(seconds)
        scale = glfw.get_window_content_scale(window)[0] or 1.0
        stage.compose(screen, ctx.screen, size, seconds=seconds, scale=scale)
        glfw.swap_buffers(window)
        if screen.title != title:
            title = screen.title
            glfw.set_window_title(window, printable(title))
