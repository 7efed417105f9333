"""Filling polygons with triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Bools, Ints
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.extra import import_extra
from meshcore.formats.messages import counted
from meshcore.formats.source import Source

_CORNERS_IN_CACHE = 32_768
_UNUSED = -1


def triangulate(
    vertices: NDArray[Any], corners: Ints, sizes: Ints, source: Source
) -> tuple[Ints, Ints]:
    """Triangles that fill each polygon and keep its winding, in the polygons' order.

    `corners` holds the vertex indices of all the polygons, end to end, and `sizes` how many each
    has. Returns (T, 3) positions in `corners`, and (T,) the polygon of each triangle.
    """
    least, most = (int(sizes.min()), int(sizes.max())) if len(sizes) else (3, 3)
    if least == most == 3:
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
    if short_count := int((sizes < 3).sum()):
        source.warn(f"Faces with fewer than 3 corners are left out: {short_count:,} of them.")
    counts = np.maximum(sizes, 2, dtype=np.int32) - 2
    firsts = np.cumsum(sizes, dtype=np.int32) - sizes
    rows = np.cumsum(counts, dtype=np.int32) - counts
    triangles = np.empty((counts.sum(), 3), np.int32)
    axes = np.ascontiguousarray(vertices.T)
    for size in [most] if least == most else np.flatnonzero(np.bincount(sizes)).tolist():
        members = np.flatnonzero(sizes == size) if size >= 3 else np.empty(0, np.intp)
        step = max(_CORNERS_IN_CACHE // max(size, 1), 1)
        for first in range(0, len(members), step):
            block = members[first : first + step]
            filled = _fill(axes, corners, firsts[block], size, source)
            if least == most:
                triangles[rows[first] :][: len(filled)] = filled
            else:
                triangles[(rows[block, None] + np.arange(size - 2)).ravel()] = filled
    polygons = np.repeat(np.arange(len(sizes), dtype=np.int32), counts)
    if most > 4 and (is_unused := triangles[:, 0] == _UNUSED).any():
        return triangles[~is_unused], polygons[~is_unused]
    return triangles, polygons


def split_quads(vertices: NDArray[Any], quads: Ints) -> Ints:
    """(2N, 3) vertex indices: what `triangulate` makes of (N, 4) quads, in half the time."""
    axes, step = np.ascontiguousarray(vertices.T), _CORNERS_IN_CACHE // 4
    triangles = np.empty((len(quads), 6), quads.dtype)
    for first in range(0, len(quads), step):
        block, out = quads[first : first + step], triangles[first : first + step]
        points = axes.take(np.ascontiguousarray(block.T, np.intp), axis=1)
        _, is_folded = _fan_normals((points - points[:, :1]).astype(np.float64, copy=False))
        for column, corner in enumerate((0, 1, 2, 0, 2, 3)):
            out[:, column] = block[:, corner]
        out[is_folded] = block[is_folded][:, (1, 2, 3, 1, 3, 0)]
    return triangles.reshape(-1, 3)


def _fill(axes: NDArray[Any], corners: Ints, firsts: Ints, size: int, source: Source) -> Ints:
    """`size - 2` triangles for each of the polygons of that size that begin at `firsts`.

    `axes` is (3, V): the vertices' X, Y and Z. A polygon is a fan unless that would fold over.
    Triangles that it has no use for are `_UNUSED`.
    """
    fan = np.column_stack((np.zeros(size - 2, np.intp), np.arange(1, size - 1), np.arange(2, size)))
    triangles = np.ascontiguousarray((fan.reshape(-1, 1) + firsts).T, np.int32)
    triangles = triangles.reshape(-1, size - 2, 3)
    if size > 3:
        points = axes.take(corners.take(np.arange(size)[:, None] + firsts), axis=1)
        spokes = (points - points[:, :1]).astype(np.float64, copy=False)
        normals, is_folded = _fan_normals(spokes)
        folded = np.flatnonzero(is_folded)
        if size == 4:  # a quadrilateral has only one other diagonal
            triangles[folded] = firsts[folded, None, None] + (fan + 1) % 4
        elif len(folded):
            for polygon, ears in _clip_ears(spokes, normals, folded, source):
                triangles[polygon] = _UNUSED
                triangles[polygon, : len(ears)] = firsts[polygon] + ears
    return triangles.reshape(-1, 3)


def _fan_normals(spokes: NDArray[Any]) -> tuple[NDArray[Any], Bools]:
    """Each polygon's normal, (3, P), and whether a triangle of its fan faces against it.

    `spokes` is (3, corners, P): the corners, measured from the first.
    """
    (a, b, c), (x, y, z) = spokes[:, 1:-1], spokes[:, 2:]
    crosses = np.empty((3, *a.shape))
    np.subtract(b * z, c * y, out=crosses[0])
    np.subtract(c * x, a * z, out=crosses[1])
    np.subtract(a * y, b * x, out=crosses[2])
    normals = crosses.sum(axis=1)
    return normals, (np.einsum("itp,ip->tp", crosses, normals) < 0).any(axis=0)


def _clip_ears(
    spokes: NDArray[Any], normals: NDArray[Any], polygons: Ints, source: Source
) -> list[tuple[int, Ints]]:
    size = spokes.shape[1]
    source.budget.spend(limits.EAR_CLIPPING, size * size * len(polygons))
    try:
        earcut = import_extra("mapbox_earcut", "filling them properly")
    except ModelError as cause:
        source.warn(f"Concave faces are filled as fans, which spill over their edges; {cause}.")
        return []
    ends, results, lost = np.array([size], np.uint32), [], 0
    for polygon in polygons.tolist():
        # Seen along the axis nearest to its normal, and from the front, it runs anticlockwise.
        axis = int(np.abs(normals[:, polygon]).argmax())
        plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normals[axis, polygon] > 0 else -1]
        outline = np.ascontiguousarray(spokes[plane, :, polygon].T)
        ears = earcut.triangulate_float64(outline, ends).reshape(-1, 3)[: size - 2]
        if len(ears):
            results.append((polygon, ears))
        else:
            lost += 1
    if lost:
        source.warn(f"{counted(lost, 'face')} with no clear inside had to be filled as a fan.")
    return results
