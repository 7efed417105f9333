"""The pieces that panels are made of. All show text as it is, so names from files are safe."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from slimgui import imgui

from app.output.terminal import printable
from app.ui import theme
from app.ui.theme import Color

_VALUE_COLUMN = 0.34  # of the panel's width, so that rows and legends line up


def em(count: float = 1.0) -> float:
    """A length in pixels that follows the font, and so the screen's scale."""
    return count * imgui.get_font_size()


def label(name: str, key: object = "") -> str:
    """Make a name from a file fit to label an ImGui control. `key` tells equal names apart."""
    # ImGui hides whatever follows "##", and has no escape for it.
    return f"{re.sub('#(?=#)', '# ', printable(name))} ##{key}"


@contextmanager
def side_panel(width: int) -> Iterator[None]:
    """A panel docked to the left edge, which scrolls if it must."""
    imgui.set_next_window_pos((0, 0))
    imgui.set_next_window_size((width, imgui.get_io().display_size[1]))
    flags = imgui.WindowFlags.NO_TITLE_BAR | imgui.WindowFlags.NO_RESIZE | imgui.WindowFlags.NO_MOVE
    imgui.begin("panel", flags=flags)
    yield
    imgui.end()


def text(words: str, color: Color = theme.TEXT, size: float = 1.0) -> None:
    """A paragraph that wraps. `size` is relative to the body text."""
    imgui.push_font(None, theme.FONT_SIZE * size)
    imgui.push_style_color(imgui.Col.TEXT, color)
    imgui.text_wrapped(printable(words))
    imgui.pop_style_color()
    imgui.pop_font()


def heading(words: str) -> None:
    text(words, size=1.4)


def section(title: str) -> None:
    imgui.dummy((0, em(0.15)))
    imgui.push_font(None, theme.FONT_SIZE * 0.82)
    imgui.push_style_color(imgui.Col.TEXT, theme.ACCENT)
    imgui.separator_text(label(title.upper()))
    imgui.pop_style_color()
    imgui.pop_font()


def row(name: str, value: str, color: Color = theme.TEXT) -> None:
    """A muted name, and its value in a column of their own."""
    text(name, theme.MUTED)
    _move_to_value_column()
    text(value, color)


def verdict(headline: str, reason: str, color: Color) -> None:
    """A tinted card: the outcome in a few words, then why."""
    padding = em(0.7)
    left, top = imgui.get_cursor_screen_pos()
    width = imgui.get_content_region_avail()[0]
    draw = imgui.get_window_draw_list()

    # The card's height is known only once its text has wrapped, so it goes on a layer beneath.
    draw.channels_split(2)
    draw.channels_set_current(1)
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width - padding)
    imgui.set_cursor_screen_pos((left + padding, top + padding))
    imgui.begin_group()
    text(headline, color, size=1.15)
    if reason:
        text(reason)
    imgui.end_group()
    imgui.pop_text_wrap_pos()
    bottom = imgui.get_item_rect_max()[1] + padding

    draw.channels_set_current(0)
    draw.add_rect_filled((left, top), (left + width, bottom), theme.packed(color, 0.13), em(0.3))
    draw.add_rect((left, top), (left + width, bottom), theme.packed(color, 0.45), em(0.3))
    draw.channels_merge()
    imgui.set_cursor_screen_pos((left, bottom))
    imgui.dummy((0, 0))


def key_legend(keys: Iterable[tuple[str, str]]) -> None:
    """Rows of (key, what it does), with each key drawn as a keycap."""
    draw = imgui.get_window_draw_list()
    for key, action in keys:
        left, top = imgui.get_cursor_screen_pos()
        key_width = imgui.calc_text_size(key)[0]
        cap_width = max(key_width + em(0.8), em(1.4))
        corners = (left, top - em(0.1)), (left + cap_width, top + em(1.1))
        draw.add_rect_filled(*corners, theme.packed(theme.CONTROL), em(0.25))
        draw.add_text((left + (cap_width - key_width) / 2, top), theme.packed(theme.TEXT), key)
        imgui.dummy((cap_width, em()))
        _move_to_value_column()
        text(action, theme.MUTED)


