"""PLY, binary and ASCII: a mesh, or without faces a point cloud."""

from typing import Any

import numpy as np

from meshcore.arrays import Floats
from meshcore.formats.source import Source
from meshcore.formats.static.ply_layout import Element, PlyFile
from meshcore.formats.static.shapes import Shape, Textures, through_trimesh
from meshcore.mesh.validation import checked_indices
from meshcore.parts.material import Material


def read_ply(data: bytes, source: Source) -> list[Shape]:
    file = PlyFile(data)
    vertex, face = file.element("vertex"), file.element("face")
    if not vertex.count:
        return []
    # Left to itself, trimesh splits vertices at UV seams and forgets to split their colours.
    plain = file.plain()
    mesh = through_trimesh("PLY", plain, skip_materials=True, fix_texture=False)
    shape = Shape("", mesh["vertices"], np.arange(vertex.count), "points")
    shape.normals = mesh.get("vertex_normals")
    shape.colors = _fractions(mesh.get("vertex_colors"), vertex)
    if "faces" in mesh:
        shape.topology = "triangles"
        shape.indices, _ = checked_indices(np.ravel(mesh["faces"]), vertex.count)
        shape.uvs = getattr(mesh.get("visual"), "uv", None)
        face_colors = _fractions(mesh.get("face_colors"), face)
        has_corner_uvs = any(
            each.name == "texcoord" and each.length_code for each in face.properties
        )
        if has_corner_uvs or (face_colors is not None and shape.colors is None):
            _unweld(shape)
        if has_corner_uvs:
            split = through_trimesh("PLY", plain, skip_materials=True, fix_texture=True)
            shape.uvs = split["visual"].uv[split["faces"].ravel()]
        if face_colors is not None and shape.colors is None:
            shape.colors = np.repeat(face_colors, 3, axis=0)

    is_textured = file.texture_name and shape.uvs is not None
    texture = Textures(source).get(file.texture_name) if is_textured else None
    if texture or shape.colors is not None:
        shape.material = Material((1, 1, 1), texture)
    return [shape]


def _fractions(colors: Any, element: Element) -> Floats | None:
    if colors is None:
        return None
    code = next(each.code for each in element.properties if each.name == "red")
    values = np.asarray(colors, np.float64)
    is_fractional = code in "fd" and not values.max() > 2
    return values / (1 if is_fractional else 65535 if code == "H" else 255)


def _unweld(shape: Shape) -> None:
    """Give each corner a vertex of its own."""
    corners, shape.indices = shape.indices, np.arange(len(shape.indices))
    shape.vertices = shape.vertices[corners]
    shape.normals, shape.colors, shape.uvs = (
        None if values is None else values[corners]
        for values in (shape.normals, shape.colors, shape.uvs)
    )
