"""Fitting the UV sets that a material's textures ask for into a mesh's `uvs` and `uvs1`.

`uvs` is the base colour's set, with the base colour's KHR_texture_transform already applied, so the
commonest textures need no transform in a shader. `uvs1` is one other set, as the file has it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from meshcore.arrays import Floats, Floats32
from meshcore.errors import ModelError
from meshcore.formats.gltf import material_structs as gltf
from meshcore.formats.images import with_textures
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.parts.material import Material, textures_of
from meshcore.parts.texture import UV_IDENTITY, Texture, UvTransform, uv_transform

# Undoing a transform that squeezes UVs by more than this would magnify their float32 rounding.
_LEAST_UNDOABLE_SCALE = 1e-2
# Where the other choice is to lose a texture. UVs of 16 bits are scaled by about 1e-5.
_LEAST_SCALE_AT_A_PINCH = 1e-7


@dataclass(frozen=True)
class Placement:
    """Where a texture's coordinates come from in the file."""

    attribute: str = "TEXCOORD_0"
    transform: UvTransform = UV_IDENTITY

    @classmethod
    def of(cls, info: gltf.TextureInfo) -> "Placement":
        given = info.extensions.transform
        uv_set = info.tex_coord if given.tex_coord is None else given.tex_coord
        return cls(f"TEXCOORD_{uv_set}", uv_transform(given.offset, given.rotation, given.scale))


class Surface:
    """A material, and the UVs that a primitive needs for it."""

    def __init__(self, material: Material, placements: Mapping[str, Placement]) -> None:
        """`placements` is by texture slot. Its first entry is the one that becomes `uvs`."""
        self._first = next(iter(placements.values()), Placement())
        others = (placements[slot].attribute for slot in textures_of(material))
        self._second = next((each for each in others if each != self._first.attribute), None)
        placed = {
            slot: self._placed(texture, placements[slot])
            for slot, texture in textures_of(material).items()
        }
        self._material = with_textures(material, placed)
        #: Whether a texture was left out because it needs a third set of UVs.
        self.is_short_of_uv_sets = None in placed.values()

    def fitted(
        self, read: Callable[[str], Floats32 | None], warn: Callable[[str], None]
    ) -> tuple[Material, Floats | None, Floats32 | None]:
        """The material, `uvs` and `uvs1` of a primitive whose attributes `read` gives by name."""
        first, second = read(self._first.attribute), None
        if self._second:
            try:
                second = read(self._second)
            except ModelError as cause:
                warn(f"its second UV set is left out: {cause}.")
        lost = [
            slot
            for slot, texture in textures_of(self._material).items()
            if (first, second)[texture.uv_set] is None
        ]
        for slot in lost:
            warn(f"its {slot.replace('_', ' ')} is left out, as it has no UVs for it.")
        matrix = np.array(self._first.transform)
        uvs = None if first is None else first @ matrix[:2] + matrix[2]
        return with_textures(self._material, dict.fromkeys(lost)), uvs, second

    def _placed(self, texture: Texture, placement: Placement) -> Texture | None:
        if placement == self._first:
            return texture
        if placement.attribute == self._first.attribute:
            is_second_free = self._second in (None, placement.attribute)
            least = _LEAST_UNDOABLE_SCALE if is_second_free else _LEAST_SCALE_AT_A_PINCH
            relative = _relative(placement.transform, self._first.transform, least)
            if relative is not None:
                return replace(texture, uv_transform=relative)
        self._second = self._second or placement.attribute
        if placement.attribute != self._second:
            return None
        return replace(texture, uv_set=1, uv_transform=placement.transform)


def _relative(wanted: UvTransform, applied: UvTransform, least_scale: float) -> UvTransform | None:
    """The transform that, after `applied`, comes to `wanted`. None if that would be inexact."""
    linear, offset = np.array(applied[:2]), np.array(applied[2])
    scales = np.hypot(*linear.T)
    if scales.min() < least_scale * max(scales.max(), np.abs(offset).max(), 1.0):
        return None
    turn = np.linalg.solve(linear, np.array(wanted[:2]))
    matrix = np.vstack((turn, np.array(wanted[2]) - offset @ turn))
    return tuple(map(tuple, matrix.clip(-LARGEST_VALUE, LARGEST_VALUE).tolist()))
