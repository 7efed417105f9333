"""How a surface looks."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from meshcore.arrays import finite_array, finite_number

AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]
Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True, eq=False)
class Texture:
    """An sRGB image, still encoded (PNG, JPEG, WebP): only a renderer pays to decode it."""

    image: bytes = field(repr=False)
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.image, bytes):
            raise TypeError(f"image must be a file's bytes, not {type(self.image).__name__}")
        if len(self.wrap) != 2 or not set(self.wrap) <= set(get_args(Wrap)):
            raise ValueError(f"wrap must be two of {get_args(Wrap)}, not {self.wrap!r}")


@dataclass(frozen=True)
class Material:
    """A base colour, linear RGB or RGBA, multiplied by the texture and the vertex colours.

    UV (0, 0) is the texture's top left corner, as in glTF.
    """

    color: tuple[float, ...] = (0.8, 0.8, 0.8, 1.0)
    texture: Texture | None = None
    alpha_mode: AlphaMode = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = True
    unlit: bool = False

    def __post_init__(self) -> None:
        rgba = (*self.color, 1.0) if len(self.color) == 3 else self.color
        object.__setattr__(self, "color", tuple(finite_array(rgba, "color", (4,)).tolist()))
        finite_number(self.alpha_cutoff, "alpha_cutoff")
        if not isinstance(self.texture, Texture | None):
            raise TypeError(f"texture must be a Texture, not {type(self.texture).__name__}")
        if self.alpha_mode not in ("OPAQUE", "MASK", "BLEND"):
            raise ValueError(f"alpha_mode must be OPAQUE, MASK or BLEND, not {self.alpha_mode!r}")
