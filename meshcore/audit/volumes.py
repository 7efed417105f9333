"""The shapes that engines cull by, placed in model space for N poses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.results import Outline
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.poses import Poses
from meshcore.proof.proven import farthest

_IS_MAXIMUM = Bounds((0, 0, 0), (1, 1, 1)).corners().astype(bool)


@dataclass(frozen=True)
class Spheres:
    centers: Floats  # (N, 3)
    radii: Floats  # (N,)

    def overshoots(self, points: Floats) -> Floats:
        """(N,): how far outside the farthest of (N, 3, V) points is; negative if all are inside."""
        return farthest(points, self.centers) - self.radii

    def outline(self, pose: int) -> Outline:
        return Outline((tuple(self.centers[pose].tolist()),), float(self.radii[pose]))


@dataclass(frozen=True)
class Boxes:
    corners: Floats  # (N, 8, 3), ordered as `Bounds.corners`
    #: (N, 3, 3) unit normals of the faces, or None if those are the axes.
    normals: Floats | None = None

    @classmethod
    def around(cls, points: Floats) -> "Boxes":
        """The axis-aligned boxes of (N, K, 3) points."""
        low, high = points.min(axis=1, keepdims=True), points.max(axis=1, keepdims=True)
        return cls(np.where(_IS_MAXIMUM, high, low))

    @classmethod
    def turned(cls, corners: Floats, matrices: Floats) -> "Boxes":
        """Axis-aligned boxes, (N, 8, 3) or (8, 3), carried along by (N, 4, 4) matrices."""
        normals = np.cross(matrices[:, [1, 2, 0], :3], matrices[:, [2, 0, 1], :3])
        normals /= np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-300)
        return cls(transform_points(corners, matrices), normals)

    def overshoots(self, points: Floats) -> Floats:
        """(N,): how far past the worst face any of (N, 3, V) points is."""
        along = points if self.normals is None else self.normals @ points
        low, high = self._faces
        return np.asarray(np.maximum(low - along.min(axis=2), along.max(axis=2) - high).max(axis=1))

    def outline(self, pose: int) -> Outline:
        return Outline(tuple(map(tuple, self.corners[pose].tolist())))

    @cached_property
    def _faces(self) -> tuple[Floats, Floats]:
        along = self.corners if self.normals is None else self.corners @ self.normals.mT
        return along.min(axis=1), along.max(axis=1)


#: An engine's bounds for one mesh, in any poses. Where its rule is not known for certain there is
#: one volume per reading of it, and a mesh has escaped only as far as it has from them all.
Placement = Callable[[Poses], Sequence[Spheres | Boxes]]


def frame_matrices(poses: Poses, frame: int | None) -> Floats:
    """(N, 4, 4): from a node's space, or with None from model space, into model space."""
    if frame is None:
        return np.broadcast_to(np.eye(4), (len(poses), 4, 4))
    return poses.node_matrices([frame])[:, 0]


def riding_box(box: Bounds, frame: int | None) -> Placement:
    """A box fixed in a node's space, and tested as the axis-aligned box around it."""
    return lambda poses: [
        Boxes.around(transform_points(box.corners(), frame_matrices(poses, frame)))
    ]


def riding_sphere(
    center: Floats, radius: float, frame: int | None, scaling: Callable[[Floats], Floats]
) -> Placement:
    """A sphere fixed in a node's space. `scaling` turns (N, 3, 3) matrices into radius factors."""

    def place(poses: Poses) -> list[Spheres]:
        matrices = frame_matrices(poses, frame)
        centers = transform_points(center[None], matrices)[:, 0]
        return [Spheres(centers, radius * scaling(matrices[:, :3, :3]))]

    return place
