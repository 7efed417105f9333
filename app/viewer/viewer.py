"""The viewer's screen: input, and the views of the open model."""

import math
from pathlib import Path

import moderngl

from app.output.pictures import FRAME_RATE
from app.output.terminal import printable
from app.output.wording import counted
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit
from app.shell.screen import Button, Drag, Screen
from app.ui import theme
from app.viewer import levels, overlays
from app.viewer.cameras import Cameras
from app.viewer.overlays import Overlays
from app.viewer.panel import Panel
from app.viewer.subject import Subject, opening_clip
from app.viewer.surroundings import Surroundings
from meshcore import ModelError, load_model
from meshcore.formats import MODEL_SUFFIXES
from renderer import FrameStats

_TURNTABLE_SECONDS = 4.0
_LONGEST_RECORDING = 30.0
_LONGEST_TAG = 40  # characters
_LONGEST_CLICK = 0.006  # how far a click may drift, in heights of the window


class Viewer(Screen):
    panel_width = 380
    _is_framed: bool

    def __init__(self, ctx: moderngl.Context, subject: Subject, root: Path | None = None) -> None:
        """`root` is also used for dropped files that lie beneath it."""
        self.views = views.Views(ctx)
        self.overlays = Overlays()
        self.surroundings = Surroundings()
        self._root = root
        self._cursor: tuple[float, float] | None = None
        #: How far the mouse has moved since the left button went down; infinite while it is up.
        self._drift = math.inf
        self._turns = False
        self._open(subject)

    @property
    def title(self) -> str:
        model, part = self.subject.model, self.subject.selected_part
        name = model.name if part is None else f"{model.name}, {model.parts[part].name}"
        return f"{name} - cullproof view: {self.subject.thing.bounds_source}"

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
        self.surroundings.update(cameras.orbit)
        self._color_by_level()

        self.stats = self._draw_main(canvas)
        outlined, subject.occluded = subject.occluded, []
        if self.surroundings.uses_occlusion:
            subject.note_occlusion(self.stats, cameras.culling_camera())
        if self.overlays.occluded and subject.occluded != outlined:
            self.stats = self._draw_main(canvas)  # so that the outlines are never a frame late
        self._tag_selection(canvas)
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
        subject, playback, switches = self.subject, self.subject.playback, self.overlays
        self.drop_error = ""
        match key:
            case "s":
                subject.toggle_rest_bounds()
            case "b":
                switches.bounds = not switches.bounds
            case "j":
                switches.joint_boxes = not switches.joint_boxes
            case "k":
                switches.skeleton = not switches.skeleton
            case "l":
                switches.level_colors = not switches.level_colors
            case "o":
                self.surroundings.uses_occlusion = not self.surroundings.uses_occlusion
            case "w":
                self.surroundings.toggle_wall(self.cameras.culling_orbit)
            case "h":
                self.surroundings.has_sun = not self.surroundings.has_sun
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

    def on_cursor(self, position: tuple[float, float] | None) -> None:
        self._cursor = position

    def on_button(self, button: Button | None, shift: bool) -> None:
        if button is None and self._drift <= _LONGEST_CLICK and self._cursor:
            self._select_at(self._cursor)
        self._drift = 0.0 if button == "left" else math.inf

    def on_drag(self, drag: Drag) -> None:
        self.drop_error = ""
        self._drift += math.hypot(drag.dx, drag.dy)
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
        self.surroundings.surround(subject)
        self._panel = Panel(subject, self.cameras, self.overlays, self.surroundings)
        self._is_framed = False

    def _draw_main(self, canvas: Canvas) -> FrameStats:
        view, cameras, area = self.views.main, self.cameras, canvas.area
        if cameras.frozen:
            return self._watch(canvas, view, area, cameras.orbit)
        scene, overlay = self.subject.scene, self.overlays.build(self.subject)
        occlusion = self.surroundings.uses_occlusion
        return view.draw(
            canvas, area, scene, cameras.culling_camera(), overlay, occlusion=occlusion
        )

    def _color_by_level(self) -> None:
        subject, level = self.subject, None
        if self.overlays.level_colors:
            level = subject.scene.cull(self.cameras.culling_camera()).level(subject.thing)
        shading = None if level is None else levels.SHADINGS[level]
        if subject.thing.shading is not shading:
            subject.thing.shading = shading

    def _select_at(self, pixel: tuple[float, float]) -> None:
        """It also picks a culled part that shows as wireframe, and through the ground."""
        view, ground = self.views.main, self.surroundings.ground
        x, y = pixel[0] - view.rect.x, pixel[1] - view.rect.y
        ground.hidden = True  # until the next frame
        culls = self.cameras.frozen is None
        self.subject.select(view.renderer.pick(self.subject.scene, view.camera, x, y, cull=culls))

    def _tag_selection(self, canvas: Canvas) -> None:
        if (part := self.subject.selected_part) is not None:
            box, name = self.subject.part_box(part), self.subject.model.parts[part].name
            foot = box.center - (0, box.size[1] / 2, 0)
            self.views.main.tag(canvas, foot, printable(name)[:_LONGEST_TAG], overlays.SELECTION)

    def _watch(self, canvas: Canvas, view: views.View, rect: Rect, onlooker: Orbit) -> FrameStats:
        return view.watch(
            canvas,
            rect,
            self.subject.scene,
            onlooker.camera(rect.aspect),
            self.overlays.build(self.subject),
            watched=self.cameras.culling_camera(),
            reach=self.cameras.culling_orbit.distance,
            occlusion=self.surroundings.uses_occlusion,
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
        elif occluded := self.subject.occluded:
            what = "the model" if occluded == [None] else counted(len(occluded), "part")
            detail = "Hidden behind other surfaces, and so not drawn. O turns that off."
            canvas.caption(canvas.area, f"Occluded: {what}", overlays.OCCLUDED, detail)
        elif self.subject.lod or self.overlays.level_colors:
            level = self.stats.visibility.level(self.subject.thing) or 0
            detail = "The wheel changes it, and L colours by it."
            detail = detail if self.subject.lod else "It is the only one. --lod adds more."
            canvas.caption(canvas.area, f"Level {level}", levels.COLORS[level], detail)
