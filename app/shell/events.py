"""Routes a window's input: everything to ImGui, and to the screen whatever ImGui leaves."""

import string
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from slimgui import imgui

from app.shell.screen import Button, Drag, Screen
from app.shell.stage import Stage

Event = TypeVar("Event")

_BUTTONS: tuple[Button, ...] = ("left", "right", "middle")  # glfw's order, and ImGui's
_ARROWS = ("left", "right", "up", "down")
_NAMED_KEYS = (
    *("space", "enter", "escape", "tab", "backspace", "delete"),
    *("home", "end", "page_up", "page_down"),
    *(f"f{number}" for number in range(1, 13)),
    *_ARROWS,
    *string.ascii_lowercase,
    *string.digits,
)


class EventRouter:
    def __init__(self, glfw: Any, window: Any, stage: Stage, screen: Screen) -> None:
        self._glfw = glfw
        self._stage = stage
        self._window = window
        self._screen = screen
        self._io = imgui.get_io()
        self._key_names = {getattr(glfw, f"KEY_{name.upper()}"): name for name in _NAMED_KEYS}
        self._key_names[glfw.KEY_KP_ENTER] = "enter"
        self._cursor = self._in_pixels(*glfw.get_cursor_pos(window))
        self._held: Button | None = None
        self._pending: list[Callable[[], None]] = []

        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, lambda _, code: self._io.add_input_character(code))
        glfw.set_window_focus_callback(window, lambda _, has: self._io.add_focus_event(bool(has)))
        glfw.set_cursor_pos_callback(window, self._on_move)
        glfw.set_cursor_enter_callback(window, self._on_enter)
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_scroll_callback(window, self._on_scroll)
        glfw.set_drop_callback(window, self._on_drop)

    def poll(self) -> None:
        """Hand the screen what has happened since the last call."""
        self._glfw.poll_events()
        # A handler may be slow, as when it loads a model, and Ctrl-C inside one of glfw's
        # callbacks would be lost. So handlers wait until glfw has returned.
        while self._pending:
            self._pending.pop(0)()

    def _post(self, handler: Callable[[Event], None], event: Event) -> None:
        self._pending.append(partial(handler, event))

    def _on_drop(self, _window: Any, paths: list[str]) -> None:
        self._post(self._screen.on_drop, [Path(path) for path in paths])

    def _on_key(self, window: Any, key: int, scancode: int, action: int, mods: int) -> None:
        glfw = self._glfw
        self._send_modifiers()
        name = self._key_name(key, scancode)
        if name is None:
            return
        imgui_name = f"KEY_{name.upper()}{'_ARROW' if name in _ARROWS else ''}"
        if imgui_name in imgui.Key.__members__:
            self._io.add_key_event(imgui.Key[imgui_name], action != glfw.RELEASE)

        # Only arrows repeat: a held S must not make a toggle flicker.
        pressed = action == glfw.PRESS or (action == glfw.REPEAT and name in _ARROWS)
        if not pressed or self._io.want_text_input or mods & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            return
        if name == "escape":
            glfw.set_window_should_close(window, True)
        else:
            self._post(self._screen.on_key, name)

    def _key_name(self, key: int, scancode: int) -> str | None:
        """What is printed on the key. Layouts in other scripts get the US key in its place."""
        printed: str | None = self._glfw.get_key_name(key, scancode)
        placed = self._key_names.get(key)
        # AZERTY's digits need Shift, but users still call those keys by their digits.
        if printed and printed.isascii() and not (placed and placed.isdigit()):
            return printed.lower()
        return placed

    def _on_move(self, window: Any, x: float, y: float) -> None:
        before, self._cursor = self._cursor, self._in_pixels(x, y)
        self._io.add_mouse_pos_event(*self._cursor)
        self._post(self._screen.on_cursor, None if self._panel_has_mouse() else self._cursor)
        if self._held:
            height = max(self._glfw.get_framebuffer_size(window)[1], 1)
            dx, dy = (self._cursor[0] - before[0]) / height, (self._cursor[1] - before[1]) / height
            self._post(self._screen.on_drag, Drag(dx, dy, self._held, self._is_down("SHIFT")))

    def _on_enter(self, window: Any, entered: int) -> None:
        if entered:
            self._on_move(window, *self._glfw.get_cursor_pos(window))
        elif not any(self._io.mouse_down):
            self._io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)  # ImGui's "nowhere"
            self._post(self._screen.on_cursor, None)

    def _on_button(self, _window: Any, button: int, action: int, _mods: int) -> None:
        if button >= len(_BUTTONS):
            return
        pressed = action == self._glfw.PRESS
        self._send_modifiers()
        self._io.add_mouse_button_event(button, pressed)
        if pressed and not self._held and not self._panel_has_mouse():
            self._held = _BUTTONS[button]
        elif not pressed and self._held == _BUTTONS[button]:
            self._held = None
        else:
            return
        self._pending.append(partial(self._screen.on_button, self._held, self._is_down("SHIFT")))

    def _on_scroll(self, _window: Any, sideways: float, steps: float) -> None:
        self._io.add_mouse_wheel_event(sideways, steps)
        if not self._panel_has_mouse():
            self._post(self._screen.on_scroll, steps)

    def _panel_has_mouse(self) -> bool:
        return not self._held and self._stage.claims_mouse(self._cursor)

    def _send_modifiers(self) -> None:
        self._io.add_key_event(imgui.Key.MOD_CTRL, self._is_down("CONTROL"))
        for modifier in ("SHIFT", "ALT", "SUPER"):
            self._io.add_key_event(imgui.Key[f"MOD_{modifier}"], self._is_down(modifier))

    def _is_down(self, modifier: str) -> bool:
        keys = (getattr(self._glfw, f"KEY_{side}_{modifier}") for side in ("LEFT", "RIGHT"))
        return any(self._glfw.get_key(self._window, key) for key in keys)

    def _in_pixels(self, x: float, y: float) -> tuple[float, float]:
        """On macOS and Wayland the cursor is reported in points, not framebuffer pixels."""
        pixels = self._glfw.get_framebuffer_size(self._window)[0]
        ratio = pixels / max(self._glfw.get_window_size(self._window)[0], 1)
        return x * ratio, y * ratio
