"""`cullproof-fixes.json`: the bounds that a team has applied, for later audits to check.

    {"version": 1, "files": {PATH: {ENGINE: {TARGET: {"center": [x, y, z], "radius": r}}}}}

PATH is relative to this file's folder, with forward slashes. TARGET is a `Fix.target`.
"""

import json
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from app.errors import UsageError
from app.output.files import whole_file
from app.output.paths import relative_path
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Values
from meshcore.audit.results import RecordedFix

DEFAULT_NAME = "cullproof-fixes.json"
VERSION = 1

#: By the model's path, then by engine, then by target.
Entries = dict[str, dict[str, dict[str, Values]]]


class FixesFile:
    """A file that does not exist is empty. A damaged or newer one raises `UsageError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.exists = path.exists()
        self._entries = _read(path)
        self._changes: dict[tuple[str, str], dict[str, Values]] = {}

    def recorded(self, file: str) -> tuple[RecordedFix, ...]:
        engines = self._entries.get(self._key(file), {}) if self._entries else {}
        return tuple(
            RecordedFix(engine, target, values)
            for engine, targets in engines.items()
            for target, values in targets.items()
        )

    def record(self, file: str, engine: str, fixes: Iterable[RecordedFix]) -> None:
        """Replace a model's entries for one engine, once `save` is called."""
        self._changes[self._key(file), engine] = {fix.target: fix.values for fix in fixes}

    def save(self) -> None:
        # Read again, to keep what another audit has accepted while this one ran.
        entries = _read(self.path)
        for (file, engine), targets in self._changes.items():
            entries.setdefault(file, {})[engine] = targets
        files = {file: _without_empty(engines) for file, engines in entries.items()}
        text = f'{{\n  "version": {VERSION},\n  "files": {_formatted(_without_empty(files))}\n}}\n'
        with whole_file(self.path) as stream:
            stream.write(text.encode("ascii"))

    def _key(self, file: str) -> str:
        # macOS may spell an accented name with a separate accent.
        return unicodedata.normalize("NFC", relative_path(file, self.path.parent).as_posix())


def _without_empty(mapping: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}


def _formatted(mapping: Mapping[str, Any], depth: int = 1) -> str:
    """Sorted, with each fix on one line, so that a changed fix is a one-line diff."""
    if depth == 4 or not mapping:
        return json.dumps(mapping, sort_keys=True, allow_nan=False)
    indent = "  " * depth
    lines = (
        f"{indent}  {json.dumps(key)}: {_formatted(mapping[key], depth + 1)}"
        for key in sorted(mapping)
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _read(path: Path) -> Entries:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return {}
    try:
        document = _table(json.loads(data, object_pairs_hook=_without_repeats), "the file")
        version = document.get("version")
        if type(version) is not int or version < 1:
            raise ValueError('it has no "version" that is a whole number from 1 up')
        if version > VERSION:
            raise UsageError(
                f"{path} is version {version}, from a newer cullproof, and this one reads version "
                f"{VERSION}. Upgrade cullproof. The file was left as it is"
            )
        if document.keys() != {"version", "files"}:
            raise ValueError(f'its keys must be "version" and "files", not {sorted(document)}')
        return {
            file: _engines(engines, file)
            for file, engines in _table(document["files"], '"files"').items()
        }
    except (ValueError, OverflowError, RecursionError) as error:
        raise UsageError(
            f"{path} is damaged: {error}. The file was left as it is: mend it, restore it from "
            "version control, or delete it and run `cullproof audit --accept`"
        ) from None


def _engines(value: object, file: str) -> dict[str, dict[str, Values]]:
    return {
        engine: {
            target: _values(values, engine, f"{file!r} > {engine!r} > {target!r}")
            for target, values in _table(targets, f"{file!r} > {engine!r}").items()
        }
        for engine, targets in _table(value, repr(file)).items()
    }


def _values(value: object, engine: str, place: str) -> Values:
    values = {
        name: tuple(numbers) if isinstance(numbers, list) else numbers
        for name, numbers in _table(value, place).items()
    }
    for name, numbers in values.items():
        each = numbers if isinstance(numbers, tuple) else [numbers]
        if numbers is not None and not all(map(_is_finite_number, each)):
            raise ValueError(f"at {place}, {name} must be finite numbers")
    try:
        # An engine that a later release adds is kept, but cannot be checked.
        if engine in ENGINES:
            ENGINES[engine].checked_values(values)
    except (ValueError, TypeError) as error:
        raise ValueError(f"at {place}, {error}") from None
    return values


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _table(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{place} must be a JSON object")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A careless merge can leave a key twice, and JSON readers silently take the last."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{key!r} is listed twice")
    return dict(pairs)
