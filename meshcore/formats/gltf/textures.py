"""Images and their samplers. Trouble with a texture is never more than a warning."""

from meshcore.errors import ModelError
from meshcore.formats.gltf import material_structs as gltf
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.document import Document
from meshcore.formats.images import checked_image
from meshcore.formats.messages import item, located, quoted
from meshcore.formats.source import Source
from meshcore.parts.texture import Texture, Wrap

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729


class Textures:
    """One `Texture` for each image and sampler, however many materials use it."""

    def __init__(self, document: Document, buffers: Buffers, source: Source) -> None:
        self._document = document
        self._buffers = buffers
        self._source = source
        self._textures: dict[tuple[object, ...], Texture | None] = {}
        self._images: dict[int, bytes] = {}

    def get(self, index: int, material_name: str) -> Texture | None:
        """None, with a warning, if the texture cannot be used."""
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
        wrap = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        nearest = sampler.mag_filter == _NEAREST
        mipmaps = sampler.min_filter not in (_NEAREST, _LINEAR)
        for image in images:
            key = image, wrap, nearest, mipmaps
            if key not in self._textures:
                data = self._checked(image)
                self._textures[key] = (
                    Texture(data, wrap, nearest, mipmaps=mipmaps) if data else None
                )
            if texture := self._textures[key]:
                return texture
        return None

    def _checked(self, image: int) -> bytes | None:
        try:
            entry = item(self._document.images, image, "images")
            with located(f"images[{image}]"):
                if image not in self._images:
                    self._images[image] = self._image_bytes(entry)
                return checked_image(self._images[image], self._source.budget)
        except ModelError as cause:
            self._source.warn(f"A texture is left out: {cause}.")
            return None

    def _image_bytes(self, entry: gltf.Image) -> bytes:
        if entry.uri:
            return self._source.read_uri(entry.uri)
        if entry.buffer_view is None:
            raise ModelError("it has neither a URI nor a bufferView")
        view = self._buffers.view(entry.buffer_view)
        self._source.budget.allocate(len(view))
        return bytes(view)
