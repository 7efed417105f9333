"""What a demo or the viewer implements, to run both in a window and with no display."""

# ruff: noqa: B027  (the input handlers are optional, so they are empty but not abstract)

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.shell.canvas import Canvas

Button = Literal["left", "right", "middle"]


@dataclass(frozen=True)
class Drag:
    """One step of a mouse drag that began outside the panel."""

    dx: float  # rightward, in heights of the window, so a gesture feels the same at any size
    dy: float  # downward, likewise
    button: Button
    shift: bool


class Screen(ABC):
    """A runner builds a screen from a `moderngl.Context`, and closes it before that goes away.

    Each frame calls the input handlers, `advance`, `draw` and `panel`, in that order, so the panel
    describes the picture beside it.
    """

    panel_width: int = 340  # points; 0 for no panel

    @property
    @abstractmethod
    def title(self) -> str:
        """The window's title, read every frame."""

    @property
    @abstractmethod
    def loop_seconds(self) -> float:
        """How long a recording lasts."""

    @abstractmethod
    def advance(self, seconds: float) -> None:
        """Move time on."""

    @abstractmethod
    def draw(self, canvas: Canvas) -> None:
        """Render each 3D view, and place it within `canvas.area`."""

    @abstractmethod
    def panel(self) -> None:
        """Fill the side panel, which is already open, with `app.ui.widgets` and ImGui controls."""

    @abstractmethod
    def close(self) -> None:
        """Release the GL objects that the screen made."""

    def on_key(self, key: str) -> None:
        """A key went down: a lower-case character, or a name such as "space", "left" or "f1"."""

    def on_button(self, button: Button | None, shift: bool) -> None:
        """A mouse button went down outside the panel, or with None, came up again."""

    def on_drag(self, drag: Drag) -> None:
        """The mouse moved with a button held."""

    def on_scroll(self, steps: float) -> None:
        """The wheel turned outside the panel. Away from the user is positive."""

    def on_cursor(self, position: tuple[float, float] | None) -> None:
        """The cursor moved, in the canvas's pixels. None is over the panel or out of the window."""

    def on_drop(self, paths: list[Path]) -> None:
        """Files were dropped on the window."""
