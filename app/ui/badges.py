"""Text and borders on top of a 3D view, whose `rect` is (x, y, width, height) in pixels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from slimgui import imgui

from app.output.terminal import printable
from app.ui import theme
from app.ui.theme import Color
from app.ui.widgets import em

Area = tuple[int, int, int, int]

_HEADLINE_SIZE = 1.35
_TAG_SIZE = 0.88


def caption(rect: Area, words: str, color: Color, detail: str) -> None:
    """A badge in the view's top left corner."""
    x, y, width, _ = rect
    lines = [(words, color, _HEADLINE_SIZE), (detail, theme.TEXT, 1.0)]
    lines = lines if detail else [(words, color, 1.0)]
    wrap = max(width - em(2.4), em())
    sizes = [_measure(line, size, wrap) for line, _, size in lines]
    left, top = x + em(1.2), y + em(0.9)
    right = left + max(size[0] for size in sizes) + em(0.6)
    bottom = top + sum(size[1] + em(0.3) for size in sizes)

    with _clipped_to(rect) as draw:
        corner = x + em(0.6), y + em(0.6)
        draw.add_rect_filled(corner, (right, bottom), theme.packed(theme.SCRIM), em(0.3))
        for (line, ink, size), (_, line_height) in zip(lines, sizes, strict=True):
            font = imgui.get_font()
            draw.add_text(font, em(size), (left, top), theme.packed(ink), printable(line), wrap)
            top += line_height + em(0.25)


def tag(rect: Area, point: tuple[float, float], words: str, color: Color) -> None:
    """A small badge centred beneath `point`, kept within the view."""
    x, y, width, height = rect
    text_width, text_height = _measure(words, _TAG_SIZE)
    left = round(max(min(point[0] - text_width / 2, x + width - text_width - em()), x + em()))
    top = round(min(point[1] + em(0.6), y + height - text_height - em(0.5)))
    corners = (left - em(0.4), top - em(0.15)), (left + text_width + em(0.4), top + em(1.1))

    with _clipped_to(rect) as draw:
        draw.add_rect_filled(*corners, theme.packed(theme.SCRIM), em(0.25))
        draw.add_text(imgui.get_font(), em(_TAG_SIZE), (left, top), theme.packed(color), words)


def shade(rect: Area, triangle: Sequence[tuple[float, float]], color: Color) -> None:
    with _clipped_to(rect) as draw:
        draw.add_triangle_filled(triangle[0], triangle[1], triangle[2], theme.packed(color))


def border(rect: Area, color: Color) -> None:
    x, y, width, height = rect
    imgui.get_background_draw_list().add_rect(
        (x, y), (x + width, y + height), theme.packed(color), thickness=max(1, round(em(0.1)))
    )


@contextmanager
def _clipped_to(rect: Area) -> Iterator[imgui.DrawList]:
    x, y, width, height = rect
    draw = imgui.get_background_draw_list()
    draw.push_clip_rect((x, y), (x + width, y + height))
    yield draw
    draw.pop_clip_rect()


def _measure(words: str, size: float, wrap: float = -1.0) -> tuple[float, float]:
    imgui.push_font(None, theme.FONT_SIZE * size)
    extent = imgui.calc_text_size(printable(words), wrap_width=wrap)
    imgui.pop_font()
    return extent
