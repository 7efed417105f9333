"""The seven primitive modes, as plain triangles, lines and points (section 3.7.2.1)."""

import numpy as np

from meshcore.arrays import Ints
from meshcore.mesh.validation import Topology

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)


def unrolled(mode: int, indices: Ints) -> tuple[Topology, Ints]:
    """A strip, loop or fan that is too short for one element gives no indices."""
    if mode == POINTS:
        return "points", indices
    if mode == LINES:
        return "lines", indices
    if mode == LINE_LOOP:
        return "lines", np.column_stack((indices, np.roll(indices, -1))).ravel()
    if mode == LINE_STRIP:
        return "lines", np.column_stack((indices[:-1], indices[1:])).ravel()
    if mode == TRIANGLES:
        return "triangles", indices
    corners = np.column_stack((indices[:-2], indices[1:-1], indices[2:]))
    if mode == TRIANGLE_FAN:
        corners[:, 0] = indices[:1]
    else:
        corners[1::2, 1:] = corners[1::2, :0:-1]  # every other triangle is wound the other way
    return "triangles", corners.ravel()
