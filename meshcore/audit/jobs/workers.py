"""A process pool in which a crash costs one task.

When a worker of `ProcessPoolExecutor` dies, every task fails, nothing says whose fault it was, and
the others cannot be stopped. Here each worker is fed by a thread of its own, one task at a time.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")

# Workers already fill the cores, and BLAS threads on top would fight over them.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# -P keeps the current folder, which may be anybody's assets, off the import path.
_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")


class WorkerCrashError(Exception):
    """The message says how the process ended."""


class Workers:
    """Processes start when first needed, and `close` ends them at once."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count, "cullproof-worker")
        self._lock = threading.Lock()
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by the thread that feeds each
        self._is_closed = False

    def submit(self, task: Callable[[], _Result]) -> Future[_Result]:
        """`task` must be picklable. If it raises, that counts as a crash."""
        return self._threads.submit(self._run, task)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            _reap(process)

    def _run(self, task: Callable[[], _Result]) -> Any:
        with self._lock:
            if self._is_closed:
                raise WorkerCrashError("was stopped")
            process = self._processes.get(threading.get_ident())
            if process is None or process.poll() is not None:
                process = self._processes[threading.get_ident()] = _start()
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(pickle.dumps(task))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise WorkerCrashError(_how_it_ended(_reap(process))) from None


def core_count() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def serve() -> None:
    """The worker's main loop: run each task from standard input, until that closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must not end up among the results.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError):
        while True:
            result = memoryview(pickle.dumps(pickle.load(sys.stdin.buffer)()))
            while result:
                result = result[results.write(result) :]


def _start() -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
    return subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONPATH": search_path},
        # Ctrl-C goes to the parent alone, which then ends its workers.
        start_new_session=True,
    )


def _reap(process: subprocess.Popen[bytes]) -> int:
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return process.wait()


def _how_it_ended(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
