"""A bounding volume hierarchy over a mesh's triangles.

Triangles are sorted along a Morton curve and grouped in that order, so building is one sort. The
tree is wide and shallow, and a ray descends it a whole level at a time, because a NumPy call costs
about as much as testing a hundred boxes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from meshcore.geometry.rays import Points, RaySpace, Slabs, TriangleHit, with_ones

_LEAF_SIZE = 16  # triangles
_BRANCHES = 64
_TOP_SIZE = 1024  # the most boxes in the level that a ray starts at
_NEAREST_LEAVES = 32  # tested first; a hit among them rules out most of the others
_BLOCK = 16384  # triangles at a time, so that the temporaries stay in cache

_CELLS = 2**21  # along each axis of the Morton curve
# The bits of a number below 2**11, moved three apart.
_SPREAD = ((np.arange(2**11)[:, None] >> np.arange(11) & 1) << 3 * np.arange(11)).sum(axis=1)


class TriangleBvh:
    """It keeps `vertices` and `indices` without copying them, so they must never change."""

    def __init__(self, vertices: Points, indices: Ints) -> None:
        """`vertices` are (V, 3), and `indices` flat or (T, 3), with at least one triangle."""
        self._vertices, self._triangles = vertices, indices.reshape(-1, 3)
        axes = vertices.T.copy()
        order = _morton_order(axes, self._triangles)
        # The last triangle is repeated to fill the last leaf.
        order = np.pad(order, (0, -len(order) % _LEAF_SIZE), "edge").astype(np.uint32)
        self._leaves = order.reshape(-1, _LEAF_SIZE)

        low, high = _leaf_corners(axes, self._triangles, order)
        self._levels: list[Floats] = []  # from the top down, each (7, parents, _BRANCHES)
        while low.shape[1] > _TOP_SIZE:
            spare = (0, 0), (0, -low.shape[1] % _BRANCHES)
            rows = np.pad(boxes.from_corners(low, high), spare, constant_values=np.nan)
            self._levels.insert(0, with_ones(rows).reshape(7, -1, _BRANCHES))
            starts = np.arange(0, low.shape[1], _BRANCHES)
            low, high = np.minimum.reduceat(low, starts, 1), np.maximum.reduceat(high, starts, 1)
        self._top = with_ones(boxes.from_corners(low, high))
        self._reach = 6 * float(np.abs((low, high)).max())

    def nearest_hit(
        self, origin: Floats, direction: Floats, max_distance: float = math.inf
    ) -> TriangleHit | None:
        """Exactly what `rays.nearest_hit` gives."""
        leaves, entries = self._leaves_on(origin, direction, max_distance)
        if len(leaves) == 0:
            return None
        space = RaySpace(origin, direction)

        def nearest_in(some: Ints) -> TriangleHit | None:
            candidates = self._leaves.take(some, axis=0).ravel()
            return space.nearest(self._vertices, self._triangles, candidates, max_distance)

        if len(leaves) <= 2 * _NEAREST_LEAVES:
            return nearest_in(leaves)
        order = entries.argsort()
        leaves, entries = leaves.take(order), entries.take(order)
        best, first, count = None, 0, _NEAREST_LEAVES
        while first < len(leaves) and (best is None or entries[first] <= best.distance):
            hit = nearest_in(leaves[first : first + count])
            if hit and (not best or (hit.distance, hit.triangle) < (best.distance, best.triangle)):
                best = hit
            first, count = first + count, min(4 * count, _BLOCK // _LEAF_SIZE)
        return best

    def _leaves_on(
        self, origin: Floats, direction: Floats, max_distance: float
    ) -> tuple[Ints, Floats]:
        """The leaves whose boxes the ray enters, and where."""
        slabs = Slabs(origin, direction, max_distance, self._reach)
        is_entered, entries = slabs.test(self._top)
        (nodes,) = (kept,) = is_entered.nonzero()
        for level in self._levels:
            if len(nodes) == 0:
                break
            is_entered, entries = slabs.test(level.take(nodes, axis=1).reshape(7, -1))
            (kept,) = is_entered.nonzero()
            parents, children = np.divmod(kept, _BRANCHES)
            nodes = nodes.take(parents) * _BRANCHES + children
        return nodes, entries.take(kept)


def _morton_order(axes: Points, triangles: Ints) -> Ints:
    """The triangles' numbers, sorted by where their centres lie. `axes` is (3, V)."""
    low = axes.min(axis=1, keepdims=True).astype(np.float64)
    size = float((axes.max(axis=1, keepdims=True) - low).max()) or 1.0
    cells = ((axes - low) / size * ((_CELLS - 1) // 3)).astype(np.int32)  # thirds, to be summed
    codes: NDArray[np.int64] = np.zeros(len(triangles), np.int64)
    for first in range(0, len(triangles), _BLOCK):
        corners = np.array(triangles[first : first + _BLOCK].T, np.intp, order="C")
        for axis in range(3):
            a, b, c = cells[axis].take(corners)
            cell = a + b + c
            spread = _SPREAD.take(cell & 2047) | _SPREAD.take(cell >> 11) << 33
            codes[first : first + _BLOCK] |= spread << axis
    return codes.argsort()


def _leaf_corners(axes: Points, triangles: Ints, order: Ints) -> tuple[Floats, Floats]:
    """The (3, leaves) minima and maxima of each run of `_LEAF_SIZE` triangles in `order`."""
    low, high = np.empty((2, 3, len(order) // _LEAF_SIZE))
    for first in range(0, len(order), _BLOCK):
        corners = triangles.take(order[first : first + _BLOCK], axis=0).reshape(-1, 3 * _LEAF_SIZE)
        points = axes.take(np.array(corners.T, np.intp, order="C"), axis=1)
        leaves = slice(first // _LEAF_SIZE, (first + _BLOCK) // _LEAF_SIZE)
        low[:, leaves], high[:, leaves] = points.min(axis=1), points.max(axis=1)
    return low, high
