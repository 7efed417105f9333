"""From the files, folders and globs that a user names, to model files."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from meshcore.audit.results import FileReport
from meshcore.formats import MODEL_SUFFIXES, readable_suffixes

PathName = str | os.PathLike[str]

_EXPORT = "which cullproof does not read. Export it as glTF"
#: Why a model file that a search finds is passed over, by its suffix.
_UNREAD_FORMATS = {
    ".fbx": "an FBX file, which needs cullproof's `formats` extra",
    ".blend": f"a Blender file, {_EXPORT}",
    ".dae": f"a COLLADA file, {_EXPORT}",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), f"a USD file, {_EXPORT}"),
}


@dataclass(frozen=True)
class PassedOver:
    """A model that a folder or a glob holds, in a format that cannot be read."""

    file: str
    #: A phrase, such as "a USD file, which cullproof does not read".
    reason: str


def search(
    paths: PathName | Iterable[PathName], is_excluded: Callable[[str], bool] = lambda _: False
) -> Iterator[str | PassedOver | FileReport]:
    """Each file to audit, each one passed over, and an error where a folder or glob gives none.

    Finding nothing is an error so that a mistyped path cannot pass as a clean library.
    `is_excluded` is asked about what folders and globs hold, and not about a file that is named.
    """
    readable = readable_suffixes()
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(given)
        is_pattern = is_glob(path)
        if not (is_pattern or os.path.isdir(path)):  # noqa: PTH112 (pathlib raises on long names)
            yield path
            continue
        is_empty = True
        for found in _matches(path) if is_pattern else _beneath(path):
            file = found if isinstance(found, str) else found.file
            suffix = Path(file).suffix.lower()
            if isinstance(found, FileReport) or suffix in readable:
                is_empty = False
                if not is_excluded(file):
                    yield found
            elif suffix in _UNREAD_FORMATS and not is_excluded(file):
                yield PassedOver(file, _UNREAD_FORMATS[suffix])
        if is_empty:
            problem = "no model file matches" if is_pattern else "this folder has no model files"
            yield FileReport(path, f"{path}: {problem} ({', '.join(readable)})")


def model_files(
    paths: PathName | Iterable[PathName], passed_over: Counter[str] | None = None
) -> Iterator[str | FileReport]:
    """What `search` finds. Files that it passes over are only counted, by suffix."""
    for found in search(paths):
        if not isinstance(found, PassedOver):
            yield found
        elif passed_over is not None:
            passed_over[Path(found.file).suffix.lower()] += 1


def is_glob(path: str, folder: Path = Path()) -> bool:
    """A file in `folder` that really has such a name as "hero[2].glb" is taken as named."""
    return any(mark in path for mark in "*?[") and not os.path.lexists(folder / path)


def is_model_name(path: PathName) -> bool:
    """Whether its suffix is that of a model, in a format that can be read or not."""
    return Path(path).suffix.lower() in {*MODEL_SUFFIXES, *_UNREAD_FORMATS}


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
