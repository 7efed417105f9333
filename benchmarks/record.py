"""The published results, kept so that a run of some benchmarks can replace just their rows."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from benchmarks.forms import IS_NUMBA_WANTED
from benchmarks.results import Row
from renderer import OpenGLUnavailableError, Renderer

_FILE = Path(__file__).with_name("published.json")


@dataclass(frozen=True)
class Result:
    """One run of one benchmark."""

    topic: str
    machine: str
    peers: list[str]
    rows: list[Row]


def load_results() -> dict[str, Result]:
    stored = json.loads(_FILE.read_text("utf-8")) if _FILE.exists() else {}
    return {
        name: Result(**fields | {"rows": [Row(**row) for row in fields["rows"]]})
        for name, fields in stored.items()
    }


def save_results(results: dict[str, Result]) -> None:
    stored = {name: asdict(result) for name, result in results.items()}
    _FILE.write_text(json.dumps(stored, indent=1, default=float) + "\n", "utf-8")


@cache
def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    software = [f"Python {platform.python_version()}", f"NumPy {version('numpy')}"]
    if IS_NUMBA_WANTED:
        software.append(f"Numba {version('numba')}")
    try:
        with Renderer.headless() as gl:
            software.append(gl.ctx.info["GL_RENDERER"])
    except OpenGLUnavailableError:
        software.append("no OpenGL")
    processor = named[1] if named else platform.machine()
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, {', '.join(software)}"
