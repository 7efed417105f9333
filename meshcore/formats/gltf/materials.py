"""Base colours and their textures. Trouble with a texture is never more than a warning."""

from dataclasses import dataclass, replace
from math import cos, sin

import numpy as np

from meshcore.arrays import Floats, Floats32
from meshcore.errors import ModelError
from meshcore.formats.gltf import material_structs as gltf
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.document import Document
from meshcore.formats.images import checked_image
from meshcore.formats.messages import item, located, quoted
from meshcore.formats.source import Source
from meshcore.parts.material import AlphaMode, Material, Texture, Wrap

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_ALPHA_MODES: dict[str, AlphaMode] = {"MASK": "MASK", "BLEND": "BLEND"}
_VRM_ALPHA_MODES: dict[str, AlphaMode] = {
    "VRM/UnlitCutout": "MASK",
    "VRM/UnlitTransparent": "BLEND",
    "VRM/UnlitTransparentZWrite": "BLEND",
}


@dataclass(frozen=True)
class Surface:
    """A material, and how a primitive's UVs are prepared for its texture."""

    material: Material
    uv_attribute: str
    transform: gltf.TextureTransform

    def baked(self, uvs: Floats32) -> Floats:
        """KHR_texture_transform: scale, then turn, then offset."""
        c, s = cos(self.transform.rotation), sin(self.transform.rotation)
        turn = np.array([[c, -s], [s, c]])
        moved: Floats = (uvs * np.array(self.transform.scale)) @ turn + self.transform.offset
        return moved


class Materials:
    def __init__(self, document: Document, buffers: Buffers, source: Source) -> None:
        self._document = document
        self._buffers = buffers
        self._source = source
        self._vrm = dict(enumerate(document.extensions.vrm.material_properties))
        self._surfaces: dict[int | None, Surface] = {}
        self._textures: dict[tuple[int, gltf.Sampler], Texture | None] = {}
        self._images: dict[int, bytes] = {}

    def surface(self, index: int | None) -> Surface:
        """None is glTF's default material."""
        if index not in self._surfaces:
            materials = self._document.materials
            entry = gltf.Material() if index is None else item(materials, index, "materials")
            self._surfaces[index] = self._read(
                entry, None if index is None else self._vrm.get(index)
            )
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
        info = base.texture or gltf.TextureInfo()
        texture_index = info.index
        # VRM 1.0 keeps all of this in the glTF material, but early 0.x exporters did not.
        if vrm and vrm.shader.startswith("VRM/"):
            material = replace(
                material,
                alpha_mode=_VRM_ALPHA_MODES.get(vrm.shader, material.alpha_mode),
                double_sided=material.double_sided or vrm.float_properties.get("_CullMode") == 0,
                unlit=material.unlit or vrm.shader.startswith("VRM/Unlit"),
            )
            if texture_index < 0:
                texture_index = vrm.texture_properties.get("_MainTex", -1)
        if texture_index >= 0:
            material = replace(material, texture=self._texture(texture_index, entry.name))
        transform = info.extensions.transform
        uv_set = info.tex_coord if transform.tex_coord is None else transform.tex_coord
        return Surface(material, f"TEXCOORD_{uv_set}", transform)

    def _texture(self, index: int, material_name: str) -> Texture | None:
        try:
            entry = item(self._document.textures, index, "textures")
            images = [i for i in (entry.extensions.webp.source, entry.source) if i is not None]
            if not images:
                raise ModelError(f"textures[{index}] has no image in a supported format")
        except ModelError as cause:
            self._source.warn(f"The material {quoted(material_name)} has no texture: {cause}.")
            return None
        samplers, sampler = self._document.samplers, gltf.Sampler()
        if entry.sampler is not None and 0 <= entry.sampler < len(samplers):
            sampler = samplers[entry.sampler]
        for image in images:
            if (image, sampler) not in self._textures:
                self._textures[image, sampler] = self._sampled(image, sampler)
            if texture := self._textures[image, sampler]:
                return texture
        return None

    def _sampled(self, image: int, sampler: gltf.Sampler) -> Texture | None:
        try:
            entry = item(self._document.images, image, "images")
            with located(f"images[{image}]"):
                if image not in self._images:
                    self._images[image] = self._image_bytes(entry)
                data = checked_image(self._images[image], self._source.budget)
        except ModelError as cause:
            self._source.warn(f"A texture is left out: {cause}.")
            return None
        wrap = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        return Texture(data, wrap, nearest=sampler.mag_filter == _NEAREST)

    def _image_bytes(self, entry: gltf.Image) -> bytes:
        if entry.uri:
            return self._source.read_uri(entry.uri)
        if entry.buffer_view is None:
            raise ModelError("it has neither a URI nor a bufferView")
        view = self._buffers.view(entry.buffer_view)
        self._source.budget.allocate(len(view))
        return bytes(view)
