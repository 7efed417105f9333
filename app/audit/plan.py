"""What to audit, and how: the command line's flags laid over the project's configuration."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.audit import fixes_file
from app.audit.config import Config
from app.audit.flags import ENGINE_NAMES
from app.errors import UsageError
from app.sample import sample_model_path
from meshcore.audit.jobs.paths import PassedOver, search
from meshcore.audit.jobs.single import Auditor, Task, distinct_files
from meshcore.audit.results import FileReport
from meshcore.formats import MODEL_SUFFIXES


@dataclass(frozen=True)
class _ClipSet:
    goes_with: Callable[[str], bool]
    files: Sequence[str | FileReport]
    passed_over: Sequence[PassedOver]
    #: Arguments for `--clips` that give the same files.
    arguments: Sequence[str]


class Plan:
    """Raises `UsageError` for a bad configuration or fixes file, before any model is read."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.config = config = Config(args.config) if args.config else Config.find()
        settings = config.settings
        names = args.engine or settings.engines
        self.engines = ENGINE_NAMES if "all" in names else tuple(dict.fromkeys(names))
        self.threshold: float = settings.threshold if args.threshold is None else args.threshold
        self.root: Path | None = args.root or _configured_root(config)
        self.also_in_place: bool = args.also_in_place or settings.also_in_place
        self.is_strict: bool = args.strict or settings.strict
        self.accepts: bool = args.accept
        default_fixes = config.folder / (settings.fixes or fixes_file.DEFAULT_NAME)
        self.fixes = fixes_file.FixesFile(args.fixes or default_fixes)

        rules = [
            self._clip_set([*map(config.located, rule.files)], config.matcher(rule.characters))
            for rule in settings.clips
        ]
        given = self._clip_set(args.clips, lambda _: True)
        self._clip_sets = [*rules, given]
        found = self._changed(args.paths) if args.changed else self._search(args.paths)
        #: An error report stands for a path that gave no file.
        self.files = [each for each in found if not isinstance(each, PassedOver)]
        if not self.files and not args.changed:
            raise UsageError(f"{config.path} excludes every model that these paths hold")
        is_whole_project = not args.paths and not args.changed
        if is_whole_project:
            self._check_characters(rules)
        expected = [*(rules if is_whole_project else ()), *(() if args.changed else [given])]
        #: Sets of clip files that are meant for these models, so that some file of each should fit.
        self.expected_clip_sets = [
            [file for file in each.files if isinstance(file, str)] for each in expected
        ]

        models = [file for file in self.files if isinstance(file, str)]
        used = [each for each in self._clip_sets if any(map(each.goes_with, models))]
        clip_files = distinct_files(file for each in used for file in each.files)
        self.clip_files = [file for file in clip_files if isinstance(file, str)]
        unread = [each for each in found if isinstance(each, PassedOver)]
        unread += [file for each in used for file in each.passed_over]
        self.passed_over = list({os.path.realpath(each.file): each for each in unread}.values())

    def auditor(self) -> Auditor:
        return Auditor(self.engines, self.threshold, self.root, self.also_in_place)

    def tasks(self) -> Iterator[Task | FileReport]:
        clips_by_sets: dict[tuple[int, ...], tuple[str | FileReport, ...]] = {}
        for file in self.files:
            if isinstance(file, FileReport):
                yield file
                continue
            sets = [each for each in self._clip_sets if each.goes_with(file)]
            if (key := tuple(map(id, sets))) not in clips_by_sets:
                clips_by_sets[key] = distinct_files(clip for each in sets for clip in each.files)
            yield Task(file, clips_by_sets[key], self.fixes.recorded(file))

    def clip_arguments(self, file: str) -> list[str]:
        """What to give `--clips` for the clip files that `file` is tried with."""
        return [word for each in self._clip_sets if each.goes_with(file) for word in each.arguments]

    def _clip_set(self, paths: Sequence[str], goes_with: Callable[[str], bool]) -> _ClipSet:
        found = list(search(paths, self.config.is_excluded))
        files = [each for each in found if not isinstance(each, PassedOver)]
        has_exclusions = bool(self.config.settings.excludes) and found != list(search(paths))
        arguments = [file for file in files if isinstance(file, str)] if has_exclusions else paths
        unread = [each for each in found if isinstance(each, PassedOver)]
        return _ClipSet(goes_with, files, unread, arguments)

    def _search(self, paths: Sequence[str]) -> list[str | PassedOver | FileReport]:
        if paths:
            return list(search(paths, self.config.is_excluded))
        return list(self.config.search()) if self.config.path else [str(sample_model_path())]

    def _changed(self, paths: Sequence[str]) -> list[str | PassedOver | FileReport]:
        """What a change to these files can affect.

        With a configuration, that is those that it covers, or all its models if one of them is
        not a model: a clip file, a buffer, the configuration or the recorded fixes.
        """
        models = [path for path in paths if Path(path).suffix.lower() in MODEL_SUFFIXES]
        changed = set(map(os.path.realpath, paths))
        clips = (file for each in self._clip_sets for file in each.files if isinstance(file, str))
        has_wide_effect = len(models) < len(paths) or any(
            os.path.realpath(file) in changed for file in clips
        )
        if not self.config.path:
            # A buffer is most likely that of a .gltf beside it.
            buffers = [Path(path) for path in paths if Path(path).suffix.lower() == ".bin"]
            beside = [str(file) for path in buffers for file in sorted(path.parent.glob("*.gltf"))]
            return list(distinct_files([*models, *beside]))
        return [
            each
            for each in self._search([])
            if has_wide_effect
            or os.path.realpath(each if isinstance(each, str) else each.file) in changed
        ]

    def _check_characters(self, rules: Sequence[_ClipSet]) -> None:
        """A mistyped pattern would leave characters without their clips, and looking safe."""
        names = [file if isinstance(file, str) else file.file for file in self.files]
        for rule, clip_set in zip(self.config.settings.clips, rules, strict=True):
            if not any(map(clip_set.goes_with, names)):
                raise UsageError(
                    f"{self.config.path}: in [[clips]], characters = {list(rule.characters)} "
                    "matches none of the models in its paths"
                )


def _configured_root(config: Config) -> Path | None:
    if config.settings.root is None:
        return None
    if not (root := Path(config.located(config.settings.root))).is_dir():
        raise UsageError(f"{config.path}: root is {config.settings.root!r}, which is no folder")
    return root
