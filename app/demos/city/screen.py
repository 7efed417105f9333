"""The city demo: shadows, levels of detail and occlusion, each with a key."""

from dataclasses import replace
from time import perf_counter

import moderngl
import numpy as np

from app.demos.city import cameras, cull_map, sky
from app.demos.city.city import City
from app.demos.demo import Demo, Keys, missing_pixels
from app.demos.timings import Timings
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit
from app.shell.screen import Drag
from app.ui import culling, theme, widgets
from renderer import Camera, FrameStats, Overlay, Sun

_PAN_DEGREES = 11.0
_STEP_SHARE = 0.05  # of the orbit's radius, so that a step is longer from the air
_TURN_DEGREES = 4.0
_ARROWS = {"up": (1, 0), "down": (-1, 0), "left": (0, 1), "right": (0, -1)}
_MAP_METRES = 620.0
_OVERHEAD_METRES = 270.0


class CityDemo(Demo):
    """The camera pans until the user takes it over, and again after R or V."""

    heading = "A city"
    summary = (
        "No two buildings are alike. S gives a drifting balloon a stale box, and its shadow pops."
    )
    loop_seconds = 12.0
    moment = 2.0
    mouse_keys = (("Arrows", "walk; the mouse orbits"),)
    blocks_per_side = 15

    def __init__(self, ctx: moderngl.Context) -> None:
        orbit = cameras.street_orbit()
        super().__init__(ctx, orbit, is_antialiased=not views.is_software_window(ctx))
        self.city = City(blocks_per_side=self.blocks_per_side)
        self.scene = self.city.scene
        self.has_shadows = self.has_occlusion = True
        self.is_aerial = self.is_seen_from_above = False
        self._cull_map = cull_map.CullMap(self.city)
        self._timings = Timings()
        self._pan, self._is_scripted = 0.0, True

    @property
    def title(self) -> str:
        off = [name for name, is_on in self._features().items() if not is_on]
        return ", no ".join((super().title, *off))

    def own_keys(self) -> Keys:
        switches = zip("HLO", self._features().items(), strict=True)
        return (
            *((key, f"{name}: {'on' if is_on else 'off'}") for key, (name, is_on) in switches),
            ("V", "back to the street" if self.is_aerial else "take to the air"),
            ("M", "back to the camera" if self.is_seen_from_above else "see the cull from above"),
        )

    def set_stale(self, is_stale: bool) -> None:
        super().set_stale(is_stale)
        self.city.balloons.stray.bounds_source = self.source

    def advance(self, seconds: float) -> None:
        """Only the camera loops. The traffic goes on."""
        if not self.is_paused:
            self.city.animate(self.city.time + seconds)
        super().advance(seconds)

    def animate(self) -> None:
        if not self._is_scripted:
            return
        pan = _PAN_DEGREES * np.sin(2 * np.pi * self.time / self.loop_seconds)
        cameras.turn_on_the_spot(self.orbit, pan - self._pan)
        self._pan = pan

    def restart(self) -> None:
        self.city.animate(0.0)
        self._return_camera()
        super().restart()

    def on_key(self, key: str) -> None:
        match key:
            case "h":
                self.has_shadows = not self.has_shadows
            case "l":
                self.city.set_uses_levels(not self.city.uses_levels)
            case "o":
                self.has_occlusion = not self.has_occlusion
            case "v":
                self.is_aerial = not self.is_aerial
                self._return_camera()
                self.animate()
            case "m":
                self.is_seen_from_above = not self.is_seen_from_above
            case _ if key in _ARROWS:
                self._walk(*_ARROWS[key])
            case _:
                super().on_key(key)

    def on_drag(self, drag: Drag) -> None:
        self._is_scripted = False
        super().on_drag(drag)
        cameras.keep_in_city(self.orbit)

    def on_scroll(self, steps: float) -> None:
        self._is_scripted = False
        super().on_scroll(steps)
        cameras.keep_in_city(self.orbit)

    def draw(self, canvas: Canvas) -> None:
        area, inset = canvas.area, canvas.area.inset(0.34 if self.is_seen_from_above else 0.27)
        camera = cameras.camera_of(self.orbit, area.aspect)
        self.scene.sun = self._sun()
        if self.is_seen_from_above:
            # The outlines need the cull first, and the inset must be placed last.
            self._draw_city(canvas, self.views.outside, inset, camera)
            self._draw_from_above(canvas, area, camera)
            canvas.place(self.views.outside.renderer.texture, inset, theme.OUTLINE)
        else:
            self._draw_city(canvas, self.views.main, area, camera)
            self._caption(canvas, area)
            self._draw_map(canvas, inset, camera)

    def details(self) -> None:
        stats = self.stats
        widgets.section(f"{len(self.scene):,} objects")
        widgets.row("Drawn", f"{stats.drawn:,}", cull_map.DRAWN)
        widgets.row("Occluded", f"{stats.occluded:,}", cull_map.OCCLUDED)
        widgets.row("Out of view", f"{stats.culled - stats.occluded:,}", cull_map.OUT_OF_VIEW)
        widgets.row("Casters", f"{stats.shadow_casters:,}")
        widgets.row("Foxes", f"{self._foxes_drawn():,} of {len(self.city.foxes):,} drawn")
        culling.draw_row(stats)
        self._timings.rows()

    def report(self) -> dict[str, object]:
        stats, view = self.stats, self._view
        return {
            "objects": len(self.scene),
            "drawn": stats.drawn,
            "occluded": stats.occluded,
            "shadow_casters": stats.shadow_casters,
            "buildings": self._cull_map.counts(),
            "characters": len(self.city.foxes),
            "characters_drawn": self._foxes_drawn(),
            "draw_calls": stats.draw_calls,
            "triangles": stats.triangles,
            "seconds": self._timings.medians(),
            "balloon_casts_shadow": self._balloon_casts_shadow(),
            "missing_pixels": missing_pixels(view, self.scene, self._overlay()),
        }

    def _features(self) -> dict[str, bool]:
        return {
            "shadows": self.has_shadows,
            "levels of detail": self.city.uses_levels,
            "occlusion": self.has_occlusion,
        }

    def _walk(self, steps: int, turns: int) -> None:
        self._is_scripted = False
        self.orbit.move(steps * _STEP_SHARE * self.orbit.distance * cameras.heading(self.orbit))
        cameras.turn_on_the_spot(self.orbit, turns * _TURN_DEGREES)
        cameras.keep_in_city(self.orbit)

    def _return_camera(self) -> None:
        self.orbit = cameras.aerial_orbit() if self.is_aerial else cameras.street_orbit()
        self._pan, self._is_scripted = 0.0, True

    def _sun(self) -> Sun:
        """Shadows reach further as the camera backs away."""
        reach = max(sky.SUN.shadow_distance, 2.2 * self.orbit.distance)
        return replace(sky.SUN, shadows=self.has_shadows, shadow_distance=reach)

    def _overlay(self) -> Overlay:
        overlay = Overlay()
        if self.shows_boxes:
            overlay.add_box(
                self.city.balloons.stray.world_bounds(), theme.linear(self.mode_color), 3
            )
        return overlay

    def _foxes_drawn(self) -> int:
        return len(self.stats.visibility.visible_indices(self.city.foxes))

    def _balloon_casts_shadow(self) -> bool:
        return bool(self.stats.visibility.explain(self.city.balloons.stray).casts_into_view)

    def _draw_city(self, canvas: Canvas, view: views.View, rect: Rect, camera: Camera) -> None:
        start = perf_counter()
        overlay = self._overlay()  # Asking for a box poses and bounds everything, before the draw.
        early_seconds = perf_counter() - start
        self._view = view
        self.stats: FrameStats = view.draw(
            canvas, rect, self.scene, camera, overlay, occlusion=self.has_occlusion
        )
        self._timings.add(self.stats, early_seconds)
        self._cull_map.update(camera, self.stats.visibility)

    def _caption(self, canvas: Canvas, rect: Rect) -> None:
        words, color, detail = self.mode.capitalize(), self.mode_color, ""
        faces_the_shadow = self.has_shadows and self._is_scripted and not self.is_aerial
        if self.is_stale and faces_the_shadow and not self._balloon_casts_shadow():
            words, color = "Stale bounds: the shadow vanished", culling.CULLED
            detail = "The balloon's old box can cast nothing into view."
        elif self.is_stale:
            detail = "A balloon has drifted off. Its box is still at the mooring."
        elif faces_the_shadow:
            detail = "A balloon out of view casts the big shadow."
        canvas.caption(rect, words, color, detail)
        if self.is_stale and self.shows_boxes:
            box = self.city.balloons.stray.world_bounds()
            self.views.main.tag(canvas, box.center, "old box", self.mode_color)

    def _draw_map(self, canvas: Canvas, rect: Rect, camera: Camera) -> None:
        middle = self.orbit.eye * (1, 0, 1) + (0, 0, -0.27 * _MAP_METRES)
        above = Camera.orthographic(middle + (0, 900, 0), middle, _MAP_METRES, rect.aspect)
        self.views.outside.draw(canvas, rect, self._cull_map.scene, above, Overlay())
        self.views.outside.tag(canvas, self.orbit.eye * (1, 0, 1), "camera", culling.FRUSTUM)

    def _draw_from_above(self, canvas: Canvas, rect: Rect, camera: Camera) -> None:
        """Only what `camera` kept is drawn, with outlines where the other buildings are."""
        target = self.orbit.eye * (1, 0, 1) + 0.27 * _OVERHEAD_METRES * cameras.heading(self.orbit)
        onlooker = Orbit(target, _OVERHEAD_METRES + self.orbit.distance, self.orbit.yaw + 14, 40)
        overlay = self._overlay()
        self._cull_map.outline_culled(overlay)
        self.scene.sun = replace(sky.SUN, shadows=False)
        self.city.backdrop.hidden = True
        view, above = self.views.main, cameras.camera_of(onlooker, rect.aspect)
        view.draw(canvas, rect, self.scene, above, overlay, camera, occlusion=self.has_occlusion)
        self.city.backdrop.hidden = False
        self.scene.sun = self._sun()
        view.tag(canvas, camera.eye, "camera", culling.FRUSTUM)
        detail = "Blue buildings were occluded, and grey ones out of view."
        canvas.caption(rect, "All that the camera draws", theme.TEXT, detail)
