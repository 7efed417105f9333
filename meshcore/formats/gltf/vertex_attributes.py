"""A primitive's vertex attributes, from its Draco stream or else its accessors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats32, Ints
from meshcore.errors import ModelError
from meshcore.formats.attributes import Warn, repaired, repaired_normals
from meshcore.formats.gltf import document as gltf
from meshcore.formats.gltf.accessors import Accessors, with_count
from meshcore.formats.gltf.compression import DracoMesh
from meshcore.formats.messages import located, quoted

VECTORS = "SCALAR", "VEC2", "VEC3", "VEC4"


@contextmanager
def dispensable(name: str, warn: Warn) -> Iterator[None]:
    """Turn a refusal into a warning, for an attribute that moves no vertex."""
    try:
        yield
    except ModelError as cause:
        shown = name if name.isprintable() and len(name) < 60 else quoted(name)
        warn(f"its {shown} is left out: {cause}.")


class VertexAttributes:
    """`floats` and `integers` refuse any flaw. The other methods repair it, or leave it out."""

    def __init__(
        self, entry: gltf.Primitive, draco: DracoMesh | None, accessors: Accessors, warn: Warn
    ) -> None:
        self.draco = draco
        self._indices = entry.attributes
        self._decoded = draco.attributes if draco else {}
        self._accessors = accessors
        self._warn = warn
        self._unread = dict(entry.attributes)
        # Draco may split vertices, so its count overrules the accessor's.
        decoded = self._decoded.get("POSITION")
        with located("POSITION"):
            self.count = len(accessors.stored(self._indices["POSITION"], "VEC3", decoded=decoded))

    def floats(self, name: str, *types: str) -> Floats32:
        with located(name):
            index, decoded = self._take(name)
            return self._per_vertex(self._accessors.floats(index, *types, decoded=decoded))

    def integers(self, name: str, *types: str) -> Ints:
        with located(name):
            index, decoded = self._take(name)
            return self._per_vertex(self._accessors.integers(index, *types, decoded=decoded))

    def normals(self, positions: Floats32, triangles: Ints | None) -> Floats32 | None:
        normals = self._shading("NORMAL", 3, 3)
        if normals is None:
            return None
        return repaired_normals(normals, positions, triangles, self._warn)

    def uvs(self, name: str) -> Floats32 | None:
        uvs = self._shading(name, 2, 2)
        return None if uvs is None else repaired(uvs, 0, "UVs", self._warn)

    def colors(self) -> Floats32 | None:
        colors = self._shading("COLOR_0", 3, 4)
        if colors is None:
            return None
        # Integer colours can only be fractions, even where the exporter forgot to say so.
        accessor = self._accessors.describe(self._indices["COLOR_0"])
        full_scale = {5121: 255, 5123: 65535}.get(accessor.component_type)
        if full_scale and not accessor.normalized:
            colors = colors / np.float32(full_scale)
        return repaired(colors, 1, "colours", self._warn)

    def check_unread(self) -> None:
        """Other engines also read tangents and spare UV sets, so a flaw there gets a warning."""
        for name, index in self._unread.items():
            with dispensable(name, self._warn):
                self._accessors.check(index, decoded=self._decoded.get(name))

    def _shading(self, name: str, least_width: int, most_width: int) -> Floats32 | None:
        if name in self._indices:
            with dispensable(name, self._warn):
                index, decoded = self._take(name)
                types = VECTORS[least_width - 1 :]
                values = self._accessors.floats(index, *types, decoded=decoded, finite=False)
                if (width := self._per_vertex(values).shape[1]) > most_width:
                    self._warn(
                        f"its {name} has {width} components; the first {most_width} are used."
                    )
                return values[:, :most_width]
        return None

    def _take(self, name: str) -> tuple[int, NDArray[Any] | None]:
        self._unread.pop(name, None)
        return self._indices[name], self._decoded.get(name)

    def _per_vertex(self, values: NDArray[Any]) -> NDArray[Any]:
        return with_count(values, self.count, "POSITION")
