"""Auditing a stream of files, a bounded number at a time."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from meshcore.audit.inspection import PathName, audit_file, check_options
from meshcore.audit.jobs.paths import model_files
from meshcore.audit.jobs.workers import WorkerCrashError, Workers, core_count
from meshcore.audit.results import FileReport

# Reports come out in order, so this many may wait behind a slow file before cores go idle.
_BACKLOG_PER_CORE = 32


def audit_files(
    paths: Iterable[PathName],
    *,
    engines: Sequence[str] = ("threejs",),
    threshold: float = 0.01,
    root: PathName | None = None,
    executor: Executor | None = None,
    backlog: int | None = None,
) -> Generator[FileReport, None, None]:
    """One report for each model among files, folders and globs, in order, as they are ready.

    Work goes to `executor`, or without one to a process per core. If the executor loses a file, as
    when a worker dies, that file is run again here in a process of its own, so that only a file
    that really crashes gets an error. At most `backlog` files are under way or waiting to be read.
    Closing the generator ends its processes. The other options are those of `audit_file`.
    """
    check_options(engines, threshold)
    if backlog is not None and backlog < 1:
        raise ValueError(f"backlog must be 1 or more, not {backlog}")
    files = model_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    audit = partial(_audit, Path.cwd(), engines=tuple(engines), threshold=threshold, root=root)
    return run_in_order(files, audit, executor, backlog or _BACKLOG_PER_CORE * core_count())


@dataclass
class _Job:
    file: str
    future: Future[FileReport]
    is_local: bool = True


def run_in_order(
    files: Iterable[str | FileReport],
    audit: Callable[[str], FileReport],
    executor: Executor | None,
    backlog: int,
) -> Generator[FileReport, None, None]:
    workers, jobs = Workers(core_count()), deque[_Job]()

    def start(file: str | FileReport) -> _Job:
        if isinstance(file, FileReport):
            job = _Job(file.file, Future())
            job.future.set_result(file)
            return job
        if executor is not None:
            # Each kind of executor has its own way to say that it is broken or has shut down.
            with suppress(Exception):
                return _Job(file, executor.submit(audit, file), is_local=False)
        return _Job(file, workers.submit(partial(audit, file)))

    def finish_first() -> FileReport:
        while True:
            for job in jobs:
                if not job.is_local and job.future.done():
                    job.is_local = True
                    if job.future.cancelled() or job.future.exception():
                        job.future = workers.submit(partial(audit, job.file))
            if jobs[0].is_local and jobs[0].future.done():
                return _report(jobs.popleft())
            # The timeout lets Ctrl-C through on Windows.
            watched = [jobs[0].future, *(job.future for job in jobs if not job.is_local)]
            wait(watched, 0.5, FIRST_COMPLETED)

    try:
        for file in files:
            jobs.append(start(file))
            if len(jobs) >= backlog:
                yield finish_first()
        while jobs:
            yield finish_first()
    finally:
        for job in jobs:
            job.future.cancel()
        workers.close()


def _report(job: _Job) -> FileReport:
    try:
        return job.future.result()
    except WorkerCrashError as crash:
        return FileReport(job.file, f"{job.file}: the process that was auditing it {crash}")


def _audit(
    folder: Path, file: str, *, engines: Sequence[str], threshold: float, root: PathName | None
) -> FileReport:
    """`folder` is the caller's current folder, which a worker on another machine does not share."""
    path = folder / file
    try:
        report = audit_file(path, engines=engines, threshold=threshold, root=root and folder / root)
    except Exception as error:  # Even a fault of ours must cost only this file.
        return FileReport(file, f"{file}: the audit failed with {type(error).__name__}: {error}")
    return replace(
        report, file=file, error=report.error and report.error.replace(str(path), file, 1)
    )
