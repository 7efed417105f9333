"""Colours, spacing and type. Colours are sRGB with alpha, from 0 to 1."""

from slimgui import imgui

from app.ui import fonts

Color = tuple[float, float, float, float]


def _rgb(code: int, alpha: float = 1.0) -> Color:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, alpha


TEXT = _rgb(0xE8ECF4)
MUTED = _rgb(0x939DB0)
ACCENT = _rgb(0x62AEFF)
GOOD = _rgb(0x5FD896)
WARNING = _rgb(0xFFC257)
BAD = _rgb(0xFF7070)

BACKDROP = _rgb(0x0E1015)
SCRIM = _rgb(0x0E1015, 0.8)
PANEL = _rgb(0x171A22)
CONTROL = _rgb(0x272D3B)
OUTLINE = _rgb(0x394155)
HOVERED = _rgb(0x343C4F)
CHOSEN = _rgb(0x2C5585)

FONT_SIZE = 17.0

_COLORS = {
    TEXT: "TEXT",
    MUTED: "TEXT_DISABLED",
    PANEL: "WINDOW_BG POPUP_BG SCROLLBAR_BG",
    CONTROL: "FRAME_BG BUTTON TABLE_HEADER_BG CHECKBOX_SELECTED_BG",
    OUTLINE: "BORDER SEPARATOR SCROLLBAR_GRAB TABLE_BORDER_LIGHT TABLE_BORDER_STRONG",
    HOVERED: "FRAME_BG_HOVERED FRAME_BG_ACTIVE BUTTON_HOVERED HEADER_HOVERED",
    CHOSEN: "BUTTON_ACTIVE HEADER HEADER_ACTIVE TEXT_SELECTED_BG",
    ACCENT: "CHECK_MARK SLIDER_GRAB_ACTIVE PLOT_LINES PLOT_HISTOGRAM",
    _rgb(0x3F7CC4): "SLIDER_GRAB",  # Dark enough to read a slider's value through.
}


def packed(color: Color, opacity: float = 1.0) -> int:
    """A colour as ImGui's draw lists take it."""
    return imgui.color_convert_float4_to_u32((*color[:3], color[3] * opacity))


def linear(color: Color, opacity: float = 1.0) -> Color:
    """A colour as the renderer takes it, so that lines in a view match their legend."""
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4
        for value in color[:3]
    )
    return red, green, blue, color[3] * opacity


def install() -> None:
    """Give the current ImGui context its fonts and colours."""
    fonts.install(FONT_SIZE)
    style = imgui.get_style()
    for color, roles in _COLORS.items():
        for role in roles.split():
            style.colors[imgui.Col[role]] = color


def set_scale(scale: float) -> None:
    """Size text and spacing for a screen with `scale` pixels to the point."""

    def pixels(x: float, y: float) -> tuple[float, float]:
        return round(x * scale), round(y * scale)

    style = imgui.get_style()
    style.font_scale_main = scale
    style.window_border_size = 0
    style.window_padding = pixels(18, 16)
    style.frame_padding = pixels(8, 4)
    style.item_spacing = pixels(8, 6)
    style.item_inner_spacing = pixels(8, 4)
    style.cell_padding = pixels(5, 2)
    style.separator_text_padding = pixels(0, 3)
    style.separator_text_border_size = max(1, round(scale))
    style.scrollbar_size = style.grab_min_size = 10 * scale
    style.indent_spacing = 16 * scale
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4 * scale
    style.child_rounding = style.scrollbar_rounding = 4 * scale
