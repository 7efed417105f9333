"""Auditing a stream of files, a bounded number at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from meshcore.audit.inspection import check_options
from meshcore.audit.jobs.paths import PathName, model_files
from meshcore.audit.jobs.single import Auditor, Task, distinct_files
from meshcore.audit.jobs.workers import WorkerCrashError, Workers, core_count
from meshcore.audit.results import FileReport

# Reports come out in order, so this many may wait behind a slow file before cores go idle.
_BACKLOG_PER_PROCESS = 32


def audit_files(
    paths: Iterable[PathName],
    *,
    engines: Sequence[str] = ("threejs",),
    threshold: float = 0.01,
    root: PathName | None = None,
    executor: Executor | None = None,
    backlog: int | None = None,
    clips: Iterable[PathName] = (),
    also_in_place: bool = False,
    jobs: int | None = None,
) -> Generator[FileReport, None, None]:
    """One report for each model among files, folders and globs, in order, as they are ready.

    Work goes to `executor`, or without one to `jobs` processes, by default one per core. If the
    executor loses a file, as when a worker dies, that file is run again here in a process of its
    own, so that only a file that really crashes gets an error. At most `backlog` files are under
    way or waiting to be read. Closing the generator ends its processes. The other options are
    those of `audit_file`.
    """
    check_options(engines, threshold)
    for name, count in (("backlog", backlog), ("jobs", jobs)):
        if count is not None and count < 1:
            raise ValueError(f"{name} must be 1 or more, not {count}")
    clip_files = distinct_files(model_files(clips))
    tasks = (Task(f, clip_files) if isinstance(f, str) else f for f in model_files(paths))
    auditor = Auditor(tuple(engines), threshold, root, also_in_place)
    return run_in_order(tasks, auditor.audit_or_explain, executor, backlog, jobs)


@dataclass
class _Job:
    task: Task
    future: Future[FileReport]
    is_local: bool = True


def run_in_order(
    tasks: Iterable[Task | FileReport],
    audit: Callable[[Task], FileReport],
    executor: Executor | None = None,
    backlog: int | None = None,
    process_count: int | None = None,
) -> Generator[FileReport, None, None]:
    """The report of each task, as `audit_files` describes. A report among them is passed on."""
    process_count = process_count or core_count()
    backlog = backlog or _BACKLOG_PER_PROCESS * process_count
    workers, jobs = Workers(process_count), deque[_Job]()

    def start(task: Task | FileReport) -> _Job:
        if isinstance(task, FileReport):
            job = _Job(Task(task.file), Future())
            job.future.set_result(task)
            return job
        if executor is not None:
            # Each kind of executor has its own way to say that it is broken or has shut down.
            with suppress(Exception):
                return _Job(task, executor.submit(partial(audit, task)), is_local=False)
        return _Job(task, workers.submit(partial(audit, task)))

    def finish_first() -> FileReport:
        while True:
            for job in jobs:
                if not job.is_local and job.future.done():
                    job.is_local = True
                    if job.future.cancelled() or job.future.exception():
                        job.future = workers.submit(partial(audit, job.task))
            if jobs[0].is_local and jobs[0].future.done():
                return _report(jobs.popleft())
            # The timeout lets Ctrl-C through on Windows.
            watched = [jobs[0].future, *(job.future for job in jobs if not job.is_local)]
            wait(watched, 0.5, FIRST_COMPLETED)

    try:
        for task in tasks:
            jobs.append(start(task))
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
        file = job.task.file
        return FileReport(file, f"{file}: the process that was auditing it {crash}")
