"""Collision shapes on joints, as a physics asset has them, and the bounds they give.

Each shape is in its joint's space. They bound a body, not its vertices: morphs and loose clothing
can stick out.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from meshcore.arrays import Floats, finite_array, finite_number
from meshcore.geometry import boxes
from meshcore.geometry.transforms import compose, transform_points, unit_quaternion
from meshcore.model.model import Model
from meshcore.model.poses import Poses


@dataclass(frozen=True)
class Body:
    """Every shape is a box, perhaps flat, swept by a sphere, perhaps of no radius."""

    joint: int | str
    #: False leaves the body out of the bounds, unless all bodies are counted.
    in_bounds: bool = field(default=True, kw_only=True)

    def swept_box(self) -> tuple[Floats, Floats, float]:
        """The box's centre (3,), its half edges as rows (3, 3), and the sphere's radius."""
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
    radius: float
    center: Sequence[float] = (0, 0, 0)

    def __post_init__(self) -> None:
        self._settle("center")

    def swept_box(self) -> tuple[Floats, Floats, float]:
        return np.array(self.center), np.zeros((3, 3)), self.radius


@dataclass(frozen=True)
class Capsule(Body):
    """All points within `radius` of the segment from `start` to `end`."""

    radius: float
    start: Sequence[float]
    end: Sequence[float]

    def __post_init__(self) -> None:
        self._settle("start", "end")

    def swept_box(self) -> tuple[Floats, Floats, float]:
        half_edges = np.zeros((3, 3))
        half_edges[0] = np.subtract(self.end, self.start) / 2
        return self.start + half_edges[0], half_edges, self.radius


@dataclass(frozen=True)
class Box(Body):
    """`size` is the full edge lengths; `rotation` is an XYZW quaternion."""

    size: Sequence[float]
    center: Sequence[float] = (0, 0, 0)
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


def fit_bodies(model: Model) -> tuple[Body, ...]:
    """One body per joint, around the vertices that follow that joint more than any other."""
    points_by_node: defaultdict[int, list[Floats]] = defaultdict(list)
    for part in model.parts:
        vertices = part.primitive.mesh.vertices.astype(np.float64)
        strongest = None
        if influences := part.influences:
            strongest = influences.bindings[np.arange(len(vertices)), influences.weights.argmax(1)]
        for binding, node in enumerate(part.binding_nodes.tolist()):
            own = vertices if strongest is None else vertices[strongest == binding]
            if len(own):
                points_by_node[node].append(transform_points(own, part.binding_offsets[binding]))
    return tuple(_fit(node, np.concatenate(points)) for node, points in points_by_node.items())


def _fit(node: int, points: Floats) -> Body:
    """The box, or the capsule along the points' longest spread, whichever is smaller."""
    size = np.ptp(points, axis=0)
    center = points.min(axis=0) + size / 2
    offsets = points - center
    axis = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, -1]
    along = offsets @ axis
    across = np.linalg.norm(offsets - along[:, None] * axis, axis=1)
    radius = float(across.max())
    cap_depths = np.sqrt(radius**2 - across**2)
    start, end = (along + cap_depths).min(), (along - cap_depths).max()
    if size.prod() <= np.pi * radius**2 * (max(end - start, 0) + 4 / 3 * radius):
        return Box(node, size.tolist(), center.tolist())
    if start >= end:
        return Sphere(node, radius, (center + axis * (start + end) / 2).tolist())
    return Capsule(node, radius, (center + axis * start).tolist(), (center + axis * end).tolist())
