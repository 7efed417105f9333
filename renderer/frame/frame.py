"""One frame of a scene, which any number of views cull and draw from."""

from typing import NamedTuple

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry.transforms import transform_points
from renderer.camera import Camera
from renderer.frame.world import Hiding, World
from renderer.scene.sources import LIVE, BoundsSource
from renderer.storage.columns import as_matrices


class Tested(NamedTuple):
    """What the culling tests read of one object."""

    box: Floats  # (6, 1), in the world
    hiding: Hiding
    min_distance: float
    max_distance: float
    source: BoundsSource
    hidden_pieces: frozenset[int]


class Frame:
    """Made by `prepare`. Cull and draw from it before the scene is next edited.

    Only `tested` may be called later: it goes on giving what this frame saw.
    """

    __slots__ = ("_version", "clock", "object_count", "posed_count", "seconds", "table", "world")

    def __init__(self, world: World, posed_count: int, seconds: float) -> None:
        self.world = world
        self.table = world.table
        self.clock = world.table.clock
        self.object_count = world.table.object_count
        #: How many poses preparing it had to compute, and how long it took.
        self.posed_count = posed_count
        self.seconds = seconds
        self._version = world.history.now()

    def boxes(self, slots: Ints) -> Floats:
        """(6, N) box rows in the world."""
        return self.world.index.boxes(slots)

    def tested(self, slot: int) -> Tested:
        row = self._version.find(slot) or [
            column[0] for column in self.world.tested_rows(np.array([slot]))
        ]
        box, hiding, nearest, farthest, source, hidden = row
        distances = float(nearest), float(farthest)
        return Tested(
            box[:, None], Hiding(hiding), *distances, source or LIVE, hidden or frozenset()
        )

    def draw_transforms(self, slots: Ints, camera: Camera) -> Floats:
        """(4, 3, N). A billboard keeps its place and scale, and takes the camera's axes."""
        transforms, is_billboard = self.world.transforms(slots), self.table.styles.is_billboard
        if is_billboard.is_used and len(
            turning := is_billboard[self.table.style[slots]].nonzero()[0]
        ):
            scales = np.linalg.norm(transforms[:3, :, turning], axis=1, keepdims=True)
            transforms[:3, :, turning] = scales * camera.axes[..., None]
        return transforms

    def exact_vertices(self, slot: int, piece: int | None, camera: Camera) -> list[Floats]:
        """(V, 3) arrays: where an object's vertices are in the world, before any displacement."""
        asset, slots = self.table.style_of(slot).asset, np.array([slot])
        matrix = as_matrices(self.draw_transforms(slots, camera))[0]
        found = []
        for mesh, part, _ in asset.pieces if piece is None else [asset.pieces[piece]]:
            if part is None:
                snapshot = mesh.snapshot
                used = snapshot.indices if snapshot.options.referenced_only else slice(None)
                found.append(transform_points(snapshot.vertices[used].astype(np.float64), matrix))
            else:
                poses = self.world.poses.of(asset, slots)[0][1]
                found += [transform_points(poses.vertices(p)[0], matrix) for p in part.in_pieces()]
        return found
