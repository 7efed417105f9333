"""From the flags of `cullproof view --engine`, to the finding that they name."""

import argparse
from collections.abc import Sequence

from app.audit.fixes_file import FixesFile
from app.audit.flags import DEFAULT_THRESHOLD
from app.errors import UsageError
from app.output.wording import listed
from app.viewer.finding.case import Case
from meshcore.audit.engines import ENGINES
from meshcore.audit.inspection import audit_model
from meshcore.audit.jobs.paths import model_files
from meshcore.audit.jobs.single import Auditor, Task, distinct_files
from meshcore.audit.results import Finding

_MOST_LISTED = 8


def open_case(file: str, args: argparse.Namespace) -> Case:
    """Audit the file again, exactly as `cullproof audit` did, so that the fix is the same one."""
    threshold = DEFAULT_THRESHOLD if args.threshold is None else args.threshold
    auditor = Auditor((args.engine,), threshold, args.root, args.also_in_place)
    character, clip_errors = auditor.load(Task(file, distinct_files(model_files(args.clips))))
    if clip_errors:
        raise UsageError(clip_errors[0].error)
    recorded = FixesFile(args.fixes).recorded(file) if args.fixes else ()
    report = audit_model(character.model, file, auditor.engines, threshold, recorded=recorded)

    checks = [check for check in report.checks if check.outgrown]
    by_mesh = {(each.node, each.primitive): each for each in report.findings}
    for check in checks:
        by_mesh = {mesh: each for mesh, each in by_mesh.items() if mesh not in check.meshes}
        by_mesh |= {(each.node, each.primitive): each for each in check.outgrown}
    findings = sorted(by_mesh.values(), key=lambda finding: -finding.share)
    if not findings:
        raise UsageError(
            f"the audit of {file} has no finding in {ENGINES[args.engine].title}, so there is "
            "nothing to show. Without --engine, the model opens as it is"
        )
    selected = findings[0] if args.mesh is None else _named(findings, args.mesh)
    return Case(character.model, findings, selected, [check.recorded for check in checks])


def _named(findings: Sequence[Finding], key: str) -> Finding:
    places = [f"{finding.node}:{finding.primitive}" for finding in findings]
    names = [finding.name for finding in findings]
    for keys in (places, names):
        if key in keys:
            return findings[keys.index(key)]
    known = [f"{place} {name!r}" for place, name in zip(places, names, strict=True)]
    more = [f"{len(known) - _MOST_LISTED:,} more"] * (len(known) > _MOST_LISTED)
    raise UsageError(
        f"there is no finding for the mesh {key!r}; those with one are "
        f"{listed(known[:_MOST_LISTED] + more)}"
    )
