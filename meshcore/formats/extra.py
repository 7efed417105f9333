"""The libraries that only some files need."""

from importlib import import_module
from typing import Any

from meshcore.errors import ModelError


def import_extra(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ModelError(
            f"{purpose} needs {module.partition('.')[0]}, from the optional extra `formats`. "
            """Install it by running `pip install ".[formats]"` in the project's folder"""
        ) from None
