"""Noticing vertices so far from the origin that float32 visibly moves them."""

import inspect
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32

_ROUNDOFF = 2.0**-24
# Rounding shows once it is about a pixel of a mesh that fills the screen, or, on a detailed
# surface, a twentieth of the distance between neighbouring vertices.
_SHARE_OF_SIZE = 1e-3
_SHARE_OF_SPACING = 0.05
# In metres: a mesh that is a single point has no size to compare with, and less than the second
# is invisible in a mesh of any size.
_VISIBLE_FOR_A_POINT = 1e-3
_NEVER_VISIBLE = 1e-6


def warn_if_rounding_shows(
    given: NDArray[Any], copy: Floats32, corners: Floats, vertex_count: int
) -> None:
    """`copy` is `given` in float32. `corners`, (2, 3), and `vertex_count` are the whole mesh's."""
    (x0, y0, z0), (x1, y1, z1) = corners.tolist()
    share = min(_SHARE_OF_SIZE, _SHARE_OF_SPACING / math.sqrt(vertex_count))
    reach, size = max(-x0, -y0, -z0, x1, y1, z1), max(x1 - x0, y1 - y0, z1 - z0)
    if _ROUNDOFF * reach <= max(share * size, _NEVER_VISIBLE):
        return
    exact = given.astype(np.float64)
    size = max(size, float(np.ptp(exact, axis=0).max()))  # the copy may have collapsed
    visible = max(share * size, _NEVER_VISIBLE) if size else _VISIBLE_FOR_A_POINT
    if np.abs(exact - copy).max() > visible:
        # The step is a power of two, so a mesh that changes each frame repeats one message, and
        # Python shows it once.
        step = math.ldexp(1.0, math.frexp(reach)[1] - 24)
        warnings.warn(
            f"these vertices are so far from the origin that float32 rounds them to steps of "
            f"{step:.2g}, which visibly distorts the mesh. Subtract a point near its centre from "
            "the vertices and put that point in the object's transform, which keeps float64",
            stacklevel=_depth_of_caller(),
        )


def _depth_of_caller() -> int:
    """The `stacklevel` of the nearest code outside meshcore."""
    depth, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("meshcore."):
        depth, frame = depth + 1, frame.f_back
    return depth
