"""Affine transforms: (4, 4), row vectors, translation in row 3."""

import math
import struct
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import LARGEST, Floats, as_numbers, finite_array, frozen
from meshcore.kernels.boxes import are_affine
from meshcore.kernels.quaternions import rotation_rows

IDENTITY = frozen(np.eye(4))

# Inverting or multiplying float32 matrices leaves about this much noise in the last column.
_LAST_COLUMN_TOLERANCE = 1e-6
_BLOCK = 4096
_unpack_matrix = struct.Struct("16d").unpack


def checked_transform(matrix: ArrayLike, name: str = "transform") -> Floats:
    """A float64 copy of one affine matrix."""
    array = np.array(as_numbers(matrix, name), np.float64)
    if array.shape != (4, 4):
        raise ValueError(f"{name} must have shape (4, 4), not {array.shape}")
    if not is_plainly_affine(array.tobytes()):
        _require_affine(array, name)
        array[:, 3] = IDENTITY[3]
    return array


def is_plainly_affine(matrix: bytes) -> bool:
    """A quick test of 16 float64 entries, which the usual matrix passes and no bad one does."""
    entries = _unpack_matrix(matrix)
    return entries[3::4] == (0.0, 0.0, 0.0, 1.0) and math.hypot(*entries) <= LARGEST


def checked_transforms(matrices: ArrayLike, name: str = "transforms") -> NDArray[Any]:
    """`matrices` as (N, 4, 4) affine floats, uncopied where possible: the caller stores a copy."""
    array = as_numbers(matrices, name)
    if array.shape == (0,):
        return np.empty((0, 4, 4))
    if array.ndim != 3 or array.shape[1:] != (4, 4):
        raise ValueError(f"{name} must have shape (N, 4, 4), not {array.shape}")
    stack = np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)
    if not are_affine(stack, _LAST_COLUMN_TOLERANCE):  # then look for the one to name
        for first in range(0, len(stack), _BLOCK):
            if not are_affine(block := stack[first : first + _BLOCK], _LAST_COLUMN_TOLERANCE):
                for index, matrix in enumerate(block.astype(np.float64), first):
                    _require_affine(matrix, f"{name}[{index}]")
    return stack


def _require_affine(matrix: Floats, name: str) -> None:
    if not np.abs(matrix).max() <= LARGEST:
        row, column = np.argwhere(~(np.abs(matrix) <= LARGEST))[0]
        raise ValueError(
            f"{name} must be finite and below {LARGEST:g}, "
            f"but row {row}, column {column} is {matrix[row, column]}"
        )
    last_column = matrix[:, 3].tolist()
    x, y, z, w = last_column
    if max(abs(x), abs(y), abs(z), abs(w - 1.0)) > _LAST_COLUMN_TOLERANCE:
        raise ValueError(
            f"the last column of {name} must be (0, 0, 0, 1), not {tuple(last_column)}. "
            "Translation goes in row 3: if yours is in column 3, transpose the matrix"
        )


def compose(
    translation: ArrayLike = (0, 0, 0),
    rotation: ArrayLike = (0, 0, 0, 1),
    scale: ArrayLike = (1, 1, 1),
) -> Floats:
    """The matrix that scales, then turns by an XYZW quaternion, then moves.

    The arguments are (..., 3), (..., 4) and (..., 3). Leading axes broadcast: the result is (...,
    4, 4).
    """
    moves, turns, scales = (np.asarray(a, np.float64) for a in (translation, rotation, scale))
    if (widths := [a.shape[-1:] for a in (moves, turns, scales)]) != [(3,), (4,), (3,)]:
        if scales.ndim == 0 or scales.shape[-1] == 1:
            return compose(moves, turns, scales * np.ones(3))
        raise ValueError(f"translation, rotation and scale need 3, 4 and 3 numbers, not {widths}")
    shape = np.broadcast_shapes(moves.shape[:-1], turns.shape[:-1], scales.shape[:-1])
    matrices = np.zeros((*shape, 4, 4))
    linear = matrices[..., :3, :3]
    turns = np.broadcast_to(turns, (*shape, 4))
    rotation_rows(np.moveaxis(turns, -1, 0), np.moveaxis(linear, (-2, -1), (0, 1)))
    linear *= scales[..., None]
    matrices[..., 3, :3] = moves
    matrices[..., 3, 3] = 1.0
    return matrices


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats] | None:
    """The translation, rotation and scale for `compose`, or None if it shears or flattens."""
    linear = matrix[:3, :3]
    scale = np.linalg.norm(linear, axis=1)
    if scale.min() == 0:
        return None
    if np.linalg.det(linear) < 0:
        scale[0] = -scale[0]
    turn = linear / scale[:, None]
    if np.abs(turn @ turn.T - np.eye(3)).max() > 1e-6:
        return None
    # This is four times the quaternion's outer product with itself; its largest row is the
    # best-conditioned multiple of the quaternion (Shepperd, 1978).
    trace = np.trace(turn)
    outer = np.empty((4, 4))
    outer[:3, :3] = turn + turn.T + (1 - trace) * np.eye(3)
    outer[3, :3] = outer[:3, 3] = (turn - turn.T)[(1, 2, 0), (2, 0, 1)]
    outer[3, 3] = 1 + trace
    row = outer[np.argmax(outer.diagonal())]
    return matrix[3, :3].copy(), row / np.linalg.norm(row), scale


def unit_quaternion(values: ArrayLike, name: str = "rotation") -> Floats:
    quaternion = finite_array(values, name, (4,))
    length = np.linalg.norm(quaternion)
    if length == 0:
        raise ValueError(f"{name} is all zeros; the XYZW quaternion for no turn is (0, 0, 0, 1)")
    return quaternion / length


def transform_points(points: Floats, matrices: Floats) -> Floats:
    """`points` (..., N, 3) through `matrices` (..., 4, 4)."""
    return points @ matrices[..., :3, :3] + matrices[..., 3:, :3]
