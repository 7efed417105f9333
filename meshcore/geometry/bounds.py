"""The axis-aligned box that everything is culled by."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.arrays import Floats, as_numbers, finite_array, frozen, per_axis_lengths
from meshcore.geometry.rounding import BOUNDS_ROUNDING
from meshcore.geometry.transforms import checked_transform
from meshcore.kernels.points import extremes

_CORNER_BITS = (np.arange(8)[:, None] >> np.arange(3) & 1).astype(bool)


class Bounds:
    """An immutable axis-aligned box, and the sphere around it. Faces count as inside."""

    __slots__ = ("_corners",)

    def __init__(self, min: ArrayLike, max: ArrayLike) -> None:
        low, high = finite_array(min, "min", (3,)), finite_array(max, "max", (3,))
        if (low > high).any():
            raise ValueError(f"min {low.tolist()} is above max {high.tolist()}")
        self._corners = frozen(np.array((low, high)))

    @staticmethod
    def _unchecked(corners: NDArray[Any]) -> Bounds:
        """From a (2, 3) minimum and maximum that meshcore computed itself. Never a subclass."""
        box = object.__new__(Bounds)
        box._corners = frozen(corners.astype(np.float64))
        return box

    @classmethod
    def empty(cls) -> Bounds:
        """The box of no points. It contains nothing, and a union with it changes nothing."""
        return cls._unchecked(np.array([[np.inf] * 3, [-np.inf] * 3]))

    @classmethod
    def from_vertices(cls, vertices: ArrayLike) -> Bounds:
        """The smallest box around (N, 3) points. A non-finite one is an error, never skipped."""
        points = as_numbers(vertices, "vertices")
        if points.size == 0:
            return cls.empty()
        if points.ndim != 2 or points.shape[1] != 3:
            raise ValueError(f"vertices must have shape (N, 3), not {points.shape}")
        corners = extremes(points)
        if not np.isfinite(corners).all():
            row = int(np.argmin(np.isfinite(points).all(axis=1)))
            raise ValueError(f"vertex {row} is not finite: {points[row].tolist()}")
        return cls._unchecked(corners)

    @property
    def min(self) -> Floats:
        """(3,): the lowest corner. Infinite if the box is empty."""
        return self._corners[0, :]

    @property
    def max(self) -> Floats:
        """(3,): the highest corner. Minus infinity if the box is empty."""
        return self._corners[1, :]

    @property
    def is_empty(self) -> bool:
        """Whether it holds no point. A box around a single point is not empty."""
        return bool(self._corners[0, 0] > self._corners[1, 0])

    @property
    def center(self) -> Floats:
        """(3,): the middle of the box and of its sphere; the origin if empty."""
        return frozen(np.zeros(3) if self.is_empty else self.min / 2 + self.max / 2)

    @property
    def size(self) -> Floats:
        """(3,): the length along each axis; zeros if empty."""
        return frozen(np.maximum(self.max - self.min, 0.0))

    @property
    def diagonal(self) -> float:
        """The distance from `min` to `max`; 0 if empty."""
        return float(np.linalg.norm(self.size))

    @property
    def radius(self) -> float:
        """The radius of the sphere about `center` that holds the box."""
        if self.is_empty:
            return 0.0
        reach = np.abs(self._corners - self.center).max(axis=0)
        return float(np.linalg.norm(reach) * (1 + BOUNDS_ROUNDING))

    def corners(self) -> Floats:
        """(8, 3), where bit `axis` of a row's index picks the maximum; (0, 3) if empty."""
        return frozen(
            np.empty((0, 3)) if self.is_empty else np.where(_CORNER_BITS, self.max, self.min)
        )

    def contains(self, point: ArrayLike) -> bool:
        """Whether one point, or every one of (N, 3) points, is inside."""
        points = as_numbers(point, "point")
        if points.shape[-1:] != (3,):
            raise ValueError(f"point must have shape (3,) or (N, 3), not {points.shape}")
        return bool(((points >= self.min) & (points <= self.max)).all())

    def overshoot(self, other: Bounds) -> float:
        """How far `other` sticks out past the worst face; 0 if it is inside."""
        if other.is_empty:
            return 0.0
        return float(np.max((self.min - other.min, other.max - self.max), initial=0.0))

    def union(self, other: Bounds) -> Bounds:
        """The smallest box around both."""
        low, high = np.minimum(self.min, other.min), np.maximum(self.max, other.max)
        return self._unchecked(np.array((low, high)))

    def padded(self, padding: ArrayLike) -> Bounds:
        """Each face moved outward, by one length or by one per axis."""
        lengths = per_axis_lengths(padding, "padding")
        return self._unchecked(np.array((self.min - lengths, self.max + lengths)))

    def transformed(self, matrix: ArrayLike) -> Bounds:
        """The box around this one after a (4, 4) affine transform, which may mirror or shear.

        Arvo, "Transforming Axis-Aligned Bounding Boxes", Graphics Gems, 1990.
        """
        affine = checked_transform(matrix, "matrix")
        if self.is_empty:
            return self
        terms = self._corners[:, :, None] * affine[:3, :3]
        move = affine[3, :3]
        slack = BOUNDS_ROUNDING * (np.abs(terms).max(axis=0).sum(axis=0) + np.abs(move))
        low, high = terms.min(axis=0).sum(axis=0), terms.max(axis=0).sum(axis=0)
        return self._unchecked(np.array((low + move - slack, high + move + slack)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bounds) and self._corners.tolist() == other._corners.tolist()

    def __hash__(self) -> int:
        return hash(tuple(self._corners.flat))

    def __reduce__(self) -> tuple[Any, ...]:
        return Bounds._unchecked, (np.array(self._corners),)

    def __repr__(self) -> str:
        if self.is_empty:
            return "Bounds.empty()"
        return f"Bounds(min={tuple(self.min.tolist())}, max={tuple(self.max.tolist())})"


def bounds_from_corners(corners: Floats) -> Bounds:
    """From a read-only (2, 3) float64 minimum and maximum, which is neither checked nor copied."""
    box = object.__new__(Bounds)
    box._corners = corners
    return box


def corners_of(box: Bounds) -> Floats:
    """The read-only (2, 3) minimum and maximum, not copied."""
    return box._corners
