"""How every screen shows a cull: the same colours, words and rows."""

from collections.abc import Iterable

from app.output.wording import counted
from app.ui import theme, widgets
from app.ui.theme import Color
from meshcore import Bounds
from renderer import BoundsSource, Explanation, FrameStats, Verdict

FRUSTUM = theme.TEXT
CULLED = theme.BAD


def source_color(source: BoundsSource) -> Color:
    return theme.GOOD if source.is_safe else theme.WARNING


def outcome(explanation: Explanation) -> tuple[str, Color]:
    """An explanation in a few words. Red is kept for a cull that wrong bounds may have caused."""
    if explanation.verdict is Verdict.EMPTY:
        return "Nothing to draw", theme.MUTED
    if explanation.verdict is Verdict.HIDDEN:
        return "Not drawn", theme.MUTED
    if explanation.is_drawn:
        return (
            ("Drawn, by luck", theme.WARNING) if explanation.sticks_out else ("Drawn", theme.GOOD)
        )
    if explanation.sticks_out:
        return "Culled by the wrong box", CULLED
    return "Culled", theme.ACCENT


def verdict_card(explanation: Explanation, subject: str = "") -> None:
    headline, color = outcome(explanation)
    reason = str(explanation)
    for repeated in ("Drawn: ", "Not drawn: ", "Culled: ", "Culled, "):
        reason = reason.removeprefix(repeated)
    reason = reason[0].upper() + reason[1:]
    widgets.verdict(f"{subject}: {headline.lower()}" if subject else headline, reason, color)


def bounds_rows(box: Bounds, color: Color) -> None:
    for name, corner in (("Box min", box.min), ("Box max", box.max)):
        widgets.row(name, "none" if box.is_empty else coordinates(corner), color)


def draw_row(stats: FrameStats) -> None:
    widgets.row("Draw calls", f"{stats.draw_calls:,}  ({counted(stats.triangles, 'triangle')})")


def coordinates(point: Iterable[float]) -> str:
    values = list(point)
    is_ordinary = 0.05 <= max(map(abs, values)) < 1000
    return ",  ".join(f"{value:z.2f}" if is_ordinary else f"{value:z.3g}" for value in values)
