"""The text of a program: files from `shaders/`, with the user's GLSL after them.

In a program with a user's GLSL, every global name and macro of ours gets a prefix that their text
does not contain. No name that they choose can then collide with one of ours, present or future.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from renderer.scene.glsl import ShaderText, blanked

# Release 0.1.0 left these within reach of a displacement.
_RELEASED_INPUTS = frozenset({"in_position", "in_normal", "in_color", "in_uv"})
_STAGES = {"vertex_shader": "vert", "geometry_shader": "geom", "fragment_shader": "frag"}


@dataclass(frozen=True)
class Sources:
    #: By their keyword in `moderngl.Context.program`.
    stages: dict[str, str]
    #: What starts our own names; empty if there is no user's GLSL.
    own_prefix: str = ""
    #: What starts a shading's uniforms, so that they are not linked with a displacement's.
    shading_prefix: str = ""
    #: For each input that carries a mesh's attribute to the shading, that attribute's name.
    shading_inputs: dict[str, str] = field(default_factory=dict)


def shader_source(file_name: str, defines: frozenset[str] = frozenset()) -> str:
    """A file from `shaders/` with its includes pasted in. A define is "NAME" or "NAME value"."""
    version, body = _with_includes(file_name).split("\n", 1)
    return "\n".join((version, *(f"#define {feature}" for feature in sorted(defines)), body))


def program_sources(
    name: str, defines: frozenset[str], displacement: ShaderText | None, shading: ShaderText | None
) -> Sources:
    attributes = shading.variables("in") if shading else []
    if shading:
        calls = (
            f"EACH({'flat' if 'flat' in each.words else 'smooth'}, {each.words[-1]}, custom_{at})"
            for at, each in enumerate(attributes)
        )
        defines |= {f"EACH_ATTRIBUTE(EACH) {' '.join(calls)}"}
    stages = {stage: shader_source(f"{name}.{_STAGES[stage]}", defines) for stage in _used(defines)}
    if not (displacement or shading):
        return Sources(stages)

    prefix = "cullproof"
    while any(prefix in text.glsl for text in (displacement, shading) if text):
        prefix += "x"
    own_prefix, shading_prefix = f"{prefix}_", f"{prefix}shading"
    ours = {name for text in stages.values() for name in ShaderText(text).global_names}
    ours = {name for name in ours if not name.startswith("gl_")}
    ours |= {f"custom_{at}" for at in range(len(attributes))}
    ours -= {"main", "displace", *(("Surface", "surface") if shading else ())}
    if displacement:
        ours -= _RELEASED_INPUTS & (displacement.code_words - displacement.global_names)
    stages = {
        stage: re.sub(r"\w+", lambda word: own_prefix * (word[0] in ours) + word[0], text)
        for stage, text in stages.items()
    }
    if displacement:
        if "gl_InstanceID" in displacement.code_words:
            stages["vertex_shader"] += f"\n#define gl_InstanceID {own_prefix}instance_id()"
        stages["vertex_shader"] += f"\n#line 1\n{displacement.glsl}\n"
    if shading:
        stages["fragment_shader"] += _shading_source(shading, own_prefix, shading_prefix)
    inputs = {f"{own_prefix}custom_{at}": each.name for at, each in enumerate(attributes)}
    return Sources(stages, own_prefix, shading_prefix, inputs)


def _used(defines: frozenset[str]) -> list[str]:
    if "FEEDBACK" in defines:
        return ["vertex_shader"]
    has_quads = bool(defines & {"LINES", "POINTS"})
    return [stage for stage in _STAGES if has_quads or stage != "geometry_shader"]


def _shading_source(shading: ShaderText, own_prefix: str, shading_prefix: str) -> str:
    """Its `in` variables become plain ones that we fill. Each line keeps its number."""
    code, attributes = shading.code, shading.variables("in")
    for start, stop in {each.span for each in attributes}:
        code = code[:start] + blanked(code[start:stop]) + code[stop:]
    uniforms = {each.name for each in shading.variables("uniform")}

    def renamed(match: re.Match[str]) -> str:
        return shading_prefix * (match["name"] in uniforms) + match[0]

    # A struct's members and swizzles are no uniforms, whatever they are called.
    code = re.sub(r"\bstruct\b[^{};]*\{[^}]*\}|\.\s*\w+|(?P<name>\w+)", renamed, code)
    variables = "".join(f"{each.words[-1]} {each.name};" for each in attributes)
    reads = "".join(
        f"{each.name} = {own_prefix}vertex.{own_prefix}custom_{at};"
        for at, each in enumerate(attributes)
    )
    # `Shading` refuses gl_FragDepth by name; this also stops a macro from piecing it together.
    return (
        f"\n{variables}\nvoid {own_prefix}read_attributes() {{{reads}}}\n"
        f"#define gl_FragDepth a_shading_cannot_write_depth\n#line 1\n{code}\n"
    )


@cache
def _with_includes(file_name: str) -> str:
    text = files("renderer.shaders").joinpath(file_name).read_text("utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _with_includes(match[1]), text)
