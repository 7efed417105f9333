"""The finding's panel: the meshes that can vanish, the fix, and what the engine does just now."""

from app.output.wording import metres
from app.ui import theme, widgets
from app.ui.theme import Color
from app.viewer import animation_tabs
from app.viewer.finding.case import Case
from meshcore.audit.results import Finding

_KEYS = (
    ("X", "apply the fix, or take it away"),
    ("F", "back to the vanishing"),
    ("W", "a culled mesh's wireframe"),
    ("Up/Down", "another mesh"),
    ("Space", "play or pause"),
    ("Left/Right", "step through the clip"),
    ("Drag", "orbit; with Shift, pan"),
    ("Esc", "quit"),
)
_FOOTER_LINES = 8.5


def volume_name(case: Case) -> str:
    shape = "sphere" if len(case.finding.outline.points) == 1 else "box"
    if case.is_fixed:
        return f"the fixed {shape}"
    return f"the recorded {shape}" if case.is_outgrown else f"{case.engine.title}'s {shape}"


def verdict(case: Case) -> tuple[str, str, Color]:
    """What the engine does with the mesh in this view: a headline, the reason and a colour."""
    volume, overshoot = volume_name(case), case.overshoot()
    if case.outline is None:
        return "Drawn", "Culling is turned off for this mesh.", theme.GOOD
    if case.is_culled and case.is_in_view:
        reason = f"The mesh is {metres(overshoot)} outside {volume}, which is out of view."
        return "Culled while in view", reason, theme.BAD
    if case.is_culled:
        return "Culled", f"No vertex is in view, nor is {volume}.", theme.ACCENT
    if overshoot > 1e-6 * case.size:
        reason = f"The mesh is {metres(overshoot)} outside {volume}, which happens to be in view."
        return "Drawn, by luck", reason, theme.WARNING
    return "Drawn", f"The mesh is inside {volume}.", theme.GOOD


class Panel:
    def __init__(self, case: Case) -> None:
        self._case, self._tab = case, "Meshes"

    def show(self) -> Finding | None:
        """Returns the finding that was clicked, if one was."""
        case, clicked = self._case, None
        # Asked before any control runs, so that it describes the picture beside it.
        headline, reason, color = verdict(case)
        widgets.heading(f"{case.model.name} in {case.engine.title}")
        case.is_fixed = widgets.switch("Apply the fix (X)", case.is_fixed, theme.GOOD)
        self._tab = widgets.tab_bar(("Meshes", "Clips", "Fix"), self._tab)
        with widgets.region(self._tab, -widgets.em(_FOOTER_LINES)):
            if self._tab == "Meshes":
                clicked = self._meshes_tab()
            elif self._tab == "Clips":
                animation_tabs.clips(case.playback)
            else:
                self._fix_tab()
        with widgets.region("verdict", 0):
            widgets.row("Pose", _pose_name(case))
            widgets.verdict(f"{case.finding.name}: {headline.lower()}", reason, color)
        return clicked

    def _meshes_tab(self) -> Finding | None:
        case, clicked = self._case, None
        for index, finding in enumerate(case.findings):
            note = f"{metres(finding.worst.overshoot)} outside"
            if widgets.list_row(finding.name, index, finding is case.finding, note, theme.BAD):
                clicked = finding
        widgets.section(f"How {case.engine.title} culls")
        widgets.text(case.engine.rule, theme.MUTED, 0.92)
        if case.finding.first_drawn is not None:
            widgets.text(f"First drawn at the start of {case.finding.first_drawn}.", size=0.92)
        widgets.text("Only the selected mesh is culled that way here.", theme.MUTED, 0.92)
        widgets.section("Keys")
        widgets.key_legend(_KEYS)
        return clicked

    def _fix_tab(self) -> None:
        fix = self._case.finding.fix
        widgets.text(fix.instructions.replace("`", ""))
        for line in fix.code.splitlines():
            widgets.text(line, theme.ACCENT, 0.88)


def _pose_name(case: Case) -> str:
    playback = case.playback
    if playback.clip is None:
        return "rest"
    return f"{playback.model.clips[playback.clip].name} at {playback.time:.2f} s"
