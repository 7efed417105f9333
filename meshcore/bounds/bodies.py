"""Collision shapes on joints, as a physics asset has them, and the bounds they give.

Each shape is in its joint's space. They bound a body, not its vertices: morphs and loose clothing
can stick out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from meshcore.arrays import Floats, finite_array, finite_number
from meshcore.geometry import boxes
from meshcore.geometry.transforms import compose, unit_quaternion

if TYPE_CHECKING:
    from meshcore.model.model import Model
    from meshcore.model.poses import Poses


@dataclass(frozen=True)
class Body:
    """A collision shape on a joint: a `Box`, a `Sphere` or a `Capsule`."""

    #: The name or index of the node that it moves with. The shape is in that node's space.
    joint: int | str
    #: False leaves the body out of the bounds, unless all bodies are counted.
    in_bounds: bool = field(default=True, kw_only=True)

    def swept_box(self) -> tuple[Floats, Floats, float]:
        """The box's centre (3,), its half edges as rows (3, 3), and the sphere's radius.

        Every shape is a box, perhaps flat, swept by a sphere, perhaps of no radius.
        """
        raise NotImplementedError

    def _settle(self, *vectors: str) -> None:
        """Check the fields, and store vectors as tuples so that the body cannot change."""
        for name in vectors:
            vector = finite_array(getattr(self, name), name, (4 if name == "rotation" else 3,))
            object.__setattr__(self, name, tuple(vector.tolist()))
        if finite_number(self.swept_box()[2], "radius") < 0:
            raise ValueError(f"the radius of the body on joint {self.joint!r} is negative")


@dataclass(frozen=True)
class Sphere(Body):
    """All points within `radius` of `center`."""

    #: In the joint's units.
    radius: float
    #: (3,), in the joint's space.
    center: Sequence[float] = (0, 0, 0)

    def __post_init__(self) -> None:
        self._settle("center")

    def swept_box(self) -> tuple[Floats, Floats, float]:
        return np.array(self.center), np.zeros((3, 3)), self.radius


@dataclass(frozen=True)
class Capsule(Body):
    """All points within `radius` of the segment from `start` to `end`."""

    #: In the joint's units.
    radius: float
    #: (3,): the centre of one cap, in the joint's space.
    start: Sequence[float]
    #: (3,): the centre of the other cap.
    end: Sequence[float]

    def __post_init__(self) -> None:
        self._settle("start", "end")

    def swept_box(self) -> tuple[Floats, Floats, float]:
        half_edges = np.zeros((3, 3))
        half_edges[0] = np.subtract(self.end, self.start) / 2
        return self.start + half_edges[0], half_edges, self.radius


@dataclass(frozen=True)
class Box(Body):
    """A box that may be turned against its joint."""

    #: (3,): the full edge lengths, in the joint's units.
    size: Sequence[float]
    #: (3,), in the joint's space.
    center: Sequence[float] = (0, 0, 0)
    #: (4,): an XYZW quaternion that turns it about its centre.
    rotation: Sequence[float] = (0, 0, 0, 1)

    def __post_init__(self) -> None:
        self._settle("size", "center", "rotation")
        if min(self.size) < 0:
            raise ValueError(f"the size of the body on joint {self.joint!r} is negative")

    def swept_box(self) -> tuple[Floats, Floats, float]:
        edges = compose(rotation=unit_quaternion(self.rotation), scale=self.size)[:3, :3]
        return np.array(self.center), edges / 2, 0.0


class BodySet:
    """One or more bodies, prepared for one model."""

    def __init__(self, model: Model, bodies: Sequence[Body], min_size: float) -> None:
        self._positions = model.rig.position[[model.node_index(body.joint) for body in bodies]]
        centers, half_edges, radii = zip(*(body.swept_box() for body in bodies), strict=True)
        self._centers, self._half_edges = np.array(centers), np.array(half_edges)
        self._radii = np.array(radii)[:, None, None]
        self._min_size = min_size

    def box(self, poses: Poses) -> Floats:
        """(6, N): the exact box around the bodies, under any mirror, scale or shear."""
        frames = poses.matrices[self._positions]
        linear = frames[:, :3]
        center = np.einsum("bi,bijn->bjn", self._centers, linear) + frames[:, 3]
        half = np.abs(np.einsum("bki,bijn->bkjn", self._half_edges, linear)).sum(axis=1)
        # A sphere becomes an ellipsoid, which reaches the length of the matrix's column.
        half += self._radii * np.linalg.norm(linear, axis=1)
        return boxes.union(np.concatenate((center, np.maximum(half, self._min_size / 2)), axis=1))
