"""Sculpting one mesh of a million vertices, a few rows at a time."""

from dataclasses import replace
from time import perf_counter

import moderngl
import numpy as np

from app.demos.demo import Demo, box_fields
from app.demos.land import SIDE, Land
from app.shell.canvas import Canvas
from app.shell.orbit import Orbit
from app.shell.screen import Button, Drag
from app.ui import culling, theme, widgets
from meshcore.arrays import Floats
from renderer import Overlay, Sun

_SUN = Sun((0.7, -0.55, -0.35), shadows=False, color=(1.2, 1.04, 0.8), sky=(0.3, 0.38, 0.52))
_BRUSH_RADIUS = 7.0
_METRES_PER_SECOND = 14.0
_SCRIPTED_METRES_PER_SECOND = 34.0
_MOST_DABS = 12  # in a frame
_MIDDLE = np.array([SIDE / 2, SIDE / 2])


class TerrainDemo(Demo):
    """A scripted brush works until the user takes over, and again after a restart."""

    heading = "Sculpt a million vertices"
    summary = "An edit rescans and uploads only the rows that it touched. The box stays exact."
    loop_seconds = 6.0
    moment = 2.4
    mouse_keys = (
        ("Drag", "raise; with Shift, lower"),
        ("Right drag", "orbit; with Shift, pan"),
        ("Wheel", "zoom"),
    )

    def __init__(self, ctx: moderngl.Context) -> None:
        # Its triangles are a few pixels across, so anti-aliasing would cost much and show little.
        orbit = Orbit((SIDE / 2, 3, SIDE / 2), distance=72, yaw=-14, pitch=32, fov=36)
        super().__init__(ctx, orbit, is_antialiased=False)
        self.land = Land()
        self.thing = self.scene.add(self.land.mesh)
        self.scene.sun = _SUN
        self._is_scripted = True
        self._script_time = 0.0
        self._brush: Floats | None = None
        self._cursor: tuple[float, float] | None = None
        #: Which way the held button sculpts, and where it has been since the last frame.
        self._direction = 0
        self._stroke: list[tuple[tuple[float, float], int]] = []
        self._edit_seconds = 0.0
        self._bytes_uploaded = 0

    @property
    def title(self) -> str:
        return f"{super().title}, revision {self.land.mesh.active.revision}"

    def set_stale(self, is_stale: bool) -> None:
        super().set_stale(is_stale)
        self.thing.bounds_source = self.source

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        self._extend_stroke()
        dabs = self._stroke[:: len(self._stroke) // _MOST_DABS + 1]
        for pixel, direction in dabs:
            if (place := self._ground_under(pixel)) is not None:
                self._lift(place, direction * _METRES_PER_SECOND * seconds / len(dabs))
        self._stroke.clear()

    def animate(self) -> None:
        """Raise a winding ridge in the first half of the loop, and level it in the second."""
        if not self._is_scripted:
            return
        if self.time < self._script_time:
            self.land.reset()
            self._script_time = 0.0
        half, progress = divmod((self._script_time + self.time) / self.loop_seconds, 1)
        across = 2 * progress - 1
        self._brush = _MIDDLE + np.array([21 * across, -7 * np.sin(3.6 * across)])
        rate = _SCRIPTED_METRES_PER_SECOND * np.sin(np.pi * progress) * (-1 if half else 1)
        self._lift(self._brush, rate * (self.time - self._script_time))
        self._script_time = self.time

    def restart(self) -> None:
        self.land.reset()
        self._is_scripted, self._script_time = True, 0.0
        super().restart()

    def draw(self, canvas: Canvas) -> None:
        area, overlay = canvas.area, Overlay()
        if not self._is_scripted:
            self._brush = self._cursor and self._ground_under(self._cursor)
        if self._brush is not None:
            overlay.add_lines(self._ring(self._brush), theme.linear(theme.TEXT), 3)
        if self.shows_boxes:
            self._add_box(overlay)
        camera = self.orbit.camera(area.aspect)
        is_reindexed = self.land.index_for(camera)
        self._stats = self.views.main.draw(canvas, area, self.scene, camera, overlay)
        if self._stats.bytes_uploaded and not is_reindexed:
            self._bytes_uploaded = self._stats.bytes_uploaded
        detail = "Drag to sculpt." if self._is_scripted else "R starts again."
        canvas.caption(area, self.mode.capitalize(), self.mode_color, detail)

    def details(self) -> None:
        mesh, box = self.land.mesh.active, self.thing.world_bounds()
        with widgets.region("verdict", widgets.em(5.4)):
            if overshoot := box.overshoot(mesh.bounds):
                reason = f"By {overshoot:.2f} m. A view of only that part would lose all the land."
                widgets.verdict("The land has left its box", reason, theme.WARNING)
            else:
                reason = f"It holds all {mesh.vertex_count:,} vertices."
                widgets.verdict("The land is in its box", reason, theme.GOOD)
        widgets.row("Mode", self.mode, self.mode_color)
        widgets.row("Revision", f"{mesh.revision:,}")
        culling.bounds_rows(box, self.mode_color)
        culling.draw_row(self._stats)
        widgets.section("Last edit")
        widgets.row("Vertices", f"{self.land.edit_size:,} of {mesh.vertex_count:,}")
        widgets.row("CPU time", f"{self._edit_seconds * 1000:.1f} ms, brush included")
        widgets.row("Uploaded", f"{self._bytes_uploaded / 1e6:.1f} MB")

    def report(self) -> dict[str, object]:
        mesh = self.land.mesh.active
        return {
            "bounds": box_fields(self.thing.world_bounds()),
            "mesh_bounds": box_fields(mesh.bounds),
            "drawn": self._stats.visibility.is_visible(self.thing),
            "revision": mesh.revision,
            "vertices": mesh.vertex_count,
            "vertices_in_last_edit": self.land.edit_size,
        }

    def on_button(self, button: Button | None, shift: bool) -> None:
        self._direction = (-1 if shift else 1) if button == "left" else 0
        self._is_scripted &= not self._direction
        self._extend_stroke()

    def on_cursor(self, position: tuple[float, float] | None) -> None:
        self._cursor = position
        self._extend_stroke()

    def on_drag(self, drag: Drag) -> None:
        if drag.button != "left":
            self.orbit.drag(replace(drag, button="left") if drag.button == "right" else drag)

    def _extend_stroke(self) -> None:
        if self._direction and self._cursor:
            self._stroke.append((self._cursor, self._direction))

    def _ground_under(self, pixel: tuple[float, float]) -> Floats | None:
        view = self.views.main
        return self.land.hit(view.camera.eye, view.ray(pixel))

    def _lift(self, place: Floats, metres: float) -> None:
        start = perf_counter()
        self.land.lift(place, _BRUSH_RADIUS, metres)
        self._edit_seconds = perf_counter() - start

    def _ring(self, center: Floats) -> Floats:
        """(N, 2, 3): the brush's rim, draped over the land."""
        angles = np.linspace(0, 2 * np.pi, 65)
        x, z = center[:, None] + _BRUSH_RADIUS * np.array([np.cos(angles), np.sin(angles)])
        points = np.stack((x, self.land.height_at(x, z) + 0.4, z), axis=1)
        return np.stack((points[:-1], points[1:]), axis=1)

    def _add_box(self, overlay: Overlay) -> None:
        """The box's edges are far away, so its lid is ruled with lines that pass overhead."""
        box = self.thing.world_bounds()
        overlay.add_box(box, theme.linear(self.mode_color))
        lid, marks = box.max[1], np.linspace(0, SIDE, 11)
        rules = np.array([((mark, lid, 0), (mark, lid, SIDE)) for mark in marks])
        overlay.add_lines([*rules, *rules[..., ::-1]], theme.linear(self.mode_color, 0.6), 1.5)
