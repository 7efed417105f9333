"""Colours, spacing and type. Colours are sRGB with alpha, from 0 to 1."""

from PIL import ImageFont
from slimgui import imgui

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
_HOVERED = _rgb(0x343C4F)
_CHOSEN = _rgb(0x2C5585)

FONT_SIZE = 17.0

_COLORS = {
    TEXT: "TEXT",
    MUTED: "TEXT_DISABLED",
    PANEL: "WINDOW_BG POPUP_BG SCROLLBAR_BG",
    CONTROL: "FRAME_BG BUTTON TAB TABLE_HEADER_BG CHECKBOX_SELECTED_BG",
    OUTLINE: "BORDER SEPARATOR SCROLLBAR_GRAB TABLE_BORDER_LIGHT TABLE_BORDER_STRONG",
    _HOVERED: "FRAME_BG_HOVERED FRAME_BG_ACTIVE BUTTON_HOVERED HEADER_HOVERED TAB_HOVERED",
    _CHOSEN: "BUTTON_ACTIVE HEADER HEADER_ACTIVE TAB_SELECTED TEXT_SELECTED_BG",
    ACCENT: "CHECK_MARK SLIDER_GRAB_ACTIVE PLOT_LINES PLOT_HISTOGRAM",
    _rgb(0x3F7CC4): "SLIDER_GRAB",  # Dark enough to read a slider's value through.
}


def install() -> None:
    """Give the current ImGui context its font and colours."""
    fonts = imgui.get_io().fonts
    # Pillow carries Aileron, a scalable sans, so we need ship no font. Its copy stops at ASCII,
    # and ImGui's own font fills in Latin-1.
    aileron = ImageFont.load_default(FONT_SIZE)
    config = imgui.FontConfig()
    config.size_pixels = FONT_SIZE
    if isinstance(aileron, ImageFont.FreeTypeFont):
        fonts.add_font_from_memory_ttf(aileron.font_bytes, FONT_SIZE)
        config.merge_mode = True
        config.glyph_offset = (0, -1.5)  # onto Aileron's baseline
    fonts.add_font_default(config)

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
    style.child_rounding = style.scrollbar_rounding = style.tab_rounding = 4 * scale
