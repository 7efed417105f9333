"""A set of files in a user's folder, which a later run can upgrade without harming theirs.

A record beside the files holds the hash of each as it was written. A file that is not in the
record, or that has been edited since, is the user's.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from app.errors import UsageError
from app.output.files import whole_file

RECORD_NAME = ".cullproof-files.json"
_NAMES_SHOWN = 5


def write_own_files(folder: Path, files: Mapping[str, bytes]) -> int:
    """Bring `folder` up to date with `files`, and return how many it wrote or removed.

    If any of the user's files is in the way, raise `UsageError` and write nothing.
    """
    recorded = _read_record(folder)
    hashes = {name: _hash(content) for name, content in files.items()}
    obstacles = {_obstacle(folder, name, {hashes[name], recorded.get(name)}) for name in files}
    if names := sorted(str(path) for path in obstacles if path):
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        raise UsageError(
            "nothing was written, because that would overwrite what cullproof did not write, or "
            f"what was edited since: {', '.join(names[:_NAMES_SHOWN])}{more}. "
            "Move that away, or choose another folder"
        )

    changed_count = 0
    for name, content in files.items():
        path = folder / name
        if not path.exists() or _hash(path.read_bytes()) != hashes[name]:
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as stream:
                stream.write(content)
            changed_count += 1
    for name in recorded.keys() - files.keys():
        path = folder / name
        if path.exists() and not _obstacle(folder, name, {recorded[name]}):
            path.unlink()
            changed_count += 1
            with suppress(OSError):  # Its folder goes too, if that leaves it empty.
                path.parent.rmdir()

    # Written last: a run that is cut short leaves each file as one of the two records has it.
    if hashes != recorded:
        with whole_file(folder / RECORD_NAME) as stream:
            stream.write(f"{json.dumps({'sha256': hashes}, indent=2, sort_keys=True)}\n".encode())
    return changed_count


def _obstacle(folder: Path, name: str, our_hashes: set[str | None]) -> Path | None:
    """What stands in the way of writing `name`. A link does: it leads to someone else's file."""
    path = folder / name
    if folder.exists() and not folder.is_dir():
        return folder
    for parent in reversed(Path(name).parents[:-1]):
        step = folder / parent
        if step.is_symlink() or (step.exists() and not step.is_dir()):
            return step
    if not os.path.lexists(path):
        return None
    is_ours = path.is_file() and not path.is_symlink() and _hash(path.read_bytes()) in our_hashes
    return None if is_ours else path


def _read_record(folder: Path) -> dict[str, str]:
    path = folder / RECORD_NAME
    if not os.path.lexists(path):
        return {}
    if path.is_file() and not path.is_symlink():
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            hashes = json.loads(path.read_bytes())["sha256"]
            if all(_is_inside(name) and isinstance(each, str) for name, each in hashes.items()):
                return dict(hashes)
    raise UsageError(f"{path} is not a record that cullproof wrote. Delete it, and run this again")


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _hash(content: bytes) -> str:
    """Git may change line endings on checkout, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
