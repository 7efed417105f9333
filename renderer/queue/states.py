"""What instances must have in common to share a draw call.

A material's numbers travel with each instance, so only its textures and switches are here.
"""

from typing import NamedTuple
from weakref import WeakValueDictionary

from meshcore import Material, Texture
from meshcore.parts.material import textures_of
from meshcore.parts.part import Part
from meshcore.parts.texture import pixel_source
from renderer.scene.appearance import Appearance, Displacement, Shading


class Image:
    """Stands for all textures with the same pixels and sampler, as separate loads give."""

    __slots__ = ("__weakref__", "is_set_by_hand", "texture")

    def __init__(self, texture: Texture, is_set_by_hand: bool) -> None:
        self.texture = texture
        self.is_set_by_hand = is_set_by_hand

    @property
    def owner(self) -> object:
        """What the GPU's copy lives as long as: a model's image goes when the model leaves."""
        return self.texture if self.is_set_by_hand else self


class MappedImage(NamedTuple):
    #: The name of its field in `Material`.
    slot: str
    image: Image
    uv_set: int
    #: The rows of `Texture.uv_transform`, end to end.
    uv_transform: tuple[float, ...]


class DrawState(NamedTuple):
    alpha_mode: str
    is_double_sided: bool
    is_unlit: bool
    is_plain: bool
    textures: tuple[MappedImage, ...]
    displacement: Displacement | None
    shading: Shading | None
    #: The defines of `posing.glsl` that the part needs. Empty if its matrix alone places it.
    posing: frozenset[str]
    pixel_radius: float

    @property
    def has_holes(self) -> bool:
        """Whether the fragment stage may leave out some of what the triangles cover."""
        return self.alpha_mode != "OPAQUE" or bool(self.shading and self.shading.may_discard)

    def for_depth(self) -> "DrawState":
        """Without all that only changes colour, so that more instances share a draw."""
        bare = self._replace(is_unlit=True, is_plain=True)
        if not self.has_holes:
            return bare._replace(textures=(), shading=None)
        if not self.shading:  # which could cut its holes by any of the textures
            base_color = tuple(each for each in self.textures if each.slot == "texture")
            bare = bare._replace(textures=base_color)
        return bare._replace(alpha_mode="MASK") if self.alpha_mode == "BLEND" else bare


class DrawStates:
    def __init__(self) -> None:
        self._images = WeakValueDictionary[object, Image]()

    def state(
        self, material: Material, appearance: Appearance, part: Part | None, topology: str
    ) -> DrawState:
        is_set_by_hand = appearance.material is not None
        return DrawState(
            material.alpha_mode,
            bool(material.double_sided),
            bool(material.unlit),
            material.is_plain,
            tuple(
                self._mapped(slot, texture, is_set_by_hand)
                for slot, texture in textures_of(material).items()
            ),
            appearance.displacement,
            appearance.shading,
            _posing(part, appearance) if part else frozenset(),
            appearance.pixel_radius(topology),
        )

    def _mapped(self, slot: str, texture: Texture, is_set_by_hand: bool) -> MappedImage:
        key = pixel_source(texture), is_set_by_hand, texture.wrap, texture.nearest, texture.mipmaps
        if (image := self._images.get(key)) is None:
            image = self._images[key] = Image(texture, is_set_by_hand)
        return MappedImage(slot, image, texture.uv_set, sum(texture.uv_transform, ()))


def _posing(part: Part, appearance: Appearance) -> frozenset[str]:
    """A displacement works in the model's space, so under one even a rigid part is posed there."""
    primitive = part.primitive
    is_morphed = primitive.morph_positions is not None
    needs = {
        "SKINNED": part.influences is not None,
        "MORPHED": is_morphed,
        "MORPH_NORMALS": is_morphed and primitive.morph_normals is not None,
    }
    defines = {name for name, is_needed in needs.items() if is_needed}
    if defines or part.copies is not None or appearance.displacement:
        defines.add("POSED")
    return frozenset(defines)
