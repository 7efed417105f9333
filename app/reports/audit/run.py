"""What every form of the report shares: the options, the running totals and the wording."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from app.output.terminal import printable
from app.output.wording import counted
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Escape, FileReport, Finding

COVERAGE = (
    "Fixes are proven for the rest pose and for every clip played alone. "
    "Blends of clips are not covered."
)


class Output(Protocol):
    """One form of the report. `Run.count` sees each file before `add` does."""

    def add(self, report: FileReport) -> None: ...

    def finish(self) -> None: ...


class Run:
    def __init__(self, engines: Sequence[str], threshold: float, root: Path | None) -> None:
        self.engines = [ENGINES[name] for name in engines]
        self.threshold, self.root = threshold, root
        self.file_count = self.error_count = self.affected_count = 0
        #: By engine name.
        self.finding_counts, self.affected_counts = Counter[str](), Counter[str]()

    @property
    def audited_count(self) -> int:
        return self.file_count - self.error_count

    def count(self, report: FileReport) -> None:
        self.file_count += 1
        self.error_count += report.error is not None
        self.affected_count += bool(report.findings)
        self.finding_counts.update(finding.engine for finding in report.findings)
        self.affected_counts.update({finding.engine for finding in report.findings})

    def verdict(self, engine: Engine) -> str:
        if not (count := self.finding_counts[engine.name]):
            return f"safe, to within {percent(self.threshold)} of size."
        where = f" in {self.affected_counts[engine.name]:,} of {self.audited_count:,} files"
        return f"{counted(count, 'mesh')} can vanish{where if self.audited_count > 1 else ''}."

    def view_command(self, file: str, clip_names: Sequence[str], moment: Escape) -> str:
        """The command that opens a moment. An index stands in for a name that would not work."""
        words = ["cullproof", "view", f"./{file}" if file.startswith("-") else file]
        if moment.clip is not None:
            name = clip_names[moment.clip]
            is_plain = name[:1] not in "-" and name.isprintable()
            key = name if is_plain and clip_names.index(name) == moment.clip else str(moment.clip)
            words += ["--clip", key, "--time", repr(moment.time)]
        elif clip_names:
            words.append("--rest")
        words.append("--stale")  # cullproof's own bounds would show nothing wrong
        if self.root:
            words.append(f"--root={self.root}")
        return shlex.join(words)


def by_engine(run: Run, findings: Sequence[Finding]) -> list[tuple[Engine, list[Finding]]]:
    return [(each, [f for f in findings if f.engine == each.name]) for each in run.engines]


def evidence(engine: Engine) -> str:
    if engine.was_run:
        return "Checked against the running engine."
    return "From its source and manual; not checked against the running engine."


def clip_label(escape: Escape) -> str:
    if escape.clip is None:
        return "rest pose"
    return printable(escape.clip_name or f"clip {escape.clip}")


def percent(share: float) -> str:
    return f"{100 * share:,.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"


def metres(length: float) -> str:
    return f"{length:,.0f} m" if length >= 100 else f"{length:.3g} m"
