"""Reading a model and the files that it refers to, which must lie beneath one root folder."""

import base64
import os
import re
import stat
import unicodedata
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.messages import located, quoted

# A scheme has two letters or more, since one letter is a Windows drive. Two leading slashes name
# a host, which Windows would contact just to resolve the path.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:/|//|/\?\?/", re.IGNORECASE)
_LOCAL_FILE_SCHEME = re.compile(r"^file://(localhost)?(/(?=[a-z]:)|(?=/))", re.IGNORECASE)


class Source:
    """One load: the files it may read, what it has spent, and what it has to warn about."""

    def __init__(self, path: Path, root: Path | None) -> None:
        self.path = path
        self.budget = limits.Budget()
        self._warnings: dict[str, None] = {}
        self._folder = _real(path.parent)
        self._root = self._folder.parent if root is None else _real(root)
        self._files: dict[Path, bytes] = {}
        if root is not None and not os.path.isdir(self._root):  # noqa: PTH112 (never raises)
            raise ModelError(f"the root {quoted(str(root))} is not a folder")

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def warn(self, sentence: str) -> None:
        self._warnings[sentence] = None

    def read_model(self) -> bytes:
        return self._read_file(self.path)

    def read_uri(self, uri: str) -> bytes:
        """A data URI, or a regular file beneath the root, named relative to the model's folder."""
        if uri[:5].lower() == "data:":
            return _decode_data_uri(uri)
        with located(quoted(uri)):
            path = self._find(uri)
            if path not in self._files:
                self._files[path] = self._read_file(path)
            return self._files[path]

    def _find(self, uri: str) -> Path:
        # Many exporters do not escape names, so "100%25.bin" may mean either file.
        spellings = [
            _LOCAL_FILE_SCHEME.sub("", name.replace("\\", "/")) for name in (unquote(uri), uri)
        ]
        if any(_REMOTE.match(name) for name in spellings):
            raise ModelError(
                "cullproof never reads from the network. Save the file beside the model, and "
                "refer to it by a relative path"
            )
        limits.PATH_DEPTH.check(spellings[0].count("/"))
        paths = [self._beneath_root(self._folder / name) for name in spellings]
        for path in paths:
            if os.path.lexists(path):
                return path
        return self._beneath_root(self._loosely_matching(paths[0]))

    def _beneath_root(self, path: Path) -> Path:
        real = _real(path)
        if not real.is_relative_to(self._root):
            raise ModelError(
                f"it leads outside {self._root}, the folder that this model may read from. To "
                "allow it, name a wider folder with root= or, on the command line, --root"
            )
        return real

    def _loosely_matching(self, path: Path) -> Path:
        """The one file that Windows or macOS, blind to case and accent encoding, would open."""
        found = self._root
        for name in path.relative_to(self._root).parts:
            try:
                entries = list(self._beneath_root(found).iterdir())
            except OSError:
                return path
            matches = [entry for entry in entries if _folded(entry.name) == _folded(name)]
            if len(matches) != 1 and found / name not in matches:
                return path
            found = matches[0] if len(matches) == 1 else found / name
        return found

    def _read_file(self, path: Path) -> bytes:
        try:
            # Asked before opening, because opening a pipe or a device can block for ever.
            status = path.stat()
        except (OSError, ValueError) as cause:
            raise _unreadable(cause) from None
        if not stat.S_ISREG(status.st_mode):
            is_folder = stat.S_ISDIR(status.st_mode)
            raise ModelError(f"it is {'a folder, ' if is_folder else ''}not a regular file")
        self.budget.spend(limits.FILE_BYTES, status.st_size)
        try:
            with path.open("rb") as file:
                data = file.read(status.st_size)
        except OSError as cause:
            raise _unreadable(cause) from None
        if data.startswith(b"version https://git-lfs"):
            raise ModelError(
                "this is a Git LFS pointer, not the file itself. Fetch the real file by running "
                "`git lfs install` and `git lfs pull` in its repository"
            )
        return data


def _real(path: Path) -> Path:
    try:
        real = Path(os.path.realpath(path))
    except (OSError, ValueError, RecursionError) as cause:
        raise _unreadable(cause) from None
    # At a loop of links `realpath` gives up, and leaves the rest of the path unresolved.
    if any(os.path.islink(step) for step in (real, *real.parents)):  # noqa: PTH114 (never raises)
        raise ModelError("it passes through a loop of symbolic links")
    return real


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _unreadable(cause: Exception) -> ModelError:
    if isinstance(cause, FileNotFoundError):
        return ModelError("the file does not exist")
    return ModelError(f"it cannot be read: {getattr(cause, 'strerror', None) or cause}")


def _decode_data_uri(uri: str) -> bytes:
    header, comma, text = uri.partition(",")
    if not comma:
        raise ModelError("its data URI has no data")
    payload = unquote_to_bytes(text)
    if not header.lower().endswith(";base64"):
        return payload
    digits = payload.translate(bytes.maketrans(b"-_", b"+/"), b" \t\r\n").rstrip(b"=")
    try:
        return base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise ModelError("its data URI is not valid base64") from None
