"""The finding's screen: what the engine's camera sees, and that camera from outside."""

import moderngl
import numpy as np

from app.audit import outlines
from app.output.pictures import FRAME_RATE
from app.shell import views
from app.shell.canvas import Canvas
from app.shell.orbit import Orbit
from app.shell.screen import Drag, Screen
from app.ui import theme
from app.viewer.finding.case import Case
from app.viewer.finding.panel import Panel, verdict, volume_name
from app.viewer.finding.vantage import find_vantage
from app.viewer.overlays import SELECTION, add_ground
from meshcore import Bounds
from meshcore.arrays import Floats
from meshcore.audit.results import Finding
from renderer import Camera, Overlay

_RECORDING_SECONDS = 4.0
# The view from outside: its angle in degrees, and the share of it that its subject fills.
_ONLOOKER_FOV, _ONLOOKER_FILL = 16.0, 0.76


class FindingViewer(Screen):
    panel_width = 380

    def __init__(self, ctx: moderngl.Context, case: Case) -> None:
        self.case, self.views = case, views.Views(ctx)
        self.orbit = Orbit()
        self.shows_wireframe = True
        self._panel = Panel(case)
        #: The shape of the view that the camera was placed for, or None if it is yet to be.
        self._placed_aspect: float | None = None
        self._is_moved_by_hand = False
        self._recording_time: float | None = None

    @property
    def title(self) -> str:
        case = self.case
        state = "with the fix" if case.is_fixed else "without the fix"
        return f"{case.model.name} - cullproof view: {case.engine.title}, {state}"

    @property
    def loop_seconds(self) -> float:
        return _RECORDING_SECONDS

    def prepare_recording(self) -> None:
        """A recording shows the vanishing, and then the same view with the fix."""
        self._recording_time = 0.0

    def advance(self, seconds: float) -> None:
        self.case.playback.advance(seconds)
        if self._recording_time is not None:
            self._recording_time += seconds
            self.case.is_fixed = self._recording_time >= _RECORDING_SECONDS / 2

    def draw(self, canvas: Canvas) -> None:
        case = self.case
        area, inset = canvas.area.stack(0.58)
        case.show_pose()
        # The camera's side planes move when the window changes shape.
        is_reshaped = self._placed_aspect != area.aspect and not self._is_moved_by_hand
        if self._placed_aspect is None or (is_reshaped and not case.playback.is_playing):
            self._place_camera(area.aspect)
        camera = self.orbit.camera(area.aspect)
        case.cull(camera.frustum)

        overlay = self._overlay(camera)
        self.views.main.draw(canvas, area, case.scene, camera, overlay, None, self.shows_wireframe)
        self._caption(canvas)

        outside, onlooker = self.views.outside, self._onlooker(inset.aspect)
        overlay, reach = self._overlay(onlooker), self.orbit.distance
        outside.watch(canvas, inset, case.scene, onlooker, overlay, watched=camera, reach=reach)
        if case.outline:
            center, down = outlines.extent(case.outline).center, -onlooker.axes[1]
            bottom = center + down * (outlines.reach(case.outline, down[None])[0] - center @ down)
            outside.tag(canvas, bottom, volume_name(case), self._volume_color())
        canvas.caption(inset, "From outside", theme.MUTED)

    def panel(self) -> None:
        if clicked := self._panel.show():
            self._select(clicked)

    def close(self) -> None:
        self.views.close()

    def on_key(self, key: str) -> None:
        case, playback = self.case, self.case.playback
        match key:
            case "x":
                case.is_fixed = not case.is_fixed
            case "w":
                self.shows_wireframe = not self.shows_wireframe
            case "f":
                self._select(case.finding)
            case "space":
                playback.toggle()
            case "left" | "right":
                playback.seek(playback.time + (1 if key == "right" else -1) / FRAME_RATE)
            case "up" | "down":
                index = case.findings.index(case.finding) + (1 if key == "down" else -1)
                self._select(case.findings[index % len(case.findings)])

    def on_drag(self, drag: Drag) -> None:
        self.orbit.drag(drag)
        self._is_moved_by_hand = True

    def on_scroll(self, steps: float) -> None:
        self.orbit.zoom(steps)
        self._is_moved_by_hand = True

    def _select(self, finding: Finding) -> None:
        self.case.select(finding)
        self._placed_aspect = None

    def _place_camera(self, aspect: float) -> None:
        case = self.case
        outline = case.faulty_outline
        orbit = find_vantage(case.points, outline, aspect, case.size) if outline else None
        if orbit is None:  # In this pose the mesh is inside the volume.
            orbit, box = Orbit(yaw=-52, fov=32), case.pose.exact_bounds()
            orbit.frame(box.min, box.max, aspect)
        self.orbit, self._placed_aspect, self._is_moved_by_hand = orbit, aspect, False

    def _onlooker(self, aspect: float) -> Camera:
        """Looks across the view, along the plane nearest to culling the volume, to show the gap."""
        case, camera = self.case, self.views.main.camera
        right, up, back = camera.axes
        axes = np.array([-back, up, right])
        if outline := case.faulty_outline:
            planes = camera.frustum.planes[:4]
            if (outlines.reach(outline, planes[:, :3]) + planes[:, 3]).argmin() < 2:
                axes = np.array([-back, -right, up])
        volumes = filter(None, (case.faulty_outline, case.outline))
        landmarks = [camera.eye, Bounds.from_vertices(case.points).corners()]
        landmarks += [outlines.wires(volume)[:, 0] for volume in volumes]
        return _camera_around(np.vstack(landmarks), axes, aspect)

    def _overlay(self, camera: Camera) -> Overlay:
        case, overlay = self.case, Overlay()
        add_ground(overlay, case.pose, case.size)
        overlay.add_box(Bounds.from_vertices(case.points), theme.linear(SELECTION, 0.8), 1.25)
        if outline := case.outline:
            color = self._volume_color()
            overlay.add_lines(outlines.wires(outline), theme.linear(color, 0.9), 1.75)
            if len(outline.points) == 1:
                rim = outlines.circle(np.array(outline.points[0]), camera.axes[:2], outline.radius)
                overlay.add_lines(rim, theme.linear(color), 2.5)
        return overlay

    def _volume_color(self) -> theme.Color:
        return theme.GOOD if self.case.is_fixed else theme.WARNING

    def _caption(self, canvas: Canvas) -> None:
        case = self.case
        headline, _, color = verdict(case)
        if case.is_culled and case.is_in_view:
            headline = f"{case.finding.name} vanishes in {case.engine.title}"
            ghost = "It belongs where the red wireframe is. " if self.shows_wireframe else ""
            detail = f"{ghost}X applies the fix."
        elif case.is_fixed:
            headline, detail = f"{headline}, with the fix", "X takes it away."
        else:
            detail = "F goes back to the vanishing."
        canvas.caption(canvas.area, headline, color, detail)


def _camera_around(points: Floats, axes: Floats, aspect: float) -> Camera:
    """As close as keeps (N, 3) points in view. `axes` are its right, up and backward directions."""
    box = Bounds.from_vertices(points @ axes.T)
    x, y, z = (points @ axes.T - box.center).T
    half_height = _ONLOOKER_FILL * np.tan(np.radians(_ONLOOKER_FOV) / 2)
    distance = float((z + np.maximum(abs(x) / aspect, abs(y)) / half_height).max())
    target = box.center @ axes
    eye, near, far = target + distance * axes[2], distance / 100, distance * 10
    return Camera.perspective(eye, target, _ONLOOKER_FOV, aspect, near, far, axes[1])
