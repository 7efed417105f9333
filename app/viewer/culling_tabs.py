"""The tabs that show what was culled, and change how."""

from slimgui import imgui

from app.ui import culling, theme, widgets
from app.ui.theme import Color
from app.viewer.overlays import OCCLUDED
from app.viewer.subject import SOURCES, Subject
from renderer import Visibility

_PIXELS_PER_SIZE = 300  # how far a drag goes to change a length by the model's size
_LENGTH = "%.4g"


def parts(subject: Subject, visibility: Visibility) -> None:
    """Each primitive and its state. The selected one is outlined, and explained below."""
    rows: dict[int | None, str] = {None: "The whole model"}
    rows |= {index: f"{index}  {part.name}" for index, part in enumerate(subject.model.parts)}
    for index, name in rows.items():
        state, color = "", theme.MUTED
        if imgui.is_rect_visible((1, widgets.em())):  # A model may have thousands.
            state, color = _state(subject, visibility, index)
        if widgets.list_row(name, index, subject.selected_part == index, state, color):
            subject.selected_part = index


def _state(subject: Subject, visibility: Visibility, part: int | None) -> tuple[str, Color]:
    if visibility.is_visible(subject.thing, part):
        return "drawn", theme.GOOD
    if part in subject.thing.hidden_parts:
        return "hidden", theme.MUTED
    if part in subject.occluded or None in subject.occluded:
        return "occluded", OCCLUDED
    if subject.lod and visibility.is_visible(subject.thing):
        return "not in level", theme.MUTED
    return "culled", culling.CULLED


def bounds(subject: Subject) -> None:
    thing, step = subject.thing, subject.size / _PIXELS_PER_SIZE
    for source, name in SOURCES.items():
        note = "safe" if source.is_safe else "UNSAFE"
        is_chosen = source == thing.bounds_source
        if widgets.list_row(name, "source", is_chosen, note, culling.source_color(source)):
            subject.change("bounds_source", source)

    widgets.section("Enlarge")
    for name, setting in (("Extend +", "positive_extension"), ("Extend -", "negative_extension")):
        lengths = tuple(getattr(thing, setting).tolist())
        is_edited, lengths = imgui.drag_float3(widgets.field(name), lengths, step, format=_LENGTH)
        # As shown, without float32's noise, since a refusal quotes them.
        _apply(subject, setting, (is_edited, [float(_LENGTH % length) for length in lengths]))
    scale = imgui.drag_float(widgets.field("Scale"), thing.bounds_scale, 0.005, format="%.2fx")
    _apply(subject, "bounds_scale", scale)

    widgets.section("Draw distance")
    nearest = imgui.drag_float(
        widgets.field("Minimum"), thing.min_distance, 4 * step, format=_LENGTH
    )
    _apply(subject, "min_distance", nearest)
    shown = _LENGTH if thing.max_distance else "no limit"
    is_edited, farthest = imgui.drag_float(
        widgets.field("Maximum"), thing.max_distance or 0.0, 4 * step, format=shown
    )
    _apply(subject, "max_distance", (is_edited, farthest or None))
    _apply(
        subject,
        "never_distance_cull",
        imgui.checkbox("Never cull by distance", thing.never_distance_cull),
    )
    if subject.refusal:
        widgets.text(f"Refused: {subject.refusal.replace('_', ' ')}", theme.BAD)
    else:
        culling.bounds_rows(thing.world_bounds(), culling.source_color(thing.bounds_source))


def _apply(subject: Subject, setting: str, edit: tuple[bool, object]) -> None:
    is_edited, value = edit
    if is_edited:
        subject.change(setting, value)
