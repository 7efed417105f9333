"""Facts about this machine that a fault report needs."""

import platform
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import moderngl

_REQUIRED = ("numpy", "moderngl", "glfw")
#: For each extra, the packages that it brings.
_EXTRAS = {
    "formats": ("ufbx", "DracoPy", "meshopt", "mapbox_earcut"),
    "fast": ("numba",),
    "dask": ("distributed",),
}
_LIMITS = {
    "texture_size": "GL_MAX_TEXTURE_SIZE",
    "renderbuffer_size": "GL_MAX_RENDERBUFFER_SIZE",
    "samples": "GL_MAX_SAMPLES",
    "depth_texture_samples": "GL_MAX_DEPTH_TEXTURE_SAMPLES",
    "texture_units": "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS",
    "vertex_attributes": "GL_MAX_VERTEX_ATTRIBS",
    "subpixel_bits": "GL_SUBPIXEL_BITS",
}


def describe_machine() -> dict[str, Any]:
    """Versions are None for what is not installed."""
    return {
        "cullproof": _version("cullproof"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "packages": {name: _version(name) for name in _REQUIRED},
        "extras": {
            extra: {name: _version(name) for name in packages}
            for extra, packages in _EXTRAS.items()
        },
    }


def describe_opengl(ctx: moderngl.Context) -> dict[str, Any]:
    info = ctx.info
    return {
        "vendor": info["GL_VENDOR"],
        "renderer": info["GL_RENDERER"],
        "version": info["GL_VERSION"],
        "limits": {name: info.get(key) for name, key in _LIMITS.items()},
    }


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
