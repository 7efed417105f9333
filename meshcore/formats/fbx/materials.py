"""FBX materials, as near as the metallic-roughness model comes. Trouble is only a warning."""

import math
from dataclasses import replace

import numpy as np

from meshcore.formats.fbx import records
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.formats.messages import quoted
from meshcore.formats.named_files import Textures, metallic_roughness
from meshcore.formats.source import Source
from meshcore.formats.text import decode_text
from meshcore.parts.material import Material, Texture

#: Between UVs that start at the bottom left and those that start at the top left, either way.
_FLIP = np.array([[1.0, 0, 0], [0, -1, 0], [0, 1, 1]])


class Materials:
    """Each material is built, and its textures read, when a mesh first uses it."""

    def __init__(self, scene: records.Scene, source: Source) -> None:
        self._records = scene["materials"]
        self._source = source
        self._textures = Textures(source)
        self._built: dict[int, Material] = {}

    def material(self, index: int) -> Material:
        if index not in self._built:
            self._built[index] = self._build(self._records[index])
        return self._built[index]

    def name(self, index: int) -> str:
        return self._records[index]["name"]

    def uv_set(self, index: int) -> str:
        """The name of the UV set that its first texture asks for."""
        return next((each["uv_set"] for each in self._records[index]["textures"].values()), "")

    def _build(self, record: records.Material) -> Material:
        def clamped(value: float, default: float, most: float = 1.0) -> float:
            if math.isfinite(value):
                return min(max(value, 0.0), most)
            self._source.warn(
                f"The material {quoted(record['name'])} has values that are not finite."
            )
            return default

        textures = {slot: self._texture(each) for slot, each in record["textures"].items()}
        texture, emissive_map = textures.get("color"), textures.get("emissive")
        # A texture replaces its colour. No exporter means an opacity of 0 to hide a surface.
        color = (1, 1, 1) if texture else [clamped(each, 0.8) for each in record["color"]]
        alpha = clamped(record["opacity"], 1.0) or 1.0
        emissive = [clamped(each, 0.0, LARGEST_VALUE) for each in record["emissive"]]
        if "emissive" in textures:
            emissive = [1.0 if emissive_map else 0.0] * 3
        return Material(
            (*color, alpha),
            texture,
            "BLEND" if alpha < 1 or (texture and "opacity" in textures) else "OPAQUE",
            normal_texture=textures.get("normal"),
            emissive=tuple(emissive),
            emissive_texture=emissive_map,
            **metallic_roughness(
                clamped(record["metallic"], 0.0),
                clamped(record["roughness"], 1.0),
                textures.get("metallic"),
                textures.get("roughness"),
            ),
        )

    def _texture(self, record: records.Texture) -> Texture | None:
        paths = [decode_text(path) for path in record["paths"] if path] or [""]
        if not (paths[0] or record["embedded"]):
            return None
        texture = self._textures.get(*paths, embedded=record["embedded"])
        if texture is None:
            return None
        u, v = record["is_clamped"]
        if u or v:
            texture = replace(
                texture, wrap=("clamp" if u else "repeat", "clamp" if v else "repeat")
            )
        matrix = np.eye(3)
        matrix[:, :2] = np.array(record["uv_transform"])[[0, 1, 3], :2]
        if np.abs(matrix).max() < LARGEST_VALUE and not np.array_equal(matrix, np.eye(3)):
            rows = (_FLIP @ matrix @ _FLIP)[:, :2].tolist()
            texture = replace(texture, uv_transform=tuple(map(tuple, rows)))
        return texture
