"""From the files, folders and globs that a user names, to model files."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshcore.audit.inspection import PathName
from meshcore.audit.results import FileReport
from meshcore.formats import MODEL_SUFFIXES

_SUFFIXES = tuple(sorted(MODEL_SUFFIXES))
_FOREIGN_SUFFIXES = (".blend", ".dae", ".fbx", ".usd", ".usda", ".usdc", ".usdz")


def model_files(
    paths: Iterable[PathName], passed_over: Counter[str] | None = None
) -> Iterator[str | FileReport]:
    """Each file to audit, or an error report where a folder or glob gives none.

    Finding nothing is an error so that a mistyped path cannot pass as a clean library. Models
    that a search finds in formats we cannot read are counted in `passed_over`, by suffix.
    """
    for path in (os.fspath(each) for each in paths):
        is_glob = not os.path.lexists(path) and any(mark in path for mark in "*?[")
        if not is_glob and not os.path.isdir(path):  # noqa: PTH112 (pathlib raises on long names)
            yield path
            continue
        is_empty = True
        for found in _matches(path) if is_glob else _beneath(path):
            suffix = Path(found).suffix.lower() if isinstance(found, str) else None
            if suffix is None or suffix in _SUFFIXES:
                is_empty = False
                yield found
            elif suffix in _FOREIGN_SUFFIXES and passed_over is not None:
                passed_over[suffix] += 1
        if is_empty:
            problem = "no model file matches" if is_glob else "this folder has no model files"
            yield FileReport(path, f"{path}: {problem} ({', '.join(_SUFFIXES)})")


def _matches(pattern: str) -> Iterator[str | FileReport]:
    """`**` searches as a folder does. Left to `glob`, it would follow links round in circles."""
    parts = Path(pattern).parts
    if "**" not in parts:
        for match in _glob(pattern):
            yield from _beneath(match) if Path(match).is_dir() else [match]
        return
    at = parts.index("**")
    for top in _glob(str(Path(*parts[:at]))):
        if at == len(parts) - 1:
            yield from _beneath(top)
            continue
        for folder, _ in _walk(top, []):
            rest = str(Path(glob.escape(folder), *parts[at + 1 :]))
            yield from _matches(rest) if "**" in parts[at + 1 :] else _glob(rest)


def _glob(pattern: str) -> list[str]:
    return sorted(glob.iglob(pattern))  # noqa: PTH207 (the pattern may be absolute)


def _beneath(folder: str) -> Iterator[str | FileReport]:
    errors: list[OSError] = []
    for parent, files in _walk(folder, errors):
        yield from (str(Path(parent, name)) for name in files)
    for error in errors:
        yield FileReport(error.filename, f"{error.filename}: {error.strerror}")


def _walk(folder: str, errors: list[OSError]) -> Iterator[tuple[str, list[str]]]:
    """In order of name. Hidden entries are passed over, and links to folders are not followed."""
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield parent, sorted(name for name in files if not name.startswith("."))
