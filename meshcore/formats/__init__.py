"""From a path to a `Model`: what every file format shares, and the formats without animation."""

from meshcore.formats.detect import MODEL_SUFFIXES
from meshcore.formats.load import load_model

__all__ = ["MODEL_SUFFIXES", "load_model"]
