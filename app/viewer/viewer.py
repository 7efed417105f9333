"""The viewer's screen: input, and the views of the open model."""

from pathlib import Path

import moderngl

from app.output.pictures import FRAME_RATE
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit
from app.shell.screen import Drag, Screen
from app.ui import theme
from app.viewer.cameras import Cameras
from app.viewer.overlays import Overlays
from app.viewer.panel import Panel
from app.viewer.subject import Subject, opening_clip
from meshcore import ModelError, load_model
from meshcore.formats import MODEL_SUFFIXES
from renderer import FrameStats

_TURNTABLE_SECONDS = 4.0
_LONGEST_RECORDING = 30.0


class Viewer(Screen):
    panel_width = 380
    _is_framed: bool

    def __init__(self, ctx: moderngl.Context, subject: Subject, root: Path | None = None) -> None:
        """`root` is also used for dropped files that lie beneath it."""
        self.views = views.Views(ctx)
        self.overlays = Overlays()
        self._root = root
        self._turns = False
        self._open(subject)

    @property
    def title(self) -> str:
        return f"{self.subject.model.name} - cullproof view: {self.subject.thing.bounds_source}"

    @property
    def loop_seconds(self) -> float:
        return min(self.subject.playback.duration, _LONGEST_RECORDING) or _TURNTABLE_SECONDS

    def prepare_recording(self) -> None:
        """Play the clip. A model with none to play is shown from all sides instead."""
        self.subject.playback.is_playing = True
        self._turns = self.subject.playback.duration == 0

    def advance(self, seconds: float) -> None:
        self.subject.playback.advance(seconds)
        if self._turns:
            self.cameras.orbit.yaw += 360 * seconds / _TURNTABLE_SECONDS

    def draw(self, canvas: Canvas) -> None:
        subject, cameras, area = self.subject, self.cameras, canvas.area
        subject.show_pose()
        cameras.aspect = area.aspect
        if not self._is_framed:  # Only now is the view's shape known.
            cameras.frame(subject.framing_box())
            self._is_framed = True
        cameras.follow(subject.pose.bounds())

        if cameras.frozen:
            self.stats = self._watch(canvas, self.views.main, area, cameras.orbit)
        else:
            overlay, camera = self.overlays.build(subject), cameras.culling_camera()
            self.stats = self.views.main.draw(canvas, area, subject.scene, camera, overlay)
        self._caption(canvas)
        if not cameras.frozen and not subject.thing.bounds_source.is_safe:
            inset = area.inset(0.36)
            onlooker = views.onlooker(cameras.orbit, subject.extent(), inset.aspect)
            self._watch(canvas, self.views.outside, inset, onlooker)
            canvas.caption(inset, "From outside", theme.MUTED)

    def panel(self) -> None:
        self._panel.show(self.stats)

    def close(self) -> None:
        self.views.close()

    def on_key(self, key: str) -> None:
        subject, playback, overlays = self.subject, self.subject.playback, self.overlays
        self.drop_error = ""
        match key:
            case "s":
                subject.toggle_rest_bounds()
            case "b":
                overlays.bounds = not overlays.bounds
            case "j":
                overlays.joint_boxes = not overlays.joint_boxes
            case "k":
                overlays.skeleton = not overlays.skeleton
            case "c":
                self.cameras.toggle_frozen(subject.extent())
            case "f":
                self._is_framed = False
            case "space":
                playback.toggle()
            case "left" | "right":
                playback.seek(playback.time + (1 if key == "right" else -1) / FRAME_RATE)
            case "up" | "down":
                playback.step_clip(1 if key == "down" else -1)

    def on_drag(self, drag: Drag) -> None:
        self.drop_error = ""
        self.cameras.orbit.drag(drag)

    def on_scroll(self, steps: float) -> None:
        self.cameras.orbit.zoom(steps)

    def on_drop(self, paths: list[Path]) -> None:
        """A .gltf is often dragged together with its buffers and images, so models go first."""
        path = min(paths, key=lambda path: path.suffix.lower() not in MODEL_SUFFIXES)
        is_beneath = self._root and path.resolve().is_relative_to(self._root.resolve())
        try:
            model = load_model(path, root=self._root if is_beneath else None)
            self._open(Subject(model, opening_clip(model)))
        except ModelError as error:
            self.drop_error = str(error)

    def _open(self, subject: Subject) -> None:
        self.subject, self.cameras, self.drop_error = subject, Cameras(), ""
        self._panel = Panel(subject, self.cameras, self.overlays)
        self._is_framed = False

    def _watch(self, canvas: Canvas, view: views.View, rect: Rect, onlooker: Orbit) -> FrameStats:
        return view.watch(
            canvas,
            rect,
            self.subject.scene,
            onlooker.camera(rect.aspect),
            self.overlays.build(self.subject),
            watched=self.cameras.culling_camera(),
            reach=self.cameras.culling_orbit.distance,
        )

    def _caption(self, canvas: Canvas) -> None:
        source = self.subject.thing.bounds_source
        if self.drop_error:
            canvas.caption(canvas.area, "That file could not be opened", theme.BAD, self.drop_error)
        elif not source.is_safe:
            detail = "They can lose geometry in plain view. S goes back to live bounds."
            canvas.caption(canvas.area, f"Unsafe: {source}", theme.WARNING, detail)
        elif self.cameras.frozen:
            detail = "Whatever it culls is red. C goes back to it."
            canvas.caption(canvas.area, "The cull camera is frozen", theme.TEXT, detail)
