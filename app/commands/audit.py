"""`cullproof audit`: which assets will vanish in an engine, and what to type to stop it."""

import argparse
import importlib
import math
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from app.commands import options
from app.errors import UsageError
from app.output.files import check_writable
from app.output.terminal import printable
from app.sample import sample_model_path

# Repeated here so that `--help` need not import numpy. A test keeps the two lists the same.
ENGINE_NAMES = ("threejs", "babylon", "unreal", "unity", "godot", "bevy")

_CONNECT_SECONDS = 10
_BACKLOG_PER_THREAD = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument(
        "--engine",
        default="threejs",
        choices=(*ENGINE_NAMES, "all"),
        metavar="NAME",
        help=f"{', '.join(ENGINE_NAMES)} or all (default: threejs)",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=0.01,
        metavar="SHARE",
        help="pass over geometry that is outside by less than this share of the model's rest "
        "diagonal (default: 0.01)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page to share")
    options.add_root(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on a Dask cluster that sees the same paths"
    )


def run(args: argparse.Namespace) -> int:
    from meshcore.kernels import use_numpy

    use_numpy()  # for the pictures in a report, too
    if not (math.isfinite(args.threshold) and args.threshold >= 0):
        raise UsageError(f"--threshold must be a number from 0 up, not {args.threshold}")
    if args.html:
        if args.html.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"cannot write {args.html}: the page's name must end in .html")
        check_writable(args.html)

    from app.output.progress import progress
    from app.reports.audit.json_report import JsonReport
    from app.reports.audit.run import Output, Run
    from app.reports.audit.terminal import TerminalReport
    from meshcore.audit import audit_files

    paths = args.paths or [sample_model_path()]
    engines = ENGINE_NAMES if args.engine == "all" else (args.engine,)
    summary = Run(engines, args.threshold, args.root)
    with ExitStack() as stack:
        outputs: list[Output] = []
        if args.html:
            from app.reports.audit.page import Page  # Only its pictures need the renderer.

            outputs.append(Page(summary, args.html, stack.enter_context(TemporaryFile()), stack))
        if args.json:
            outputs.append(JsonReport(summary, stack.enter_context(TemporaryFile())))
        else:
            outputs.append(TerminalReport(summary, args.html))
        executor, backlog = (
            stack.enter_context(_cluster(args.scheduler)) if args.scheduler else (None, None)
        )
        reports = audit_files(
            paths,
            engines=engines,
            threshold=args.threshold,
            root=args.root,
            executor=executor,
            backlog=backlog,
        )
        file_count = options.count_models(paths)
        with closing(reports), progress("audited", file_count, "files") as advance:
            for report in reports:
                if report.error:
                    print(f"cullproof: {printable(report.error)}", file=sys.stderr)
                summary.count(report)
                for output in outputs:
                    output.add(report)
                advance()
        for output in outputs:
            output.finish()
    return options.check_status(
        is_incomplete=summary.error_count > 0, vanishes=summary.affected_count > 0
    )


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """A Dask cluster's executor, and the backlog that keeps its workers busy."""
    try:
        dask: Any = importlib.import_module("distributed")
    except ImportError:
        advice = """run `pip install ".[dask]"` in the project's folder"""
        raise UsageError(f"--scheduler needs Dask: {advice}") from None
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            print(f"cullproof: waiting for workers to join {printable(address)}", file=sys.stderr)
        # Not pure: a file may have changed since the cluster last saw its name.
        yield client.get_executor(pure=False), _BACKLOG_PER_THREAD * max(threads, 8)
