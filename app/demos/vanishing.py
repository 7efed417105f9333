"""A demo about one object that stale bounds lose in plain view."""

from abc import abstractmethod

from app.demos.demo import Demo, box_fields
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.ui import culling, theme, widgets
from meshcore import Bounds
from renderer import Camera, Overlay, Thing


class VanishingDemo(Demo):
    thing: Thing
    #: Everywhere the object goes. The outside view takes it in, and the ground is its floor.
    extent: Bounds
    noun: str

    @abstractmethod
    def camera(self, aspect: float) -> Camera:
        """The camera that culls."""

    @abstractmethod
    def narration(self) -> str:
        """What is happening now, while nothing has gone wrong."""

    @abstractmethod
    def subject_rows(self) -> None:
        """The panel's rows about the object itself."""

    def set_stale(self, is_stale: bool) -> None:
        super().set_stale(is_stale)
        self.thing.bounds_source = self.source

    def draw(self, canvas: Canvas) -> None:
        main, outside = views.lay_out(canvas.area)
        self._camera = self.camera(main.aspect)
        self._stats = self.views.main.draw(canvas, main, self.scene, self._camera, self._overlay())
        self._explanation = self._stats.visibility.explain(self.thing)
        if self._explanation.is_drawn or not self._explanation.sticks_out:
            canvas.caption(main, self.mode.capitalize(), self.mode_color, self.narration())
        else:
            detail = f"The old box left the view, and took the {self.noun} with it."
            canvas.caption(main, "Stale bounds: it vanished", culling.CULLED, detail)
        self._draw_outside(canvas, outside)

    def details(self) -> None:
        with widgets.region("verdict", widgets.em(6.4)):
            self.verdict()
        widgets.row("Mode", self.mode, self.mode_color)
        self.subject_rows()
        culling.bounds_rows(self._explanation.bounds, self.mode_color)
        culling.draw_row(self._stats)
        widgets.section("Lines")
        widgets.color_legend(
            (
                (self.mode_color, "the box that culling tests"),
                (culling.FRUSTUM, "the frustum: what the camera sees"),
                (culling.CULLED, f"the {self.noun}, when it is culled"),
            )
        )

    def verdict(self) -> None:
        culling.verdict_card(self._explanation)

    def report(self) -> dict[str, object]:
        coverage = self.views.main.renderer.coverage(self.scene, self._camera, self.thing)
        return {
            "bounds": box_fields(self._explanation.bounds),
            "drawn": self._stats.visibility.is_visible(self.thing),
            "mesh_pixels": int(coverage.sum()),
        }

    def _overlay(self) -> Overlay:
        overlay = Overlay()
        x, _, z = self.extent.center
        overlay.set_grid((x, self.extent.min[1], z), radius=11)
        if self.shows_boxes:
            overlay.add_box(self.thing.world_bounds(), theme.linear(self.mode_color), 3, True)
        return overlay

    def _draw_outside(self, canvas: Canvas, rect: Rect) -> None:
        onlooker = views.onlooker(self.orbit, self.extent, rect.aspect).camera(rect.aspect)
        view, reach = self.views.outside, self.orbit.distance
        view.watch(
            canvas, rect, self.scene, onlooker, self._overlay(), watched=self._camera, reach=reach
        )
        canvas.caption(rect, "From outside", theme.MUTED)
        if self.shows_boxes:
            box = self._explanation.bounds
            foot = box.center[0], box.min[1], box.center[2]
            words = "old box" if self.is_stale else "box"
            view.tag(canvas, foot, words, self.mode_color)
