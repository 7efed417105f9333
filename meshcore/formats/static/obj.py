"""Wavefront OBJ: one shape for each object and material."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from meshcore.arrays import Ints
from meshcore.errors import ModelError
from meshcore.formats.messages import quoted
from meshcore.formats.source import Source
from meshcore.formats.static.mtl import MaterialLibrary
from meshcore.formats.static.shapes import Shape, fan, parse_numbers, through_trimesh
from meshcore.formats.text import decode_lines
from meshcore.mesh.validation import Topology
from meshcore.parts.material import Material

# In the order of a face corner's indices.
_LISTS = {"v": "vertex", "vt": "texture coordinate", "vn": "normal"}
_TOPOLOGIES: dict[str, Topology] = {"f": "triangles", "l": "lines", "p": "points"}
_FEWEST_CORNERS = {"triangles": 3, "lines": 2, "points": 1}


@dataclass(frozen=True)
class _Group:
    name: str
    material: str
    topology: Topology
    #: Whether its corners have texture coordinates, and whether they have normals.
    layout: tuple[bool, bool] = (False, False)


def read_obj(data: bytes, source: Source) -> list[Shape]:
    statements = _Statements(decode_lines(data), source)
    if not statements.corners:
        source.warn("There are no faces, so the vertices are shown as points.")
    library = MaterialLibrary(statements.libraries, source)
    shapes = _shapes(statements)
    materials_by_name = defaultdict(set)
    for group in shapes:
        materials_by_name[group.name].add(group.material)
    for group, shape in shapes.items():
        plain = Material() if shape.colors is None else Material((1, 1, 1))
        material = library.material(group.material) or plain
        shape.material = replace(material, texture=None) if shape.uvs is None else material
        is_split = len(materials_by_name[group.name]) > 1 or not group.name
        shape.name = ".".join(filter(None, (group.name, group.material if is_split else "")))
    return list(shapes.values())


class _Statements:
    """The file, checked line by line, with polygons as triangles and every index absolute."""

    def __init__(self, text: str, source: Source) -> None:
        self.lists: dict[str, list[str]] = {keyword: [] for keyword in _LISTS}
        self.colors: dict[int, list[float]] = {}
        #: The corners of each group's triangles, lines or points, as an OBJ spells them.
        self.corners: defaultdict[_Group, list[str]] = defaultdict(list)
        self.libraries: list[str] = []
        self._object = self._group = self._material = ""
        #: For each list, the largest index used and its line. A face may precede its vertices.
        self._largest = dict.fromkeys(_LISTS, (0, 0))
        self._source = source
        for self._line, line in _joined_lines(text):
            try:
                self._read(line)
            except ModelError as refusal:
                raise ModelError(f"line {self._line}: {refusal}") from None
        for keyword, (index, number) in self._largest.items():
            count = len(self.lists[keyword])
            if index > count and (count or keyword == "v"):
                raise ModelError(
                    f"line {number}: there is no {_LISTS[keyword]} {index}; the file has {count}"
                )

    def _read(self, line: str) -> None:
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword in _LISTS:
            self._add_row(keyword, parse_numbers(words))
        elif keyword in _TOPOLOGIES:
            self._add_element(_TOPOLOGIES[keyword], words)
        elif keyword == "mtllib":
            self.libraries.append(line.strip().removeprefix(keyword).partition(" # ")[0].strip())
        elif keyword in ("o", "g", "usemtl"):
            # Names such as "Material #25" are common, so only a spaced "#" starts a comment.
            name = " ".join(line.partition(" # ")[0].split()[1:])
            if keyword == "o":
                self._object = name
            elif keyword == "g":
                self._group = name
            else:
                self._material = name
        elif keyword in ("curv", "surf"):
            self._source.warn("Free-form curves and surfaces are left out; convert them to meshes.")
        elif "\0" in keyword:
            raise ModelError("it holds binary data, not text")

    def _add_row(self, keyword: str, numbers: list[float]) -> None:
        if len(numbers) < (fewest := 1 if keyword == "vt" else 3):
            raise ModelError(f"a {_LISTS[keyword]} needs {fewest} numbers, but has {len(numbers)}")
        if keyword == "v" and len(numbers) >= 6:
            self.colors[len(self.lists["v"])] = numbers[3:6]
        row = [*numbers, 0.0][: 2 if keyword == "vt" else 3]
        self.lists[keyword].append(f"{keyword} {' '.join(map(repr, row))}")

    def _add_element(self, topology: Topology, words: list[str]) -> None:
        if len(words) < (fewest := _FEWEST_CORNERS[topology]):
            raise ModelError(f"{topology} need {fewest} corners or more, but this has {len(words)}")
        corners = [self._corner(word) for word in words]
        group = _Group(self._object or self._group, self._material, topology)
        if topology != "triangles":
            ends = [str(corner[0]) for corner in corners]
            joined = [end for pair in pairwise(ends) for end in pair]
            self.corners[group] += joined if topology == "lines" else ends
            return
        # Some exporters write indices for texture coordinates or normals that they leave out.
        has_uvs = bool(self.lists["vt"]) and all(corner[1] for corner in corners)
        has_normals = bool(self.lists["vn"]) and all(corner[2] for corner in corners)
        spelt = [
            f"{v}/{vt if has_uvs else ''}/{vn if has_normals else ''}".rstrip("/")
            for v, vt, vn in corners
        ]
        group = _Group(group.name, group.material, topology, (has_uvs, has_normals))
        self.corners[group] += [corner for triangle in fan(spelt) for corner in triangle]

    def _corner(self, word: str) -> list[int]:
        """Its three indices, counted from 1; 0 for one that is left out."""
        fields, indices = word.split("/"), [0, 0, 0]
        for slot, (keyword, field) in enumerate(zip(_LISTS, fields, strict=False)):
            if slot and not field:
                continue
            try:
                index = int(field.removesuffix(".0"))
            except ValueError:
                raise ModelError(f"{quoted(word)} is not an index, or indices") from None
            if index < 0:  # counted back from the last one so far
                index += len(self.lists[keyword]) + 1
            if index <= 0 and (not slot or self.lists[keyword]):
                raise ModelError(f"there is no {_LISTS[keyword]} {field}; they are numbered from 1")
            if index > self._largest[keyword][0]:
                self._largest[keyword] = index, self._line
            indices[slot] = index
        return indices


def _joined_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each statement and its last line's number. A backslash continues a line, but no comment."""
    pending = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.endswith("\\") and "#" not in line:
            pending.append(line[:-1])
        else:
            yield number, " ".join([*pending, line]) if pending else line
            pending = []


