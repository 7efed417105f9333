"""The audit in a terminal: a table of the worst findings, their fixes, and a verdict per engine."""

from dataclasses import dataclass
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from app.output.console import PlainConsole
from app.output.terminal import printable, short_names
from app.output.wording import counted
from app.reports.audit.run import (
    COVERAGE,
    Run,
    by_engine,
    clip_label,
    evidence,
    metres,
    percent,
)
from meshcore.audit.engines import ENGINES
from meshcore.audit.results import FileReport, Finding

_MOST_FINDINGS = 20
_MOST_NOTES = 10
_WIDEST_NAME = 40
_WIDEST_PROSE = 100
_LOG_WIDTH = 200


@dataclass(frozen=True)
class _Row:
    file: str
    finding: Finding
    view_command: str
    #: Its place among the findings of its file and engine, and their number.
    rank: int
    total: int


class TerminalReport:
    def __init__(self, run: Run, page: Path | None) -> None:
        self._run, self._page = run, page
        self._console = PlainConsole()
        if not self._console.is_terminal:
            self._console.width = _LOG_WIDTH
        self._rows: list[_Row] = []
        self._notes: list[str] = []
        self._note_count = 0

    def add(self, report: FileReport) -> None:
        for _, findings in by_engine(self._run, report.findings):
            for rank, finding in enumerate(findings):
                command = self._run.view_command(report.file, report.clip_names, finding.worst)
                self._rows.append(_Row(report.file, finding, command, rank, len(findings)))
        # One file gets all its fixes. In a library, each file's worst mesh comes before any second.
        if self._run.affected_count > 1:
            self._rows.sort(key=lambda row: (row.rank, -row.finding.share))
            del self._rows[_MOST_FINDINGS:]
        notes = [*(fault.message for fault in report.faults), *report.warnings]
        self._note_count += len(notes)
        self._notes += [f"{report.file}: {n}" for n in notes[: _MOST_NOTES - len(self._notes)]]

    def finish(self) -> None:
        if not self._run.audited_count:
            return
        if self._rows:
            self._rows.sort(key=lambda row: -row.finding.share)
            self._print_table()
            self._print_fixes()
        if self._notes:
            self._heading("Faults and warnings in the files")
            for note in self._notes:
                self._say(note, indent=2, bullet="- ")
            if more := self._note_count - len(self._notes):
                self._say(f"And {more:,} more: --html and --json list them all.", "dim")
        self._print_verdicts()

    def _print_table(self) -> None:
        several_files, several_engines = self._run.file_count > 1, len(self._run.engines) > 1
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for title in ["File"] * several_files + ["Engine"] * several_engines + ["Mesh", "Clip"]:
            table.add_column(title, no_wrap=title == "Engine", max_width=_WIDEST_NAME)
        for title in ("Time", "Outside by", "Of size"):
            table.add_column(title, justify="right", no_wrap=True)
        names = short_names(row.file for row in self._rows)
        for row in self._rows[:_MOST_FINDINGS]:
            finding, worst = row.finding, row.finding.worst
            cells = [names[row.file]] * several_files
            cells += [ENGINES[finding.engine].title] * several_engines
            cells += [finding.name, clip_label(worst)]
            table.add_row(
                *(Text(printable(cell), no_wrap=True, overflow="ellipsis") for cell in cells),
                "" if worst.clip is None else f"{worst.time:.2f} s",
                metres(worst.overshoot),
                Text(percent(finding.share), "bold red"),
            )
        self._console.print(table)
        if more := self._run.finding_counts.total() - table.row_count:
            self._say(f"And {more:,} more: --html and --json list them all.", "dim")

    def _print_fixes(self) -> None:
        groups: dict[tuple[str, str], list[_Row]] = {}
        for row in self._rows:
            groups.setdefault((row.file, row.finding.engine), []).append(row)
        for (file, engine), rows in groups.items():
            self._heading(f"To fix {file} in {ENGINES[engine].title}")
            instructions = None
            for row in rows:
                finding, fix = row.finding, row.finding.fix
                place = f"node {finding.node}, primitive {finding.primitive}"
                self._console.print()
                self._say(f"{finding.name} ({place})", "bold")
                if fix.instructions != instructions:
                    self._say(instructions := fix.instructions, indent=2)
                # Unwrapped, so that they can be pasted.
                for line in fix.code.splitlines():
                    self._console.print(Text(f"    {line}", "cyan"), soft_wrap=True)
                see = Text(f"  See it: {printable(row.view_command)}", "dim")
                self._console.print(see, soft_wrap=True)
            if more := rows[0].total - len(rows):
                self._console.print()
                self._say(f"Audit this file alone for the fix to {counted(more, 'more mesh')}.")

    def _print_verdicts(self) -> None:
        run = self._run
        unread = f", {run.error_count:,} unreadable" if run.error_count else ""
        self._heading(f"{counted(run.audited_count, 'file')} audited{unread}")
        for engine in run.engines:
            is_safe = not run.finding_counts[engine.name]
            self._say(f"{engine.title}: {run.verdict(engine)}", "green" if is_safe else "bold red")
            if engine.caveat and not is_safe:
                self._say(engine.caveat, "yellow", indent=2)
            self._say(f"Assumes {engine.assumes} {evidence(engine)}", "dim", indent=2)
        if self._rows:
            self._say(COVERAGE)
        if self._page:
            self._say(f"Wrote {self._page}")

    def _heading(self, text: str) -> None:
        if self._rows or self._notes:
            self._console.print()
        self._console.print(Text(printable(text), "bold underline"), soft_wrap=True)

    def _say(self, text: str, style: str = "", indent: int = 0, bullet: str = "") -> None:
        width = min(self._console.width, _WIDEST_PROSE) - indent
        for line in Text(printable(text), style).wrap(self._console, max(width, 20)):
            line.rstrip()
            self._console.print(Text(bullet.ljust(indent)) + line, soft_wrap=True)
            bullet = ""
