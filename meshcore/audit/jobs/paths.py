"""From the files, folders and globs that a user names, to model files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshcore.audit.inspection import PathName
from meshcore.audit.results import FileReport
from meshcore.loading import MODEL_SUFFIXES

_SUFFIXES = tuple(sorted(MODEL_SUFFIXES))


def model_files(paths: Iterable[PathName]) -> Iterator[str | FileReport]:
    """Each file to audit, or an error report where a folder or glob gives none.

    Finding nothing is an error so that a mistyped path cannot pass as a clean library.
    """
    for path in (os.fspath(each) for each in paths):
        is_glob = not os.path.lexists(path) and any(mark in path for mark in "*?[")
        if not is_glob and not os.path.isdir(path):  # noqa: PTH112 (pathlib raises on long names)
            yield path
            continue
        is_empty = True
        for found in _matches(path) if is_glob else _beneath(path):
            is_empty = False
            yield found
        if is_empty:
            problem = "no model file matches" if is_glob else "this folder has no model files"
            yield FileReport(path, f"{path}: {problem} ({', '.join(_SUFFIXES)})")


def _matches(pattern: str) -> Iterator[str | FileReport]:
    # A pattern with ** reaches the files in a folder by itself.
    enters_folders = "**" not in pattern
    for match in sorted(glob.iglob(pattern, recursive=True)):  # noqa: PTH207 (may be absolute)
        if not Path(match).is_dir():
            yield from filter(_is_model, [match])
        elif enters_folders:
            yield from _beneath(match)


def _beneath(folder: str) -> Iterator[str | FileReport]:
    """In order of name. Hidden entries are passed over, and links to folders are not followed."""
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (name for name in sorted(files) if not name.startswith("."))
        yield from (str(Path(parent, name)) for name in shown if _is_model(name))
    for error in errors:
        yield FileReport(error.filename, f"{error.filename}: {error.strerror}")


def _is_model(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)
