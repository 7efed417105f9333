"""A thousand characters, each at its own clip and time, among 100,000 props."""

from time import perf_counter

import moderngl
import numpy as np

from app.demos import forest, shapes
from app.demos.demo import Demo
from app.demos.foxes import fox_levels, fox_lod
from app.demos.timings import Timings
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit
from app.ui import culling, theme, widgets
from meshcore import compose
from renderer import Camera, Overlay, Scene

_CHARACTER_COUNT = 1000
_CLIPS = "idle", "dash", "puff"
_CLEARING_RADIUS = 58.0
_CHARACTER_DISTANCE = 38.0
_DASHES_PER_LOOP = 3  # around a triangle, and so back to the start
_TURN_SHARE = 0.18  # of the dash: its crouch, before the root has moved
_SWAY_DEGREES = 14.0


class CrowdDemo(Demo):
    heading = "A crowd in a forest"
    summary = "Each fox has its own clip and time. S switches between live and rest-pose boxes."
    loop_seconds = 6.0
    moment = 1.0

    def __init__(self, ctx: moderngl.Context) -> None:
        orbit = Orbit((0, 0.8, 0), distance=17.0, yaw=20, pitch=32, fov=40)
        super().__init__(ctx, orbit, is_antialiased=not views.is_software_window(ctx))
        random = np.random.default_rng(7)
        self._props = forest.plant(self.scene, random)

        model = fox_levels()[0]
        self._dash = model.clips[model.clip_index("dash")]
        # Where the root is over the ground, at even steps through the dash.
        self._path = model.root_motion("dash", 0, np.linspace(0, self._dash.duration, 101))
        self._stride = self._path[-1]
        self._homes = forest.scatter(random, _CHARACTER_COUNT, _CLEARING_RADIUS)
        self._headings = random.uniform(0, 2 * np.pi, _CHARACTER_COUNT)
        self._head_starts = random.uniform(0, self.loop_seconds, _CHARACTER_COUNT)
        self._clips = random.choice([*map(model.clip_index, _CLIPS)], _CHARACTER_COUNT)
        self._dashes = self._clips == model.clip_index("dash")
        self.characters = self.scene.add_many(
            fox_lod(model), compose(self._homes), max_distance=_CHARACTER_DISTANCE
        )
        self._shade = forest.add_shade(self.scene, _CHARACTER_DISTANCE)
        self._map = Scene()
        self.shows_boxes = False
        self._sway = 0.0
        self._timings = Timings()
        self.animate()

    def set_stale(self, is_stale: bool) -> None:
        super().set_stale(is_stale)
        self.characters.bounds_source = self.source

    def animate(self) -> None:
        times = self.time + self._head_starts
        self.characters.set_pose(self._clips, times, loop=True)

        # Each dash starts where the last one ended, after a third of a turn.
        legs, progress = np.divmod(times * self._dashes / self._dash.duration, 1)
        corner, legs = 2 * np.pi / _DASHES_PER_LOOP, legs % _DASHES_PER_LOOP
        places = self._homes.copy()
        for leg in range(_DASHES_PER_LOOP - 1):
            turns = compose(rotation=shapes.yaw_quaternions(self._headings + (leg + 1) * corner))
            places += (legs > leg)[:, None] * (self._stride @ turns[:, :3, :3])
        self._places = places
        headings = self._headings + corner * (legs + np.minimum(progress / _TURN_SHARE, 1))
        transforms = compose(places, shapes.yaw_quaternions(headings))
        self.characters.set_transforms(transforms)
        travel = np.interp(progress, np.linspace(0, 1, len(self._path)), self._path[:, 2])
        self._shade.set_transforms(compose(places + np.c_[travel] * transforms[:, 2, :3]))

        sway = _SWAY_DEGREES * np.sin(2 * np.pi * self.time / self.loop_seconds)
        self.orbit.yaw, self._sway = self.orbit.yaw + sway - self._sway, sway

    def draw(self, canvas: Canvas) -> None:
        main, outside = views.lay_out(canvas.area, 0.3)
        camera, overlay = self.orbit.camera(main.aspect), Overlay()
        early_seconds = self._outline_characters(overlay, camera) if self.shows_boxes else 0.0
        self._stats = self.views.main.draw(canvas, main, self.scene, camera, overlay)
        self._drawn = self._stats.visibility.visible_indices(self.characters)
        self._timings.add(self._stats, early_seconds)
        canvas.caption(main, self.mode.capitalize(), self.mode_color)
        self._draw_map(canvas, outside, camera)

    def details(self) -> None:
        stats, props = self._stats, sum(map(len, self._props))
        widgets.section("Drawn")
        widgets.row("Mode", self.mode, self.mode_color)
        widgets.row("Foxes", f"{len(self._drawn):,} of {len(self.characters):,}")
        widgets.row("Props", f"{self._props_drawn():,} of {props:,}")
        culling.draw_row(stats)
        self._timings.rows()
        widgets.section("Map")
        widgets.color_legend(
            ((self.mode_color, "a fox that is drawn"), (theme.MUTED, "a fox that is culled"))
        )

    def report(self) -> dict[str, object]:
        return {
            "characters": len(self.characters),
            "characters_drawn": len(self._drawn),
            "props": sum(map(len, self._props)),
            "props_drawn": self._props_drawn(),
            "draw_calls": self._stats.draw_calls,
            "triangles": self._stats.triangles,
            "seconds": self._timings.medians(),
        }

    def _outline_characters(self, overlay: Overlay, camera: Camera) -> float:
        """Returns the seconds spent on posing and bounding, which the draw is then spared."""
        start = perf_counter()
        self.characters[0].world_bounds()  # Asking for one box brings them all up to date.
        seconds = perf_counter() - start
        visible = self.scene.cull(camera).visible_indices(self.characters)
        corners = [self.characters[index].world_bounds().corners() for index in visible]
        overlay.add_box(corners, theme.linear(self.mode_color, 0.8), 1.25)
        return seconds

    def _props_drawn(self) -> int:
        return sum(len(self._stats.visibility.visible_indices(props)) for props in self._props)

    def _draw_map(self, canvas: Canvas, rect: Rect, camera: Camera) -> None:
        """The foxes are dots here, since drawing all of them would undo what culling saves."""
        size = 2.2 * _CLEARING_RADIUS
        above = Camera.orthographic((0, 300, 0), (0, 0, 0), size, rect.aspect)
        dot = 2.5 * size / rect.height
        dots = self._places[:, None] + np.array([(-dot / 2, 0, 0), (dot / 2, 0, 0)])
        overlay = Overlay()
        overlay.add_lines(dots, theme.linear(theme.MUTED, 0.55), 2.5)
        overlay.add_lines(dots[self._drawn], theme.linear(self.mode_color), 2.5, on_top=True)
        self.views.outside.watch(
            canvas, rect, self._map, above, overlay, watched=camera, reach=_CHARACTER_DISTANCE
        )
