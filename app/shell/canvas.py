"""Where a screen puts its finished 3D views. Pixels count from the frame's top left."""

from typing import NamedTuple

import moderngl

from app.ui import theme, widgets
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

    def split(self, share: float = 0.5) -> tuple["Rect", "Rect"]:
        """Two views side by side, of which the left takes `share` of the width."""
        left = max(1, round(self.width * share))
        right = max(1, self.width - left)
        return self._replace(width=left), self._replace(x=self.x + left, width=right)

    def inset(self, share: float = 0.38) -> "Rect":
        """A small view in the bottom right corner, `share` as wide and as high as this one."""
        width, height = max(1, round(self.width * share)), max(1, round(self.height * share))
        margin = min(self.size) // 45
        right, bottom = self.x + self.width - margin, self.y + self.height - margin
        return Rect(right - width, bottom - height, width, height)


class Canvas:
    """One frame in the making. `area` is the part of it that the panel leaves free."""

    def __init__(
        self, painter: Painter, target: moderngl.Framebuffer, size: Size, area: Rect
    ) -> None:
        self.area = area
        self._painter = painter
        self._target = target
        self._size = size
        self._trimmings: list[tuple[Rect, str, Color, Color | None]] = []

    def place(
        self,
        texture: moderngl.Texture,
        rect: Rect,
        caption: str = "",
        color: Color = theme.TEXT,
        border: Color | None = None,
    ) -> None:
        """Fill `rect` with an sRGB-encoded, bottom-up texture, under a caption in `color`.

        The pixels are copied at once, so the texture may be reused for the next view.
        """
        self._painter.draw_texture(self._target, self._size, texture, rect)
        self._trimmings.append((rect, caption, color, border))

    def add_trimmings(self) -> None:
        """Hand the captions and borders to ImGui. The stage calls this within ImGui's frame."""
        for rect, caption, color, border in self._trimmings:
            if border:
                widgets.view_border(rect, border)
            if caption:
                widgets.view_caption(rect, caption, color)
