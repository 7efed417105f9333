"""Cameras. This is the only module that uses pyrr."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike
from pyrr import matrix44

from meshcore import Frustum
from meshcore.arrays import Floats, finite_array, finite_number, frozen
from meshcore.geometry.rounding import GPU_DRIFT
from meshcore.geometry.transforms import checked_transform

_UNNOTICED = 3e-5  # in clip space: an eighth of a pixel, in a picture 8,192 wide


class Camera:
    """An immutable view and projection. To move the camera, make a new one."""

    __slots__ = ("_eye", "_frustum", "_is_mirrored", "_projection", "_view", "_world_from_view")

    def __init__(self, view: ArrayLike, projection: ArrayLike) -> None:
        self._view = frozen(checked_transform(view, "view"))
        self._projection = frozen(finite_array(projection, "projection", (4, 4)))
        self._is_mirrored = True  # an ordinary projection flips once: clip space is left-handed
        for name, matrix in (("view", self._view), ("projection", self._projection)):
            if (determinant := np.linalg.det(matrix)) == 0:
                raise ValueError(f"{name} is singular: it flattens the world and shows nothing")
            self._is_mirrored ^= bool(determinant < 0)
        self._world_from_view = np.linalg.inv(self._view).astype(np.float64, copy=False)
        self._eye = frozen(self._world_from_view[3, :3].copy())
        self._frustum = self._frustum_of(self.view_projection)

    @classmethod
    def perspective(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        fov: float = 60,
        aspect: float = 16 / 9,
        near: float = 0.1,
        far: float = 1000,
        up: ArrayLike = (0, 1, 0),
    ) -> Camera:
        """`fov` is vertical, in degrees. `far` may be infinite."""
        fov = finite_number(fov, "fov")
        if not 0 < fov < 180:
            raise ValueError(f"fov must be between 0 and 180 degrees, not {fov:g}")
        near, aspect = _positive(near, "near"), _positive(aspect, "aspect")
        is_endless = far == math.inf
        far = 2 * near if is_endless else _beyond(near, far)
        projection = matrix44.create_perspective_projection(fov, aspect, near, far, np.float64)
        if is_endless:
            projection[2:, 2] = -1.0, -2.0 * near  # the limits as far grows; pyrr would give NaN
        return cls(_look_at(eye, target, up), projection)

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        height: float = 10,
        aspect: float = 16 / 9,
        near: float = 0.1,
        far: float = 1000,
        up: ArrayLike = (0, 1, 0),
    ) -> Camera:
        """`height` is how many metres the view spans from bottom to top."""
        top = _positive(height, "height") / 2
        right, near = top * _positive(aspect, "aspect"), finite_number(near, "near")
        projection = matrix44.create_orthogonal_projection(
            -right, right, -top, top, near, _beyond(near, far), np.float64
        )
        return cls(_look_at(eye, target, up), projection)

    @classmethod
    def from_matrices(cls, view: ArrayLike, projection: ArrayLike) -> Camera:
        """From row-vector matrices, with clip depth from -1 to 1."""
        return cls(view, projection)

    @property
    def view(self) -> Floats:
        return self._view

    @property
    def projection(self) -> Floats:
        return self._projection

    @property
    def view_projection(self) -> Floats:
        product: Floats = self._view @ self._projection
        return frozen(product)

    @property
    def eye(self) -> Floats:
        return self._eye

    @property
    def axes(self) -> Floats:
        """(3, 3): the camera's right, up and backward directions in the world, of unit length."""
        # The nearest rotation, in case the view scales or shears.
        left, _, right = np.linalg.svd(self._world_from_view[:3, :3])
        axes: Floats = left @ right
        return frozen(axes)

    @property
    def frustum(self) -> Frustum:
        return self._frustum

    def frustum_for_pixels(self, radius: float, viewport: tuple[int, int] | None) -> Frustum:
        """The frustum for geometry that is drawn `radius` pixels beyond its vertices."""
        if radius == 0:
            return self._frustum
        if viewport is None:
            return self._frustum.without_sides()
        shrink = [size / (size + 2 * radius) for size in viewport]
        return self._frustum_of(self.view_projection * (*shrink, 1, 1))

    def _frustum_of(self, view_projection: Floats) -> Frustum:
        """The GPU misplaces a vertex by a share of its distance from the eye.

        In an ordinary perspective view that is far less than a pixel. In an orthographic or a
        telephoto one it need not be, so there the planes lean outward by as much.
        """
        frustum, lens = Frustum.from_matrix(view_projection), self._projection
        if GPU_DRIFT * np.abs(lens[:3, :2]).max() < _UNNOTICED * abs(lens[2, 3]):
            return frustum
        forward, near = -self.axes[2], frustum.planes[4]
        reach_behind = max(float(near[:3] @ self._eye + near[3]), 0.0)
        distance = np.append(forward, 2 * reach_behind - forward @ self._eye)
        return Frustum(frustum.planes + GPU_DRIFT * distance)

    def __repr__(self) -> str:
        return f"Camera.from_matrices({self._view.tolist()}, {self._projection.tolist()})"


def _look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike) -> Floats:
    start, end = finite_array(eye, "eye", (3,)), finite_array(target, "target", (3,))
    upward = finite_array(up, "up", (3,))
    distance, up_length = math.dist(start, end), math.hypot(*upward)
    if distance == 0:
        raise ValueError(f"eye and target are both {start.tolist()}, so the view has no direction")
    if up_length == 0:
        raise ValueError("up must not be (0, 0, 0)")
    forward, upward = (end - start) / distance, upward / up_length
    if abs(forward @ upward) > 1 - 1e-14:
        # Looking along `up` leaves the roll open. Looking down, put -Z at the top, as on a map.
        upward = np.array([0, 0, forward[1]]) if abs(forward[1]) > 0.5 else np.array([0.0, 1, 0])
    view: Floats = matrix44.create_look_at(start, end, upward, np.float64)
    return view


def _positive(value: float, name: str) -> float:
    if (number := finite_number(value, name)) <= 0:
        raise ValueError(f"{name} must be above 0, not {number:g}")
    return number


def _beyond(near: float, far: float) -> float:
    if (number := finite_number(far, "far")) <= near:
        raise ValueError(f"near ({near:g}) must be less than far ({number:g})")
    return number
