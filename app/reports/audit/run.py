"""What every form of the report shares: the plan and the running totals."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Protocol

from app.audit.outcome import Outcome, Status
from app.audit.plan import Plan
from meshcore.audit.engines import ENGINES
from meshcore.audit.results import FileReport


class Output(Protocol):
    """One form of the report. `Run.count` sees each file before `add` does."""

    def add(self, outcome: Outcome) -> None: ...

    def finish(self) -> None: ...


class Run:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.engines = [ENGINES[name] for name in plan.engines]
        #: Files, by their worst status in any engine.
        self.files = Counter[Status]()
        #: By engine name: its files and its findings, by status.
        self.files_in: defaultdict[str, Counter[Status]] = defaultdict(Counter)
        self.findings_in: defaultdict[str, Counter[Status]] = defaultdict(Counter)
        self.incomplete_count = 0
        # These three go by real paths, since one file may be named in two ways.
        self._used_clips: set[str] = set()
        self._unreadable: set[str] = set()
        self._clip_errors: dict[str, FileReport] = {}

    @property
    def audited_count(self) -> int:
        return self.files.total() - self.files[Status.UNREADABLE]

    @property
    def vanishing_count(self) -> int:
        return self.files[Status.OPEN] + self.files[Status.OUTGROWN]

    @property
    def has_gaps(self) -> bool:
        """Whether something went untested, which fails a strict audit."""
        return bool(self.incomplete_count or self.plan.passed_over or self.unplayed_clip_files)

    @property
    def exit_status(self) -> int:
        """An audit that skipped something has not passed, whatever it found in the rest."""
        if self.files[Status.UNREADABLE] or (self.plan.is_strict and self.has_gaps):
            return 2
        return int(self.vanishing_count > 0)

    @property
    def unused_clip_files(self) -> list[str]:
        """Those that fit none of the audited models."""
        return [file for file in self.plan.clip_files if self._is_unused(file)]

    @property
    def unplayed_clip_files(self) -> set[str]:
        """The files of each expected set of which none fits, as after its joints are renamed."""
        sets = self.plan.expected_clip_sets
        return {file for files in sets if all(map(self._is_unused, files)) for file in files}

    def count(self, outcome: Outcome) -> None:
        report = outcome.report
        self.files[outcome.status] += 1
        self.incomplete_count += outcome.is_incomplete and not report.error
        for engine, status in outcome.statuses.items():
            self.files_in[engine][status] += 1
        for entry in outcome.entries:
            self.findings_in[entry.finding.engine][entry.status] += 1
        if report.error:
            self._unreadable.add(os.path.realpath(report.file))
        if self.plan.clip_files:
            # A character among the clip files has played its own clips.
            played = [*report.clip_files, *[report.file] * bool(report.part_count)]
            self._used_clips.update(map(os.path.realpath, played))
        self._clip_errors |= {os.path.realpath(each.file): each for each in report.clip_errors}

    def unreported_clip_errors(self) -> Iterator[FileReport]:
        """Each unreadable clip file once, however many characters it was tried with."""
        return (each for path, each in self._clip_errors.items() if path not in self._unreadable)

    def _is_unused(self, clip_file: str) -> bool:
        path = os.path.realpath(clip_file)
        return path not in self._used_clips and path not in self._unreadable
