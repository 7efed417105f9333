"""Where the pickles of release 0.1.0 look for these classes."""

from meshcore.parts.material import Material
from meshcore.parts.texture import Texture

__all__ = ["Material", "Texture"]
