"""`cullproof.toml`: a project's settings for the audit. Its paths start from its own folder."""

import difflib
import glob
import math
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from app.audit.flags import DEFAULT_THRESHOLD, ENGINE_NAMES
from app.audit.plugins import GODOT_WEIGHT_RANGE, PLUGINS, WEB_FOLDER
from app.errors import UsageError
from app.output.paths import relative_path
from meshcore.audit.jobs.paths import PassedOver, is_glob, search
from meshcore.audit.results import FileReport

NAME = "cullproof.toml"
#: They hold sample models, which a search of the whole project must not take for its own.
_PACKAGE_FOLDERS = ("node_modules/", f"{WEB_FOLDER}/")

_Text = Annotated[str, msgspec.Meta(min_length=1, pattern=r"^[^\0]*$")]
_Texts = Annotated[tuple[_Text, ...], msgspec.Meta(min_length=1)]


class ClipRule(msgspec.Struct, frozen=True):
    """Clip files, folders and globs, and patterns for the characters that play them."""

    files: _Texts
    characters: _Texts = ("*",)


class Settings(msgspec.Struct, frozen=True):
    """The file's keys. docs/audit-in-ci.md describes them."""

    paths: _Texts = (".",)
    excludes: tuple[_Text, ...] = ()
    engines: _Texts = ("threejs",)
    threshold: float = DEFAULT_THRESHOLD
    strict: bool = False
    also_in_place: bool = False
    root: _Text | None = None
    fixes: _Text | None = None
    plugins: tuple[str, ...] = ()
    godot_weight_range: tuple[float, float] = GODOT_WEIGHT_RANGE
    clips: tuple[ClipRule, ...] = ()


class Config:
    """The settings in the file at `path`, or with None, the defaults."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.folder = path.parent if path else Path()
        self.settings = _read(path) if path else Settings()
        self.is_excluded = self.matcher(self.settings.excludes)

    @classmethod
    def find(cls) -> "Config":
        """The nearest one in or above the current folder, without leaving its repository."""
        here = Path.cwd()
        for height, folder in enumerate((here, *here.parents)):
            if os.path.lexists(folder / NAME):
                return cls(Path(*[".."] * height, NAME))
            if (folder / ".git").exists():
                break
        return cls(None)

    def search(self) -> Iterator[str | PassedOver | FileReport]:
        """What the file's own `paths` hold, less its `excludes`."""
        paths, excludes = self.settings.paths, self.settings.excludes
        if paths == Settings().paths:
            excludes = (*_PACKAGE_FOLDERS, *excludes)
        return search(map(self.located, paths), self.matcher(excludes))

    def located(self, path: str) -> str:
        """One of the file's paths or globs, as it is spelled from the current folder."""
        joined = self.folder / path
        if is_glob(path, self.folder):
            return str(Path(glob.escape(str(self.folder)), path))
        if joined.parts[:1] == ("..",):
            return str(relative_path(joined, Path()))
        return str(joined)

    def matcher(self, patterns: Sequence[str]) -> Callable[[str], bool]:
        """A test of whether a file matches patterns that are written as in `.gitignore`."""
        if not patterns:
            return lambda _: False
        from pathspec import GitIgnoreSpec

        anchored = (each[1:] if each.startswith("./") else each for each in patterns)
        try:
            spec = GitIgnoreSpec.from_lines(
                "*" if each in ("/", ".") else each for each in anchored
            )
        except (ValueError, re.error) as error:
            raise UsageError(f"{self.path}: bad pattern in {list(patterns)}: {error}") from None
        return lambda file: spec.match_file(relative_path(file, self.folder).as_posix())


def _read(path: Path) -> Settings:
    try:
        # Some Windows editors put a byte order mark first.
        table = tomllib.loads(path.read_text("utf-8-sig"))
        _check_keys(table, Settings.__struct_fields__, "")
        rules = table.get("clips")
        for number, rule in enumerate(rules if isinstance(rules, list) else (), 1):
            if isinstance(rule, dict):
                _check_keys(rule, ClipRule.__struct_fields__, f" in [[clips]] number {number}")
        settings = msgspec.convert(table, Settings)
        _check_values(settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {_reworded(str(error))}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    return settings


def _check_keys(table: dict[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        if key not in known:
            advice = _advice(key, known)
            if place and key in Settings.__struct_fields__:
                advice = "Move it above the first [[clips]]"
            raise ValueError(f"unknown key {key!r}{place}. {advice}")


def _check_values(settings: Settings) -> None:
    for key, known in (("engines", (*ENGINE_NAMES, "all")), ("plugins", PLUGINS)):
        for name in getattr(settings, key):
            if name not in known:
                raise ValueError(f"{key} cannot hold {name!r}. {_advice(name, known)}")
    if not (math.isfinite(settings.threshold) and settings.threshold >= 0):
        raise ValueError(f"threshold must be a number from 0 up, not {settings.threshold}")
    if not settings.godot_weight_range[0] <= settings.godot_weight_range[1]:
        raise ValueError("godot_weight_range must be [lowest, highest]")


def _advice(word: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(word, known, 1, 0.7):
        return f"Did you mean {close[0]!r}?"
    return f"The choices are {', '.join(known)}"


def _reworded(message: str) -> str:
    """msgspec's "Expected `array`, got `str` - at `$.paths`", with the key first."""
    problem, _, place = message.partition(" - at `$.")
    problem = problem.replace("`object`", "`table`").replace("Object", "a table")
    return f"{place.rstrip('`')}: {problem[0].lower()}{problem[1:]}" if place else problem
