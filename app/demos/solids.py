"""Small coloured solids, and the ways to place and join them. Metres, Y up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from meshcore import DynamicMesh, Material
from meshcore.arrays import Floats, Ints

#: Shows a mesh's vertex colours as they are, and skips the backs of its triangles.
PAINTED = Material((1, 1, 1), double_sided=False)


@dataclass(frozen=True)
class Solid:
    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3), anticlockwise from outside
    colors: Floats  # (V, 3), linear

    def moved(self, x: float, y: float, z: float) -> "Solid":
        return replace(self, vertices=self.vertices + (x, y, z))

    def turned(self, degrees: float, axis: int = 1) -> "Solid":
        """About X, Y or Z, which are axes 0, 1 and 2."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        matrix, plane = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
        matrix[np.ix_(plane, plane)] = (cos, sin), (-sin, cos)
        return replace(self, vertices=self.vertices @ matrix)

    def shaded(self, bottom: float, top: float) -> "Solid":
        """With its colours multiplied by a factor that runs from `bottom` up to `top`."""
        heights = self.vertices[:, 1]
        factors = np.interp(heights, (heights.min(), heights.max()), (bottom, top))
        return replace(self, colors=self.colors * factors[:, None])

    def mesh(self) -> DynamicMesh:
        return DynamicMesh(self.vertices, self.triangles, colors=self.colors)


def linear(*codes: int) -> Floats:
    """Linear RGB from sRGB written as 0xRRGGBB: (3,) for one colour, and (N, 3) for several."""
    encoded = (np.array(codes)[:, None] >> (16, 8, 0) & 255) / 255
    curve = ((encoded + 0.055) / 1.055) ** 2.4
    colors: Floats = np.where(encoded < 0.04045, encoded / 12.92, curve).squeeze()
    return colors


def joined(*solids: Solid) -> Solid:
    starts = np.cumsum([0, *(len(solid.vertices) for solid in solids)])
    return Solid(
        np.concatenate([solid.vertices for solid in solids]),
        np.concatenate([solid.triangles + starts[n] for n, solid in enumerate(solids)]),
        np.concatenate([solid.colors for solid in solids]),
    )


def quads(corners: ArrayLike, colors: ArrayLike) -> Solid:
    """(..., 4, 3) corners, anticlockwise. `colors` is one for all, or one for each quad."""
    vertices = np.reshape(corners, (-1, 3)).astype(np.float64)
    each = np.broadcast_to(colors, (len(vertices) // 4, 3))
    return Solid(vertices, quad_triangles(len(each)), each.repeat(4, axis=0))


def quad_triangles(count: int) -> Ints:
    """(2 * count, 3), for quads that each have four vertices of their own."""
    return (4 * np.arange(count)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)


def lathe(profile: Sequence[tuple[float, float]], sides: int, colors: ArrayLike) -> Solid:
    """Turn (radius, height) points about Y. List them upward, with radius 0 to close an end.

    `colors` is one for all, or one for each point. One side faces -Z squarely.
    """
    radii, heights = np.array(profile, np.float64).T[..., None]
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides + np.pi
    rings = np.stack(
        np.broadcast_arrays(radii * np.sin(angles), heights, radii * np.cos(angles)), 2
    )
    # A ring of radius 0 keeps only its first vertex, so half of its triangles collapse.
    grid = np.arange(len(profile))[:, None] * sides + np.arange(sides) * (radii > 0)
    turned = np.roll(grid, -1, axis=1)
    corners = grid[:-1], turned[:-1], turned[1:], grid[:-1], turned[1:], grid[1:]
    triangles = np.stack(corners, axis=-1).reshape(-1, 3)
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, renumbered = np.unique(triangles, return_inverse=True)
    ring_colors = np.broadcast_to(colors, (len(profile), 3))
    return Solid(rings.reshape(-1, 3)[used], renumbered.reshape(-1, 3), ring_colors[used // sides])


def box(width: float, height: float, depth: float, color: ArrayLike, taper: float = 0.0) -> Solid:
    """Standing on the origin, with no underside. Its top is `taper` metres shorter along Z."""
    square = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) / 2
    low, high = square * (width, 0, depth), square * (width, 0, depth - taper) + (0, height, 0)
    sides = [(n, (n + 1) % 4, (n + 1) % 4 + 4, n + 4) for n in range(4)]
    triangles = np.array([*sides, (4, 5, 6, 7)])[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
    return Solid(np.vstack((low, high)), triangles, np.tile(color, (8, 1)))
