"""Many files: finding them, keeping their order, and surviving the ones that crash."""

import gc
import os
import signal
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path

import pytest

from app.sample import sample_model_path
from meshcore import load_model
from meshcore.audit import FileReport, audit_file, audit_files
from meshcore.audit.jobs.batch import run_in_order
from meshcore.audit.jobs.paths import model_files
from meshcore.audit.jobs.single import Task
from tests.support.cluster import local_cluster
from tests.support.gltf import Gltf

NAMES = ["a", "b", "crash", "c", "d", "e", "f"]
TASKS = [Task(name) for name in NAMES]


def pretend_audit(task):
    file = task.file
    print("noise from a library")
    if file == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    return FileReport(file, warnings=(str(os.getpid()), os.environ.get("OPENBLAS_NUM_THREADS")))


def assert_only_the_crash_failed(reports):
    assert [report.file for report in reports] == NAMES
    (error,) = (report.error for report in reports if report.error)
    assert error.startswith("crash: the process that was auditing it was ended by signal 9")


@pytest.fixture
def library(tmp_path, monkeypatch):
    gltf = Gltf()
    gltf.show()
    for name in ("b.glb", "sub/A.GLB", "sub/deep/c.gltf", "odd[1].glb", ".cache/d.glb"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        gltf.save(tmp_path / name)
    (tmp_path / "sub" / "notes.txt").write_text("not a model")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path / "sub")
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".", ["b.glb", "odd[1].glb", "sub/A.GLB", "sub/deep/c.gltf"]),
        ("s*", ["sub/A.GLB", "sub/deep/c.gltf"]),
        ("*.glb", ["b.glb", "odd[1].glb"]),
        ("sub/deep/**", ["sub/deep/c.gltf"]),
        ("**/*.GLB", ["sub/A.GLB"]),
        ("**/*", ["b.glb", "odd[1].glb", "sub/A.GLB", "sub/deep/c.gltf"]),
        ("odd[1].glb", ["odd[1].glb"]),
        ("sub/notes.txt", ["sub/notes.txt"]),
    ],
)
def test_paths_become_files(library, path, expected):
    assert list(model_files([path])) == expected


@pytest.mark.parametrize(
    ("path", "message"),
    [("empty", "has no model files"), ("*.vrm", "no model file matches"), ("gone.glb", "gone")],
)
def test_a_path_with_no_models_is_an_error(library, path, message):
    (report,) = audit_files([path])
    assert report.file == path
    assert report.error.startswith(f"{path}: ")
    assert message in report.error


def test_any_executor_gives_the_same_reports(library):
    paths = [sample_model_path(), "sub/notes.txt", "b.glb"]
    expected = [audit_file(path) for path in paths]
    assert [bool(report.error) for report in expected] == [False, True, False]
    assert list(audit_files(paths)) == expected
    with ThreadPoolExecutor(2) as executor:
        assert list(audit_files(paths, executor=executor)) == expected


def test_a_fault_of_ours_costs_one_file(library, monkeypatch):
    def fail_once(path, **options):
        return 1 / 0 if Path(path).name == "b.glb" else load_model(path, **options)

    monkeypatch.setattr("meshcore.audit.jobs.single.load_model", fail_once)
    with ThreadPoolExecutor(1) as executor:
        errors = [report.error for report in audit_files(["*.glb"], executor=executor)]
    assert errors == ["b.glb: the audit failed with ZeroDivisionError: division by zero", None]


def test_a_crash_is_one_error_row_and_workers_have_one_blas_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    reports = list(run_in_order(TASKS, pretend_audit, None, 4))
    assert_only_the_crash_failed(reports)
    assert {report.warnings[1] for report in reports if not report.error} == {"1"}


def test_a_crash_that_breaks_the_callers_pool_is_one_error_row():
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert_only_the_crash_failed(list(run_in_order(TASKS, pretend_audit, executor, 4)))


@pytest.mark.slow
def test_a_crash_on_a_dask_cluster_is_one_error_row():
    with local_cluster() as cluster, cluster.get_client() as client:
        executor = client.get_executor(pure=False)
        assert_only_the_crash_failed(list(run_in_order(TASKS, pretend_audit, executor, 4)))


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_number_of_processes_can_be_chosen(jobs):
    reports = run_in_order([Task(str(n)) for n in range(12)], pretend_audit, process_count=jobs)
    assert len({report.warnings[0] for report in reports}) == jobs


def test_closing_early_ends_the_workers():
    reports = run_in_order((Task(str(n)) for n in count()), pretend_audit, None, 4)
    workers = {int(report.warnings[0]) for report in islice(reports, 10)}
    reports.close()
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_an_endless_library_holds_only_its_backlog():
    alive, numbers = weakref.WeakSet(), count()

    def remembered(task):
        alive.add(report := FileReport(task.file))
        return report

    with ThreadPoolExecutor(2) as executor:
        reports = run_in_order((Task(str(n)) for n in numbers), remembered, executor, 8)
        assert sum(1 for _ in islice(reports, 2000)) == 2000
    gc.collect()
    assert len(alive) <= 8
    assert next(numbers) <= 2008
    reports.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engines": ["cryengine"]}, "engines must be a list of some of"),
        ({"engines": "threejs"}, "engines must be a list"),
        ({"threshold": -1}, "threshold must be 0 or more"),
        ({"jobs": 0}, "jobs must be 1 or more"),
        ({"backlog": 0}, "backlog must be 1 or more"),
    ],
)
def test_bad_options_are_refused_at_the_call(options, message):
    with pytest.raises(ValueError, match=message):
        audit_files([], **options)
