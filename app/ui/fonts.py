"""The panel's type: one built-in face, and whatever the system has for other scripts."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from PIL import ImageFont
from slimgui import imgui

# The first one found in each group is used. Each group names fonts of Linux, macOS and Windows.
_ALPHABETS = ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "Arial.ttf", "segoeui.ttf")
_IDEOGRAPHS = (
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "wqy-microhei.ttc"),
    *("Arial Unicode.ttf", "msyh.ttc", "msgothic.ttc"),
)


def install(size: float) -> None:
    """Fill the current ImGui context's atlas. A glyph comes from the first font that has it."""
    atlas = imgui.get_io().fonts
    config = imgui.FontConfig()
    config.size_pixels = size
    for face in _faces():
        atlas.add_font_from_memory_ttf(face, size, config)
        config.merge_mode = True
    # ImGui's own font covers Latin-1 on a machine with no fonts at all.
    config.glyph_offset = (0, -1.5)  # onto Aileron's baseline
    atlas.add_font_default(config)


@cache
def _faces() -> tuple[bytes, ...]:
    # Pillow carries Aileron, a scalable sans, so we need ship no font. Its copy stops at ASCII.
    aileron = ImageFont.load_default(1)
    own = aileron.font_bytes if isinstance(aileron, ImageFont.FreeTypeFont) else None
    return tuple(filter(None, (own, _first_found(_ALPHABETS), _first_found(_IDEOGRAPHS))))


def _first_found(names: Iterable[str]) -> bytes | None:
    for name in names:
        try:
            # Pillow knows where each system keeps its fonts, and checks that the file is one.
            return Path(str(ImageFont.truetype(name).path)).read_bytes()
        except (OSError, ImportError):  # The second is a Pillow built without FreeType.
            continue
    return None
