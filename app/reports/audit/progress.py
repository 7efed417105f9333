"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from meshcore.audit.jobs.paths import model_files
from meshcore.audit.results import FileReport

_SECONDS_BETWEEN_LINES = 15


def with_progress(
    reports: Iterator[FileReport], paths: Sequence[str | Path]
) -> Generator[FileReport, None, None]:
    total = sum(1 for _ in model_files(paths))
    if sys.stderr.isatty():
        columns = "Auditing", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=total)
            for report in reports:
                yield report
                bar.advance(task)
        return
    last_line = time.monotonic()
    for done, report in enumerate(reports, 1):
        yield report
        if done < total and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            print(f"audited {done:,} of {total:,} files", file=sys.stderr)
            last_line = time.monotonic()
