"""A camera rig that orbits, pans and zooms about a target, for a subject of any scale."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import Camera

if TYPE_CHECKING:  # It would load ImGui, which a camera does not need.
    from app.shell.screen import Drag

Vector = NDArray[np.float64]

_DEGREES_PER_HEIGHT = 220.0
_ZOOM_PER_STEP = 0.88
_STEEPEST_PITCH = 89.0  # At 90 the view would lie along the up vector.
_ZOOM_RANGE = 1e3  # How many subject radii away the eye may go, and its inverse how close.
_FRAMING_MARGIN = 1.08


class Orbit:
    """Angles are in degrees. At yaw 0 the eye is on the target's +Z side; pitch raises it."""

    def __init__(
        self,
        target: ArrayLike = (0, 0, 0),
        distance: float = 5.0,
        yaw: float = 30.0,
        pitch: float = 15.0,
        fov: float = 45.0,
    ) -> None:
        self.target: Vector = np.array(target, dtype=np.float64)
        self.distance = distance
        self.yaw = yaw
        self.pitch = pitch
        self.fov = fov  # vertical
        # The sphere around the subject, which sets the zoom limits and the far plane.
        self._center = self.target.copy()
        self._radius = distance / 2

    @property
    def eye(self) -> Vector:
        return self.target + self.distance * self._axes()[2]

    @property
    def near(self) -> float:
        return self.distance / 100

    @property
    def far(self) -> float:
        """Well past the subject, so that the ground and a clip that travels are not cut off."""
        return 4 * math.dist(self.eye, self._center) + 40 * self._radius

    def camera(self, aspect: float) -> Camera:
        return Camera.perspective(self.eye, self.target, self.fov, aspect, self.near, self.far)

    def frame(self, low: ArrayLike, high: ArrayLike, aspect: float = 1.0) -> None:
        """Fit the box from `low` to `high` in view from any angle. An empty one changes nothing."""
        corners = np.array([low, high], dtype=np.float64)
        if not np.isfinite(corners).all() or (corners[0] > corners[1]).any():
            return
        self._center = corners.mean(axis=0)
        radius = math.dist(*corners) / 2 or 1.0  # A point has no scale of its own.
        # Far from the origin, the eye must stand far enough off to differ from its target.
        self._radius = max(radius, 1e-9 * float(np.abs(self._center).max()))
        half_angle = math.atan(self._half_height() * min(aspect, 1.0))
        self.target = self._center.copy()
        self.distance = _FRAMING_MARGIN * self._radius / math.sin(half_angle)

    def move(self, offset: Vector) -> None:
        """Go along with a subject that has travelled, keeping whatever the user has panned."""
        self.target, self._center = self.target + offset, self._center + offset

    def drag(self, drag: Drag) -> None:
        """The left button orbits. Any other, or Shift, pans: the target follows the mouse."""
        if drag.button == "left" and not drag.shift:
            self.yaw -= drag.dx * _DEGREES_PER_HEIGHT
            pitch = self.pitch + drag.dy * _DEGREES_PER_HEIGHT
            self.pitch = min(max(pitch, -_STEEPEST_PITCH), _STEEPEST_PITCH)
        else:
            right, up, _ = self._axes()
            view_height = 2 * self.distance * self._half_height()
            self.target = self.target + (up * drag.dy - right * drag.dx) * view_height

    def zoom(self, steps: float) -> None:
        """Move in by `steps` of the wheel, or out if they are negative."""
        distance = self.distance * _ZOOM_PER_STEP**steps
        self.distance = min(max(distance, self._radius / _ZOOM_RANGE), self._radius * _ZOOM_RANGE)

    def _half_height(self) -> float:
        """Half the view's height at unit distance."""
        return math.tan(math.radians(self.fov) / 2)

    def _axes(self) -> tuple[Vector, Vector, Vector]:
        """The view's right, up and backward directions in world space."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
        level_back = np.array([math.sin(yaw), 0, math.cos(yaw)])
        up = np.array([0, math.cos(pitch), 0]) - level_back * math.sin(pitch)
        back = np.array([0, math.sin(pitch), 0]) + level_back * math.cos(pitch)
        return right, up, back
