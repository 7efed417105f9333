"""Placing a camera so that it sees a mesh, but not the volume that an engine culls it by.

An engine culls a volume that lies wholly behind one plane of the view. So one of the four side
planes must pass between the volume and the vertices that have left it.
"""

import math

import numpy as np

from app.audit import outlines
from app.shell.orbit import Orbit
from meshcore import Bounds
from meshcore.arrays import Floats
from meshcore.audit.results import Outline

_FOV = 32.0
_USUAL_YAW, _USUAL_PITCH = -52.0, 15.0
_STEEPEST_PITCH = 89.0
_MOST_POINTS = 500
# The plane stands off from the volume by this share of the gap, to survive a small drag.
_CLEARANCE = 0.04


def find_vantage(points: Floats, outline: Outline, aspect: float, size: float) -> Orbit | None:
    """A camera that has some of (V, 3) `points` in view, or None if none is outside the volume.

    `size` is a length typical of the model, which sets how much of the rest is shown.
    """
    distances = outlines.distances_outside(outline, points)
    if not distances.max(initial=0.0) > 0:
        return None
    worst = points[distances.argmax()]
    outside = points[distances > 0]
    sample = np.vstack((worst, outside[:: math.ceil(len(outside) / _MOST_POINTS)]))

    angles, normals = _candidates(_way_out(outline, worst), aspect)
    gaps = sample @ normals.T - outlines.reach(outline, normals)
    # Many vertices well past the plane make the best picture, and so does a camera held level.
    seen = np.sqrt(gaps.clip(0, size / 2)).sum(axis=0)
    scores = seen * _naturalness(*angles.T)
    best = int(scores.argmax())
    if not scores[best] > 0:
        return None

    normal, gap = normals[best], float(gaps[:, best].max())
    plane = float(outlines.reach(outline, normal[None])[0]) + _CLEARANCE * min(gap, size)
    shown = Bounds.from_vertices(points[points @ normal > plane])
    wanted_diagonal = min(size, 3.5 * gap)
    shown = shown.padded(max(wanted_diagonal - shown.diagonal, 0) / (2 * math.sqrt(3)))
    orbit = Orbit(yaw=angles[best, 0], pitch=angles[best, 1], fov=_FOV)
    orbit.frame(shown.min, shown.max, aspect)
    # Every side plane passes through the eye. Slide this one clear of the volume, if it is not.
    orbit.move(normal * max(plane - float(orbit.eye @ normal), 0.0))
    return orbit


def _way_out(outline: Outline, point: Floats) -> Floats:
    """(3,): the normal of the plane that leaves the widest gap between the volume and a point."""
    if len(outline.points) == 1:
        offset = point - outline.points[0]
        return np.asarray(offset / np.linalg.norm(offset))
    normals = outlines.face_normals(outline)
    return np.asarray(normals[(normals @ point - outlines.reach(outline, normals)).argmax()])


def _candidates(way_out: Floats, aspect: float) -> tuple[Floats, Floats]:
    """(N, 2) yaws and pitches, and for each the (N, 3) inward normal of one side plane.

    They are a grid, and the cameras that have a plane facing `way_out`: a mesh that barely leaves
    a large box can be seen from no others.
    """
    yaws, pitches = (each.ravel() for each in np.mgrid[-180:180:10.0, -75:76:15.0])
    fine_pitches = np.linspace(-_STEEPEST_PITCH, _STEEPEST_PITCH, 1781)
    angles, normals = [], []
    for side in _side_normals(aspect):
        heights = _turned(side, np.zeros_like(fine_pitches), fine_pitches)[:, 1] - way_out[1]
        before = np.flatnonzero(heights[:-1] * heights[1:] <= 0)
        drop = heights[before] - heights[before + 1]
        share = heights[before] / np.where(drop == 0, 1.0, drop)
        exact_pitches = fine_pitches[before] + share * np.diff(fine_pitches)[before]
        x, _, z = _turned(side, np.zeros_like(exact_pitches), exact_pitches).T
        exact_yaws = np.degrees(np.arctan2(way_out[0], way_out[2]) - np.arctan2(x, z))
        # Any yaw suits a plane that lies flat, so each exact pitch is also tried with them all.
        round_yaws, flat_pitches = np.meshgrid(np.unique(yaws), exact_pitches)
        all_yaws = np.concatenate((yaws, exact_yaws, round_yaws.ravel()))
        all_pitches = np.concatenate((pitches, exact_pitches, flat_pitches.ravel()))
        angles.append(np.stack((all_yaws, all_pitches), axis=1))
        normals.append(_turned(side, all_yaws, all_pitches))
    return np.concatenate(angles), np.concatenate(normals)


def _side_normals(aspect: float) -> Floats:
    """(4, 3): those of the left, right, bottom and top planes, at a yaw and a pitch of 0."""
    return Orbit(yaw=0, pitch=0, fov=_FOV).camera(aspect).frustum.planes[:4, :3]


def _turned(vector: Floats, yaws: Floats, pitches: Floats) -> Floats:
    """(N, 3): a vector that is fixed to an `Orbit`'s camera, at each of N angles."""
    x, y, z = vector
    yaw, pitch = np.radians(yaws), np.radians(pitches)
    height, depth = y * np.cos(pitch) + z * np.sin(pitch), z * np.cos(pitch) - y * np.sin(pitch)
    across, along = x * np.cos(yaw) + depth * np.sin(yaw), depth * np.cos(yaw) - x * np.sin(yaw)
    return np.stack((across, height, along), axis=1)


def _naturalness(yaws: Floats, pitches: Floats) -> Floats:
    """From near 0 to 1, for a view from slightly above and in front."""
    from_front = 0.9 + 0.1 * np.cos(np.radians(yaws - _USUAL_YAW))
    return np.asarray(from_front / (1 + ((pitches - _USUAL_PITCH) / 50) ** 2))
