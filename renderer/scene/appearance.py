"""How an object is drawn, including the ways in which the GPU moves its vertices."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Material
from meshcore.arrays import Floats, per_axis_lengths


class ShaderText:
    """Equal texts share one of these, and its compiled programs last for as long as it does."""

    def __init__(self, glsl: str) -> None:
        self.glsl = glsl
        self.words = frozenset(re.findall(r"\w+", glsl))


_TEXTS: WeakValueDictionary[str, ShaderText] = WeakValueDictionary()


def shader_text(glsl: str) -> ShaderText:
    return _TEXTS.get(glsl) or _TEXTS.setdefault(glsl, ShaderText(glsl))


class Displacement:
    """A GLSL function that moves vertices, and the furthest it may move them.

    `glsl` declares its own uniforms and defines `vec3 displace(vec3 position, vec3 normal)`, which
    returns an offset. All three are in object space, after morphing and skinning. `normal` is
    zero if the mesh has no normals.

    `max_offset` is one length, or a limit for each axis. The bounds grow by it and the shader
    clamps to it, so declaring too little flattens the effect but never loses the object.
    `uniforms` stays editable: set a time in it every frame.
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


class Appearance(NamedTuple):
    """The settings that objects share with all others of their style."""

    material: Material | None = None
    displacement: Displacement | None = None
    billboard: bool = False
    line_width: float = 2.0
    point_size: float = 4.0
    #: Indices into a model's parts. None leaves hidden those that the file hides.
    hidden_parts: frozenset[int] | None = None

    def pixel_radius(self, topology: str) -> float:
        """How many pixels beyond its vertices a primitive is drawn."""
        if topology == "triangles":
            return 0.0
        return (self.line_width if topology == "lines" else self.point_size) / 2
