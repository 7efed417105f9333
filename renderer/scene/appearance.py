"""How an object is drawn, including the ways in which the GPU moves its vertices."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Material
from meshcore.arrays import Floats, per_axis_lengths
from renderer.scene.glsl import ShaderText, shader_text

_ATTRIBUTE_TYPES = "float", "vec2", "vec3", "vec4"


class Displacement:
    """A GLSL function that moves vertices, and the furthest it may move them.

    `glsl` declares its own uniforms and defines `vec3 displace(vec3 position, vec3 normal)`, which
    returns an offset. All three are in object space, after morphing and skinning. `normal` is
    zero if the mesh has no normals.

    `max_offset` is one length, or a limit for each axis. The bounds grow by it and the shader
    clamps to it, so declaring too little flattens the effect but never loses the object.
    `uniforms` stays editable: set a time in it every frame. A `sampler2D` takes a `Texture`, and
    `in float name;` reads the mesh's attribute of that name.
    """

    def __init__(
        self, glsl: str, max_offset: ArrayLike, uniforms: Mapping[str, Any] | None = None
    ) -> None:
        if not isinstance(glsl, str) or "displace" not in glsl:
            raise ValueError("glsl must define `vec3 displace(vec3 position, vec3 normal)`")
        self._text = shader_text(glsl)
        self._axis_limits = per_axis_lengths(max_offset, "max_offset")
        is_length = np.ndim(max_offset) == 0
        self._length_limit = float(self._axis_limits[0] if is_length else self._axis_limits.sum())
        #: Each uniform's value, by name: numbers, a `Texture` or a `moderngl.Texture`.
        self.uniforms: dict[str, Any] = dict(uniforms or {})

    @property
    def glsl(self) -> str:
        """The source, as given."""
        return self._text.glsl

    @property
    def axis_limits(self) -> Floats:
        """(3,): the largest offset along each axis of object space."""
        return self._axis_limits

    @property
    def length_limit(self) -> float:
        """The longest offset, in object space."""
        return self._length_limit


class Shading:
    """A GLSL function that changes a surface before it is lit. It cannot move it.

    `glsl` declares its own uniforms and defines `void surface(inout Surface s)`. It gets what the
    material gives at one pixel, and may change `s.color` (linear RGB), `s.alpha`, `s.normal` (in
    the world), `s.metallic`, `s.roughness`, `s.occlusion` and `s.emissive`. It may read
    `s.position` (in the world, in metres), `s.to_camera`, `s.uv`, `s.uv1` and `s.is_front`.
    `discard` cuts a hole in the picture, the shadow, the depth and what is picked.

    `in float name;` reads the mesh's attribute of that name. `uniforms` stays editable, and a
    `sampler2D` takes a `Texture`. Its values are read as they are stored, from 0 to 1, unless the
    uniform is named in `srgb_textures`: they are then turned from sRGB into linear.
    """

    def __init__(
        self,
        glsl: str,
        uniforms: Mapping[str, Any] | None = None,
        *,
        srgb_textures: Iterable[str] = (),
    ) -> None:
        if not isinstance(glsl, str) or "surface" not in glsl:
            raise ValueError("glsl must define `void surface(inout Surface s)`")
        self._text = shader_text(glsl)
        _check_shading(self._text)
        names = frozenset([srgb_textures] if isinstance(srgb_textures, str) else srgb_textures)
        for name in names - self._text.words:
            raise ValueError(f"srgb_textures names {name!r}, but the GLSL has no such uniform")
        self._srgb_textures = names
        #: Each uniform's value, by name: numbers, a `Texture` or a `moderngl.Texture`.
        self.uniforms: dict[str, Any] = dict(uniforms or {})

    @property
    def glsl(self) -> str:
        """The source, as given."""
        return self._text.glsl

    @property
    def srgb_textures(self) -> frozenset[str]:
        """The uniforms whose textures hold sRGB colours."""
        return self._srgb_textures

    @property
    def may_discard(self) -> bool:
        """Whether it could cut holes. It then runs in the shadow pass too, and occludes nothing."""
        return "discard" in self._text.code_words or "##" in self._text.code


def text_of(hook: Displacement | Shading) -> ShaderText:
    return hook._text


def _check_shading(text: ShaderText) -> None:
    if "gl_FragDepth" in text.code_words:
        raise ValueError(
            "a shading cannot write gl_FragDepth, because that would take the surface out of its "
            "bounds; move it with a Displacement"
        )
    for each in text.variables("out"):
        raise ValueError(
            f"line {text.line_of(each)}: a shading cannot declare the output {each.name!r}; "
            "set the members of its Surface"
        )
    for each in text.variables("in"):
        if each.words[-1] not in _ATTRIBUTE_TYPES or each.is_array:
            raise ValueError(
                f"line {text.line_of(each)}: the attribute {each.name!r} must be one "
                "float, vec2, vec3 or vec4"
            )


class Appearance(NamedTuple):
    """The settings that objects share with all others of their style."""

    material: Material | None = None
    displacement: Displacement | None = None
    billboard: bool = False
    line_width: float = 2.0
    point_size: float = 4.0
    #: Indices into a model's parts. None leaves hidden those that the file hides.
    hidden_parts: frozenset[int] | None = None
    shading: Shading | None = None

    def pixel_radius(self, topology: str) -> float:
        """How many pixels beyond its vertices a primitive is drawn."""
        if topology == "triangles":
            return 0.0
        return (self.line_width if topology == "lines" else self.point_size) / 2
