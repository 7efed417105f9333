"""What the readers of static files share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PureWindowsPath
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats
from meshcore.errors import ModelError
from meshcore.formats.extra import import_extra
from meshcore.formats.images import checked_image
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.mesh.validation import Topology
from meshcore.parts.material import Material, Texture

_Corner = TypeVar("_Corner")


@dataclass
class Shape:
    """Geometry that is still to be validated, in the conventions of these formats."""

    name: str
    vertices: NDArray[Any]
    indices: NDArray[Any]
    topology: Topology = "triangles"
    normals: NDArray[Any] | None = None
    #: sRGB, from 0 to 1.
    colors: Floats | None = None
    #: With (0, 0) at the bottom left.
    uvs: NDArray[Any] | None = None
    material: Material = field(default_factory=Material)


def trimesh_loader(file_format: str) -> Any:
    name = file_format.lower()
    module = import_extra(f"trimesh.exchange.{name}", f"reading {file_format} files")
    return getattr(module, f"load_{name}")


def through_trimesh(file_format: str, data: bytes, **options: object) -> dict[str, Any]:
    """The arrays that trimesh reads. Its own meshes would weld and repair them."""
    load = trimesh_loader(file_format)
    try:
        # What cannot be cast turns into values that validation refuses.
        with np.errstate(all="ignore"):
            return dict(load(BytesIO(data), **options))
    except MemoryError:
        raise
    except Exception as cause:  # trimesh raises many kinds
        raise ModelError(f"it cannot be read as {file_format}: {cause!r}") from None


def fan(corners: Sequence[_Corner]) -> list[tuple[_Corner, _Corner, _Corner]]:
    """A polygon as triangles."""
    return [(corners[0], corners[i], corners[i + 1]) for i in range(1, len(corners) - 1)]


def parse_numbers(words: Sequence[str]) -> list[float]:
    """Finite in float32. A comma can only be a decimal one, since spaces divide the numbers."""
    numbers = []
    for word in words:
        try:
            numbers.append(float(word.replace(",", ".")))
        except ValueError:
            raise ModelError(f"{quoted(word)} is not a number") from None
        if not abs(numbers[-1]) <= 3.4e38:
            raise ModelError(f"{quoted(word)} is not a finite number")
    return numbers


class Textures:
    """The images that a file names, each read once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._read: dict[str, Texture | None] = {}

    def get(self, name: str) -> Texture | None:
        if name not in self._read:
            self._read[name] = None
            try:
                data = read_named_file(self._source, name)
                with located(quoted(name)):
                    self._read[name] = Texture(checked_image(data, self._source.budget))
            except ModelError as cause:
                self._source.warn(f"A texture is left out: {cause}.")
        return self._read[name]


def read_named_file(source: Source, name: str) -> bytes:
    """These formats often keep a path from the artist's machine, so look beside the model too."""
    try:
        return source.read_uri(name)
    except ModelError as refusal:
        try:
            return source.read_uri(PureWindowsPath(name).name)
        except ModelError:
            raise refusal from None
