#!/usr/bin/env python3
"""Set up what is missing, then run cullproof.

python3 run.py            the demo
python3 run.py test       the tests; other arguments go to pytest
python3 run.py bench      the benchmarks
python3 run.py view ...   any other arguments go to `cullproof`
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
# For each task: the module it runs, the extra it installs, and the folder of its npm packages.
TASKS = {
    "test": ("pytest", "test", "tests/engines"),
    "bench": ("benchmarks", "bench", "benchmarks/peers"),
}


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Set-up talks on standard error, leaving standard output to `--json`."""
    return subprocess.run(list(map(str, command)), stdout=sys.stderr, check=False).returncode == 0


def install_system_packages(for_tests: bool) -> None:
    missing = [] if find_library("EGL") and find_library("GL") else [*MESA]
    if for_tests:
        missing += [tool.lower() for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]
    if not missing:
        return
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        say(f"installing {' '.join(missing)}")
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        succeeds("apt-get", "update", "-qq")
        if succeeds(*install):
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


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything checks)
        sys.exit("run.py: cullproof needs Python 3.11 or later")
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["demo", *arguments]
    if first in ("-h", "--help"):
        print(__doc__, flush=True)
    module, extra, packages = TASKS.get(arguments[0], ("app", "formats", None))
    if sys.platform == "linux" and arguments[0] != "audit":
        install_system_packages(for_tests=module == "pytest")
    install_project(extra)

    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if packages:
        if corpus := os.environ.get("CULLPROOF_CORPUS"):
            os.environ["CULLPROOF_CORPUS"] = str(Path(corpus).resolve())
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", module, *arguments[1:]]
        if (npm := shutil.which("npm")) and not Path(packages, "node_modules").exists():
            succeeds(npm, "install", "--silent", "--no-package-lock", "--prefix", packages)
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
