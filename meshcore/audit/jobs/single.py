"""The audit of one file, with the clip files and the recorded fixes that go with it."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path

from meshcore.audit.inspection import audit_model, check_options
from meshcore.audit.jobs.clip_files import Character, ClipFile, is_same_file
from meshcore.audit.jobs.paths import PathName, model_files
from meshcore.audit.results import FileReport, RecordedFix
from meshcore.audit.weight_range import morph_weight_range
from meshcore.errors import ModelError
from meshcore.formats import load_model
from meshcore.kernels import using


@dataclass(frozen=True)
class Task:
    """One file to audit. Paths are as the user gave them, and reports repeat them so."""

    file: str
    #: The clip files to try it with. An error report stands for a path that gave none.
    clips: tuple[str | FileReport, ...] = ()
    recorded: tuple[RecordedFix, ...] = ()


@dataclass(frozen=True)
class Auditor:
    """The options that the tasks of one audit share. It is sent to the workers with each."""

    engines: tuple[str, ...]
    threshold: float
    root: PathName | None = None
    also_in_place: bool = False
    #: The caller's current folder, which a worker on another machine does not share.
    folder: Path = field(default_factory=Path.cwd)
    #: A worker reads each clip file once per audit, and knows a new audit by this.
    token: str = field(default_factory=secrets.token_hex)

    def audit(self, task: Task) -> FileReport:
        try:
            character, clip_errors = self.load(task)
        except ModelError as error:
            return self._error_report(task.file, error)
        report = audit_model(
            character.model, task.file, self.engines, self.threshold, recorded=task.recorded
        )
        return replace(
            report,
            clip_sources=character.sources,
            clip_errors=clip_errors,
            clip_file_weights=morph_weight_range(
                compress(character.model.clips, character.sources)
            ),
        )

    def audit_or_explain(self, task: Task) -> FileReport:
        """As `audit`, but a bug becomes this file's error, so that a batch carries on."""
        try:
            return self.audit(task)
        except Exception as error:
            message = f"{task.file}: the audit failed with {type(error).__name__}: {error}"
            return FileReport(task.file, message)

    @using("numpy")
    def load(self, task: Task) -> tuple[Character, tuple[FileReport, ...]]:
        """The model with all its clips, and a report for each clip file that is unreadable."""
        model = load_model(self.folder / task.file, root=self._root)
        readable, errors = [], []
        for name in task.clips:
            if isinstance(name, FileReport):
                errors.append(name)
            elif not is_same_file(self.folder / name, self.folder / task.file):
                if isinstance(loaded := self._clip_file(name), FileReport):
                    errors.append(loaded)
                else:
                    readable.append((name, loaded))
        return Character.assemble(model, readable, also_in_place=self.also_in_place), tuple(errors)

    @property
    def _root(self) -> Path | None:
        return None if self.root is None else self.folder / self.root

    def _clip_file(self, name: str) -> ClipFile | FileReport:
        loaded = _loaded_clip_files(self.token)
        if name not in loaded:
            try:
                loaded[name] = ClipFile.load(self.folder / name, self._root)
            except ModelError as error:
                loaded[name] = self._error_report(name, error)
        return loaded[name]

    def _error_report(self, file: str, error: ModelError) -> FileReport:
        return FileReport(file, str(error).replace(str(self.folder / file), file, 1))


@lru_cache(maxsize=1)
def _loaded_clip_files(token: str) -> dict[str, ClipFile | FileReport]:
    return {}


def audit_file(
    path: PathName,
    *,
    engines: Sequence[str] = ("threejs",),
    threshold: float = 0.01,
    root: PathName | None = None,
    clips: Iterable[PathName] = (),
    also_in_place: bool = False,
) -> FileReport:
    """Audit one file in this process. An unreadable file gives a report with an `error`.

    `engines` are any of "threejs", "babylon", "godot", "bevy", "unity" and "unreal".

    `threshold` is the overshoot to pass over, as a share of the model's rest diagonal, and `root`
    is that of `load_model`. `clips` are files, folders and globs: the model is also audited with
    the clips of each file among them that fits its skeleton. `also_in_place` adds a copy of every
    clip that travels, with its root motion removed.
    """
    check_options(engines, threshold)
    # This process needs no folder but its own, which may have been deleted.
    auditor = Auditor(tuple(engines), threshold, root, also_in_place, Path())
    return auditor.audit(Task(os.fspath(path), distinct_files(model_files(clips))))


def distinct_files(files: Iterable[str | FileReport]) -> tuple[str | FileReport, ...]:
    """Each file once, under the first of its names."""
    distinct: dict[str, str | FileReport] = {}
    for file in files:
        distinct.setdefault(os.path.realpath(file) if isinstance(file, str) else file.file, file)
    return tuple(distinct.values())
