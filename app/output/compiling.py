"""Shows progress on standard error while Numba compiles the kernels."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from meshcore.kernels import compile_kernels, on_compile


def prepare_kernels() -> None:
    """Compile or load them now, so that no frame waits. It is silent once they are cached."""
    previous = on_compile(_notice)
    try:
        compile_kernels()
    finally:
        on_compile(previous)


@contextmanager
def _notice(subject: str) -> Iterator[None]:
    words = f"Compiling the kernels for {subject}, once (CULLPROOF_KERNELS=numpy skips it)"
    if sys.stderr.isatty():
        columns = SpinnerColumn(), words, TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as spinner:
            spinner.add_task("", total=None)
            yield
        return
    print(f"{words}... ", end="", file=sys.stderr, flush=True)
    start = time.monotonic()
    try:
        yield
    finally:
        print(f"{time.monotonic() - start:.1f} s", file=sys.stderr)
