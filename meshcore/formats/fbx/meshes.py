"""An FBX mesh as one primitive for each material."""

from dataclasses import replace

import numpy as np

from meshcore.arrays import Floats, Floats32, Ints, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.fbx import records
from meshcore.formats.fbx.deformers import SkinWeights, morph_offsets, read_channels
from meshcore.formats.fbx.materials import Materials
from meshcore.formats.finite import check_finite_vertices
from meshcore.formats.messages import counted, quoted
from meshcore.formats.polygons import triangulate
from meshcore.formats.runs import groups_of, spans
from meshcore.formats.shapes import Shape, local_origin, to_primitive
from meshcore.formats.source import Source
from meshcore.formats.welding import weld
from meshcore.parts.material import Material
from meshcore.parts.part import Influences, Primitive

_BYTES_PER_CORNER = 96


class Mesh:
    """Read once, however many nodes use it. Each of those may give it other materials."""

    def __init__(
        self, record: records.Mesh, name: str, materials: Materials, source: Source
    ) -> None:
        self._record, self._name, self._materials, self._source = record, name, materials, source
        self._vertices = np.frombuffer(record["vertices"]).reshape(-1, 3)
        self._corners = np.frombuffer(record["corners"], np.uint32)
        self._check_geometry()
        source.budget.allocate(_BYTES_PER_CORNER * len(self._corners))
        #: Each material slot that has faces, and the corners of its triangles.
        self.slots = self._triangles_by_slot()
        #: What is subtracted from the vertices before they become float32.
        self.offset = local_origin(self._vertices)
        self.channels = read_channels(record) if self.slots else []
        self._morphs = morph_offsets(self.channels, len(self._vertices), source.budget)
        self.weights = None
        if record["clusters"] and self.slots:
            self.weights = SkinWeights(record["clusters"], len(self._vertices), source.budget)
            if count := self.weights.negative_count:
                where = counted(count, "vertex", "vertices")
                self.warn(f"skin weights are negative on {where}. cullproof treats those as 0.")
        for method in dict.fromkeys(record["unsupported"]):
            self.warn(
                f"it uses {method}, which cullproof does not apply. Its poses and bounds are those "
                "of linear skinning and blend shapes alone, and may be too small for it."
            )
        self._primitives: dict[tuple[int, int | None], Primitive] = {}

    def warn(self, sentence: str) -> None:
        self._source.warn(f"Mesh {quoted(self._name)}: {sentence}")

    def primitive(self, slot: int, material: int | None) -> Primitive:
        if (slot, material) not in self._primitives:
            self._primitives[slot, material] = self._build(self.slots[slot], material)
        return self._primitives[slot, material]

    def _check_geometry(self) -> None:
        check_finite_vertices(self._vertices)
        if len(outside := np.flatnonzero(self._corners >= len(self._vertices))):
            raise ModelError(
                f"corner {outside[0]:,} of its faces names a vertex that does not exist; it has "
                f"{len(self._vertices):,}"
            )

    def _triangles_by_slot(self) -> dict[int, Ints]:
        firsts, sizes = np.frombuffer(self._record["faces"], np.uint32).reshape(-1, 2).T.astype(int)
        corners = spans(firsts, sizes)
        triangles, faces = triangulate(self._vertices, self._corners[corners], sizes, self._source)
        slots = np.frombuffer(self._record["face_materials"], np.uint32)
        slots = slots[faces] if len(slots) == len(sizes) else np.zeros(len(faces), np.uint32)
        groups = {
            int(slots[each[0]]): corners[triangles[each].ravel()] for each in groups_of(slots)
        }
        return dict(sorted(groups.items()))

    def _build(self, corners: Ints, material: int | None) -> Primitive:
        uv_sets = self._record["uv_sets"]
        wanted = "" if material is None else self._materials.uv_set(material)
        columns = {
            name: _per_corner(attribute, width, corners)
            for name, attribute, width in (
                ("normals", self._record["normals"], 3),
                ("colors", self._record["colors"], 4),
                ("uvs", uv_sets.get(wanted) or next(iter(uv_sets.values()), None), 2),
            )
            if attribute
        }
        vertices = self._corners[corners].astype(np.intp)
        kept, indices = weld(vertices, list(columns.values()))
        used = vertices[kept]
        rows = {name: column[kept] for name, column in columns.items()}
        if material is not None:
            # Engines ignore vertex colours unless a shader asks, so artists keep masks in them.
            surface = self._materials.material(material)
            if surface.texture:
                rows.pop("colors", None)
        else:
            surface = Material((1, 1, 1)) if "colors" in rows else Material()
        shape = Shape(self._name, self._vertices[used], indices, material=surface)
        shape.normals, shape.colors, shape.uvs = map(rows.get, ("normals", "colors", "uvs"))
        primitive = to_primitive(shape, self.offset, self._source)

        positions, normals = self._morphs
        return replace(
            primitive,
            influences=self._influences(used),
            morph_positions=self._of_vertices(positions, used),
            morph_normals=self._of_vertices(
                None if primitive.mesh.normals is None else normals, used
            ),
        )

    def _influences(self, used: Ints) -> Influences | None:
        if self.weights is None:
            return None
        joints, weights = self.weights.joints, self.weights.weights
        self._source.budget.allocate(len(used) * joints.shape[1] * limits.INFLUENCE_BYTES)
        return Influences.normalized(joints.take(used, axis=0), weights.take(used, axis=0))

    def _of_vertices(self, offsets: Floats32 | None, used: Ints) -> Floats32 | None:
        if offsets is None:
            return None
        self._source.budget.allocate(12 * len(offsets) * len(used))
        return frozen(offsets.take(used, axis=1))


def _per_corner(attribute: records.Attribute, width: int, corners: Ints) -> Floats32:
    """An index that leads nowhere gives NaN, which is then repaired as a stored one is."""
    stored: Floats = np.frombuffer(attribute["values"]).reshape(-1, width)
    values = np.full((len(stored) + 1, width), np.nan, np.float32)
    values[:-1] = stored
    indices = np.frombuffer(attribute["indices"], np.uint32)[corners]
    return values.take(np.minimum(indices, len(stored)), axis=0)
