"""The shapes that engines cull by, placed in model space for N poses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.results import Outline
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.poses import Poses
from meshcore.proof.proven import farthest
from meshcore.proof.skinning import Skinner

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
Placement = Callable[["PoseBatch"], Sequence[Spheres | Boxes]]


class PoseBatch:
    """N poses of a model. If `poses` are of an excerpt, `numbers` gives its nodes' numbers."""

    def __init__(self, poses: Poses, numbers: Mapping[int, int] | None = None) -> None:
        self._poses = poses
        self._numbers = range(len(poses.model.nodes)) if numbers is None else numbers
        self._volumes: dict[Placement, Sequence[Spheres | Boxes]] = {}

    def __len__(self) -> int:
        return len(self._poses)

    def node_matrices(self, nodes: Iterable[int]) -> Floats:
        """(N, K, 4, 4): from the spaces of K nodes into model space."""
        return self._poses.node_matrices([self._numbers[node] for node in nodes])

    def frame_matrices(self, frame: int | None) -> Floats:
        """(N, 4, 4): from a node's space, or with None from model space, into model space."""
        if frame is None:
            return np.broadcast_to(np.eye(4), (len(self), 4, 4))
        return self.node_matrices([frame])[:, 0]

    def points(self, skinner: Skinner) -> Iterator[Floats]:
        """A part's vertices in model space, as (N, 3, some) arrays."""
        poses, numbers = self._poses, self._numbers
        positions = poses.model.rig.position[[numbers[node] for node in skinner.nodes.tolist()]]
        weights = np.empty((0, len(self)))
        if skinner.target_count:
            weights = poses.morph_weights(numbers[skinner.part.node]).T[: skinner.target_count]
        return skinner.points(poses.matrices[positions], weights)

    def volumes(self, placement: Placement) -> Sequence[Spheres | Boxes]:
        """Worked out once, however many parts share the placement."""
        if placement not in self._volumes:
            self._volumes[placement] = placement(self)
        return self._volumes[placement]


def riding_box(box: Bounds, frame: int | None) -> Placement:
    """A box fixed in a node's space, and tested as the axis-aligned box around it."""
    corners = box.corners()
    return lambda poses: [Boxes.around(transform_points(corners, poses.frame_matrices(frame)))]


def riding_sphere(
    center: Floats, radius: float, frame: int | None, scaling: Callable[[Floats], Floats]
) -> Placement:
    """A sphere fixed in a node's space. `scaling` turns (N, 3, 3) matrices into radius factors."""

    def place(poses: PoseBatch) -> list[Spheres]:
        matrices = poses.frame_matrices(frame)
        centers = transform_points(center[None], matrices)[:, 0]
        return [Spheres(centers, radius * scaling(matrices[:, :3, :3]))]

    return place
