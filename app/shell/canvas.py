"""Where a screen puts its finished 3D views. Pixels count from the frame's top left."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import moderngl

from app.ui import badges, theme
from app.ui.painter import Painter, Size
from app.ui.theme import Color


class Rect(NamedTuple):
    """A part of the frame. Those made here are never empty, so each can size a framebuffer."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def aspect(self) -> float:
        return self.width / self.height

    def contains(self, point: tuple[float, float]) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height

    def stack(self, share: float = 0.5) -> tuple["Rect", "Rect"]:
        """Two views, one above the other, of which the upper takes `share` of the height."""
        upper = max(1, round(self.height * share))
        lower = max(1, self.height - upper)
        return self._replace(height=upper), self._replace(y=self.y + upper, height=lower)

    def inset(self, share: float = 0.38) -> "Rect":
        """A small view in the bottom right corner, `share` as wide and as high as this one."""
        width, height = max(1, round(self.width * share)), max(1, round(self.height * share))
        margin = min(self.size) // 45
        right, bottom = self.x + self.width - margin, self.y + self.height - margin
        return Rect(right - width, bottom - height, width, height)


class Canvas:
    """One frame being composed. `area` is the part of it that the panel leaves free."""

    def __init__(
        self, painter: Painter, target: moderngl.Framebuffer, size: Size, area: Rect
    ) -> None:
        self.area = area
        self._painter = painter
        self._target = target
        self._size = size
        self._annotations: list[Callable[[], None]] = []

    def within(self, area: Rect) -> "Canvas":
        """The same frame, for a screen that may use only `area` of it."""
        part = copy(self)
        part.area = area
        return part

    def place(self, texture: moderngl.Texture, rect: Rect, border: Color | None = None) -> None:
        """Fill `rect` with an sRGB-encoded, bottom-up texture.

        The pixels are copied at once, so the texture may be reused for the next view.
        """
        self._painter.draw_texture(self._target, self._size, texture, rect)
        if border:
            self._annotations.append(partial(badges.border, rect, border))

    def caption(self, rect: Rect, words: str, color: Color = theme.TEXT, detail: str = "") -> None:
        """Title a view. With a line of `detail` beneath it, the title is set large."""
        self._annotations.append(partial(badges.caption, rect, words, color, detail))

    def tag(self, rect: Rect, point: tuple[float, float], words: str, color: Color) -> None:
        """Name what a view shows at `point`."""
        self._annotations.append(partial(badges.tag, rect, point, words, color))

    def shade(self, rect: Rect, triangle: Sequence[tuple[float, float]], color: Color) -> None:
        """Tint a part of a view."""
        self._annotations.append(partial(badges.shade, rect, triangle, color))

    def draw_annotations(self) -> None:
        """Draw the captions, tags, tints and borders. The stage calls this in ImGui's frame."""
        for draw in self._annotations:
            draw()
