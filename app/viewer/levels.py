"""Levels of detail in the viewer: putting files together as a `Lod`, and each level's colour."""

from collections.abc import Sequence

from app.errors import UsageError
from app.ui import theme
from app.ui.theme import Color
from meshcore import Model
from renderer import Lod, Shading

COLORS: tuple[Color, ...] = (
    theme.GOOD,
    theme.WARNING,
    theme.BAD,
    theme.ACCENT,
    (0.78, 0.6, 1.0, 1.0),
    (0.4, 0.9, 0.9, 1.0),
    (1.0, 0.6, 0.85, 1.0),
    theme.TEXT,
)
_ONE_COLOR = """
uniform vec3 level_color;
void surface(inout Surface s) { s.color = level_color; s.metallic = 0.0; s.emissive = vec3(0.0); }
"""
#: Not materials, which would keep vertex colours and lose cut-outs.
SHADINGS = tuple(Shading(_ONE_COLOR, {"level_color": theme.linear(color)[:3]}) for color in COLORS)

_FIRST_SCREEN_SIZE = 0.5  # a framed model spans nearly the whole view, so it opens at its finest


def lod_of(models: Sequence[Model], distances: Sequence[float] | None) -> Lod:
    """Without `distances`, each level takes over at half the screen size of the one before."""
    sizes = [_FIRST_SCREEN_SIZE / 2**number for number in range(len(models) - 1)]
    try:
        return Lod(models, distances) if distances else Lod(models, screen_sizes=sizes)
    except ValueError as error:
        raise UsageError(f"--lod: {error}") from None


def ranges(lod: Lod) -> list[str]:
    """Where each level is used, in a few words."""
    if lod.screen_sizes is None:
        return ["nearest", *(f"beyond {distance:g} m" for distance in lod.distances or ())]
    return ["largest", *(f"under {100 * size:g}% of the view" for size in lod.screen_sizes)]
