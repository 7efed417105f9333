"""The checks that all geometry passes, whether it comes from a program or a file.

Each returns a private copy in the GPU's format, or raises an `UpdateError` that names the fault.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import Floats32, as_numbers, frozen
from meshcore.kernels.points import copy_indices
from meshcore.mesh.attributes import BUILT_IN_WIDTHS, CUSTOM_WIDTHS
from meshcore.mesh.results import UpdateError, UpdateResult

Topology = Literal["triangles", "lines", "points"]
CORNER_COUNTS: dict[Topology, int] = {"triangles": 3, "lines": 2, "points": 1}

# Looked up once: reading an enum's member costs as much as checking a shape.
_INVALID_SHAPE = UpdateResult.INVALID_SHAPE


def shaped_vertices(vertices: ArrayLike) -> NDArray[Any]:
    """One or more rows of three numbers, not yet copied."""
    array = _numbers(vertices, "vertices", _INVALID_SHAPE)
    if array.size == 0:
        raise UpdateError(UpdateResult.EMPTY_VERTICES, "there are no vertices")
    if array.ndim != 2 or array.shape[1] != 3:
        message = f"vertices must have shape (N, 3), not {array.shape}"
        raise UpdateError(UpdateResult.INVALID_SHAPE, message)
    return array


def shaped_indices(indices: ArrayLike | None, topology: Topology) -> NDArray[Any]:
    """A flat array of whole triangles, lines or points, not yet copied."""
    array = _numbers(() if indices is None else indices, "indices", _INVALID_SHAPE)
    corners, size = CORNER_COUNTS[topology], array.size
    if size == 0:
        raise UpdateError(UpdateResult.INVALID_TRIANGLE_COUNT, "there are no indices")
    if size % corners:
        message = f"{topology} need a multiple of {corners} indices, but there are {size}"
        raise UpdateError(UpdateResult.INVALID_TRIANGLE_COUNT, message)
    if array.ndim == 1:
        return array
    if array.ndim != 2 or array.shape[1] != corners:
        message = f"indices must be flat or have shape (N, {corners}), not {array.shape}"
        raise UpdateError(UpdateResult.INVALID_SHAPE, message)
    return array.ravel()


def require_whole_lines(vertex_count: int, topology: Topology) -> None:
    """For a mesh without indices."""
    if topology == "lines" and vertex_count % 2:
        message = f"lines without indices need pairs of vertices, but there are {vertex_count}"
        raise UpdateError(UpdateResult.INVALID_TRIANGLE_COUNT, message)


def float32_copy(array: NDArray[Any]) -> Floats32:
    """Values too large for float32 become infinite, for the finiteness check to find."""
    if array.dtype == np.float32:
        return array.copy()
    with np.errstate(over="ignore"):
        return array.astype(np.float32, order="C")


def non_finite_vertex(given: NDArray[Any], copy: Floats32, first_vertex: int = 0) -> UpdateError:
    """The error for vertices whose extremes turned out not to be finite."""
    row = int(np.argmin(np.isfinite(copy).all(axis=1)))
    fault = "overflows float32" if np.isfinite(given[row]).all() else "is not finite"
    message = f"vertex {first_vertex + row} {fault}: {given[row].tolist()}"
    return UpdateError(UpdateResult.NON_FINITE_VERTEX, message, first_vertex + row)


def checked_indices(indices: NDArray[Any], vertex_count: int) -> tuple[NDArray[np.uint32], int]:
    """A uint32 copy of flat indices, and the largest of them."""
    if indices.dtype.kind == "f":
        is_whole = indices == np.floor(indices)
        if not is_whole.all():
            position = int(np.argmin(is_whole))
            message = f"index {indices[position]} at position {position} is not a whole number"
            raise UpdateError(UpdateResult.NON_INTEGER_INDEX, message, position)
        if indices.min() < 0 or float(indices.max()) >= vertex_count:
            raise index_out_of_range(indices.astype(np.float64), vertex_count)
        indices = indices.astype(np.uint32)
    copy, largest = copy_indices(indices)
    if largest >= vertex_count:
        raise index_out_of_range(indices, vertex_count)
    return copy, largest


def index_out_of_range(indices: NDArray[Any], vertex_count: int) -> UpdateError:
    position = int(np.argmax((indices < 0) | (indices >= vertex_count)))
    message = (
        f"index {indices[position]} at position {position} is out of range: "
        f"the vertices are numbered 0 to {vertex_count - 1}"
    )
    return UpdateError(UpdateResult.INDEX_OUT_OF_RANGE, message, position)


def checked_attribute(name: str, values: ArrayLike, count: int, first_vertex: int = 0) -> Floats32:
    """A float32 copy, (count, width). Colours in uint8 run from 0 to 255."""
    array = _numbers(values, name, UpdateResult.INVALID_ATTRIBUTE)
    widths = BUILT_IN_WIDTHS.get(name, CUSTOM_WIDTHS)
    shapes = [(count, width) for width in widths]
    if 1 in widths and array.shape == (count,):
        array = array[:, None]
    if array.shape not in shapes:
        expected = (
            f"({count},) or ({count}, 1 to 4)" if 1 in widths else " or ".join(map(str, shapes))
        )
        message = f"{name} must have one row per vertex, {expected}, not {array.shape}"
        raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message)
    copy = float32_copy(array)
    if name == "colors" and array.dtype == np.uint8:
        copy /= 255
    if not (np.isfinite(copy.min()) and np.isfinite(copy.max())):
        row = int(np.argmin(np.isfinite(copy).all(axis=1)))
        message = f"{name} of vertex {first_vertex + row} is not finite: {array[row].tolist()}"
        raise UpdateError(UpdateResult.INVALID_ATTRIBUTE, message, first_vertex + row)
    return frozen(copy)


def _numbers(values: ArrayLike, name: str, result: UpdateResult) -> NDArray[Any]:
    if type(values) is np.ndarray and values.dtype.kind in "fiu":
        return values
    try:
        return as_numbers(values, name)
    except ValueError as cause:
        raise UpdateError(result, str(cause)) from None
