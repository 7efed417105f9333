"""What a file's audit comes to, given the plug-ins that run and the fixes that are recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from app.audit.plan import Plan
from app.audit.plugins import PLUGINS, can_cover
from meshcore.audit.results import FileReport, Finding, RecordedFix


class Status(StrEnum):
    """Of a finding, or of a file in one engine. The values are those in the JSON, worst first."""

    UNREADABLE = "unreadable"
    OUTGROWN = "outgrown"
    OPEN = "open"
    REFUSED = "refused"
    NOT_TESTED = "not_tested"
    ACCEPTED = "accepted"
    COVERED = "covered"
    NO_MESHES = "no_meshes"
    SAFE = "safe"

    @property
    def vanishes(self) -> bool:
        return self in (Status.OUTGROWN, Status.OPEN)

    @property
    def rank(self) -> int:
        return list(Status).index(self)


@dataclass(frozen=True)
class Entry:
    """A finding and its standing. An outgrown one is measured from the recorded bounds."""

    finding: Finding
    status: Status
    #: Whether its engine has a plug-in that would end it, running or not.
    suits_plugin: bool
    #: The recorded fix that the mesh has left, even if `--accept` is replacing it.
    outgrown_fix: RecordedFix | None = None
    #: Whether this run records a fix that was not recorded before, and has yet to be applied.
    is_newly_accepted: bool = False

    @property
    def needs_action(self) -> bool:
        return self.status.vanishes or self.is_newly_accepted


class Outcome:
    def __init__(self, report: FileReport, plan: Plan) -> None:
        self.report, self._plan = report, plan
        #: Whether this run records its fixes. Without a clip file, they could come out too small.
        self.is_recorded = plan.accepts and not (report.error or report.clip_errors)
        #: Worst first.
        self.entries = sorted(self._entries(), key=lambda entry: -entry.finding.share)
        self.statuses = {engine: self._status(engine) for engine in plan.engines}

    @property
    def status(self) -> Status:
        """The worst in any engine."""
        return min(self.statuses.values(), key=lambda status: status.rank)

    @property
    def is_incomplete(self) -> bool:
        """Whether a mesh was not tested in some engine, whatever was found in the others."""
        return not all(map(self.report.is_tested_in, self._plan.engines))

    @property
    def unused_fixes(self) -> list[RecordedFix]:
        """Those recorded for a mesh that the file does not have. `--accept` drops them."""
        checks = () if self.is_recorded else self.report.checks
        return [check.recorded for check in checks if not check.meshes]

    def entries_in(self, engine: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.finding.engine == engine]

    def fixes_to_record(self, engine: str) -> list[RecordedFix]:
        """Today's fixes, and recorded ones that still hold a mesh: a game may still set those."""
        fixes = {
            check.recorded.target: check.recorded
            for check in self.report.checks
            if check.recorded.engine == engine and check.meshes and not check.outgrown
        }
        for entry in self.entries_in(engine):
            if entry.status is Status.ACCEPTED:
                fix = entry.finding.fix
                fixes[fix.target] = RecordedFix(engine, fix.target, fix.values)
        return list(fixes.values())

    def _entries(self) -> Iterator[Entry]:
        report = self.report
        recorded = {
            (check.recorded.engine, *mesh): check.recorded
            for check in report.checks
            for mesh in check.meshes
        }
        outgrown = _by_mesh([finding for check in report.checks for finding in check.outgrown])
        for mesh, finding in (_by_mesh(report.findings) | outgrown).items():
            yield self._entry(finding, recorded.get(mesh), is_outgrown=mesh in outgrown)

    def _entry(self, finding: Finding, recorded: RecordedFix | None, *, is_outgrown: bool) -> Entry:
        settings = self._plan.config.settings
        suits_plugin = can_cover(self.report, finding, settings.godot_weight_range) and (
            not is_outgrown or PLUGINS[finding.engine].replaces_fixes
        )
        outgrown_fix = recorded if is_outgrown else None
        if suits_plugin and finding.engine in settings.plugins:
            return Entry(finding, Status.COVERED, suits_plugin, outgrown_fix)
        if self.is_recorded:
            is_new = recorded is None or recorded.values != finding.fix.values
            return Entry(finding, Status.ACCEPTED, suits_plugin, outgrown_fix, is_new)
        status = Status.OUTGROWN if is_outgrown else Status.ACCEPTED if recorded else Status.OPEN
        return Entry(finding, status, suits_plugin, outgrown_fix)

    def _status(self, engine: str) -> Status:
        report = self.report
        if report.error:
            return Status.UNREADABLE
        statuses = {entry.status for entry in self.entries_in(engine)}
        if any(refusal.engine == engine for refusal in report.refusals):
            statuses.add(Status.REFUSED)
        if not report.is_tested_in(engine):
            statuses.add(Status.NOT_TESTED)
        statuses.add(Status.SAFE if report.part_count else Status.NO_MESHES)
        return min(statuses, key=lambda status: status.rank)


def _by_mesh(findings: Sequence[Finding]) -> dict[tuple[str, int, int], Finding]:
    return {(finding.engine, finding.node, finding.primitive): finding for finding in findings}
