"""Materials (section 3.9). Trouble with the shading is never more than a warning."""

from dataclasses import replace
from typing import Any, TypeVar

import msgspec
import numpy as np

from meshcore.formats.gltf import material_structs as gltf
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.document import Document
from meshcore.formats.gltf.structs import Color, Number
from meshcore.formats.gltf.textures import Textures
from meshcore.formats.gltf.uv_sets import Placement, Surface
from meshcore.formats.images import with_textures
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.formats.messages import item, quoted
from meshcore.formats.source import Source
from meshcore.parts.material import AlphaMode, Material

_ALPHA_MODES: dict[str, AlphaMode] = {"MASK": "MASK", "BLEND": "BLEND"}
_VRM_ALPHA_MODES: dict[str, AlphaMode] = {
    "VRM/UnlitCutout": "MASK",
    "VRM/UnlitTransparent": "BLEND",
    "VRM/UnlitTransparentZWrite": "BLEND",
}
# A glossiness texture is not read. This stands in for its average.
_TYPICAL_GLOSSINESS = 0.5

_Value = TypeVar("_Value")


class Materials:
    def __init__(self, document: Document, buffers: Buffers, source: Source) -> None:
        self._document = document
        self._source = source
        self._textures = Textures(document, buffers, source)
        self._vrm = dict(enumerate(document.extensions.vrm.material_properties))
        # glTF's default is rough metal, which hides the shape of a model that has no materials.
        self._surfaces: dict[int | None, Surface] = {
            None: Surface(Material((1, 1, 1), double_sided=False), {})
        }

    def surface(self, index: int | None) -> Surface:
        """None is the default material: plain white."""
        if index is not None and index not in self._surfaces:
            entry = item(self._document.materials, index, "materials")
            self._surfaces[index] = self._read(entry, self._vrm.get(index))
        return self._surfaces[index]

    def _read(self, entry: gltf.Material, vrm: gltf.VrmMaterial | None) -> Surface:
        base = entry.extensions.specular_glossiness or entry.pbr_metallic_roughness
        material = Material(
            tuple(np.clip(base.color, 0, 1)),
            alpha_mode=_ALPHA_MODES.get(entry.alpha_mode.upper(), "OPAQUE"),
            alpha_cutoff=entry.alpha_cutoff,
            double_sided=entry.double_sided,
            unlit=entry.extensions.unlit is not None,
        )
        infos = {"texture": base.texture or gltf.TextureInfo()}
        # VRM 1.0 keeps all of this in the glTF material, but early 0.x exporters did not.
        if vrm and vrm.shader.startswith("VRM/"):
            material = replace(
                material,
                alpha_mode=_VRM_ALPHA_MODES.get(vrm.shader, material.alpha_mode),
                double_sided=material.double_sided or vrm.float_properties.get("_CullMode") == 0,
                unlit=material.unlit or vrm.shader.startswith("VRM/Unlit"),
            )
            if infos["texture"].index < 0:
                index = vrm.texture_properties.get("_MainTex", -1)
                infos["texture"] = msgspec.structs.replace(infos["texture"], index=index)
        elif not material.unlit:
            shading = _Shading(entry, self._source)
            material = shading.added_to(material)
            infos |= shading.textures

        infos = {slot: info for slot, info in infos.items() if info.index >= 0}
        textures = {
            slot: self._textures.get(info.index, entry.name) for slot, info in infos.items()
        }
        placements = {slot: Placement.of(info) for slot, info in infos.items()}
        surface = Surface(with_textures(material, textures), placements)
        if surface.is_short_of_uv_sets:
            self._source.warn(
                f"The material {quoted(entry.name)} uses more than two UV sets, "
                "so a texture is left out."
            )
        return surface


class _Shading:
    """What a lit material has beyond its base colour."""

    def __init__(self, entry: gltf.Material, source: Source) -> None:
        self._entry, self._source = entry, source
        given = {
            "normal_texture": ("normalTexture", entry.normal_texture),
            "emissive_texture": ("emissiveTexture", entry.emissive_texture),
            "occlusion_texture": ("occlusionTexture", entry.occlusion_texture),
        }
        if not entry.extensions.specular_glossiness:
            texture = entry.pbr_metallic_roughness.metallic_roughness_texture
            given = {"metallic_roughness_texture": ("metallicRoughnessTexture", texture)} | given
        #: By slot. One that the file lacks has an index of -1.
        self.textures = {
            slot: self._checked(name, value, gltf.TextureInfo, gltf.TextureInfo())
            for slot, (name, value) in given.items()
        }

    def added_to(self, material: Material) -> Material:
        entry, pbr = self._entry, self._entry.pbr_metallic_roughness
        if glossy := entry.extensions.specular_glossiness:
            gloss = self._share("glossinessFactor", glossy.glossiness_factor)
            if glossy.specular_glossiness_texture is not None:
                gloss *= _TYPICAL_GLOSSINESS
            metallic, roughness = 0.0, 1 - gloss
        else:
            metallic = self._share("metallicFactor", pbr.metallic_factor)
            roughness = self._share("roughnessFactor", pbr.roughness_factor)
        glow = self._checked("emissiveFactor", entry.emissive_factor, Color, (0.0, 0.0, 0.0))
        strength = self._checked(
            "KHR_materials_emissive_strength",
            entry.extensions.emissive_strength,
            gltf.EmissiveStrength,
            gltf.EmissiveStrength(),
        ).emissive_strength
        normal, occlusion = self.textures["normal_texture"], self.textures["occlusion_texture"]
        return replace(
            material,
            metallic=metallic,
            roughness=roughness,
            normal_scale=self._checked("normalTexture.scale", normal.scale, Number, 1.0),
            occlusion_strength=self._share("occlusionTexture.strength", occlusion.strength),
            emissive=tuple(np.clip(np.multiply(glow[:3], strength), 0, LARGEST_VALUE)),
        )

    def _share(self, name: str, value: Any) -> float:
        return min(max(self._checked(name, value, Number, 1.0), 0.0), 1.0)

    def _checked(self, name: str, value: Any, kind: Any, default: _Value) -> _Value:
        if value is None:
            return default
        try:
            checked: _Value = msgspec.convert(value, kind)
        except msgspec.ValidationError as cause:
            material = quoted(self._entry.name)
            self._source.warn(f"The {name} of the material {material} is ignored: {cause}.")
            return default
        return checked
