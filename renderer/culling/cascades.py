"""Fitting shadow cascades to a view. The fit reads the camera and the sun, and never the scene.

Each cascade is a square map around the sphere that holds one slice of the view. The sphere's size
does not change as the camera turns, and its centre moves in whole texels, so shadow edges stay
still (Valient, "Stable Rendering of Cascaded Shadow Maps", ShaderX6, 2008).
"""

from typing import NamedTuple

import numpy as np

from meshcore.arrays import Floats
from meshcore.geometry.rounding import GPU_DRIFT, GPU_ROUNDING, SHADOW_FILTER_TEXELS
from renderer.camera import Camera, is_orthographic
from renderer.lights import Sun

# The last part of each cascade's slice, over which it fades into the next, and the last to none.
_OVERLAP = 0.12
_FADE = 0.1
# Each cascade of a perspective view reaches this many times as far as the one before.
_GROWTH = 3.2
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float64)


class Cascade(NamedTuple):
    #: The depths in the view at which it starts to fade out, and at which it ends.
    fade_depth: float
    end_depth: float
    #: (3,): the middle of its map, relative to the eye and along `Cascades.axes`.
    center: Floats
    #: Half the map's side, in metres.
    radius: float
    #: (P, 4), in the world: a caster outside any of these planes cannot shade the slice. The first
    #: five are a box, open toward the sun.
    planes: Floats


class Cascades(NamedTuple):
    #: (3, 3): the maps' right and up directions, then the direction toward the sun.
    axes: Floats
    #: (3,): the direction in which depth in the view is measured, from the eye.
    forward: Floats
    start_depth: float
    each: list[Cascade]
    #: (6, 4): one box, open toward the sun, around the `planes` of all.
    outer_planes: Floats


def fit_cascades(camera: Camera, sun: Sun) -> Cascades | None:
    """None if the view begins beyond the sun's `shadow_distance`."""
    forward, origins, steps, (start, far) = _edge_rays(camera)
    stop = min(far, sun.shadow_distance)
    if not stop > start:
        return None
    count, axes = sun.cascades, _light_axes(sun)
    shares = np.arange(1, count + 1) / count
    if not is_orthographic(camera):
        shares = _GROWTH ** np.arange(1.0 - count, 1)
    ends = start + (stop - start) * shares
    fades = ends - _OVERLAP * np.diff(ends, prepend=start)
    fades[-1] = min(stop, sun.shadow_distance - _FADE * (sun.shadow_distance - start))
    normals, eye_in_light = _plane_normals(axes, forward, origins, steps), axes @ camera.eye

    each = []
    for first, fade, end in zip((start, *fades), fades, ends, strict=False):
        corners = np.concatenate((origins + first * steps, origins + end * steps))
        middle, reach = _sphere(corners)
        # The filter's reach, and one more texel for the snapping, must fit around the sphere.
        radius = reach / (1 - 2 * (SHADOW_FILTER_TEXELS + 1) / sun.resolution)
        texel = 2 * radius / sun.resolution
        center = axes @ middle
        center[:2] = np.round((center[:2] + eye_in_light[:2]) / texel) * texel - eye_in_light[:2]
        pad = SHADOW_FILTER_TEXELS * texel + GPU_ROUNDING * np.linalg.norm(corners, axis=1).max()
        offsets = pad - (corners @ normals.T).min(axis=0) - normals @ camera.eye
        each.append(Cascade(fade, end, center, radius, np.column_stack((normals, offsets))))

    outer = np.max([cascade.planes[:5] for cascade in each], axis=0)
    return Cascades(axes, forward, start, each, np.vstack((outer, outer[4])))


def _edge_rays(camera: Camera) -> tuple[Floats, Floats, Floats, tuple[float, float]]:
    """The forward direction; the view's four edges as `origins + depth * steps`, each (4, 3) and
    relative to the eye; and the least and greatest depth in view."""
    clip = np.vstack((camera.view[:3, :3] @ camera.projection[:3], camera.projection[3]))
    ends = [np.column_stack((_CORNERS, np.full(4, z), np.ones(4))) for z in (-1, 0, 1)]
    near, middle, far = np.array(ends) @ np.linalg.inv(clip)
    near, middle = near[:, :3] / near[:, 3:], middle[:, :3] / middle[:, 3:]
    directions = middle - near
    forward = directions[0] if is_orthographic(camera) else clip[:3, 3]
    forward = forward / np.linalg.norm(forward)
    steps = directions / (directions @ forward)[:, None]
    depths = near @ forward
    is_finite = (far[:, 3] * np.sign(clip[:3, 3] @ forward + clip[3, 3]) > 0).all()
    far_depth = float((far[:, :3] @ forward / far[:, 3]).max()) if is_finite else np.inf
    return forward, near - depths[:, None] * steps, steps, (float(depths.min()), far_depth)


def _light_axes(sun: Sun) -> Floats:
    to_sun = -np.array(sun.direction)
    right = np.cross((0, 1, 0) if abs(to_sun[1]) < 0.999 else (0, 0, -1), to_sun)
    right /= np.linalg.norm(right)
    return np.array((right, np.cross(to_sun, right), to_sun))


def _sphere(corners: Floats) -> tuple[Floats, float]:
    """Around a slice's four near and four far corners, centred on the line between them."""
    near, far = corners[:4].mean(axis=0), corners[4:].mean(axis=0)
    spreads = ((corners.reshape(2, 4, 3) - (near[None], far[None])) ** 2).sum(axis=2).max(axis=1)
    along = np.clip(0.5 + (spreads[1] - spreads[0]) / (2 * ((far - near) ** 2).sum()), 0, 1)
    middle = near + (far - near) * along
    return middle, float(np.linalg.norm(corners - middle, axis=1).max())


def _plane_normals(axes: Floats, forward: Floats, origins: Floats, steps: Floats) -> Floats:
    """(P, 3): inward normals for a slice that is swept toward the sun.

    Any normal that does not point away from the sun gives a true bound, once its plane is moved out
    to the slice's last corner. These are the ones that make it tight: the slice's own faces, and
    the planes through the sun and each of its edges.
    """
    to_sun, square = axes[2], origins + steps
    sides = np.roll(square, -1, axis=0) - square
    faces = np.vstack((np.cross(sides, steps), forward))
    silhouettes = np.cross(np.vstack((steps, sides[:2])), to_sun)
    normals = np.vstack((faces, -faces, silhouettes, -silhouettes))
    lengths = np.linalg.norm(normals, axis=1)
    normals = (
        normals[lengths > 1e-9 * lengths.max()] / lengths[lengths > 1e-9 * lengths.max(), None]
    )
    normals = np.vstack((axes[:2], -axes[:2], to_sun, normals[normals @ to_sun > -GPU_DRIFT / 2]))
    # A caster far up is drawn off its place by a share of its distance, so the planes lean out.
    leaning: Floats = normals + 2 * GPU_DRIFT * to_sun
    return leaning
