"""The materials, textures, samplers and images of a glTF document.

What only refines the shading is declared `Any` and checked where it is used, so that nonsense
there costs a warning and not the model.
"""

from typing import Any

from msgspec import field

from meshcore.formats.gltf.structs import Color, Named, Number, Struct, Vector2


class TextureTransform(Struct, frozen=True):
    offset: Vector2 = (0.0, 0.0)
    rotation: Number = 0.0
    scale: Vector2 = (1.0, 1.0)
    tex_coord: int | None = None


class TextureInfoExtensions(Struct, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureInfo(Struct, frozen=True):
    index: int = -1
    tex_coord: int = 0
    extensions: TextureInfoExtensions = TextureInfoExtensions()
    scale: Any = None  # of a normal texture
    strength: Any = None  # of an occlusion texture


class MetallicRoughness(Struct, frozen=True):
    color: Color = field(default=(1.0, 1.0, 1.0, 1.0), name="baseColorFactor")
    texture: TextureInfo | None = field(default=None, name="baseColorTexture")
    metallic_factor: Any = None
    roughness_factor: Any = None
    metallic_roughness_texture: Any = None


class SpecularGlossiness(Struct, frozen=True):
    color: Color = field(default=(1.0, 1.0, 1.0, 1.0), name="diffuseFactor")
    texture: TextureInfo | None = field(default=None, name="diffuseTexture")
    glossiness_factor: Any = None
    specular_glossiness_texture: Any = None


class EmissiveStrength(Struct, frozen=True):
    emissive_strength: Number = 1.0


class MaterialExtensions(Struct, frozen=True):
    unlit: Any = field(default=None, name="KHR_materials_unlit")
    emissive_strength: Any = field(default=None, name="KHR_materials_emissive_strength")
    specular_glossiness: SpecularGlossiness | None = field(
        default=None, name="KHR_materials_pbrSpecularGlossiness"
    )


class Material(Named, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    normal_texture: Any = None
    occlusion_texture: Any = None
    emissive_factor: Any = None
    emissive_texture: Any = None
    extensions: MaterialExtensions = MaterialExtensions()


class ImageChoice(Struct, frozen=True):
    source: int | None = None


class TextureExtensions(Struct, frozen=True):
    webp: ImageChoice = field(default=ImageChoice(), name="EXT_texture_webp")


class Texture(Struct, frozen=True):
    source: int | None = None
    sampler: int | None = None
    extensions: TextureExtensions = TextureExtensions()


class Sampler(Struct, frozen=True):
    mag_filter: int = 0
    min_filter: Any = None
    wrap_s: int = 0
    wrap_t: int = 0


class Image(Struct, frozen=True):
    uri: str = ""
    buffer_view: int | None = None


class VrmMaterial(Struct, frozen=True):
    shader: str = ""
    float_properties: dict[str, Any] = field(default_factory=dict)
    texture_properties: dict[str, int] = field(default_factory=dict)


class Vrm0(Struct, frozen=True):
    material_properties: tuple[VrmMaterial, ...] = ()
