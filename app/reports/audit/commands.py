"""The `cullproof view` command that opens on a finding."""

import os
from collections.abc import Callable

from app.audit.flags import DEFAULT_THRESHOLD
from app.audit.outcome import Entry, Status
from app.audit.plan import Plan
from app.output.paths import short_path
from app.output.shell import command_line
from app.sample import sample_model_path
from meshcore.audit.results import FileReport


def view_command(plan: Plan, report: FileReport, entry: Entry, *, is_short: bool = False) -> str:
    """It repeats every option that bears on the finding. `is_short` spells paths briefly."""
    spelled: Callable[[str], str] = short_path if is_short else str
    finding, worst = entry.finding, entry.finding.worst

    def path(name: object) -> str:
        text = spelled(str(name))
        return f".{os.sep}{text}" if text.startswith("-") else text

    words = ["cullproof", "view"]
    if not (is_short and report.file == str(sample_model_path())):
        words.append(path(report.file))
    words += ["--engine", finding.engine, "--mesh", f"{finding.node}:{finding.primitive}"]
    if worst.clip is not None:
        words += ["--clip", _clip_key(report, worst.clip), "--time", repr(worst.time)]
    if report.clip_files:
        # A folder is shorter to name than its files, unless it holds one that cannot be read.
        given = plan.clip_arguments(report.file)
        is_shorter = len(given) < len(report.clip_files) and not report.clip_errors
        words += ["--clips", *map(path, given if is_shorter else report.clip_files)]
    if plan.also_in_place:
        words.append("--also-in-place")
    if entry.status is Status.OUTGROWN:
        words += ["--fixes", path(plan.fixes.path)]
    if plan.threshold != DEFAULT_THRESHOLD:
        words += ["--threshold", repr(plan.threshold)]
    if plan.root:
        words += ["--root", path(plan.root)]
    return command_line(words)


def _clip_key(report: FileReport, clip: int) -> str:
    """The clip's name, or its index where the name would not survive a shell or is not unique."""
    name = report.clip_names[clip]
    is_plain = name[:1] not in "-" and name.isprintable() and '"' not in name
    return name if is_plain and report.clip_names.index(name) == clip else str(clip)
