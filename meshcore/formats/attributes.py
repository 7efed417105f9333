"""Repairing normals, UVs and colours. A flaw in them moves no vertex, so it stops no file."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Ints
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.formats.messages import counted

Warn = Callable[[str], None]


def repaired(values: NDArray[Any], fill: float, what: str, warn: Warn) -> NDArray[Any]:
    """`values`, with `fill` in each row that is not finite. `what` is a plural: "UVs"."""
    bad = _bad_rows(values, what, warn)
    if len(bad):
        values = values.copy()
        values[bad] = fill
    return values


def repaired_normals(
    normals: NDArray[Any], vertices: NDArray[Any], triangles: Ints | None, warn: Warn
) -> NDArray[Any]:
    """`normals`, with each one that is not finite taken from the triangles around its vertex."""
    bad = _bad_rows(normals, "normals", warn)
    if not len(bad):
        return normals
    sums = np.zeros((len(normals), 3))
    if triangles is not None:
        triangles = triangles.reshape(-1, 3)
        # Indices and positions are checked later, where the mesh is built.
        is_valid = ((triangles >= 0) & (triangles < len(vertices))).all(axis=1)
        around = triangles[is_valid & np.isin(triangles, bad).any(axis=1)]
        a, b, c = vertices[around.T].astype(np.float64)
        np.add.at(sums, around, np.cross(b - a, c - a)[:, None])
    lengths = np.linalg.norm(sums[bad], axis=1, keepdims=True)
    normals = normals.copy()
    normals[bad] = np.where(lengths > 0, sums[bad] / np.where(lengths > 0, lengths, 1), (0, 1, 0))
    return normals


def _bad_rows(values: NDArray[Any], what: str, warn: Warn) -> Ints:
    with np.errstate(invalid="ignore"):
        if not values.size or (values.min() >= -LARGEST_VALUE and values.max() <= LARGEST_VALUE):
            return np.empty(0, np.intp)
        bad = np.flatnonzero(~(np.abs(values) <= LARGEST_VALUE).all(axis=1))
    where = counted(len(bad), "vertex", "vertices")
    warn(f"its {what} are not finite on {where}, and are replaced there.")
    return bad
