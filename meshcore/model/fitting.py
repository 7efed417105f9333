"""Fitting collision shapes to a model's skin, as an importer makes a physics asset."""

from collections import defaultdict

import numpy as np

from meshcore.arrays import Floats
from meshcore.bounds.bodies import Body, Box, Capsule, Sphere
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import Model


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
