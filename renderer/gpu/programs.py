"""Compiling the files in `shaders/`, once per combination of defines."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from renderer.gpu.ownership import OwnedResources, discard
from renderer.gpu.units import TEXTURE_UNITS
from renderer.scene.appearance import Displacement, shader_text


class ShaderError(ValueError):
    """A displacement's GLSL or uniforms are wrong. Line numbers count from its first line."""


class Program:
    """A linked program that tolerates uniforms and attributes the compiler has optimised away."""

    def __init__(self, gl: moderngl.Program) -> None:
        self.gl = gl
        self.is_released = False
        members = {name: gl[name] for name in gl}
        self.uniforms = {k: v for k, v in members.items() if isinstance(v, moderngl.Uniform)}
        self.attributes = {k for k, v in members.items() if isinstance(v, moderngl.Attribute)}
        self._values: dict[str, Any] = {}
        self.set(TEXTURE_UNITS)

    def set(self, values: Mapping[str, Any]) -> None:
        """Values are numbers, tuples or bytes. Unchanged ones cost no GL call."""
        for name, value in values.items():
            if name in self.uniforms and self._values.get(name) != value:
                self._values[name] = None  # unknown, should this be interrupted
                if isinstance(value, bytes):
                    self.uniforms[name].write(value)
                else:
                    self.uniforms[name].value = value
                self._values[name] = value

    def set_displacement(self, displacement: Displacement) -> None:
        limits = np.minimum([*displacement.axis_limits, displacement.length_limit], 1e18).tolist()
        self.set({"u_axis_limits": tuple(limits[:3]), "u_length_limit": limits[3]})
        for name in displacement.uniforms.keys() & _own_uniforms():
            raise ShaderError(f"the uniform name {name!r} is taken by cullproof's own shaders")
        for name in displacement.uniforms.keys() - self.uniforms.keys():
            # One that is declared but never read has been optimised away, and is no mistake.
            if re.split(r"\W", name)[0] not in shader_text(displacement.glsl).words:
                raise ShaderError(f"the displacement's GLSL has no uniform named {name!r}")
        for name in self.uniforms.keys() - _own_uniforms():
            if name not in displacement.uniforms:
                raise ShaderError(f"the displacement's uniform {name!r} has been given no value")
            self._set_users_uniform(name, displacement.uniforms[name])

    def release(self) -> None:
        self.is_released = True
        discard(self.gl)

    def _set_users_uniform(self, name: str, value: Any) -> None:
        uniform: Any = self.uniforms[name]
        count = uniform.dimension * uniform.array_length
        dtype = {"f": np.float32, "d": np.float64, "I": np.uint32}.get(uniform.fmt[-1], np.int32)
        is_whole = np.issubdtype(dtype, np.integer)
        with suppress(ValueError, moderngl.Error):
            numbers = np.ravel(value)
            if numbers.dtype.kind in ("biu" if is_whole else "biuf"):
                # The compiler may have dropped the unused end of an array.
                uniform.write(numbers.astype(dtype)[: count if uniform.array_length > 1 else None])
                return
        wanted = f"{count} {'integer' if is_whole else 'number'}{'s' * (count > 1)}"
        raise ShaderError(f"the displacement's uniform {name!r} needs {wanted}, not {value!r}")


@dataclass(frozen=True)
class _Failure:
    """Kept in place of a program, because each attempt to compile one leaks GL objects."""

    message: str

    def release(self) -> None:
        pass


class Programs:
    def __init__(self, ctx: moderngl.Context, resources: OwnedResources) -> None:
        self._ctx = ctx
        self._resources = resources

    def get(
        self,
        name: str,
        defines: frozenset[str] = frozenset(),
        displacement: Displacement | None = None,
    ) -> Program:
        """`name`.vert and `name`.frag, with each of `defines` defined."""
        glsl = displacement.glsl if displacement else ""
        owner = shader_text(glsl) if displacement else self
        program = self._resources.get(
            owner, (name, defines), lambda: self._compile(name, defines, glsl)
        )
        if isinstance(program, _Failure):
            raise ShaderError(program.message)
        return program

    def _compile(self, name: str, defines: frozenset[str], users_glsl: str) -> Program | _Failure:
        vertex = shader_source(f"{name}.vert", defines)
        stages: dict[str, Any] = {"vertex_shader": f"{vertex}\n#line 1\n{users_glsl}\n"}
        if "FEEDBACK" in defines:
            stages["varyings"] = ["out_position", "out_wanted_offset"]
        else:
            stages["fragment_shader"] = shader_source(f"{name}.frag", defines)
            if defines & {"LINES", "POINTS"}:
                stages["geometry_shader"] = shader_source(f"{name}.geom", defines)
        try:
            return Program(self._ctx.program(**stages))
        except moderngl.Error as error:
            if not users_glsl:
                raise
            log = "\n".join(line for line in str(error).splitlines() if "error" in line.lower())
            return _Failure(f"the displacement's GLSL does not compile:\n{log or error}")


def shader_source(file_name: str, defines: frozenset[str] = frozenset()) -> str:
    """A file from `shaders/` with its includes pasted in, and `defines` defined."""
    version, body = _with_includes(file_name).split("\n", 1)
    return "\n".join((version, *(f"#define {feature}" for feature in sorted(defines)), body))


@cache
def _with_includes(file_name: str) -> str:
    text = files("renderer.shaders").joinpath(file_name).read_text("utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _with_includes(match[1]), text)


@cache
def _own_uniforms() -> frozenset[str]:
    text = "".join(_with_includes(f"mesh.{stage}") for stage in ("vert", "geom", "frag"))
    return frozenset(re.findall(r"^uniform \w+ (\w+)", text, re.MULTILINE))
