"""Checking that numbers survive being stored as float32."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.errors import ModelError

FLOAT32_MAX = float(np.finfo(np.float32).max)


def are_finite(values: NDArray[Any]) -> bool:
    """Whether they would all be finite in float32."""
    return not values.size or bool(values.min() >= -FLOAT32_MAX and values.max() <= FLOAT32_MAX)


def check_finite_vertices(vertices: NDArray[Any]) -> None:
    if not are_finite(vertices):
        row = int((np.abs(vertices) <= FLOAT32_MAX).all(axis=1).argmin())
        raise ModelError(f"vertex {row} is not finite: {vertices[row].tolist()}")
