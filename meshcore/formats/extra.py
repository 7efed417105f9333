"""The libraries that only some files need."""

from importlib import import_module
from typing import Any

from meshcore.errors import ModelError


def import_extra(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(module, purpose) from None


def is_installed(module: str) -> bool:
    """By importing it, since a library that is there but broken is no better than a missing one."""
    try:
        import_module(module)
    except ImportError:
        return False
    return True


def missing_extra(module: str, purpose: str) -> ModelError:
    return ModelError(
        f"{purpose} needs {module}, from the optional extra `formats`. "
        """Install it by running `pip install ".[formats]"` in the project's folder"""
    )
