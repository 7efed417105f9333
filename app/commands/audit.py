"""`cullproof audit`: which assets will vanish in an engine, and what to type to stop it."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from app.audit import flags
from app.audit.flags import ENGINE_NAMES
from app.commands import options
from app.errors import UsageError
from app.output.files import check_writable
from app.output.terminal import printable

if TYPE_CHECKING:
    from app.audit.plan import Plan
    from app.reports.audit.run import Output, Run
    from meshcore.audit import FileReport


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "those in cullproof.toml, else the bundled model")
    parser.add_argument(
        "--engine",
        action="extend",
        type=_engine_names,
        metavar="NAME",
        help=f"{', '.join(ENGINE_NAMES)} or all; repeat it or use commas (default: threejs)",
    )
    options.add_clips(parser)
    flags.add_also_in_place(parser)
    flags.add_threshold(parser)
    options.add_root(parser)

    build = parser.add_argument_group("in a build")
    build.add_argument(
        "--strict", action="store_true", help="exit 2 if a mesh or a file was not tested"
    )
    build.add_argument(
        "--accept",
        action="store_true",
        help="record today's fixes, so that later audits pass while those bounds hold",
    )
    build.add_argument(
        "--fixes",
        type=Path,
        metavar="FILE",
        help="the recorded fixes (default: cullproof-fixes.json, beside cullproof.toml or here)",
    )
    build.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="the configuration (default: the nearest cullproof.toml, here or above)",
    )
    build.add_argument(
        "--changed",
        action="store_true",
        help="the paths are files that have changed: audit whatever they affect",
    )
    build.add_argument(
        "--jobs", type=int, metavar="N", help="files to audit at once (default: one per core)"
    )
    build.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on a Dask cluster that sees the same paths"
    )

    reports = parser.add_argument_group("reports")
    reports.add_argument("--json", action="store_true", help="print one JSON document")
    for name, what in (("html", "a page to share"), ("sarif", "SARIF"), ("junit", "JUnit XML")):
        reports.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"also write {what}")


def run(args: argparse.Namespace) -> int:
    flags.check_threshold(args.threshold)
    if args.jobs is not None and args.jobs < 1:
        raise UsageError(f"--jobs must be 1 or more, not {args.jobs}")

    from app.audit.cluster import cluster_executor
    from app.audit.outcome import Outcome
    from app.audit.plan import Plan
    from app.output.progress import progress
    from app.reports.audit.run import Run
    from meshcore.audit.jobs.batch import run_in_order
    from meshcore.kernels import use_numpy

    use_numpy()  # for the pictures in a report, too
    plan = Plan(args)
    _check_destinations(args, plan)
    _warn_of_gaps(args, plan)
    totals = Run(plan)

    def take(report: FileReport) -> None:
        if report.error:
            print(f"cullproof: {printable(report.error)}", file=sys.stderr)
        totals.count(outcome := Outcome(report, plan))
        if outcome.is_recorded:
            for engine in plan.engines:
                plan.fixes.record(report.file, engine, outcome.fixes_to_record(engine))
        for output in outputs:
            output.add(outcome)

    with ExitStack() as stack:
        outputs = _outputs(args, totals, stack)
        executor, backlog = None, None
        if args.scheduler:
            executor, backlog = stack.enter_context(cluster_executor(args.scheduler))
        audit = plan.auditor().audit_or_explain
        reports = run_in_order(plan.tasks(), audit, executor, backlog, args.jobs)
        with closing(reports), progress("audited", len(plan.files), "files") as advance:
            for report in reports:
                take(report)
                advance()
        for report in list(totals.unreported_clip_errors()):
            take(report)
        if plan.accepts:
            plan.fixes.save()
        for output in outputs:
            output.finish()
    return totals.exit_status


def _engine_names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in (*ENGINE_NAMES, "all"):
            choices = ", ".join((*ENGINE_NAMES, "all"))
            raise argparse.ArgumentTypeError(f"invalid choice: {name!r} (choose from {choices})")
    return names


def _check_destinations(args: argparse.Namespace, plan: Plan) -> None:
    """A flag that is given no name takes the next word, which is often a model."""
    from meshcore.audit.jobs.paths import is_model_name

    if args.html and args.html.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"cannot write {args.html}: the page's name must end in .html")
    uses = {os.path.realpath(plan.fixes.path): "the recorded fixes"}
    if plan.config.path:
        uses[os.path.realpath(plan.config.path)] = "the configuration"
    for name in ("html", "sarif", "junit"):
        if path := getattr(args, name):
            if use := uses.get(os.path.realpath(path)):
                raise UsageError(f"cannot write --{name} to {path}: that file is for {use}")
            if is_model_name(path):
                raise UsageError(f"cannot write --{name} to {path}: that is a model's name")
            uses[os.path.realpath(path)] = f"--{name}"
            check_writable(path)
    if plan.accepts:
        check_writable(plan.fixes.path)


def _warn_of_gaps(args: argparse.Namespace, plan: Plan) -> None:
    """On standard error, where a build that reads only the JSON still shows them."""
    if args.clips and not (args.paths or args.changed or plan.config.path):
        message = "no model is named, so the bundled one is audited. Put models before --clips"
        print(f"cullproof: {message}", file=sys.stderr)
    if args.fixes and not (plan.fixes.exists or plan.accepts):
        message = f"there is no {args.fixes}, so no fix is recorded. --accept writes it"
        print(f"cullproof: {printable(message)}", file=sys.stderr)
    if suffixes := Counter(Path(each.file).suffix.lower() for each in plan.passed_over):
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in suffixes.most_common())
        print(f"cullproof: not checked: {kinds}", file=sys.stderr)


def _outputs(args: argparse.Namespace, totals: Run, stack: ExitStack) -> list[Output]:
    """The reports that go to files come first, so that a closed pipe loses none of them."""
    from app.reports.audit.json_report import JsonReport
    from app.reports.audit.terminal import TerminalReport

    def spool() -> IO[bytes]:
        return stack.enter_context(TemporaryFile())

    outputs: list[Output] = []
    if args.html:
        from app.reports.audit.page import Page  # Only its pictures need the renderer.

        outputs.append(Page(totals, args.html, spool(), stack))
    if args.sarif:
        from app.reports.audit.sarif import SarifReport

        outputs.append(SarifReport(totals, args.sarif, spool()))
    if args.junit:
        from app.reports.audit.junit import JunitReport

        outputs.append(JunitReport(totals, args.junit, spool()))
    if args.json:
        outputs.append(JsonReport(totals, spool()))
    else:
        written = [path for path in (args.html, args.sarif, args.junit) if path]
        outputs.append(TerminalReport(totals, written))
    return outputs
