"""A triangle grows into a quad, and the camera turns away from where the triangle was."""

import math

import moderngl
import numpy as np

from app.demos.demo import Keys, ease
from app.demos.vanishing import VanishingDemo
from app.shell.orbit import Orbit
from app.ui import theme, widgets
from meshcore import Bounds, DynamicMesh, UpdateResult
from renderer import Camera

TRIANGLE = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0, 0.5, 0)])
QUAD = np.array([(-3.0, -1, 0), (3, -1, 0), (3, 2, 0), (-3, 2, 0)])
_QUAD_INDICES = (0, 1, 2, 0, 2, 3)
_BAD_INDICES = (0, 1, 4)
_COLORS = np.array([(0.05, 0.45, 1.0), (0.2, 0.2, 1.0), (0.75, 0.25, 1.0), (0.15, 0.75, 1.0)])

# Each is (start, end), in seconds of the loop.
_GROW, _TURN, _RETURN = (0.6, 1.9), (2.5, 3.9), (7.4, 8.0)
_EXTRA_TURN = math.radians(1.5)  # past the angle at which the old box leaves the view
_REFUSAL_SECONDS = 5.0


class QuadDemo(VanishingDemo):
    heading = "A mesh outgrows its box"
    summary = "Culling tests an object's box, not its triangles. S switches how the box is kept."
    noun = "quad"
    extent = Bounds((-3, -1, 0), (5, 2, 0))  # with room for the turned frustum
    loop_seconds = _RETURN[1]
    moment = 5.0

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx, Orbit((0, 0.35, 0), distance=7.0, yaw=8, pitch=7))
        self.mesh = DynamicMesh(TRIANGLE, (0, 1, 2), colors=_COLORS[:3])
        self.thing = self.scene.add(self.mesh)
        self._growth = 0.0
        self._refusal: UpdateResult | None = None
        self._refusal_age = 0.0

    def own_keys(self) -> Keys:
        return (("I", "submit a bad index"),)

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        self._refusal_age += 0 if self.is_paused else seconds

    def animate(self) -> None:
        growth = self._progress(_GROW)
        if growth == self._growth:
            return
        self._growth, revision = growth, self.mesh.active.revision + 1
        if growth == 0:
            self.mesh.try_update(revision, TRIANGLE, (0, 1, 2), colors=_COLORS[:3])
        else:
            # The apex splits in two, and becomes the quad's top edge.
            vertices = TRIANGLE[[0, 1, 2, 2]] * (1 - growth) + QUAD * growth
            colors = _COLORS[[0, 1, 2, 2]] * (1 - growth) + _COLORS * growth
            self.mesh.try_update(revision, vertices, _QUAD_INDICES, colors=colors)

    def camera(self, aspect: float) -> Camera:
        orbit = self.orbit
        angle = _turn_to_lose(self.mesh.initial_bounds, orbit.camera(aspect)) + _EXTRA_TURN
        cos, sin = (f(angle * self._progress(_TURN)) for f in (math.cos, math.sin))
        x, y, z = orbit.target - orbit.eye
        ahead = orbit.eye + np.array([x * cos - z * sin, y, z * cos + x * sin])
        return Camera.perspective(orbit.eye, ahead, orbit.fov, aspect, orbit.near, orbit.far)

    def narration(self) -> str:
        if self.time < _TURN[0]:
            box = "stays as it was" if self.is_stale else "grows with it"
            return f"The mesh grows. Its box {box}."
        if self.time < _TURN[1]:
            return "The camera turns."
        if self.time >= _RETURN[0]:
            return "Back to the start."
        if self.is_stale:
            return "The old box decides whether the quad is drawn."
        return "The box is still in view, so the quad is drawn."

    def verdict(self) -> None:
        if self._refusal is None or self._refusal_age > _REFUSAL_SECONDS:
            super().verdict()
            return
        reason = (
            f"Indices {list(_BAD_INDICES)} gave {self._refusal.name}. "
            "The mesh and its box stayed as they were."
        )
        widgets.verdict("Update refused", reason, theme.ACCENT)

    def subject_rows(self) -> None:
        widgets.row("Revision", f"{self.mesh.active.revision:,}")

    def on_key(self, key: str) -> None:
        super().on_key(key)
        if key == "i":
            self._refusal = self.mesh.try_update(self.mesh.active.revision + 1, QUAD, _BAD_INDICES)
            self._refusal_age = 0.0
        elif key in ("s", "r"):
            self._refusal = None

    def _progress(self, phase: tuple[float, float]) -> float:
        return ease(self.time, *phase) - ease(self.time, *_RETURN)


def _turn_to_lose(box: Bounds, camera: Camera) -> float:
    """Radians to turn right about the vertical until `box` is behind the left plane.

    It depends on the window's shape and on where the user has put the camera.
    """
    normal = camera.frustum.planes[0, :3]
    x, y, z = (box.corners() - camera.eye).T
    # After a turn t, a corner is a cos t + b sin t + c inside the plane.
    a, b, c = normal[0] * x + normal[2] * z, normal[0] * z - normal[2] * x, normal[1] * y
    crossings = np.arctan2(b, a) + np.arccos(np.clip(-c / (np.hypot(a, b) + 1e-12), -1, 1))
    return max(float(crossings.max()), 0.0)
