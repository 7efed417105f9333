"""Smooth closed surfaces, lofted through elliptical rings. Metres, Y up, facing +Z."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]


class Ring(NamedTuple):
    """One cross-section of a loft. The first and last have no size: they are its poles."""

    centre: Point
    width: float
    depth: float
    colour: str


@dataclass(frozen=True)
class Surface:
    positions: Floats  # (V, 3)
    colours: Floats  # (V, 3), linear light
    triangles: NDArray[np.int64]  # (T, 3), anticlockwise from outside
    sides: int  # Vertices go ring by ring, this many to each, between the two poles.

    def mirrored(self) -> "Surface":
        """The same surface on the other side of x = 0."""
        return replace(
            self, positions=self.positions * (-1, 1, 1), triangles=self.triangles[:, ::-1]
        )

    def painted(self, where: NDArray[np.bool_], colour: str) -> "Surface":
        return replace(self, colours=np.where(where[:, None], linear(colour), self.colours))


def linear(colour: str) -> Floats:
    """An sRGB colour written as `#rrggbb`, in linear light as glTF wants it."""
    encoded = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.asarray(
        np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    )


def unit(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors, dtype=np.float64)
    return np.asarray(array / np.linalg.norm(array, axis=-1, keepdims=True))


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    fraction = np.clip((values - start) / (end - start), 0, 1)
    return fraction * fraction * (3 - 2 * fraction)


def smooth_normals(positions: Floats, triangles: NDArray[np.int64]) -> Floats:
    """Area-weighted vertex normals."""
    a, b, c = positions[triangles.T]
    sums = np.zeros_like(positions)
    np.add.at(sums, triangles, np.cross(b - a, c - a)[:, None])
    return unit(sums)


def loft(
    rings: Sequence[Ring],
    sides: int | Sequence[float],
    axis: Point | None = None,
    across: Point = (1, 0, 0),
) -> Surface:
    """Skin `rings`, whose widths are measured along `across`.

    `sides` is a count, or angles in degrees from `across`. Rings are square to `axis`, or
    without one they follow the path through their centres.
    """
    angles = np.radians(np.arange(sides) * 360 / sides if isinstance(sides, int) else sides)
    centres = np.array([ring.centre for ring in rings], dtype=np.float64)
    ahead = unit(np.gradient(centres, axis=0) if axis is None else [axis] * len(rings))
    deep = unit(np.cross(ahead, across))
    wide = np.cross(deep, ahead)

    loops = [
        centres[i]
        + np.outer(np.cos(angles), wide[i] * rings[i].width)
        + np.outer(np.sin(angles), deep[i] * rings[i].depth)
        for i in range(1, len(rings) - 1)
    ]
    loops = [centres[:1], *loops, centres[-1:]]
    colours = np.repeat([linear(ring.colour) for ring in rings], list(map(len, loops)), axis=0)

    # A pole is a ring that repeats one vertex, so half of its triangles collapse and are dropped.
    grid = np.arange(len(rings) * len(angles)).reshape(len(rings), -1) - len(angles) + 1
    grid = grid.clip(0, len(colours) - 1)
    turned = np.roll(grid, -1, axis=1)
    corners = [grid[:-1], turned[:-1], turned[1:], grid[:-1], turned[1:], grid[1:]]
    triangles = np.stack(corners, axis=-1).reshape(-1, 3)
    proper = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    return Surface(np.concatenate(loops), colours, triangles[proper], len(angles))


def spindle(
    start: Point,
    end: Point,
    profile: Sequence[tuple[float, float, str]],
    sides: int,
    flatten: float = 1.0,
    across: Point = (1, 0, 0),
) -> Surface:
    """A straight loft. `profile` rows are (fraction of the way, radius, colour)."""
    span = np.subtract(end, start)
    rings = [
        Ring(tuple(start + span * fraction), radius, radius * flatten, colour)
        for fraction, radius, colour in profile
    ]
    return loft(rings, sides, axis=tuple(span), across=across)


def ellipsoid(
    centre: Point, radii: Point, colour: str, sides: int, axis: Point = (0, 0, 1)
) -> Surface:
    """An ellipsoid whose third radius lies along `axis`."""
    rings = [
        Ring(
            tuple(centre - unit(axis) * radii[2] * np.cos(latitude)),
            radii[0] * np.sin(latitude),
            radii[1] * np.sin(latitude),
            colour,
        )
        for latitude in np.linspace(0, np.pi, sides // 2 + 1)
    ]
    return loft(rings, sides, axis=axis)
