"""Rectangles in space, split and cropped many at a time, as in a shape grammar for facades.

The idea is from Müller et al., "Procedural Modeling of Buildings", 2006. Each step here works on
every building at once, so thousands cost no more Python than one.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Bools, Floats, Ints

Length = float | Floats  # metres: one for all panels, or one for each

_UP = np.array([0.0, 1.0, 0.0])
#: The outward normals of a box's walls, in the order that `Panels.walls` gives them.
WALL_NORMALS = np.array([(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)], np.float64)


@dataclass(frozen=True)
class Panels:
    """N upright rectangles, each in the space of the building that owns it."""

    owner: Ints
    #: Which of `WALL_NORMALS` it faces.
    side: Ints
    #: (N, 3): the lower left corner, as seen from outside.
    origin: Floats
    width: Floats
    height: Floats

    @classmethod
    def walls(cls, width: Floats, depth: Floats, bottom: Length, top: Length) -> "Panels":
        """The four walls of one box for each building, centred on its origin."""
        owner, side = np.divmod(np.arange(4 * len(width)), 4)
        sizes = np.stack((width, depth))
        along, across = sizes[side % 2, owner], sizes[1 - side % 2, owner]
        low, high = (np.broadcast_to(y, width.shape)[owner] for y in (bottom, top))
        walls = cls(owner, side, np.outer(low, _UP), along, high - low)
        return walls.shifted(right=-along / 2, out=across / 2)

    def __len__(self) -> int:
        return len(self.owner)

    def __getitem__(self, chosen: Bools | Ints) -> "Panels":
        fields = self.owner, self.side, self.origin, self.width, self.height
        return Panels(*(field[chosen] for field in fields))  # type: ignore[arg-type]

    def of(self, is_chosen: Bools) -> "Panels":
        """Those of some buildings, given one flag for each building."""
        return self[is_chosen[self.owner]]

    def shifted(self, right: Length = 0.0, up: Length = 0.0, out: Length = 0.0) -> "Panels":
        return replace(self, origin=self._points(right, up, out))

    def grown(self, sides: Length, ends: Length) -> "Panels":
        """By `sides` to the left and right, and `ends` above and below. Negative shrinks."""
        moved = self.shifted(-sides, -ends)
        return replace(moved, width=self.width + 2 * sides, height=self.height + 2 * ends)

    def band(self, bottom: Length, height: Length) -> "Panels":
        """A strip across each, starting `bottom` above its lower edge."""
        return replace(self.shifted(up=bottom), height=np.broadcast_to(height, len(self)))

    def middle(self, width: Length) -> "Panels":
        """An upright strip through the middle of each."""
        return self.grown((width - self.width) / 2, 0.0)

    def columns(self, about: Length) -> "Panels":
        """Each split into equal columns, as near to `about` wide as a whole number allows."""
        cells, number, count = self._repeated(self.width / about)
        return replace(cells.shifted(right=cells.width * number / count), width=cells.width / count)

    def rows(self, about: Length) -> "Panels":
        cells, number, count = self._repeated(self.height / about)
        return cells.band(cells.height * number / count, cells.height / count)

    def corners(self, lower_out: Length = 0.0, upper_out: Length = 0.0) -> Floats:
        """(N, 4, 3), anticlockwise from the lower left. Either edge may be pushed outward."""
        left, right = self._points(0.0, 0.0, lower_out), self._points(self.width, 0.0, lower_out)
        rise = self._points(0.0, self.height, upper_out) - left
        return np.stack((left, right, right + rise, left + rise), axis=1)

    def _points(self, right: Length, up: Length, out: Length) -> Floats:
        x, z = WALL_NORMALS[:, 0].take(self.side), WALL_NORMALS[:, 2].take(self.side)
        points = self.origin.copy()
        points[:, 0] += z * right + x * out
        points[:, 1] += up
        points[:, 2] += z * out - x * right
        return points

    def _repeated(self, counts: ArrayLike) -> tuple["Panels", Ints, Ints]:
        """The copies, each one's number among its siblings, and how many those are."""
        whole = np.maximum(np.rint(counts), 1).astype(np.intp)
        parent = np.arange(len(self)).repeat(whole)
        return (
            self[parent],
            np.arange(len(parent)) - (whole.cumsum() - whole)[parent],
            whole[parent],
        )
