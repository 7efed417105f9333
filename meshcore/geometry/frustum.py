"""The six planes of a view, and the test of boxes against them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Bools, Floats, as_numbers, finite_array, frozen
from meshcore.geometry import boxes as box_rows
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.rounding import PLANE_SLACK

PLANE_NAMES = ("left", "right", "bottom", "top", "near", "far")

# Each plane is clip w plus or minus one clip coordinate (Gribb and Hartmann, 2001).
_CLIP_PLANES = np.array(
    [[1, 0, 0, 1], [-1, 0, 0, 1], [0, 1, 0, 1], [0, -1, 0, 1], [0, 0, 1, 1], [0, 0, -1, 1]], float
)
_OPEN_PLANE = (0.0, 0.0, 0.0, 1e30)  # everything is far inside it
_BLOCK = 8192  # boxes per product, so that the temporaries stay in cache


class Frustum:
    """A view volume: perspective or orthographic, with a finite or infinite far plane.

    The test is conservative. A box with a point in view always passes, and a box wholly behind one
    plane never does; a box just past a corner may pass although it is out of view.
    """

    __slots__ = ("planes", "weights")

    def __init__(self, planes: Floats) -> None:
        """Use `from_matrix`."""
        #: (6, 4), in the order of `PLANE_NAMES`: `n . p + d` is metres inside, with unit `n`.
        self.planes = frozen(planes)
        normals, offsets = planes[:, :3], planes[:, 3:]
        #: (6, 7): times a box's (centre, half size, 1), how far inside its deepest corner is.
        self.weights = frozen(
            np.concatenate(
                (normals, np.abs(normals), offsets + PLANE_SLACK * np.abs(offsets)), axis=1
            )
        )

    @classmethod
    def from_matrix(cls, view_projection: ArrayLike) -> Frustum:
        """From `view @ projection`, for row vectors and clip depth -1 to 1.

        Matrices with depth 0 to 1, reversed or not, are safe too: one depth plane is then looser.
        """
        matrix = finite_array(view_projection, "view_projection", (4, 4))
        planes = _CLIP_PLANES @ matrix.T
        lengths = np.sqrt((planes[:, :3] ** 2).sum(axis=1))
        # A far plane at or near infinity cancels to a normal of pure rounding noise.
        with np.errstate(over="ignore"):
            is_single = (matrix.astype(np.float32) == matrix).all()
        noise = 8 * np.finfo(np.float32 if is_single else np.float64).eps
        is_open = lengths <= noise * np.abs(matrix[:3, 3]).max()
        planes[is_open], lengths[is_open] = _OPEN_PLANE, 1.0
        return cls(planes / lengths[:, None])

    def without_sides(self) -> Frustum:
        """Only the near and far planes, for things whose size on screen is unknown."""
        planes = self.planes.copy()
        planes[:4] = _OPEN_PLANE
        return Frustum(planes)

    def intersects(self, box: Bounds) -> bool:
        if not isinstance(box, Bounds):
            raise TypeError(f"box must be a Bounds, not {type(box).__name__}")
        return not box.is_empty and bool(self.intersects_many([box.min], [box.max])[0])

    def intersects_many(self, mins: ArrayLike, maxs: ArrayLike) -> Bools:
        """(N,): `intersects` for N boxes given by their (N, 3) corners.

        A box with an infinite or NaN coordinate is kept, since nothing proves it out of view.
        """
        low, high = as_numbers(mins, "mins"), as_numbers(maxs, "maxs")
        if low.size == 0 and high.size == 0:
            return np.zeros(0, bool)
        if low.ndim != 2 or low.shape[1] != 3 or low.shape != high.shape:
            raise ValueError(f"mins and maxs must both be (N, 3), not {low.shape} and {high.shape}")
        result = np.empty(len(low), bool)
        for first in range(0, len(low), _BLOCK):
            block = slice(first, first + _BLOCK)
            lows, highs = (np.array(side[block].T, np.float64, order="C") for side in (low, high))
            with np.errstate(invalid="ignore", over="ignore"):
                rows = box_rows.from_corners(lows, highs)
                rows[3:] += PLANE_SLACK * np.abs(rows[:3])
                is_outside = (self.depths(rows) < 0).any(axis=0)
            result[block] = ~(is_outside | (lows > highs).any(axis=0))
        return result

    def depths(self, boxes: Floats) -> Floats:
        """(..., 6, N): metres by which the deepest corner of each box row is inside each plane."""
        depths = self.weights[:, :6] @ boxes
        depths += self.weights[:, 6:]
        return depths

    def touches(self, boxes: Floats) -> Bools:
        """(..., N): `intersects` for box rows."""
        touching: Bools = np.minimum.reduce(self.depths(boxes), axis=-2) >= 0
        return touching

    def encloses(self, boxes: Floats) -> Bools:
        """(N,): which of (6, N) box rows lie wholly inside."""
        return self.touches(boxes * np.array([1, 1, 1, -1, -1, -1])[:, None])
