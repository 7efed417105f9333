"""Paths as reports and stored files spell them."""

import os
from pathlib import Path


def relative_path(path: str | Path, folder: Path) -> Path:
    """`path` as seen from `folder`, however either is spelled. Absolute on another drive.

    Links are followed only if that brings it beneath `folder`. A link inside a project that leads
    out of it leads somewhere else on each machine.
    """
    base, place = Path(os.path.abspath(folder)), Path(os.path.abspath(path))  # noqa: PTH100
    if place.is_relative_to(base):
        return place.relative_to(base)
    real_base = Path(os.path.realpath(folder))
    for parent in reversed(place.parents):
        if (real_parent := Path(os.path.realpath(parent))).is_relative_to(real_base):
            return real_parent.relative_to(real_base) / place.relative_to(parent)
    try:
        return Path(os.path.relpath(place, base))
    except ValueError:
        return place


def short_path(path: str | Path) -> str:
    """A path that still works from the current folder: relative, if it lies beneath it."""
    if Path(path).is_absolute() and ".." not in Path(path).parts:
        relative = relative_path(path, Path())
        if relative.parts[:1] != ("..",):
            return str(relative)
    return str(path)


def project_folder() -> Path:
    """The top of the repository that the current folder is in, or else the current folder."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
