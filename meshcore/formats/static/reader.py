"""From a static file to a model with one node for each shape."""

from typing import cast

import numpy as np

from meshcore.animation.rig import Node
from meshcore.arrays import Floats
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.formats.static.obj import read_obj
from meshcore.formats.static.ply import read_ply
from meshcore.formats.static.shapes import Shape, trimesh_loader
from meshcore.formats.static.stl import read_stl
from meshcore.mesh.dynamic import DynamicMesh
from meshcore.model.model import Model
from meshcore.model.origin import FileFormat, Origin
from meshcore.parts.part import Part, Primitive

_READERS = {"OBJ": read_obj, "PLY": read_ply, "STL": read_stl}


# NaN is on its way to validation, which says where it is.
@np.errstate(invalid="ignore")
def read_static(file_format: str, data: bytes, source: Source) -> Model:
    trimesh_loader(file_format)  # if it is missing, say so before a long parse
    shapes = _READERS[file_format](data, source)
    if not shapes:
        raise ModelError(f"there is no geometry in this {file_format} file")
    limits.PARTS.check(len(shapes))
    parts = []
    for index, shape in enumerate(shapes):
        name = shape.name or f"mesh_{index}"
        source.budget.spend(limits.POSED_VERTICES, len(shape.vertices))
        with located(quoted(name)):
            parts.append(Part(name, index, _primitive(shape), mesh_index=index))
    nodes = [Node(part.name) for part in parts]
    origin = Origin(cast(FileFormat, file_format.lower()), str(source.path))
    return Model(source.path.name, nodes, parts, warnings=source.warnings, origin=origin)


def _primitive(shape: Shape) -> Primitive:
    # Scanners write normals of all zeros when they have none.
    has_normals = shape.normals is not None and shape.normals.any()
    mesh = DynamicMesh(
        shape.vertices,
        shape.indices,
        normals=shape.normals if has_normals else None,
        colors=None if shape.colors is None else _linear(shape.colors),
        uvs=None if shape.uvs is None else shape.uvs * (1, -1) + (0, 1),
        topology=shape.topology,
    )
    return Primitive(mesh.active, shape.material)


def _linear(colors: Floats) -> Floats:
    """The sRGB transfer function (IEC 61966-2-1), which leaves alpha alone."""
    result = np.clip(colors, 0.0, 1.0)
    rgb = result[:, :3]
    rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result
