"""OpenGL contexts that need no display."""

import sys
from typing import Any

import moderngl

from renderer.gpu.current import release_egl

_REMEDY = (
    "Install Mesa: `sudo apt-get install libegl1 libgl1 libgl1-mesa-dri` on Debian and Ubuntu, "
    "`sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers` on Fedora."
    if sys.platform == "linux"
    else "Install or update your graphics driver."
)


class OpenGLUnavailableError(RuntimeError):
    """No OpenGL 3.3 context could be made. The message says what to install."""


def create_headless_context() -> moderngl.Context:
    """Make a standalone OpenGL 3.3 context, current on this thread. The caller releases it."""
    # Linux's default backend needs an X display, so it is only the fallback there.
    attempts: list[dict[str, Any]] = [{}]
    if sys.platform == "linux":
        attempts.insert(0, {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"})
    causes = []
    for settings in attempts:
        try:
            return moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as cause:  # glcontext raises bare Exceptions
            causes.append(str(cause))
    raise OpenGLUnavailableError(f"OpenGL 3.3 is not available ({causes[0]}). {_REMEDY}")


def release_headless_context(ctx: moderngl.Context) -> None:
    """Call with `ctx` current. Left so, it would stop a window from being opened afterwards."""
    release_egl()
    ctx.release()
