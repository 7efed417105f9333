"""How the audit's time grows with a model, and its time on the corpus against release 0.1.0."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import process_time

from benchmarks import audit_scenes
from benchmarks.results import Row, Unavailable
from meshcore import Model
from meshcore.audit.engines import ENGINES
from meshcore.audit.inspection import audit_model

_RELEASE = "01a662b"
_REPOSITORY = Path(__file__).parents[1]
_GROWING: dict[str, tuple[Callable[[int], Model], int]] = {
    "primitives on one skin": (audit_scenes.primitives_on_one_skin, 12),
    "animated objects": (audit_scenes.animated_objects, 10),
    "objects with a clip each": (partial(audit_scenes.animated_objects, clip_each=True), 10),
    "chained joints": (audit_scenes.chained_joints, 30),
    "chained joints that coil": (partial(audit_scenes.chained_joints, bend_each=0.05), 30),
    "clips": (audit_scenes.clips_of_one_character, 3),
    "clips, safe from rest": (partial(audit_scenes.clips_of_one_character, crouches=True), 20),
}
# Run in a tree of either version. It prints the processor seconds that loading and auditing took.
_CORPUS_PROGRAM = """
import sys, time
from meshcore.audit import audit_file
from meshcore.audit.engines import ENGINES

TOPIC = "The audit"
start = time.process_time()
assert not any(audit_file(path, engines=list(ENGINES)).error for path in sys.argv[1:])
print(time.process_time() - start)
"""


def growth() -> Iterator[Row]:
    _seconds(audit_scenes.chained_joints(3))  # warms up
    for what, (build, count) in _GROWING.items():
        # A fresh model for each turn, since a model keeps what it has worked out.
        turns = [(_seconds(build(count)), _seconds(build(10 * count))) for _ in range(2)]
        small, large = map(min, zip(*turns, strict=True))
        work = f"Audit {10 * count} {what}, six engines"
        yield Row(work, large, f"{count} of them", small, "cost", 15)


def corpus() -> Iterator[Row]:
    folder = Path(os.environ.get("CULLPROOF_CORPUS", "")).resolve() / "models"
    files = sorted(str(p) for p in folder.rglob("*") if p.suffix in (".glb", ".gltf", ".vrm"))
    if not files:
        raise Unavailable("set CULLPROOF_CORPUS to a folder with models/")
    with tempfile.TemporaryDirectory() as release:
        _unpack_release(release)
        ours, theirs = (_corpus_seconds(tree, files) for tree in (str(_REPOSITORY), release))
    work = f"Audit the corpus's {len(files)} glTF files, six engines"
    yield Row(work, ours, "release 0.1.0", theirs, "cost", 1)


def _seconds(model: Model) -> float:
    start = process_time()
    report = audit_model(model, model.name, list(ENGINES), 0.01)
    seconds = process_time() - start
    if not report.findings:
        raise RuntimeError(f"{model.name} has no finding, so no fix was proven")
    return seconds


def _unpack_release(folder: str) -> None:
    command = ["git", "-C", str(_REPOSITORY), "archive", _RELEASE, "meshcore"]
    try:
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise Unavailable("it needs git, and a clone that has release 0.1.0") from None
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def _corpus_seconds(tree: str, files: list[str]) -> float:
    """With one BLAS thread, as the audit's own workers have."""
    environment = os.environ | {"PYTHONPATH": tree, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _CORPUS_PROGRAM, *files]
    done = subprocess.run(command, cwd=tree, env=environment, stdout=subprocess.PIPE, check=True)
    return float(done.stdout)


BENCHMARKS = {"audit-growth": growth, "audit-corpus": corpus}
