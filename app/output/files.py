"""Files that are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from app.errors import UsageError


def check_writable(path: Path) -> None:
    """Raise the `UsageError` that writing `path` would, before long work starts."""
    with _draft_beside(path) as (draft, _):
        draft.touch(exist_ok=False)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only if the block finishes."""
    with _draft_beside(path) as (draft, destination):
        with draft.open("xb") as stream:
            yield stream
        if destination.exists():
            shutil.copymode(destination, draft)
        draft.replace(destination)


@contextmanager
def _draft_beside(path: Path) -> Iterator[tuple[Path, Path]]:
    """A temporary name, removed afterwards, and the file it may replace: `path`, past any link."""
    destination = Path(os.path.realpath(path))
    # Only a rename within one folder is atomic everywhere.
    draft = destination.parent / f".cullproof-{secrets.token_hex(6)}.tmp"
    try:
        if destination.exists() and not destination.is_file():
            kind = "a folder" if destination.is_dir() else "not a regular file"
            raise UsageError(f"cannot write {path}: it is {kind}")
        if not destination.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {destination.parent}")
        yield draft, destination
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
