"""Where the city is seen from."""

import numpy as np

from app.demos.city import sky
from app.shell.orbit import Orbit
from meshcore.arrays import Floats
from renderer import Camera

FAR_PLANE = 3 * sky.RADIUS
# In metres.
_LOWEST_EYE = 0.6
_LEAST_NEAR = 0.4  # any nearer, and depth cannot tell a distant window from its wall
_ZOOM_LIMITS = 2.0, 0.4 * sky.RADIUS
_FARTHEST_TARGET = 0.35 * sky.RADIUS


def street_orbit() -> Orbit:
    """From the square, up the avenue toward downtown."""
    return Orbit((4, 5.6, -6), distance=29, yaw=1, pitch=3, fov=52)


def aerial_orbit() -> Orbit:
    """Over the square, with much of the city in view."""
    return Orbit((0, 22, -25), distance=150, yaw=22, pitch=17, fov=44)


def camera_of(orbit: Orbit, aspect: float) -> Camera:
    """It stays above the ground, and its far plane is beyond the sky."""
    lift = np.array([0, max(_LOWEST_EYE - orbit.eye[1], 0), 0])
    eye, near = orbit.eye + lift, max(orbit.distance / 50, _LEAST_NEAR)
    return Camera.perspective(eye, orbit.target + lift, orbit.fov, aspect, near, FAR_PLANE)


def keep_in_city(orbit: Orbit) -> None:
    """However it is zoomed, panned or walked, the eye stays inside the hills and the sky."""
    orbit.distance = float(np.clip(orbit.distance, *_ZOOM_LIMITS))
    if (away := float(np.linalg.norm(orbit.target))) > _FARTHEST_TARGET:
        orbit.move(orbit.target * (_FARTHEST_TARGET / away - 1))


def heading(orbit: Orbit) -> Floats:
    """The level direction in which it looks."""
    yaw = np.radians(orbit.yaw)
    return -np.array([np.sin(yaw), 0, np.cos(yaw)])


def turn_on_the_spot(orbit: Orbit, degrees: float) -> None:
    """To the left, about the eye."""
    eye = orbit.eye
    orbit.yaw += degrees
    orbit.move(eye - orbit.eye)
