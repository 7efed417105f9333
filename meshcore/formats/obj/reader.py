"""An OBJ as one shape for each object and material."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.messages import counted
from meshcore.formats.number_rows import NumberRows
from meshcore.formats.obj.elements import Elements, read_elements
from meshcore.formats.obj.mtl import MaterialLibrary
from meshcore.formats.obj.statements import Statements
from meshcore.formats.polygons import triangulate
from meshcore.formats.runs import groups_of
from meshcore.formats.shapes import Shape, static_model
from meshcore.formats.source import Source
from meshcore.formats.welding import weld
from meshcore.mesh.validation import Topology
from meshcore.model.model import Model
from meshcore.parts.material import Material

_TOPOLOGIES: dict[str, Topology] = {"f": "triangles", "l": "lines", "p": "points"}


@dataclass(frozen=True)
class _Lists:
    """The rows that elements refer to."""

    vertices: Floats
    colors: Floats | None
    #: By "vt" and "vn".
    attributes: dict[str, Floats]


class _Labels:
    """The object and the material that are in force on each line."""

    def __init__(self, statements: Statements) -> None:
        changes = sorted(
            (line, keyword, name)
            for keyword in ("o", "g", "usemtl")
            for line, name in statements.names[keyword].items()
        )
        current = {"o": "", "g": "", "usemtl": ""}
        numbers, in_force = {("", ""): 0}, [0]
        for _, keyword, name in changes:
            current[keyword] = name
            label = current["o"] or current["g"], current["usemtl"]
            in_force.append(numbers.setdefault(label, len(numbers)))
        self._lines = np.array([line for line, _, _ in changes], np.intp)
        self._in_force = np.array(in_force)
        #: Each distinct object and material.
        self.pairs = list(numbers)

    def at(self, lines: Ints) -> Ints:
        """Indices into `pairs`."""
        return self._in_force[self._lines.searchsorted(lines)]


def read(data: bytes, source: Source) -> Model:
    statements = Statements(data, source)
    lists, labels = _read_lists(statements), _Labels(statements)
    found: list[tuple[int, Shape]] = []
    for keyword, topology in _TOPOLOGIES.items():
        if len(statements.lines(keyword)):
            elements = read_elements(keyword, statements, source)
            found += _shapes(elements, topology, lists, labels, source)
    found.sort(key=lambda pair: pair[0])
    if not found and len(lists.vertices):
        source.warn("There are no faces, so the vertices are shown as points.")
        points = np.arange(len(lists.vertices))
        found = [(0, Shape("", lists.vertices, points, "points", colors=lists.colors))]

    library = MaterialLibrary(statements.names["mtllib"].values(), source)
    pairs = [labels.pairs[i] for i in labels.at(np.array([line for line, _ in found], np.intp))]
    materials_by_name = defaultdict(set)
    for name, material in pairs:
        materials_by_name[name].add(material)
    for (name, material), (_, shape) in zip(pairs, found, strict=True):
        plain = Material() if shape.colors is None else Material((1, 1, 1))
        shape.material = library.material(material) or plain
        is_split = len(materials_by_name[name]) > 1 or not name
        shape.name = ".".join(filter(None, (name, material if is_split else "")))
    return static_model([shape for _, shape in found], "obj", source)


def _read_lists(statements: Statements) -> _Lists:
    rows, lines = NumberRows.parse(statements.arguments("v")), statements.lines("v")
    if (bad := rows.first_bad_value(3)) is not None:
        raise ModelError(f"{statements.place(lines[rows.row_of(bad)])}: {rows.complaint(bad)}")
    if len(short := np.flatnonzero(rows.lengths < 3)):
        place, count = statements.place(lines[short[0]]), rows.lengths[short[0]]
        raise ModelError(f"{place}: a vertex needs 3 numbers, but has {count}")

    colors = None
    if (is_colored := rows.lengths >= 6).any():
        colors = rows.columns(3, 6).copy()
        if (np.isfinite(colors) & (colors > 2))[is_colored].any():
            colors /= 255
        colors[~is_colored] = 1
    uvs, normals = (NumberRows.parse(statements.arguments(each)) for each in ("vt", "vn"))
    attributes = {"vt": uvs.columns(0, 2, missing=0), "vn": normals.columns(0, 3)}
    return _Lists(np.ascontiguousarray(rows.columns(0, 3)), colors, attributes)


def _shapes(
    elements: Elements, topology: Topology, lists: _Lists, labels: _Labels, source: Source
) -> Iterator[tuple[int, Shape]]:
    """Each shape and its first line. Faces with UVs or normals are apart from those without."""
    pieces, owners = _pieces(elements, topology, lists.vertices, source)
    keys = labels.at(elements.lines)
    for _, is_whole in elements.attributes.values():
        keys = 2 * keys + is_whole
    groups = groups_of(keys[owners])
    limits.PARTS.check(len(groups))
    for group in groups:
        first = owners[group[0]]
        corners = (pieces if len(groups) == 1 else pieces[group]).ravel()
        columns = {
            name: indices[corners]
            for name, (indices, is_whole) in elements.attributes.items()
            if is_whole[first]
        }
        vertices = elements.vertices[corners]
        kept, indices = weld(vertices, list(columns.values()))
        used = vertices[kept]
        rows = {name: lists.attributes[name][column[kept]] for name, column in columns.items()}
        shape = Shape(
            "", lists.vertices[used], indices, topology, rows.get("vn"), uvs=rows.get("vt")
        )
        shape.colors = None if lists.colors is None else lists.colors[used]
        yield int(elements.lines[first]), shape


def _pieces(
    elements: Elements, topology: Topology, vertices: Floats, source: Source
) -> tuple[Ints, Ints]:
    """The corners of each triangle, line segment or point, and the element that it is from."""
    if topology == "triangles":
        return triangulate(vertices, elements.vertices, elements.sizes, source)
    owners = np.repeat(np.arange(len(elements.sizes)), elements.sizes)
    if topology == "points":
        return np.arange(len(owners))[:, None], owners
    if short_count := int((elements.sizes < 2).sum()):
        source.warn(f"{counted(short_count, 'line')} with fewer than 2 ends had to be left out.")
    starts = np.flatnonzero(owners[1:] == owners[:-1])
    return np.column_stack((starts, starts + 1)), owners[starts]
