"""The viewer's panel: tabs above, and beneath them why the selection is drawn or not."""

import math
from collections.abc import Callable

from slimgui import imgui

from app.output.wording import counted
from app.ui import culling, theme, widgets
from app.viewer import animation_tabs, culling_tabs, levels, overlays
from app.viewer.cameras import Cameras
from app.viewer.overlays import Overlays
from app.viewer.subject import Subject
from app.viewer.surroundings import Surroundings
from renderer import FrameStats

_KEYS = (
    ("S", "rest-pose bounds, and back"),
    ("Space", "play or pause"),
    ("Up/Down", "another clip"),
    ("Left/Right", "step through the clip"),
    ("F", "frame the model"),
    ("Click", "select a part"),
    ("Drag", "orbit; with Shift, pan"),
    ("Wheel", "zoom"),
    ("Drop", "open a file"),
    ("Esc", "quit"),
)
_FOOTER_LINES = 10.4


class Panel:
    def __init__(
        self, subject: Subject, cameras: Cameras, switches: Overlays, surroundings: Surroundings
    ) -> None:
        self._subject = subject
        self._cameras = cameras
        self._overlays = switches
        self._surroundings = surroundings
        self._tab = ""

    def show(self, stats: FrameStats) -> None:
        subject, model = self._subject, self._subject.model
        # Asked before any control runs, so that it describes the picture beside it.
        explanation = stats.visibility.explain(subject.thing, subject.selected_part)
        selection = "" if subject.selected_part is None else model.parts[subject.selected_part].name

        widgets.heading(model.name)
        notice_count = len(model.warnings) + len(model.faults)
        tabs: dict[str, Callable[[], None]] = {}
        if model.clips:
            tabs["Clips"] = lambda: animation_tabs.clips(subject.playback)
        if subject.morphed_nodes:
            tabs["Morphs"] = lambda: animation_tabs.morphs(subject)
        tabs |= {
            "Parts": lambda: culling_tabs.parts(subject, stats.visibility),
            "Bounds": lambda: culling_tabs.bounds(subject),
            "View": self._view_tab,
            "File": self._file_tab,
        }
        if notice_count:
            notices = counted(notice_count, "notice")
            widgets.text(f"{notices} about this file: see the File tab", theme.WARNING)
        else:
            other = "rest-pose" if subject.thing.bounds_source.is_safe else "live"
            widgets.text(f"S shows what {other} bounds would do.", theme.MUTED)
        self._tab = widgets.tab_bar(tabs, self._tab or next(iter(tabs)))
        with widgets.region(self._tab, -widgets.em(_FOOTER_LINES)):
            tabs[self._tab]()
        with widgets.region("verdict", 0):
            culling.draw_row(stats)
            culling.verdict_card(explanation, selection)

    def _view_tab(self) -> None:
        switches, cameras = self._overlays, self._cameras
        box_color = culling.source_color(self._subject.thing.bounds_source)
        switches.bounds = widgets.switch("Bounds (B)", switches.bounds, box_color)
        switches.joint_boxes = widgets.switch(
            "A box on each joint (J)", switches.joint_boxes, overlays.JOINT_BOXES
        )
        switches.skeleton = widgets.switch("Skeleton (K)", switches.skeleton, overlays.SKELETON)
        is_frozen = cameras.frozen is not None
        if widgets.switch("Freeze the cull camera (C)", is_frozen, culling.FRUSTUM) != is_frozen:
            cameras.toggle_frozen(self._subject.extent())
        cameras.follows = widgets.switch("Follow the model", cameras.follows)
        self._occlusion_switches()
        self._level_switches()
        self._sun_controls()
        widgets.section("Keys")
        widgets.key_legend(_KEYS)

    def _occlusion_switches(self) -> None:
        switches, around = self._overlays, self._surroundings
        widgets.section("Occlusion")
        around.uses_occlusion = widgets.switch("Cull what is occluded (O)", around.uses_occlusion)
        switches.occluded = widgets.switch("Outline it", switches.occluded, overlays.OCCLUDED)
        has_wall = not around.wall.hidden
        if widgets.switch("A wall in front of the model (W)", has_wall) != has_wall:
            around.toggle_wall(self._cameras.culling_orbit)

    def _level_switches(self) -> None:
        switches, lod = self._overlays, self._subject.lod
        widgets.section("Levels of detail")
        switches.level_colors = widgets.switch("Colour by level (L)", switches.level_colors)
        if lod is None:
            widgets.text("This model has one level. --lod adds more.", theme.MUTED)
            return
        meanings = [f"Level {level}: {words}" for level, words in enumerate(levels.ranges(lod))]
        widgets.color_legend(zip(levels.COLORS, meanings, strict=False))

    def _sun_controls(self) -> None:
        around, clamped = self._surroundings, imgui.SliderFlags.ALWAYS_CLAMP
        widgets.section("Sun")
        around.has_sun = widgets.switch("Sun and shadow (H)", around.has_sun)
        for name, angle, least, most in (
            ("Heading", "sun_yaw", -180, 180),
            ("Height", "sun_pitch", 5, 90),
        ):
            label, degrees = widgets.field(name), getattr(around, angle)
            is_edited, degrees = imgui.slider_float(label, degrees, least, most, "%.0f°", clamped)
            if is_edited and math.isfinite(degrees):
                setattr(around, angle, degrees)

    def _file_tab(self) -> None:
        model = self._subject.model
        meshes = [(part.primitive.mesh, part.copy_count) for part in model.parts]
        counts = {
            "Primitives": len(model.parts),
            "Vertices": sum(mesh.vertex_count * copies for mesh, copies in meshes),
            "Triangles": sum(mesh.triangle_count * copies for mesh, copies in meshes),
            "Nodes": len(model.nodes),
            "Clips": len(model.clips),
        }
        for name, count in counts.items():
            widgets.row(name, f"{count:,}")
        widgets.row("Size at rest", culling.coordinates(model.rest_bounds.size))
        faults = [fault.message for fault in model.faults]
        for title, notices in (("Faults", faults), ("Warnings", model.warnings)):
            widgets.section(title)
            for notice in notices:
                widgets.text(notice, size=0.92)
            if not notices:
                widgets.text("None.", theme.MUTED)
