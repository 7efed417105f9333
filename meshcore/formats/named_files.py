"""The images and material libraries that OBJ, PLY and FBX files name."""

from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

from meshcore.errors import ModelError
from meshcore.formats.images import checked_image
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.parts.material import Texture


class Textures:
    """The images that a file names, each read once. One that cannot be read is a warning."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._read: dict[tuple[str, bytes], Texture | None] = {}

    def get(self, name: str, *other_names: str, embedded: bytes = b"") -> Texture | None:
        key = name, embedded
        if key not in self._read:
            self._read[key] = None
            try:
                data = embedded or read_named_file(self._source, name, other_names)
                with located(quoted(name)):
                    self._read[key] = Texture(checked_image(data, self._source.budget))
            except ModelError as cause:
                self._source.warn(f"A texture is left out: {cause}.")
        return self._read[key]


def read_named_file(source: Source, name: str, other_names: Iterable[str] = ()) -> bytes:
    """These formats often keep a path from the artist's machine, so look beside the model too."""
    bare = PureWindowsPath(name).name
    folders = f"{source.path.stem}.fbm", "textures", "../textures"
    refusals = []
    for each in (name, *other_names, bare, *(f"{folder}/{bare}" for folder in folders)):
        try:
            return source.read_uri(each)
        except ModelError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def metallic_roughness(
    metallic: float, roughness: float, metal_map: Texture | None, roughness_map: Texture | None
) -> dict[str, Any]:
    """A `Material`'s fields, from formats that keep metalness and roughness in separate images.

    A material has one image for both, and loading decodes none. So a metalness image counts only
    where it is the roughness image too, packed as in glTF.
    """
    if metal_map:
        metallic = float(roughness_map is not None and metal_map.image == roughness_map.image)
    elif metallic:  # a grey roughness image would vary the metalness as well
        roughness_map = None
    return {
        "metallic": metallic,
        "roughness": 1.0 if roughness_map else roughness,
        "metallic_roughness_texture": roughness_map,
    }