def _shapes(statements: _Statements) -> dict[_Group, Shape]:
    """trimesh reads all groups of one layout together, since each call parses every vertex."""
    rows = statements.lists["v"]
    if not rows:
        return {}
    if statements.colors:
        colors = np.ones((len(rows), 3))
        colors[list(statements.colors)] = list(statements.colors.values())
        colors /= 255 if colors.max() > 2 else 1
        rows = [f"{row} {r} {g} {b}" for row, (r, g, b) in zip(rows, colors.tolist(), strict=True)]
    groups = statements.corners
    if not groups:
        cloud = _arrays(rows)
        points = np.arange(len(cloud["vertices"]))
        return {_Group("", "", "points"): _subset(cloud, points, "points")}

    shapes = {}
    for layout in {group.layout for group in groups if group.topology == "triangles"}:
        members = [g for g in groups if g.topology == "triangles" and g.layout == layout]
        lines = [*rows, *statements.lists["vt"] * layout[0], *statements.lists["vn"] * layout[1]]
        for group in members:
            corners = iter(groups[group])
            lines += (f"f {a} {b} {c}" for a, b, c in zip(corners, corners, corners, strict=True))
        mesh = _arrays(lines)
        ends = np.cumsum([len(groups[group]) for group in members])
        for group, indices in zip(members, np.split(mesh["faces"].ravel(), ends), strict=False):
            shapes[group] = _subset(mesh, indices, "triangles")
    if others := [group for group in groups if group.topology != "triangles"]:
        cloud = _arrays(rows)
        for group in others:
            shapes[group] = _subset(cloud, np.array(groups[group], np.intp) - 1, group.topology)
    return {group: shapes[group] for group in groups}


def _arrays(lines: list[str]) -> dict[str, Any]:
    result = through_trimesh("OBJ", "\n".join(lines).encode(), skip_materials=True)
    mesh: dict[str, Any] = next(iter(result.get("geometry", {"": result}).values()))
    return mesh | {"uvs": getattr(mesh.get("visual"), "uv", None)}


def _subset(mesh: dict[str, Any], indices: Ints, topology: Topology) -> Shape:
    used, renumbered = np.unique(indices, return_inverse=True)
    normals, colors, uvs = (
        None if mesh.get(key) is None else np.asarray(mesh[key])[used]
        for key in ("vertex_normals", "vertex_colors", "uvs")
    )
    return Shape("", mesh["vertices"][used], renumbered, topology, normals, colors, uvs)
