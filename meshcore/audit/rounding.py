"""Proven bounds as short numbers to type, never smaller than what was proven."""

import math

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.results import Point
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.rounding import ENGINE_ROUNDING, GPU_ROUNDING

_DIGITS = 4
# A box that is a single point at the origin has no size to take its decimal places from.
_SIZE_OF_A_POINT = 1e-6


class Grid:
    """The decimal places that suit a box: four significant digits of its diagonal."""

    def __init__(self, box: Bounds) -> None:
        magnitude = float(np.abs((box.min, box.max)).max())
        self._margin = ENGINE_ROUNDING * box.diagonal + GPU_ROUNDING * magnitude or _SIZE_OF_A_POINT
        self._places = _DIGITS - 1 - math.floor(math.log10(max(box.diagonal, self._margin)))

    def nearest(self, values: Floats) -> Point:
        # Adding zero turns -0.0 into 0.0.
        return tuple(round(value, self._places) + 0.0 for value in values.tolist())

    def above(self, values: Floats) -> Point:
        """Higher than `values` by at least what an engine's arithmetic can add."""
        step = 10.0**-self._places
        return self.nearest(np.ceil((values + self._margin) / step) * step)

    def below(self, values: Floats) -> Point:
        return self.nearest(-np.array(self.above(-values)))


def outward(box: Bounds) -> tuple[Point, Point]:
    grid = Grid(box)
    return grid.below(box.min), grid.above(box.max)


def commas(numbers: Point, suffix: str = "") -> str:
    """The numbers as the arguments of a call in an engine's language."""
    return ", ".join(f"{number!r}{suffix}" for number in numbers)
