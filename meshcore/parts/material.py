"""How a surface looks."""

from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any, Literal

from meshcore.arrays import finite_array, finite_number
from meshcore.parts.texture import Texture

__all__ = ["SRGB_SLOTS", "TEXTURE_SLOTS", "AlphaMode", "Material", "Texture", "textures_of"]

AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]

#: The fields of a `Material` that hold textures.
TEXTURE_SLOTS = (
    "texture",
    "metallic_roughness_texture",
    "normal_texture",
    "occlusion_texture",
    "emissive_texture",
)
#: Those whose pixels are sRGB colours. The others hold linear data.
SRGB_SLOTS = frozenset({"texture", "emissive_texture"})


@dataclass(frozen=True)
class Material:
    """A surface in glTF's metallic-roughness model. The default is plain matte grey.

    Each factor is linear, and multiplies its texture. To change one, use `dataclasses.replace`.
    """

    #: The base colour, linear RGB or RGBA. Vertex colours multiply it too.
    color: tuple[float, ...] = (0.8, 0.8, 0.8, 1.0)
    #: The base colour's texture, in sRGB.
    texture: Texture | None = None
    #: "OPAQUE" ignores alpha, "MASK" cuts holes where it is below `alpha_cutoff`, "BLEND" blends.
    alpha_mode: AlphaMode = "OPAQUE"
    #: The least alpha that a "MASK" material draws.
    alpha_cutoff: float = 0.5
    #: Whether the backs of triangles are drawn.
    double_sided: bool = True
    #: Whether to show the base colour as it is, and ignore lights and every field below.
    unlit: bool = False
    _: KW_ONLY
    #: From 0, for anything but metal, to 1.
    metallic: float = 0.0
    #: From 0, a mirror, to 1, matte.
    roughness: float = 1.0
    #: Roughness in green and metalness in blue.
    metallic_roughness_texture: Texture | None = None
    #: Tangent-space normals: red points to the image's right, and green to its top.
    normal_texture: Texture | None = None
    #: Multiplies the X and Y of `normal_texture`'s normals.
    normal_scale: float = 1.0
    #: In red, the share of ambient light that reaches the surface.
    occlusion_texture: Texture | None = None
    #: From 0, which ignores `occlusion_texture`, to 1.
    occlusion_strength: float = 1.0
    #: Light that the surface gives off, linear RGB. It may exceed 1.
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)
    #: In sRGB. It shows only where `emissive` is not black.
    emissive_texture: Texture | None = None

    def __post_init__(self) -> None:
        rgba = (*self.color, 1.0) if len(self.color) == 3 else self.color
        emissive = tuple(finite_array(self.emissive, "emissive", (3,)).tolist())
        if min(emissive) < 0:
            raise ValueError(f"emissive must not be negative, but is {emissive}")
        self.__dict__.update(
            color=tuple(finite_array(rgba, "color", (4,)).tolist()),
            alpha_cutoff=finite_number(self.alpha_cutoff, "alpha_cutoff"),
            metallic=_share(self.metallic, "metallic"),
            roughness=_share(self.roughness, "roughness"),
            normal_scale=finite_number(self.normal_scale, "normal_scale"),
            occlusion_strength=_share(self.occlusion_strength, "occlusion_strength"),
            emissive=emissive,
        )
        for slot in TEXTURE_SLOTS:
            if not isinstance(texture := getattr(self, slot), Texture | None):
                raise TypeError(f"{slot} must be a Texture, not {type(texture).__name__}")
        if self.alpha_mode not in ("OPAQUE", "MASK", "BLEND"):
            raise ValueError(f"alpha_mode must be OPAQUE, MASK or BLEND, not {self.alpha_mode!r}")

    @cached_property
    def is_plain(self) -> bool:
        """Whether the base colour is all there is to it, so that a cheaper shader can draw it."""
        maps = self.metallic_roughness_texture or self.normal_texture or self.occlusion_texture
        is_matte = self.metallic == 0 and self.roughness == 1
        return bool(self.unlit) or (is_matte and not maps and not any(self.emissive))

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.__getstate__().values()))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields: a copy's textures are other objects, so its hash is another."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def textures_of(material: Material) -> dict[str, Texture]:
    """The textures that a material has, by slot."""
    return {slot: texture for slot in TEXTURE_SLOTS if (texture := getattr(material, slot))}


def _share(value: float, name: str) -> float:
    if not 0 <= (number := finite_number(value, name)) <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {number:g}")
    return number
