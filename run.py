#!/usr/bin/env python3
"""Set up what is missing, then run cullproof.

python3 run.py              the demo
python3 run.py test         the quick tests; other arguments go to pytest
python3 run.py test --all   also the soak, the fuzzing and the real engines
python3 run.py bench        the benchmarks
python3 run.py view ...     any other arguments go to `cullproof`
"""

import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MESA = ["libegl1", "libegl-mesa0", "libgl1", "libglx-mesa0", "libgl1-mesa-dri"]
# Debian's packages, each with the programs that can stand for it.
WINDOW_TOOLS = {"xvfb": ["Xvfb"], "xdotool": ["xdotool"]}
WEB_TOOLS = {"npm": ["npm"], "chromium": ["chromium", "chromium-browser"]}
MAX_TEST_WORKERS = 4


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Set-up talks on standard error, leaving standard output to `--json`."""
    return subprocess.run(list(map(str, command)), stdout=sys.stderr, check=False).returncode == 0


def missing_opengl() -> list[str]:
    return [] if sys.platform != "linux" or (find_library("EGL") and find_library("GL")) else MESA


def missing_vulkan() -> list[str]:
    """The pygfx example draws with Vulkan."""
    return [] if any(Path("/usr/share/vulkan/icd.d").glob("*.json")) else ["mesa-vulkan-drivers"]


def missing_tools(tools: dict[str, list[str]]) -> list[str]:
    return [package for package, names in tools.items() if not any(map(shutil.which, names))]


def install_system_packages(missing: list[str]) -> None:
    if not missing or sys.platform != "linux":
        return
    if os.geteuid() == 0 and shutil.which("apt-get"):
        say(f"installing {' '.join(missing)}")
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        succeeds("apt-get", "update", "-qq")
        if succeeds("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing):
            return
    say(f"to get what is missing (on Debian or Ubuntu): sudo apt-get install {' '.join(missing)}")


def install_project(extra: str) -> None:
    stamp, project = VENV / f"cullproof-{extra}.stamp", (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == project:
        return
    say(f"installing into {VENV}")
    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not has_pip and not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit(
            "run.py: cannot make .venv. On Debian or Ubuntu: sudo apt-get install python3-venv"
        )
    if not succeeds(PYTHON, "-m", "pip", "install", "-q", "-e", f"{ROOT}[{extra}]"):
        sys.exit("run.py: pip failed; its message is above")
    stamp.write_bytes(project)


def install_npm_packages(name: str, *flags: str) -> None:
    """Without npm, the tests and benchmarks that need these packages skip and say why."""
    folder, npm = ROOT / name, shutil.which("npm")
    stamp, wanted = folder / "node_modules/.cullproof.stamp", (folder / "package.json").read_bytes()
    if not npm or (stamp.exists() and stamp.read_bytes() == wanted):
        return
    say(f"installing into {stamp.parent}")
    quietly = ["--loglevel=error", "--no-audit", "--no-fund", "--no-package-lock"]
    if succeeds(npm, "install", *quietly, *flags, "--prefix", folder):
        stamp.write_bytes(wanted)
    else:
        say(f"npm failed, so whatever needs {name} will not run")


def prepare_tests(arguments: list[str]) -> list[str]:
    """Each `prepare_` function installs what its task needs, and returns Python's arguments."""
    runs_slow = any(word == "--all" or word.startswith("-m") for word in arguments)
    missing = missing_opengl() + missing_tools(WINDOW_TOOLS)
    if runs_slow:
        missing += missing_tools(WEB_TOOLS) + missing_vulkan()
    install_system_packages(missing)
    install_project("test")
    # This package is installed for one JSON schema, so neither its scripts nor Jest are wanted.
    install_npm_packages("tests/schemas", "--ignore-scripts", "--legacy-peer-deps")
    if runs_slow:
        install_npm_packages("tests/engines")
        install_npm_packages("tests/plugins")

    # A file's tests stay on one worker, since they share a GL context or a display.
    workers = ["-n", str(min(os.cpu_count() or 1, MAX_TEST_WORKERS)), "--dist", "loadfile"]
    if {"--pdb", "-s"} & set(arguments):
        workers = []
    selection = [] if runs_slow else ["-m", "not slow"]
    return ["-m", "pytest", *workers, *selection, *(word for word in arguments if word != "--all")]


def prepare_benchmarks(arguments: list[str]) -> list[str]:
    install_system_packages(missing_opengl())
    install_project("bench")
    install_npm_packages("benchmarks/peers")
    return ["-m", "benchmarks", *arguments]


def prepare_command(arguments: list[str]) -> list[str]:
    if arguments[0] not in ("audit", "plugin"):
        install_system_packages(missing_opengl())
    install_project("formats")
    return ["-P", "-m", "app", *arguments]


def enter_project() -> None:
    """Change to the project's folder, keeping the paths in the environment valid."""
    for variable in ("CULLPROOF_CORPUS", "GODOT"):
        if (path := os.environ.get(variable)) and Path(path).exists():
            os.environ[variable] = str(Path(path).absolute())
    os.chdir(ROOT)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything checks)
        sys.exit("run.py: cullproof needs Python 3.11 or later")
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["demo", *arguments]
    if first in ("-h", "--help"):
        print(__doc__, flush=True)

    if prepare := {"test": prepare_tests, "bench": prepare_benchmarks}.get(first):
        enter_project()
        command = [str(PYTHON), *prepare(arguments[1:])]
    else:
        command = [str(PYTHON), *prepare_command(arguments)]
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
