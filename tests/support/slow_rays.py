"""Rays against triangles and boxes, the textbook way."""

import numpy as np


def triangle_distances(vertices, indices, origin, direction):
    """(T,): the distance to each triangle, or infinity (Möller and Trumbore, 1997)."""
    a, b, c = np.asarray(vertices, float)[np.reshape(indices, (-1, 3)).T]
    p, q = np.cross(direction, c - a), np.cross(origin - a, b - a)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 / (p * (b - a)).sum(axis=1)
        u, v = (p * (origin - a)).sum(axis=1) * scale, q @ direction * scale
        distances = (q * (c - a)).sum(axis=1) * scale
        return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (distances >= 0), distances, np.inf)


def box_entry(low, high, origin, direction):
    enter, leave = 0.0, np.inf
    for least, most, start, step in zip(low, high, origin, direction, strict=True):
        if step:
            first, last = sorted([(least - start) / step, (most - start) / step])
            enter, leave = max(enter, first), min(leave, last)
        elif not least <= start <= most:
            return np.inf
    return enter if enter <= leave else np.inf
