"""What instances must have in common to share a draw call.

A material's numbers travel with each instance, so only its textures and switches are here.
"""

from typing import NamedTuple
from weakref import WeakValueDictionary

from meshcore import Material, Texture
from meshcore.parts.material import textures_of
from meshcore.parts.part import Part
from renderer.scene.appearance import Appearance, Displacement


class Image:
    """Stands for all textures with the same file's bytes and settings, as separate loads give."""

    __slots__ = ("__weakref__", "is_set_by_hand", "texture")

    def __init__(self, texture: Texture, is_set_by_hand: bool) -> None:
        self.texture = texture
        self.is_set_by_hand = is_set_by_hand

    @property
    def owner(self) -> object:
        """What the GPU's copy lives as long as: a model's image goes when the model leaves."""
        return self.texture if self.is_set_by_hand else self


class DrawState(NamedTuple):
    alpha_mode: str
    is_double_sided: bool
    is_unlit: bool
    is_plain: bool
    #: By the name of their field in `Material`.
    images: tuple[tuple[str, Image], ...]
    displacement: Displacement | None
    #: The defines of `posing.glsl` that the part needs. Empty if its matrix alone places it.
    posing: frozenset[str]
    pixel_radius: float

    def for_depth(self) -> "DrawState":
        """Without all that only changes colour, so that more instances share a draw."""
        is_opaque = self.alpha_mode == "OPAQUE"
        return self._replace(
            alpha_mode="OPAQUE" if is_opaque else "MASK",
            is_unlit=True,
            is_plain=True,
            images=() if is_opaque else tuple(each for each in self.images if each[0] == "texture"),
        )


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
                (slot, self._image(texture, is_set_by_hand))
                for slot, texture in textures_of(material).items()
            ),
            appearance.displacement,
            _posing(part, appearance) if part else frozenset(),
            appearance.pixel_radius(topology),
        )

    def _image(self, texture: Texture, is_set_by_hand: bool) -> Image:
        sampler = texture.wrap, texture.nearest, texture.mipmaps
        key = (
            texture.image or texture,
            is_set_by_hand,
            sampler,
            texture.uv_set,
            texture.uv_transform,
        )
        if (image := self._images.get(key)) is None:
            image = self._images[key] = Image(texture, is_set_by_hand)
        return image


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
