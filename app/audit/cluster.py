"""`--scheduler`: running an audit on a Dask cluster."""

import importlib
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from app.errors import UsageError
from app.output.terminal import printable

_CONNECT_SECONDS = 10
_BACKLOG_PER_THREAD = 8


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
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
