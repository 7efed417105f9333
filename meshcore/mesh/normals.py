"""Smooth vertex normals: the mean of the triangles that meet at each, weighted by their areas."""

import numpy as np

from meshcore.arrays import Floats32, Ints, frozen
from meshcore.mesh.indices import IndexStream
from meshcore.mesh.stream import Stream

_BLOCK = 16384  # triangles at a time, so that the temporaries stay in cache


def smooth_normals(vertices: Floats32, triangles: Ints) -> Floats32:
    """(N, 3) unit normals, for (T, 3) `triangles` whose fronts are counter-clockwise.

    A vertex with no area around it points up, so that a shader never normalises zero.
    """
    axes = np.array(vertices.T, np.float64, order="C")
    corners = np.array(triangles.T, np.intp, order="C")
    faces = np.empty(corners.shape)
    for first in range(0, len(triangles), _BLOCK):
        block = slice(first, first + _BLOCK)
        a, b, c = (axes.take(corner[block], axis=1) for corner in corners)
        b -= a
        c -= a
        for axis in range(3):
            faces[axis, block] = b[axis - 2] * c[axis - 1] - b[axis - 1] * c[axis - 2]
    sums = np.zeros(axes.shape)
    for total, face in zip(sums, faces, strict=True):
        for corner in corners:
            total += np.bincount(corner, face, len(total))
    lengths = np.sqrt(np.einsum("in,in->n", sums, sums))
    has_no_area = lengths == 0
    sums[1, has_no_area] = lengths[has_no_area] = 1.0
    return frozen(np.array((sums / lengths).T, np.float32, order="C"))


def edited_normals(
    normals: Stream, vertices: Stream, indices: IndexStream, first: int, stop: int
) -> Stream:
    """`normals` once vertices `first` to `stop` have moved. Only their neighbourhood is read."""
    moved = indices.triangles_touching(first, stop)
    if len(moved) == 0:
        return normals
    first, stop = int(moved.min()), int(moved.max()) + 1
    around = indices.triangles_touching(first, stop)
    low, high = int(around.min()), int(around.max()) + 1
    fresh = smooth_normals(vertices.rows(low, high), around - np.uint32(low))
    return normals.edited(first, fresh[first - low : stop - low])
