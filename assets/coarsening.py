"""Coarser versions of a lofted surface, for levels of detail."""

from collections.abc import Sequence

import numpy as np

from .shapes import Floats, Surface

_SMALLEST_KEPT = 0.9  # A surface whose radius is under this many tolerances is left out.
_METRES_PER_COLOUR = 0.08  # How large an error a change from black to white counts as.


def coarsened(surface: Surface, tolerance: float, morphed: Sequence[Floats]) -> Surface | None:
    """Drop rings and sides while the shape stays within about `tolerance` metres. None if tiny.

    `morphed` holds its vertices' offsets under each morph target, whose shapes are kept too.
    """
    positions, sides = surface.positions, surface.sides
    if np.ptp(positions, axis=0).max() / 2 < _SMALLEST_KEPT * tolerance:
        return None
    # (rings, sides) vertex numbers. A pole is a ring that repeats one vertex.
    grid = np.arange(1 - sides, len(positions) + sides - 1).clip(0, len(positions) - 1)
    grid = grid.reshape(-1, sides)

    rings = np.hstack((positions, surface.colours * _METRES_PER_COLOUR, *morphed))[grid]
    kept_rings = np.array([*_needed_rings(rings, 0, len(grid) - 1, tolerance), len(grid) - 1])
    radius = np.linalg.norm(positions[grid] - positions[grid].mean(1, keepdims=True), axis=2).max()
    # A polygon of n sides falls short of its circle by about radius * (pi / n)^2 / 2.
    side_count = int(np.clip(np.ceil(np.pi * np.sqrt(radius / (2 * tolerance))), 4, sides))
    kept_sides = np.arange(side_count) * sides // side_count

    # Each dropped vertex collapses onto a kept one, and triangles with no area left are removed.
    to_ring = kept_rings[kept_rings.searchsorted(np.arange(len(grid)), "right") - 1]
    to_side = kept_sides[kept_sides.searchsorted(np.arange(sides), "right") - 1]
    target = np.empty(len(positions), np.int64)
    target[grid] = grid[np.ix_(to_ring, to_side)]
    triangles = target[surface.triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, renumbered = np.unique(triangles, return_inverse=True)
    return Surface(positions[used], surface.colours[used], renumbered.reshape(-1, 3), side_count)


def _needed_rings(rings: Floats, first: int, last: int, tolerance: float) -> list[int]:
    """Those from `first` up to `last`, by Douglas and Peucker's line simplification."""
    if last - first < 2:
        return [first]
    chord, offsets = rings[last] - rings[first], rings[first + 1 : last] - rings[first]
    along = (offsets * chord).sum(axis=2) / np.maximum((chord * chord).sum(axis=1), 1e-12)
    errors = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * chord, axis=2).max(axis=1)
    is_pole_to_pole = last - first == len(rings) - 1
    if errors.max() <= tolerance and not is_pole_to_pole:
        return [first]
    worst = first + 1 + int(errors.round(9).argmax())
    return _needed_rings(rings, first, worst, tolerance) + _needed_rings(
        rings, worst, last, tolerance
    )
