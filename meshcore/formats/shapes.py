"""Geometry as OBJ, PLY, STL and FBX files give it, and the step from there to a primitive."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.animation.rig import Node
from meshcore.arrays import Floats
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.attributes import Warn, repaired, repaired_normals
from meshcore.formats.images import with_textures
from meshcore.formats.messages import located, quoted
from meshcore.formats.source import Source
from meshcore.mesh.dynamic import DynamicMesh
from meshcore.mesh.validation import Topology
from meshcore.model.model import Model
from meshcore.model.origin import FileFormat, Origin
from meshcore.parts.material import Material, textures_of
from meshcore.parts.part import Part, Primitive

_SAMPLE_SIZE, _ROWS_IN_CACHE = 1024, 8192
#: From here on, float32 has steps of a thousandth of a unit or more.
_FAR = 8192.0
#: A mesh that lies this many times its own spread from the origin loses 8 of its 24 bits.
_FAR_IN_SPREADS = 256.0
#: Rounding that moves vertices by this share of a typical edge gets a warning.
_VISIBLE_ROUNDING = 0.01


@dataclass
class Shape:
    """Geometry that is still to be checked, in the conventions that these formats share."""

    name: str
    vertices: NDArray[Any]
    indices: NDArray[Any]
    topology: Topology = "triangles"
    normals: NDArray[Any] | None = None
    #: sRGB, from 0 to 1, or as uint8.
    colors: NDArray[Any] | None = None
    #: With (0, 0) at the bottom left.
    uvs: NDArray[Any] | None = None
    material: Material = field(default_factory=Material)


def static_model(shapes: Sequence[Shape], file_format: FileFormat, source: Source) -> Model:
    """A model with one node for each shape."""
    if not shapes:
        raise ModelError(f"there is no geometry in this {file_format.upper()} file")
    limits.PARTS.check(len(shapes))
    nodes, parts = [], []
    for index, shape in enumerate(shapes):
        name = shape.name or f"mesh_{index}"
        source.budget.spend(limits.POSED_VERTICES, len(shape.vertices))
        offset = local_origin(shape.vertices)
        primitive = to_primitive(replace(shape, name=name), offset, source)
        nodes.append(Node(name, translation=tuple(offset.tolist())))
        parts.append(Part(name, index, primitive, mesh_index=index))
    origin = Origin(file_format, str(source.path))
    return Model(source.path.name, nodes, parts, warnings=source.warnings, origin=origin)


def local_origin(vertices: NDArray[Any]) -> Floats:
    """The point to measure `vertices` from, so that float32 keeps their shape. Usually zero.

    It is their median, because scans often hold a few stray points at (0, 0, 0).
    """
    if vertices.dtype == np.float32 or not len(vertices):
        return np.zeros(3)
    sample = vertices[:: len(vertices) // _SAMPLE_SIZE + 1].astype(np.float64)
    if (sample.astype(np.float32) == sample).all():
        return np.zeros(3)
    middle: Floats = np.sort(sample, axis=0)[len(sample) // 2]
    spreads = np.sort(np.abs(sample - middle).max(axis=1))
    spread, distance = spreads[len(sample) // 2] or spreads[-1], np.abs(middle).max()
    is_far = distance > (2 if distance > _FAR else _FAR_IN_SPREADS) * spread > 0
    return middle if is_far or distance > _FAR > spreads[-1] else np.zeros(3)


def to_primitive(shape: Shape, offset: Floats, source: Source) -> Primitive:
    """The shape, less `offset`, in glTF's conventions."""

    def warn(sentence: str) -> None:
        source.warn(f"Mesh {quoted(shape.name)}: {sentence}")

    vertices = shape.vertices - offset if offset.any() else shape.vertices
    triangles = shape.indices if shape.topology == "triangles" else None
    normals, colors, uvs, material = shape.normals, shape.colors, shape.uvs, shape.material
    if normals is not None:
        # Scanners write normals of all zeros when they have none.
        normals = repaired_normals(normals, vertices, triangles, warn) if normals.any() else None
    if colors is not None and colors.dtype == np.uint8:
        colors = _linear_bytes(colors)
    elif colors is not None:
        colors = linear_colors(repaired(colors, 1, "colours", warn))
    if uvs is None:
        material = with_textures(material, dict.fromkeys(textures_of(material)))
    else:
        uvs = repaired(uvs, 0, "UVs", warn).astype(np.float32)
        uvs[:, 1] = 1 - uvs[:, 1]
    with located(quoted(shape.name)):
        mesh = DynamicMesh(
            vertices.astype(np.float32, copy=False),
            shape.indices,
            normals=normals,
            colors=colors,
            uvs=uvs,
            topology=shape.topology,
        ).active
    if triangles is not None and np.abs((mesh.bounds.min, mesh.bounds.max)).max() > _FAR:
        _check_rounding(vertices, triangles.reshape(-1, 3), warn)
    return Primitive(mesh, material)


def linear_colors(colors: NDArray[Any]) -> NDArray[Any]:
    """The sRGB transfer function (IEC 61966-2-1), which leaves alpha alone."""
    result: NDArray[Any] = np.clip(colors, 0.0, 1.0).astype(np.float32)
    rgb = result[:, :3]
    rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def _linear_bytes(colors: NDArray[Any]) -> NDArray[Any]:
    """By a table, whose second half is for alpha."""
    fractions = np.arange(256, dtype=np.float32) / 255
    table = np.concatenate((linear_colors(fractions[:, None])[:, 0], fractions))
    result = np.empty(colors.shape, np.float32)
    for first in range(0, len(colors), _ROWS_IN_CACHE):
        entries = colors[first : first + _ROWS_IN_CACHE].astype(np.intp)
        entries[:, 3:] += 256
        table.take(entries, out=result[first : first + _ROWS_IN_CACHE], mode="wrap")
    return result


def _check_rounding(vertices: NDArray[Any], triangles: NDArray[Any], warn: Warn) -> None:
    """One offset cannot serve a mesh of small pieces that lie far apart."""
    corners = vertices[triangles[:: len(triangles) // _SAMPLE_SIZE + 1]].astype(np.float64)
    errors = np.abs(corners.astype(np.float32) - corners).max(axis=(1, 2))
    sizes = np.ptp(corners, axis=1).max(axis=1)
    if ((errors > _VISIBLE_ROUNDING * sizes) & (sizes > 0)).mean() > 0.1:
        warn(
            f"it is too wide for its detail, so float32 moves its vertices by up to "
            f"{errors.max():.2g} units. Split it into smaller objects."
        )
