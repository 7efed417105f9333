"""Lines and a ground grid to draw over a scene: boxes, frusta, skeletons."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Bounds, Material
from meshcore.arrays import Floats, as_numbers, finite_array, finite_number
from renderer.camera import Camera

# Corners are numbered as in `Bounds.corners`, so an edge joins two that differ in one bit.
_BOX_EDGES = [(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit]


@dataclass(frozen=True)
class Lines:
    segments: Floats  # (N, 2, 3), in the world
    color: tuple[float, ...]
    width: float
    on_top: bool


@dataclass(frozen=True)
class Grid:
    center: Floats
    spacing: float
    radius: float


class Overlay:
    """Lines and a grid in the world, for `Renderer.draw`. They are never culled or counted.

    Colours are linear RGB or RGBA, and widths are pixels. `on_top` shows through the scene.
    """

    def __init__(self) -> None:
        self.lines: list[Lines] = []
        self.grid: Grid | None = None

    def add_lines(
        self, segments: ArrayLike, color: tuple[float, ...], width: float = 2, on_top: bool = False
    ) -> None:
        """Add line segments: (N, 2, 3), with the two ends of each in the world."""
        ends = np.array(as_numbers(segments, "segments"), np.float64)
        if ends.size == 0:
            return
        if ends.shape[1:] != (2, 3):
            raise ValueError(f"segments must have shape (N, 2, 3), not {ends.shape}")
        self.lines.append(Lines(ends, Material(color).color, finite_number(width, "width"), on_top))

    def add_box(
        self,
        box: Bounds | ArrayLike,
        color: tuple[float, ...],
        width: float = 2,
        on_top: bool = False,
    ) -> None:
        """Add the edges of a `Bounds`, or of turned boxes, in the world.

        Turned boxes are given by their corners, (8, 3) or (N, 8, 3), in the order of
        `Bounds.corners`.
        """
        corners = box.corners() if isinstance(box, Bounds) else as_numbers(box, "box")
        edges = corners.reshape(-1, 8, 3)[:, _BOX_EDGES]
        self.add_lines(edges.reshape(-1, 2, 3), color, width, on_top)

    def add_frustum(
        self, camera: Camera, color: tuple[float, ...], width: float = 2, length: float = 1000
    ) -> None:
        """A camera's view volume, cut off `length` metres beyond its near plane."""
        world_from_clip = np.linalg.inv(camera.view_projection)
        square = [(x, y) for y in (-1, 1) for x in (-1, 1)]
        # Depth 0 is always finite, which the far plane may not be.
        near, middle = (np.array([(*xy, z, 1) for xy in square]) @ world_from_clip for z in (-1, 0))
        near, middle = near[:, :3] / near[:, 3:], middle[:, :3] / middle[:, 3:]
        forward, far_plane = -camera.axes[2], camera.frustum.planes[5]
        depth = min(length, float(near[0] @ far_plane[:3] + far_plane[3]))
        rays = middle - near
        self.add_box(
            np.concatenate((near, near + rays * (depth / (rays @ forward))[:, None])), color, width
        )

    def set_grid(
        self, center: ArrayLike = (0, 0, 0), spacing: float = 1, radius: float = 20
    ) -> None:
        """A level grid around `center`, fading out at `radius`. Its lines are fixed in place."""
        if min(finite_number(spacing, "spacing"), finite_number(radius, "radius")) <= 0:
            raise ValueError("a grid's spacing and radius must be above 0")
        self.grid = Grid(finite_array(center, "center", (3,)), float(spacing), float(radius))
