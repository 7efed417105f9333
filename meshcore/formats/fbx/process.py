"""Running `extract.py`, so that a crash or a hang in ufbx is an error here and nothing worse."""

import marshal
import signal
import subprocess
import sys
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
    """Where the child finds ufbx, which this process never imports."""
    spec = find_spec("ufbx")
    if spec is None or spec.origin is None:
        raise missing_extra("ufbx", "reading FBX files")
    return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]


def extract_scene(data: bytes, ufbx_folder: Path, budget: limits.Budget) -> Scene:
    seconds = limits.FBX_FREE_SECONDS + limits.FBX_SECONDS_PER_BYTE * len(data)
    arguments = ufbx_folder, budget.allowance, seconds + _GRACE_SECONDS
    try:
        # -S skips the site packages' start-up, and -P keeps this folder's modules off the path.
        child = subprocess.run(
            [sys.executable, "-S", "-P", PROGRAM, *map(str, arguments)],
            input=data,
            capture_output=True,
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise ModelError(f"the FBX reader was stopped after {seconds:.0f} s. {_ADVICE}") from None
    except OSError as cause:
        raise ModelError(f"the FBX reader's process cannot be started: {cause}") from None
    try:
        failure, result = marshal.loads(child.stdout)
    except (EOFError, ValueError, TypeError):
        raise ModelError(f"the FBX reader crashed ({_ending(child)}). {_ADVICE}") from None
    if failure:
        raise _refusal(failure, result, budget)
    budget.allocate(len(child.stdout))
    scene: Scene = result
    return scene


def _ending(child: subprocess.CompletedProcess[bytes]) -> str:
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
