"""One demo drawn twice a frame: with stale bounds on the left, and recomputed on the right."""

from app.demos.demo import Demo
from app.shell.canvas import Canvas
from app.shell.screen import Drag, Screen

_GUTTER = 4  # pixels


class Comparison(Screen):
    size = (864, 540)
    panel_width = 0

    def __init__(self, demo: Demo) -> None:
        self._demo = demo
        self.moment = demo.moment
        self._canvas: Canvas | None = None

    @property
    def title(self) -> str:
        return "cullproof demo: stale bounds | recomputed bounds"

    @property
    def loop_seconds(self) -> float:
        return self._demo.loop_seconds

    def advance(self, seconds: float) -> None:
        self._demo.advance(seconds)

    def draw(self, canvas: Canvas) -> None:
        self._canvas = canvas
        for is_stale in (True, False):
            self._draw_half(canvas, is_stale)

    def report(self) -> dict[str, object]:
        """A demo reports on its last frame, so each half is drawn once more."""
        assert self._canvas
        reports: dict[str, object] = {}
        for name, is_stale in (("stale", True), ("recomputed", False)):
            self._draw_half(self._canvas, is_stale)
            reports[name] = self._demo.report()
        return reports

    def panel(self) -> None:
        """A comparison has no panel."""

    def on_key(self, key: str) -> None:
        self._demo.on_key(key)

    def on_drag(self, drag: Drag) -> None:
        self._demo.orbit.drag(drag)

    def on_scroll(self, steps: float) -> None:
        self._demo.on_scroll(steps)

    def close(self) -> None:
        self._demo.close()

    def _draw_half(self, canvas: Canvas, is_stale: bool) -> None:
        area = canvas.area
        width = max((area.width - _GUTTER) // 2, 1)
        half = area._replace(x=area.x if is_stale else area.x + area.width - width, width=width)
        self._demo.set_stale(is_stale)
        self._demo.draw(canvas.within(half))
