"""What the demos have in common: a looping clock, two modes, the keys and the panel's frame."""

from abc import abstractmethod

import moderngl

from app.shell.orbit import Orbit
from app.shell.screen import Drag, Screen
from app.shell.views import View, Views
from app.ui import theme, widgets
from app.ui.theme import Color
from meshcore import Bounds
from renderer import BoundsSource, Fixed, Live, Overlay, Scene

Keys = tuple[tuple[str, str], ...]

_SAMPLES = 4


class Demo(Screen):
    heading: str
    summary: str
    #: Seconds into the loop at which the two modes differ most.
    moment: float
    mouse_keys: Keys = (("Mouse", "drag orbits, wheel zooms"),)

    def __init__(self, ctx: moderngl.Context, orbit: Orbit, is_antialiased: bool = True) -> None:
        self.is_antialiased = is_antialiased
        self.views = Views(ctx, _SAMPLES * is_antialiased)
        self.orbit = orbit
        self.scene = Scene()
        self.time = 0.0
        self.is_stale = False
        self.is_paused = False
        self.shows_boxes = True

    @abstractmethod
    def animate(self) -> None:
        """Bring the scene to `self.time`."""

    @abstractmethod
    def details(self) -> None:
        """The middle of the panel: what the last frame did."""

    @abstractmethod
    def report(self) -> dict[str, object]:
        """What `--json` prints about the last frame."""

    def own_keys(self) -> Keys:
        """The legend of the keys that only this demo has."""
        return ()

    def set_stale(self, is_stale: bool) -> None:
        """Subclasses go on to give their objects `self.source`."""
        self.is_stale = is_stale

    @property
    def source(self) -> BoundsSource:
        return Fixed() if self.is_stale else Live()

    @property
    def mode(self) -> str:
        return "stale bounds" if self.is_stale else "recomputed bounds"

    @property
    def mode_color(self) -> Color:
        return theme.WARNING if self.is_stale else theme.GOOD

    @property
    def title(self) -> str:
        return f"cullproof demo: {self.mode}{' (paused)' if self.is_paused else ''}"

    def advance(self, seconds: float) -> None:
        if not self.is_paused:
            self.time = (self.time + seconds) % self.loop_seconds
            self.animate()

    def restart(self) -> None:
        self.time = 0.0
        self.animate()

    def panel(self) -> None:
        keys = (
            ("S", "recomputed bounds" if self.is_stale else "stale bounds"),
            ("B", "hide the boxes" if self.shows_boxes else "show the boxes"),
            *self.own_keys(),
            ("A", f"anti-aliasing: {'on' if self.is_antialiased else 'off'}"),
            ("Space", "play" if self.is_paused else "pause"),
            ("R", "restart"),
            ("Esc", "quit"),
        )
        widgets.heading(self.heading)
        widgets.text(self.summary, theme.MUTED)
        self.details()
        widgets.section("Keys")
        widgets.key_legend((*keys, *self.mouse_keys))

    def on_key(self, key: str) -> None:
        match key:
            case "s":
                self.set_stale(not self.is_stale)
            case "b":
                self.shows_boxes = not self.shows_boxes
            case "a":
                self.is_antialiased = not self.is_antialiased
                self.views.set_samples(_SAMPLES * self.is_antialiased)
            case "space":
                self.is_paused = not self.is_paused
            case "r":
                self.restart()

    def on_drag(self, drag: Drag) -> None:
        self.orbit.drag(drag)

    def on_scroll(self, steps: float) -> None:
        self.orbit.zoom(steps)

    def close(self) -> None:
        self.views.close()


def missing_pixels(view: View, scene: Scene, overlay: Overlay) -> int:
    """How many pixels of the view's last picture change when nothing is culled at all."""
    shown = view.renderer.read_pixels()
    view.renderer.draw(scene, view.camera, cull=False, overlay=overlay)
    return int((shown != view.renderer.read_pixels()).any(axis=2).sum())


def box_fields(box: Bounds) -> dict[str, object]:
    """A box for JSON, to the millimetre: culling pads its boxes by a few parts in a million."""
    return {"min": box.min.round(3) + 0.0, "max": box.max.round(3) + 0.0}  # The sum clears -0.0.


def ease(time: float, start: float, end: float) -> float:
    """Exactly 0 until `start`, exactly 1 from `end` on, and smooth in between."""
    share = min(max((time - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)
