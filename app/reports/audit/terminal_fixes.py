"""One engine's part of the terminal report: its plug-in first, then its meshes and their fixes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.audit.outcome import Entry, Outcome, Status
from app.audit.plugins import PLUGINS
from app.output.prose import Prose
from app.output.wording import counted, listed
from app.reports.audit import phrases
from app.reports.audit.commands import view_command
from app.reports.audit.run import Run
from meshcore.audit.engines.engine import Engine

MORE = "--html and --json list them all."
STYLES = {
    **dict.fromkeys((Status.UNREADABLE, Status.OUTGROWN, Status.OPEN), "bold red"),
    **dict.fromkeys((Status.REFUSED, Status.NOT_TESTED), "yellow"),
    **dict.fromkeys((Status.ACCEPTED, Status.COVERED, Status.SAFE), "green"),
    Status.NO_MESHES: "dim",
}

_MOST_FIXES = 20
_MOST_MESHES_PER_FIX = 5
_MOST_NAMES = 4


@dataclass(frozen=True)
class _Group:
    """The findings that one fix ends, worst first."""

    file: str
    entries: Sequence[Entry]
    view_command: str
    #: Its place among the fixes of its file.
    rank: int

    @property
    def urgency(self) -> tuple[bool, int, float]:
        """An outgrown fix comes first: it is what has turned a green build red."""
        worst = self.entries[0]
        return worst.status is not Status.OUTGROWN, self.rank, -worst.finding.share


class EngineSection:
    def __init__(self, run: Run, engine: Engine, prose: Prose) -> None:
        self._run, self._engine, self._prose = run, engine, prose
        self._groups: list[_Group] = []
        self.fix_count = self._file_count = 0
        self._suits_plugin = False
        #: The first few meshes that need nothing done, by status.
        self._settled: defaultdict[Status, list[tuple[str, str]]] = defaultdict(list)

    def add(self, outcome: Outcome) -> None:
        report, by_target = outcome.report, defaultdict(list)
        for entry in outcome.entries_in(self._engine.name):
            if entry.needs_action:
                by_target[entry.finding.fix.target].append(entry)
                self._suits_plugin |= entry.suits_plugin and entry.status.vanishes
            elif len(self._settled[entry.status]) < _MOST_NAMES:
                self._settled[entry.status].append((report.file, entry.finding.name))
        for rank, entries in enumerate(by_target.values()):
            command = view_command(self._run.plan, report, entries[0], is_short=True)
            self._groups.append(_Group(report.file, entries, command, rank))
        self.fix_count += len(by_target)
        self._file_count += bool(by_target)
        # One file gets all its fixes. In a library, each file's worst comes before any second.
        if self._file_count > 1:
            self._groups.sort(key=lambda group: group.urgency)
            del self._groups[_MOST_FIXES:]

    def print(self, names: Mapping[str, str], *, is_survey: bool) -> None:
        """`names` are the short names of files. A survey shows only the worst fix."""
        prose, engine = self._prose, self._engine
        verdict, status = phrases.engine_verdict(self._run, engine)
        mark = " (not checked against the running engine)" * (is_survey and not engine.was_run)
        prose.gap()
        prose.line((f"{engine.title}: ", "bold"), (verdict, STYLES[status]), (mark, "dim"))
        if engine.caveat and self._groups:
            prose.paragraph(engine.caveat, "yellow", indent=2)
        if not is_survey:
            self._print_in_full(names)
        elif self._groups:
            self._print_survey(names)

    def _print_in_full(self, names: Mapping[str, str]) -> None:
        prose, engine = self._prose, self._engine
        lead = ""
        if self._suits_plugin:
            plugin, lead = PLUGINS[engine.name], "Or set bounds by hand. "
            prose.paragraph("The best fix is the plug-in, which holds in every pose:", indent=2)
            prose.code("\n".join(plugin.commands), indent=4)
            prose.paragraph(plugin.last_step, indent=2)
            prose.code(plugin.code, indent=4)
            setting = phrases.plugins_setting(self._run, engine)
            prose.paragraph(f"To pass the audit, set {setting} in cullproof.toml.", indent=2)

        files = list(dict.fromkeys(group.file for group in self._groups))
        instructions = None
        for group in sorted(self._groups, key=lambda group: (files.index(group.file), group.rank)):
            fix = group.entries[0].finding.fix
            prose.gap()
            for entry in group.entries[:_MOST_MESHES_PER_FIX]:
                self._print_mesh(group.file, entry, names)
            if more := len(group.entries[_MOST_MESHES_PER_FIX:]):
                prose.paragraph(f"And {counted(more, 'more mesh')} with this fix.", indent=2)
            if fix.instructions != instructions:
                prose.paragraph(lead + (instructions := fix.instructions), indent=4)
                lead = ""
            prose.code(fix.code, indent=6)
            prose.line((f"See it: {group.view_command}", "dim"), indent=4)
        if self._groups:
            prose.gap()
        if more := self.fix_count - len(self._groups):
            prose.paragraph(
                f"And {more:,} more. Audit a file alone for all its fixes. {MORE}", indent=2
            )

        for status, meshes in self._settled.items():
            labels = [self._label(file, mesh, names) for file, mesh in meshes]
            if not self._run.plan.accepts:
                more = self._run.findings_in[engine.name][status] - len(labels)
                labels += [f"{more:,} more"] * bool(more)
                words = phrases.STATUS_WORDS[status].capitalize()
                prose.paragraph(f"{words}: {listed(labels)}.", indent=2)
        prose.paragraph(f"Assumes {engine.assumes} {phrases.evidence(engine)}", "dim", indent=2)

    def _print_survey(self, names: Mapping[str, str]) -> None:
        prose, group = self._prose, min(self._groups, key=lambda group: group.urgency)
        fix = group.entries[0].finding.fix
        entries = [(each.file, entry) for each in self._groups for entry in each.entries]
        others = [
            self._label(file, entry.finding.name, names)
            for file, entry in entries
            if entry is not group.entries[0]
        ]
        is_brief = 0 < len(others) <= 2 and self.fix_count == len(self._groups)
        self._print_mesh(group.file, group.entries[0], names, f"; also {listed(others)}" * is_brief)
        if self._suits_plugin:
            command = PLUGINS[self._engine.name].commands[0]
            prose.line(("The best fix is the plug-in: ", ""), (command, "cyan"), indent=4)
        # To keep the survey short, a fix of several lines is left out if the plug-in would do.
        if not self._suits_plugin or len(fix.code.splitlines()) == 1:
            lead = "Or set bounds by hand. " * self._suits_plugin
            if self.fix_count > 1:
                lead += f"This is the first of {self.fix_count:,} fixes. "
            prose.paragraph(lead + fix.instructions, indent=4)
            prose.code(fix.code, indent=6)
        prose.line((f"See it: {group.view_command}", "dim"), indent=4)

    def _print_mesh(
        self, file: str, entry: Entry, names: Mapping[str, str], more: str = ""
    ) -> None:
        label = self._label(file, entry.finding.name, names)
        self._prose.line((label, "bold"), (f" is {phrases.measurement(entry)}{more}", ""), indent=2)

    def _label(self, file: str, mesh: str, names: Mapping[str, str]) -> str:
        return f"{names[file]}: {mesh}" if self._run.audited_count > 1 else mesh
