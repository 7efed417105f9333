"""Composes a screen's views and panel into a frame, the same way for both runners."""

import moderngl
from slimgui import imgui

from app.shell.canvas import Canvas, Rect
from app.shell.screen import Screen
from app.ui import theme, widgets
from app.ui.painter import Painter, Size

# ImGui learns sizes from earlier frames: one to measure the content, one to fit a scrollbar.
_SETTLING_PASSES = 2


class Stage:
    """Owns the ImGui context. ImGui works in framebuffer pixels here, as everything else does."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._painter = Painter(ctx)
        self._panel_width = 0
        self._interface_busy = False
        self._imgui = imgui.create_context()
        io = imgui.get_io()
        io.ini_filename = None
        io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        theme.install()

    def compose(
        self,
        screen: Screen,
        target: moderngl.Framebuffer,
        size: Size,
        *,
        seconds: float,
        scale: float = 1.0,
        settle: bool = False,
    ) -> None:
        """Draw a frame, `seconds` after the last. `settle` finishes the layout, for a still."""
        width, height = size
        panel_width = self._panel_width = min(round(screen.panel_width * scale), width // 2)
        area = Rect(panel_width, 0, width - panel_width, height)
        canvas = Canvas(self._painter, target, size, area)
        target.clear(*theme.BACKDROP, viewport=(0, 0, *size))
        screen.draw(canvas)

        io = imgui.get_io()
        io.display_size = size
        io.delta_time = max(seconds, 1e-4)  # ImGui refuses a frame that took no time.
        theme.set_scale(scale)
        for _ in range(1 + _SETTLING_PASSES * settle):
            imgui.new_frame()  # type: ignore[no-untyped-call]
            canvas.draw_annotations()
            if panel_width:
                with widgets.side_panel(panel_width):
                    screen.panel()
            popup_open = imgui.is_popup_open("", imgui.PopupFlags.ANY_POPUP)
            self._interface_busy = popup_open or (
                io.want_capture_mouse and imgui.is_any_item_active()
            )
            imgui.render()
        self._painter.draw_interface(target, size, imgui.get_draw_data())

    def claims_mouse(self, cursor: tuple[float, float]) -> bool:
        """Whether the mouse is the panel's: over it, holding a control, or with a list open."""
        # ImGui's idea of what is hovered is a frame old, and on a slow renderer the cursor can
        # cross the panel's edge and click within one frame.
        return cursor[0] < self._panel_width or self._interface_busy

    def close(self) -> None:
        imgui.destroy_context(self._imgui)
        self._painter.release()
