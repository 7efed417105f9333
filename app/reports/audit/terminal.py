"""The audit in a terminal: a line for each file, what to do in each engine, and the totals."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len

from app.audit.outcome import Outcome, Status
from app.output.paths import short_path
from app.output.prose import Prose
from app.output.terminal import printable, short_names
from app.output.wording import counted, listed, metres
from app.reports.audit import phrases
from app.reports.audit.run import Run
from app.reports.audit.terminal_fixes import MORE, STYLES, EngineSection
from meshcore.audit.engines import ENGINES

_MOST_NOTES = 10
_WIDEST_NAME = 48
# Beyond both of these the report is a survey, in which each engine shows its worst fix only.
_MOST_ENGINES_IN_FULL, _MOST_FIXES_IN_FULL = 2, 4


class _FileLine(NamedTuple):
    #: Lines are sorted by this, worst first.
    urgency: tuple[float, float]
    file: str
    #: (text, style).
    pieces: Sequence[tuple[str, str]]


class _Notes:
    """The first few sentences about files, and a count of the rest."""

    def __init__(self) -> None:
        self.shown: list[tuple[str, str]] = []
        self.count = 0

    def add(self, file: str, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            self.count += 1
            if len(self.shown) < _MOST_NOTES:
                self.shown.append((file, sentence))


class TerminalReport:
    def __init__(self, run: Run, written: Sequence[Path]) -> None:
        """`written` are the files that the other forms of the report go to."""
        self._run, self._written, self._prose = run, written, Prose()
        self._lines: list[_FileLine] = []
        self._sections = [EngineSection(run, engine, self._prose) for engine in run.engines]
        self._gaps, self._notes = _Notes(), _Notes()
        self._lacks_clips = False

    def add(self, outcome: Outcome) -> None:
        report = outcome.report
        share = max((e.finding.share for e in outcome.entries if e.status.vanishes), default=0.0)
        urgency = outcome.status.rank, -share
        self._lines.append(_FileLine(urgency, report.file, _summary(outcome)))
        for section in self._sections:
            section.add(outcome)
        self._gaps.add(report.file, phrases.gaps(outcome))
        self._notes.add(report.file, phrases.notes(outcome))
        self._lacks_clips |= any(mesh.needs_clips for mesh in report.not_tested)

    def finish(self) -> None:
        run, prose = self._run, self._prose
        if not (run.audited_count or run.plan.passed_over):
            if not run.files:
                prose.paragraph("None of the changed files is audited.")
            return  # The errors are already on standard error.
        for each in run.plan.passed_over:
            pieces = [("passed over", "yellow"), (f": {each.reason}", "")]
            self._lines.append(_FileLine((Status.NOT_TESTED.rank + 0.5, 0), each.file, pieces))
        for file in run.unused_clip_files:
            self._notes.add(file, [f"Not used: {phrases.UNUSED_CLIPS}."])
        names = short_names([*(line.file for line in self._lines), *run.unused_clip_files])

        self._print_lines(names)
        for section in self._sections if run.audited_count else ():
            section.print(names, is_survey=self._is_survey)
        self._print_notes("Not tested", self._gaps, names)
        if self._lacks_clips:
            prose.paragraph(
                "If a character's clips are in other files, name those with --clips.", indent=2
            )
        self._print_notes("Faults and warnings", self._notes, names)
        self._print_totals()

    @property
    def _is_survey(self) -> bool:
        """Never with `--accept`, since every fix that it records must be applied."""
        return (
            len(self._sections) > _MOST_ENGINES_IN_FULL
            and sum(section.fix_count for section in self._sections) > _MOST_FIXES_IN_FULL
            and not self._run.plan.accepts
        )

    def _print_lines(self, names: dict[str, str]) -> None:
        widths = {line.file: cell_len(printable(names[line.file])) for line in self._lines}
        column = min(max(widths.values()), _WIDEST_NAME)
        for line in sorted(self._lines, key=lambda line: line.urgency):
            padding = " " * max(column - widths[line.file], 0)
            self._prose.line((names[line.file], "bold"), (f"{padding}  ", ""), *line.pieces)

    def _print_notes(self, heading: str, notes: _Notes, names: dict[str, str]) -> None:
        if not notes.count:
            return
        self._prose.gap()
        self._prose.line((heading, "bold"))
        for file, sentence in notes.shown:
            self._prose.paragraph(f"{names[file]}: {sentence}", indent=4, bullet="- ")
        if more := notes.count - len(notes.shown):
            self._prose.paragraph(f"And {more:,} more. {MORE}", "dim", indent=2)

    def _print_totals(self) -> None:
        run, plan, prose = self._run, self._run.plan, self._prose
        counts = {
            "can vanish": run.vanishing_count,
            "not fully tested": run.incomplete_count,
            "unreadable": run.files[Status.UNREADABLE],
            "passed over": len(plan.passed_over),
        }
        totals = [f"{counted(run.audited_count, 'file')} audited"]
        totals += [f"{count:,} {words}" for words, count in counts.items() if count]
        style = "bold red" if run.exit_status else "bold"
        prose.gap()
        prose.line((", ".join(totals), style))
        if plan.is_strict and run.has_gaps:
            prose.paragraph("This audit is strict, so whatever was not tested fails it.")
        sentences = []
        if run.vanishing_count:
            sentences.append("Once a fix is in your project, record it with --accept.")
        if any(set(+counts) - {Status.COVERED} for counts in run.findings_in.values()):
            sentences.append(phrases.COVERAGE)
        if self._is_survey:
            sentences.append(
                "Audit one engine at a time to see all its meshes, fixes and assumptions."
            )
        prose.paragraph(" ".join(sentences), "dim")
        if plan.accepts:
            prose.paragraph(
                f"Recorded the fixes in {short_path(plan.fixes.path)}. Commit it, and see that "
                "your project sets these bounds: the audit does not read your code."
            )
        if self._written:
            prose.paragraph(f"Wrote {listed([short_path(path) for path in self._written])}")


def _summary(outcome: Outcome) -> list[tuple[str, str]]:
    """A file's line, as (text, style) pieces."""
    report, statuses = outcome.report, set(outcome.statuses.values())
    pieces: list[tuple[str, str]] = []
    for status in sorted(statuses, key=lambda status: status.rank):
        pieces += [("; " * bool(pieces), ""), (phrases.STATUS_WORDS[status], STYLES[status])]
        pieces.append((_where(outcome, status), ""))
        if status.vanishes:
            findings = (entry.finding for entry in outcome.entries if entry.status is status)
            worst = max(finding.worst.overshoot for finding in findings)
            pieces.append((f" (up to {metres(worst)} outside)", ""))
    if outcome.is_incomplete and all(status.vanishes for status in statuses):
        pieces += [("; ", ""), ("partly not tested", "yellow")]
    if report.clip_files:
        pieces.append((f", with {counted(len(report.clip_files), 'clip file')}", "dim"))
    elif outcome.status is Status.NO_MESHES and report.clip_names:
        pieces.append((f", only {counted(len(report.clip_names), 'clip')} for --clips", "dim"))
    return pieces


def _where(outcome: Outcome, status: Status) -> str:
    """The engines in which a file has this status, where that needs saying."""
    statuses = outcome.statuses
    if len(statuses) == 1 or status in (Status.UNREADABLE, Status.NO_MESHES):
        return ""
    titles = [ENGINES[name].title for name in statuses if statuses[name] is status]
    engines = f"all {len(titles)} engines" if len(titles) == len(statuses) > 2 else listed(titles)
    return f" by {engines}" if status is Status.REFUSED else f" in {engines}"
