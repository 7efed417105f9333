"""Giving a `Displacement` and a `Shading` their uniforms, textures and attributes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import moderngl
import numpy as np

from meshcore import Texture
from renderer.gpu.images import Images
from renderer.gpu.programs import Program, ShaderError
from renderer.gpu.units import USERS_UNITS
from renderer.queue.meshes import Layout
from renderer.scene.appearance import Displacement, Shading, text_of

_GL_SAMPLER_2D = 0x8B5E


def bind_hooks(
    images: Images,
    program: Program,
    layout: Layout,
    displacement: Displacement | None,
    shading: Shading | None,
) -> int:
    """Returns the number of bytes uploaded."""
    _check_attributes(program, dict(layout.attributes))
    units, size = iter(USERS_UNITS), 0
    if displacement:
        limits = np.minimum([*displacement.axis_limits, displacement.length_limit], 1e18).tolist()
        program.set({"u_axis_limits": tuple(limits[:3]), "u_length_limit": limits[3]})
        size += _set_uniforms(images, displacement, program.displacement_uniforms, units)
    elif unnamed := program.displacement_uniforms:
        raise ShaderError(f"declare the shading's uniform {min(unnamed)!r} without a macro")
    if shading:
        size += _set_uniforms(images, shading, program.shading_uniforms, units)
    return size


def _check_attributes(program: Program, widths: Mapping[str, int]) -> None:
    for kind, name, width in program.users_streams:
        if name not in widths:
            raise ShaderError(
                f"the {kind} reads the attribute {name!r}, but its mesh has only "
                f"{', '.join(widths)}"
            )
        if width != widths[name] and name != "colors":  # colours may lack alpha, which is then 1
            wanted = "float" if widths[name] == 1 else f"vec{widths[name]}"
            raise ShaderError(f"for this mesh, the {kind} must declare `in {wanted} {name};`")


def _set_uniforms(
    images: Images,
    hook: Displacement | Shading,
    active: Mapping[str, Any],
    units: Iterator[int],
) -> int:
    kind, size = "shading" if isinstance(hook, Shading) else "displacement", 0
    text = text_of(hook)
    for name in hook.uniforms.keys() - active.keys():
        # One that is declared but never read has been optimised away, and is no mistake.
        if re.split(r"\W", name)[0] not in text.words:
            raise ShaderError(f"the {kind}'s GLSL has no uniform named {name!r}")
    for name, uniform in active.items():
        subject = f"the {kind}'s uniform {name!r}"
        if name not in hook.uniforms:
            raise ShaderError(f"{subject} has been given no value")
        value = hook.uniforms[name]
        # The compiler may drop the unused end of an array, and leave another length in each pass.
        is_array = uniform.array_length > 1 or name in text.uniform_arrays
        is_one_sampler = uniform.gl_type == _GL_SAMPLER_2D and uniform.array_length == 1
        if is_one_sampler and not _names_units(value, is_array):
            if (unit := next(units, None)) is None:
                raise ShaderError(
                    f"a shading and a displacement may read {len(USERS_UNITS)} textures between "
                    f"them, and {subject} is one too many"
                )
            is_srgb = isinstance(hook, Shading) and name in hook.srgb_textures
            size += _bind_texture(images, value, unit, is_srgb, subject)
            uniform.value = unit
        else:
            _write_numbers(uniform, value, is_array, subject)
    return size


def _names_units(value: Any, is_array: bool) -> bool:
    """A whole number names a unit on which the caller has bound a texture of their own."""
    values = value if is_array and np.iterable(value) else [value]
    return all(isinstance(each, int | np.integer) for each in values)


def _bind_texture(images: Images, value: Any, unit: int, is_srgb: bool, subject: str) -> int:
    if isinstance(value, Texture):
        return images.use(value, value, unit, is_srgb)
    if not isinstance(value, moderngl.Texture):
        hint = "; Texture.from_array makes one" * isinstance(value, np.ndarray)
        raise ShaderError(f"{subject} needs a Texture, not {type(value).__name__}{hint}")
    if getattr(value, "ctx", None) is not images.ctx or not hasattr(value.mglo, "use"):
        raise ShaderError(f"{subject} is a texture that is released, or is of another context")
    value.use(unit)
    return 0


def _write_numbers(uniform: Any, value: Any, is_array: bool, subject: str) -> None:
    if isinstance(value, Texture | moderngl.Texture):
        raise ShaderError(f"{subject} has been given a texture, so declare it as one `sampler2D`")
    count = uniform.dimension * uniform.array_length
    dtype = {"f": np.float32, "d": np.float64, "I": np.uint32}.get(uniform.fmt[-1], np.int32)
    is_whole = np.issubdtype(dtype, np.integer)
    with suppress(ValueError, moderngl.Error):
        numbers = np.ravel(value)
        if numbers.dtype.kind in ("biu" if is_whole else "biuf"):
            uniform.write(numbers.astype(dtype)[: count if is_array else None])
            return
    wanted = f"{count} {'integer' if is_whole else 'number'}{'s' * (count > 1)}"
    raise ShaderError(f"{subject} needs {wanted}, not {value!r}")
