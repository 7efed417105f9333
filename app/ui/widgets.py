"""The pieces that panels are made of. All show text as it is, so names from files are safe."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from slimgui import imgui

from app.output.terminal import printable
from app.ui import theme
from app.ui.theme import Color

_VALUE_COLUMN = 0.36  # of the panel's width, so that rows and legends line up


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
    draw.add_rect_filled((left, top), (left + width, bottom), _packed(color, 0.13), em(0.3))
    draw.add_rect((left, top), (left + width, bottom), _packed(color, 0.45), em(0.3))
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
        draw.add_rect_filled(*corners, _packed(theme.CONTROL), em(0.25))
        draw.add_text((left + (cap_width - key_width) / 2, top), _packed(theme.TEXT), key)
        imgui.dummy((cap_width, em()))
        _move_to_value_column()
        text(action, theme.MUTED)


def view_caption(rect: tuple[int, int, int, int], words: str, color: Color) -> None:
    """A badge in the top left corner of a view, whose `rect` is (x, y, width, height)."""
    x, y, width, height = rect
    words = printable(words)
    wrap = max(width - em(2.4), em())
    text_width, text_height = imgui.calc_text_size(words, wrap_width=wrap)
    left, top = x + em(1.2), y + em(0.9)
    corners = (x + em(0.6), y + em(0.6)), (left + text_width + em(0.6), top + text_height + em(0.3))

    draw = imgui.get_background_draw_list()
    draw.push_clip_rect((x, y), (x + width, y + height))
    draw.add_rect_filled(*corners, _packed(theme.SCRIM), em(0.3))
    draw.add_text(imgui.get_font(), em(), (left, top), _packed(color), words, wrap)
    draw.pop_clip_rect()


def view_border(rect: tuple[int, int, int, int], color: Color) -> None:
    x, y, width, height = rect
    imgui.get_background_draw_list().add_rect(
        (x, y), (x + width, y + height), _packed(color), thickness=max(1, round(em(0.1)))
    )


def _move_to_value_column() -> None:
    """Continue the last item's line at the value column, or after the item if it is too long."""
    imgui.same_line()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), imgui.get_window_width() * _VALUE_COLUMN))


def _packed(color: Color, opacity: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32((*color[:3], color[3] * opacity))
