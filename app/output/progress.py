"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress(verb: str, total: int, things: str) -> Iterator[Callable[[], None]]:
    """Gives a function to call as each of `total` things is done. `verb` is in the past tense."""
    if sys.stderr.isatty():
        columns = verb, BarColumn(), MofNCompleteColumn(), things, TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=total)
            yield lambda: bar.advance(task)
        return

    done, last_line = 0, time.monotonic()

    def advance() -> None:
        nonlocal done, last_line
        done += 1
        if done < total and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            print(f"{verb} {done:,} of {total:,} {things}", file=sys.stderr)
            last_line = time.monotonic()

    yield advance
