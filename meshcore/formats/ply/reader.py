"""A PLY file as a mesh, its edges, or without either a point cloud."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints
from meshcore.errors import ModelError
from meshcore.formats.finite import check_finite_vertices
from meshcore.formats.messages import counted, quoted
from meshcore.formats.named_files import Textures
from meshcore.formats.ply.ascii import read_ascii
from meshcore.formats.ply.binary import read_binary
from meshcore.formats.ply.header import CORNERS, Element, Header
from meshcore.formats.ply.table import Table
from meshcore.formats.polygons import split_quads, triangulate
from meshcore.formats.shapes import Shape, static_model
from meshcore.formats.source import Source
from meshcore.formats.welding import weld
from meshcore.model.model import Model
from meshcore.parts.material import Material

_POSITION, _NORMAL, _COLOR = ("x", "y", "z"), ("nx", "ny", "nz"), ("red", "green", "blue", "alpha")
_UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t")
_USED = {*_POSITION, *_NORMAL, *_COLOR, *(name for pair in _UV_NAMES for name in pair)}
_GEOMETRY = "vertex", "face", "tristrips", "edge"
_NOT_GEOMETRY = "camera", "material"

Elements = dict[str, tuple[Element, Table]]


def read(data: bytes, source: Source) -> Model:
    header, tables = _read_tables(data, source)
    elements: Elements = {}
    for element, table in tables.items():
        if element.name in _GEOMETRY and element.name not in elements:
            elements[element.name] = element, table
            _check_unused(table, source)
        elif element.name not in _NOT_GEOMETRY:
            rows = counted(element.count, "row")
            source.warn(f"The element {quoted(element.name)}, with {rows}, is left out.")
    shapes = _shapes(elements, source) if "vertex" in elements else []
    textures = Textures(source)
    for shape in shapes:
        is_textured = header.texture_name and shape.uvs is not None
        texture = textures.get(header.texture_name) if is_textured else None
        if texture or shape.colors is not None:
            shape.material = Material((1, 1, 1), texture)
    return static_model(shapes, "ply", source)


def _read_tables(data: bytes, source: Source) -> tuple[Header, dict[Element, Table]]:
    header = Header(data, source)
    if not header.order:
        return header, read_ascii(header, source)
    if not header.has_longs:
        return header, read_binary(header)
    readings = []
    for each in (header, Header(data, source, long_size=4)):
        with suppress(ModelError):
            readings.append((each, read_binary(each)))
    if len(readings) != 1:
        raise ModelError(
            "it has a `long` or `ulong` property, and its length does not tell whether that takes "
            "4 bytes or 8. Write the type as int32 or int64, or if it is cut short, export it again"
        )
    return readings[0]


def _shapes(elements: Elements, source: Source) -> list[Shape]:
    element, table = elements["vertex"]
    vertices = table.floats(_POSITION)
    if vertices is None:
        raise ModelError("its vertices have no x, y and z")
    check_finite_vertices(vertices)
    cloud = Shape("", vertices, np.empty(0, np.intp), "points")
    cloud.normals, cloud.colors = table.floats(_NORMAL), _colors(element, table)
    cloud.uvs = next((uvs for n in _UV_NAMES if (uvs := table.floats(n)) is not None), None)

    shapes = []
    if "face" in elements:
        shapes.append(_faces(cloud, *elements["face"], source))
    if "tristrips" in elements:
        strips = _strips(*elements["tristrips"], len(vertices))
        shapes.append(replace(cloud, indices=strips, topology="triangles"))
    if "edge" in elements:
        ends = elements["edge"][1].columns(("vertex1", "vertex2"))
        if ends is None:
            source.warn("Its edges are left out, as they have no vertex1 and vertex2.")
        else:
            indices = _checked_indices(ends.ravel(), np.full(len(ends), 2), "edge", len(vertices))
            shapes.append(replace(cloud, indices=indices, topology="lines"))
    return [shape for shape in shapes if len(shape.indices)] or [
        replace(cloud, indices=np.arange(len(vertices)))
    ]


def _faces(cloud: Shape, element: Element, table: Table, source: Source) -> Shape:
    sizes, stored = _corner_lists(element, table)
    corners = _checked_indices(stored, sizes, "face", len(cloud.vertices))
    face_colors = _colors(element, table) if cloud.colors is None else None
    uvs = _corner_uvs(table, sizes)
    shape = replace(cloud, indices=corners, topology="triangles")
    if face_colors is not None or uvs is not None:
        colors = None if face_colors is None else np.repeat(face_colors, sizes, axis=0)
        kept, shape.indices = weld(corners, [each for each in (colors, uvs) if each is not None])

        def per_vertex(own: NDArray[Any] | None, shared: NDArray[Any] | None) -> Any:
            if own is not None:
                return own.take(kept, axis=0)
            return None if shared is None else shared.take(corners[kept], axis=0)

        shape.vertices = per_vertex(None, cloud.vertices)
        shape.normals = per_vertex(None, cloud.normals)
        shape.colors, shape.uvs = per_vertex(colors, cloud.colors), per_vertex(uvs, cloud.uvs)
    common_size = sizes[0] if sizes.min() * len(sizes) == len(corners) else None
    if common_size == 4:
        shape.indices = split_quads(shape.vertices, shape.indices.reshape(-1, 4))
    elif common_size != 3:
        shape.indices = shape.indices[triangulate(cloud.vertices, corners, sizes, source)[0]]
    return shape


def _strips(element: Element, table: Table, vertex_count: int) -> Ints:
    """An index of -1, or the end of a row, ends a strip."""
    sizes, stored = _corner_lists(element, table)
    is_break = stored == -1
    indices = _checked_indices(np.where(is_break, 0, stored), sizes, "tristrips", vertex_count)
    strips = np.cumsum(is_break) + np.repeat(np.arange(len(sizes)), sizes)
    strips, indices = strips[~is_break], indices[~is_break]
    firsts = np.flatnonzero(strips[:-2] == strips[2:])
    is_odd = (firsts - strips.searchsorted(strips[firsts])) % 2
    triangles: Ints = indices[np.column_stack((firsts + is_odd, firsts + 1 - is_odd, firsts + 2))]
    return triangles


def _corner_lists(element: Element, table: Table) -> tuple[Ints, NDArray[Any]]:
    if CORNERS not in table.lists:
        raise ModelError(f"its {element.name} rows have no list of {CORNERS}")
    return table.lists[CORNERS]


def _checked_indices(stored: NDArray[Any], sizes: Ints, kind: str, vertex_count: int) -> Ints:
    # Read as unsigned, a negative index is a huge one, so one pass checks both ends.
    if (
        stored.dtype in (np.int32, np.uint32)
        and stored.view(np.uint32).max(initial=0) < vertex_count
    ):
        return stored.view(np.int32)
    is_whole = stored.dtype.kind != "f" or (stored == np.rint(stored)).all()
    if len(stored) and not (is_whole and stored.min() >= 0 and stored.max() < vertex_count):
        corner = ((stored >= 0) & (stored < vertex_count) & (stored % 1 == 0)).argmin()
        row = np.cumsum(sizes).searchsorted(corner, "right")
        raise ModelError(
            f"{kind} {row}: there is no vertex {stored[corner]:.12g} among {vertex_count:,}"
        )
    return stored.astype(np.int32, copy=False)


def _corner_uvs(table: Table, sizes: Ints) -> NDArray[Any] | None:
    """A face whose list has the wrong length gets zeros: untextured ones are left empty."""
    if "texcoord" not in table.lists:
        return None
    lengths, values = table.lists["texcoord"]
    is_whole = lengths == 2 * sizes
    if is_whole.all():
        return values.reshape(-1, 2).astype(np.float32)
    uvs = np.zeros((sizes.sum(), 2), np.float32)
    uvs[np.repeat(is_whole, sizes)] = values[np.repeat(is_whole, lengths)].reshape(-1, 2)
    return uvs


def _colors(element: Element, table: Table) -> NDArray[Any] | None:
    colors = table.columns(_COLOR if "alpha" in table.scalars else _COLOR[:3])
    if colors is None or colors.dtype == np.uint8:
        return colors
    code = next(each.code for each in element.properties if each.name == "red")
    is_fractional = code.startswith("f") and not (np.isfinite(colors) & (colors > 2)).any()
    fractions: NDArray[Any] = colors / (1 if is_fractional else 65535 if code == "u2" else 255)
    return fractions


def _check_unused(table: Table, source: Source) -> None:
    for name, values in table.scalars.items():
        if name not in _USED and values.dtype.kind == "f" and not np.isfinite(values).all():
            source.warn(f"The property {quoted(name)} is not finite everywhere. It is not used.")
