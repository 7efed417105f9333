"""The sentences that the forms of the report share. Names in them are not escaped yet."""

import json
from collections import Counter
from collections.abc import Iterator

from app.audit.outcome import Entry, Outcome, Status
from app.output.wording import counted, metres, percent
from app.reports.audit.run import Run
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Escape, Finding, UntestedMesh

COVERAGE = (
    "Fixes are proven for the rest pose and for every clip played alone. "
    "Blends of clips are not covered."
)
UNUSED_CLIPS = "its clips fit none of the audited models"

STATUS_WORDS = {
    Status.UNREADABLE: "unreadable",
    Status.OUTGROWN: "outgrows its recorded fix",
    Status.OPEN: "can vanish",
    Status.REFUSED: "refused",
    Status.NOT_TESTED: "not tested",
    Status.ACCEPTED: "fix accepted",
    Status.COVERED: "covered by the plug-in",
    Status.NO_MESHES: "no meshes",
    Status.SAFE: "safe",
}


def evidence(engine: Engine) -> str:
    if engine.was_run:
        return "Checked against the running engine."
    return "From its source and manual; not checked against the running engine."


def plugins_setting(run: Run, engine: Engine) -> str:
    """The line of `cullproof.toml` with this engine added to those that it already lists."""
    names = dict.fromkeys((*run.plan.config.settings.plugins, engine.name))
    return f"plugins = {json.dumps(list(names))}"


def clip_label(escape: Escape) -> str:
    return "rest pose" if escape.clip is None else escape.clip_name or f"clip {escape.clip}"


def moment(escape: Escape) -> str:
    return "at rest" if escape.clip is None else f"in {clip_label(escape)} at {escape.time:.2f} s"


def first_drawn(finding: Finding) -> str:
    """A clause to follow `moment`, or nothing."""
    if finding.first_drawn is None:
        return ""
    return f", if first drawn at the start of {finding.first_drawn}"


def measurement(entry: Entry) -> str:
    """As in "5.14 m outside (230% of size) in dash at 1.68 s"."""
    finding = entry.finding
    outside = "outside its recorded fix" if entry.outgrown_fix else "outside"
    amount = f"{metres(finding.worst.overshoot)} {outside} ({percent(finding.share)} of size)"
    return f"{amount} {moment(finding.worst)}{first_drawn(finding)}"


def finding_sentence(entry: Entry) -> str:
    finding = entry.finding
    title = ENGINES[finding.engine].title
    return f"{finding.name} can vanish in {title}: it is {measurement(entry)}."


def untested_sentence(mesh: UntestedMesh) -> str:
    where = "" if mesh.engine is None else f" in {ENGINES[mesh.engine].title}"
    return f"{mesh.name} was not tested{where}: it {mesh.reason}."


def gaps(outcome: Outcome, engine: str | None = None) -> Iterator[str]:
    """Why a file was not fully tested in an engine, or with None, in any."""
    report = outcome.report
    for refusal in report.refusals:
        if engine in (None, refusal.engine):
            yield refusal.reason
    for error in report.clip_errors:
        yield f"The clips of {error.file} were not played, because it could not be read."
    for mesh in report.not_tested:
        if engine is None or mesh.engine in (None, engine):
            yield untested_sentence(mesh)


def notes(outcome: Outcome) -> list[str]:
    """What is wrong with a file, or with its recorded fixes, but fails no audit."""
    unused = (
        f"The {ENGINES[fix.engine].title} fix recorded for {fix.target} matches no mesh. "
        "--accept drops it."
        for fix in outcome.unused_fixes
    )
    return [*(fault.message for fault in outcome.report.faults), *outcome.report.warnings, *unused]


def finding_counts(findings: Counter[Status], where: str = "") -> list[str]:
    """A clause for each kind of finding that there is. `where` follows those that can vanish."""
    counts = {
        f"can vanish{where}": findings[Status.OPEN] + findings[Status.OUTGROWN],
        "held by accepted fixes": findings[Status.ACCEPTED],
        "covered by the plug-in": findings[Status.COVERED],
    }
    return [f"{counted(count, 'mesh')} {words}" for words, count in counts.items() if count]


def engine_verdict(run: Run, engine: Engine) -> tuple[str, Status]:
    """One phrase on all the files in one engine, and the worst status among them."""
    files = run.files_in[engine.name]
    affected = files[Status.OPEN] + files[Status.OUTGROWN]
    where = f" in {affected:,} of {run.audited_count:,} files" * (run.audited_count > 1)
    clauses = finding_counts(run.findings_in[engine.name], where)
    for status in (Status.REFUSED, Status.NOT_TESTED):
        if files[status]:
            clauses.append(f"{counted(files[status], 'file')} {STATUS_WORDS[status]}")
    tested = (status for status in +files if status not in (Status.UNREADABLE, Status.NO_MESHES))
    worst = min(tested, key=lambda status: status.rank, default=Status.NO_MESHES)
    if worst is not Status.SAFE:
        return ", ".join(clauses) or "no mesh to test", worst
    has_gaps = run.files[Status.UNREADABLE] or run.plan.passed_over
    where = f" in the {counted(files[Status.SAFE], 'file')} tested" * bool(has_gaps)
    return f"safe{where}, to within {percent(run.plan.threshold)} of size", worst
