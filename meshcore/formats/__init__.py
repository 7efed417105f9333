"""From a path to a `Model`. `readers.py` lists the formats."""

from meshcore.formats.load import load_model
from meshcore.formats.readers import MODEL_SUFFIXES, readable_suffixes

__all__ = ["MODEL_SUFFIXES", "load_model", "readable_suffixes"]
