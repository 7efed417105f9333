"""Running `extract.py`, so that a crash or a hang in ufbx is an error here and nothing worse."""

import marshal
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.extra import missing_extra
from meshcore.formats.fbx.records import Scene
from meshcore.formats.messages import quoted

PROGRAM = Path(__file__).with_name("extract.py")

_GRACE_SECONDS = 5
_ADVICE = "The file is probably damaged; export it again"


def ufbx_folder() -> Path:
    """Where the child finds ufbx, without the cost of importing it here."""
    try:
        spec = find_spec("ufbx")
    except ImportError:
        spec = None
    if spec is None or spec.origin is None:
        raise missing_extra("ufbx", "reading FBX files")
    return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]


def extract_scene(data: bytes, ufbx_folder: Path, budget: limits.Budget) -> Scene:
    seconds = limits.FBX_FREE_SECONDS + limits.FBX_SECONDS_PER_BYTE * len(data)
    arguments = ufbx_folder, budget.allowance, seconds + _GRACE_SECONDS
    # -S skips the site packages' start-up, and -P keeps this folder's modules off the path.
    child = _run([sys.executable, "-S", "-P", str(PROGRAM), *map(str, arguments)], data, seconds)
    try:
        failure, result = marshal.loads(child.stdout)
    except (EOFError, ValueError, TypeError):
        raise ModelError(f"the FBX reader crashed ({_how_it_ended(child)}). {_ADVICE}") from None
    if failure:
        raise _refusal(failure, result, budget)
    budget.allocate(len(child.stdout))
    scene: Scene = result
    return scene


def _run(command: list[str], data: bytes, seconds: float) -> subprocess.CompletedProcess[bytes]:
    """Not `subprocess.run`, which is slow with a large file: it feeds a pipe 4 kB at a time."""
    pipe, no_window = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=no_window
        )
    except OSError as cause:
        raise ModelError(f"the FBX reader's process cannot be started: {cause}") from None
    assert child.stdin and child.stdout and child.stderr  # noqa: PT018 (for the types)
    deadline, timer = time.monotonic() + seconds, threading.Timer(seconds, child.kill)
    with child:
        try:
            timer.start()
            with suppress(OSError), child.stdin:  # the child may have died already
                child.stdin.write(data)
            output, errors = child.stdout.read(), child.stderr.read()
            child.wait()
        finally:
            timer.cancel()
            child.kill()
    if child.returncode and time.monotonic() >= deadline:
        raise ModelError(f"the FBX reader was stopped after {seconds:.0f} s. {_ADVICE}")
    return subprocess.CompletedProcess(command, child.returncode, output, errors)


def _how_it_ended(child: subprocess.CompletedProcess[bytes]) -> str:
    if -child.returncode in signal.valid_signals():
        return signal.strsignal(-child.returncode) or f"signal {-child.returncode}"
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"exit status {child.returncode}" + (f", {quoted(last_words)}" if last_words else "")


def _refusal(failure: str, message: str, budget: limits.Budget) -> ModelError:
    if failure in ("MemoryError", "OutOfMemoryError"):
        return ModelError(f"what it decodes to is over the limit of {budget.allowance:,} bytes")
    if failure in ("ImportError", "ModuleNotFoundError"):
        return missing_extra("ufbx", "reading FBX files")
    return ModelError(f"it cannot be read as FBX: ufbx says {quoted(message)}. {_ADVICE}")