def color_legend(entries: Iterable[tuple[Color, str]]) -> None:
    """Rows of a line in some colour, and what such lines mean in the views."""
    draw = imgui.get_window_draw_list()
    for color, meaning in entries:
        left, top = imgui.get_cursor_screen_pos()
        corners = (left, top + em(0.42)), (left + em(1.4), top + em(0.62))
        draw.add_rect_filled(*corners, theme.packed(color), em(0.1))
        imgui.dummy((em(1.4), em()))
        imgui.same_line()
        text(meaning, theme.MUTED)


def field(name: str, color: Color = theme.MUTED, column: float = _VALUE_COLUMN) -> str:
    """Start a row whose value is a control. Returns the label to give that control."""
    imgui.align_text_to_frame_padding()
    _one_line(name, color, imgui.get_window_width() * column - em(0.5))
    _move_to_value_column(column)
    imgui.set_next_item_width(-1)
    return f"##{label(name)}"


def switch(name: str, is_on: bool, color: Color = theme.ACCENT) -> bool:
    """A checkbox whose tick has the colour of the lines that it shows. Returns its new state."""
    imgui.push_style_color(imgui.Col.CHECK_MARK, color)
    _, is_on = imgui.checkbox(name, is_on)
    imgui.pop_style_color()
    return is_on


def list_row(
    name: str, key: object, is_selected: bool, note: str = "", color: Color = theme.MUTED
) -> bool:
    """One choice of a list, with a `note` at its right edge. True when it is clicked."""
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail()[0]
    is_clicked, _ = imgui.selectable(f"##{label(name, key)}", is_selected)
    note_width = imgui.calc_text_size(note)[0] + em(0.4)
    imgui.same_line(left + em(0.4))
    _one_line(name, theme.TEXT, width - note_width - em(1))
    imgui.same_line(left + width - note_width)
    _one_line(note, color, width)
    return is_clicked


def tab_bar(names: Collection[str], chosen: str) -> str:
    """A row of tabs. Returns the name of the one that is now open.

    They are buttons: ImGui's own tabs miss a click that comes in the same frame as the cursor.
    """
    gap = em(0.15)
    spare = imgui.get_content_region_avail()[0] - gap * (len(names) - 1)
    spare -= sum(imgui.calc_text_size(name)[0] for name in names)
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (max(spare, 0) / len(names) / 2, em(0.3)))
    opened = chosen
    for index, name in enumerate(names):
        if index:
            imgui.same_line(spacing=gap)
        for role, usual in (
            (imgui.Col.BUTTON, theme.CONTROL),
            (imgui.Col.BUTTON_HOVERED, theme.HOVERED),
        ):
            imgui.push_style_color(role, theme.CHOSEN if name == chosen else usual)
        opened = name if imgui.button(name) else opened
        imgui.pop_style_color(2)
    imgui.pop_style_var()
    imgui.separator()
    return opened


@contextmanager
def region(name: str, height: float) -> Iterator[None]:
    """A part of the panel that scrolls by itself, so that its contents move nothing else.

    A `height` of 0 takes the rest of the panel, and a negative one leaves that much of it.
    """
    imgui.begin_child(name, (0, height))
    yield
    imgui.end_child()


def _one_line(words: str, color: Color, width: float) -> None:
    """Text cut to `width`. It loses its middle, since names in a list often share their start."""
    shown = whole = printable(words)
    kept = min(len(whole) // 2, 60)
    while kept and imgui.calc_text_size(shown)[0] > width:
        shown, kept = f"{whole[:kept]}..{whole[-kept:]}", kept - 1
    imgui.text_colored(color, shown)
    if shown != whole:
        imgui.set_item_tooltip(whole)


def _move_to_value_column(column: float = _VALUE_COLUMN) -> None:
    """Continue the last item's line at the value column, or after the item if it is too long."""
    imgui.same_line()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), imgui.get_window_width() * column))
