"""Measuring and drawing an `Outline`: the sphere or box that an engine culls a mesh by."""

import numpy as np

from meshcore import Bounds, Frustum
from meshcore.arrays import Floats
from meshcore.audit.results import Outline

# Corners are numbered as in `Bounds.corners`, so an edge joins two that differ in one bit.
_BOX_EDGES = [(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit]


def reach(outline: Outline, directions: Floats) -> Floats:
    """(N,): the largest `point @ direction` in the volume, for (N, 3) unit directions."""
    return np.asarray((directions @ np.transpose(outline.points)).max(axis=1) + outline.radius)


def is_culled(outline: Outline, frustum: Frustum) -> bool:
    """The test that engines make: whether the volume lies wholly behind one plane."""
    return bool((reach(outline, frustum.planes[:, :3]) + frustum.planes[:, 3] < 0).any())


def extent(outline: Outline) -> Bounds:
    return Bounds.from_vertices(np.array(outline.points)).padded(outline.radius)


def face_normals(outline: Outline) -> Floats:
    """(6, 3): a box's outward unit normals. Where a box is flat, some axes stand in."""
    corners = np.array(outline.points)
    edges = corners[[1, 2, 4]] - corners[0]
    normals = np.cross(edges[[1, 2, 0]], edges[[2, 0, 1]])
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals = np.where(lengths > 0, normals / np.where(lengths > 0, lengths, 1), np.eye(3))
    return np.concatenate((normals, -normals))


def distances_outside(outline: Outline, points: Floats) -> Floats:
    """(V,): how far each of (V, 3) points is past the sphere or the worst face. Negative inside."""
    if len(outline.points) == 1:
        return np.asarray(np.linalg.norm(points - outline.points[0], axis=1) - outline.radius)
    normals = face_normals(outline)
    return np.asarray((points @ normals.T - reach(outline, normals)).max(axis=1))


def wires(outline: Outline) -> Floats:
    """(N, 2, 3) segments: a box's edges, or a sphere's three great circles."""
    points = np.array(outline.points)
    if len(points) == 8:
        return np.asarray(points[np.array(_BOX_EDGES)])
    planes = np.eye(3)[[(0, 1), (1, 2), (2, 0)]]
    return np.concatenate([circle(points[0], axes, outline.radius) for axes in planes])


def circle(center: Floats, axes: Floats, radius: float) -> Floats:
    """(N, 2, 3) segments, in the plane of (2, 3) unit `axes`."""
    angles = np.linspace(0, 2 * np.pi, 97)
    points = center + radius * np.stack((np.cos(angles), np.sin(angles)), axis=1) @ axes
    return np.stack((points[:-1], points[1:]), axis=1)
