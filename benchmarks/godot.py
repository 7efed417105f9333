"""What the Godot add-on adds to an import, against Godot's own reading of the same file."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Row, Unavailable

TOPIC = "Plug-ins"

_REPOSITORY = Path(__file__).parents[1]
_MODELS = {"Godette.vrm": "an avatar with blend shapes", "Knight.glb": "a game character"}


def import_cost() -> Iterator[Row]:
    names = [os.environ["GODOT"]] if os.environ.get("GODOT") else ["godot4", "godot"]
    if not (godot := next(filter(None, map(shutil.which, names)), None)):
        raise Unavailable("put Godot 4 on the PATH, or name it in GODOT")
    models = Path(os.environ.get("CULLPROOF_CORPUS", "")).resolve() / "models"
    if not all((models / name).is_file() for name in _MODELS):
        raise Unavailable(f"set CULLPROOF_CORPUS to a folder whose models/ has {list(_MODELS)}")
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        (project / "project.godot").write_text("config_version=5\n")
        shutil.copytree(_REPOSITORY / "plugins/godot/cullproof", project / "addons/cullproof")
        shutil.copy(_REPOSITORY / "benchmarks/peers/godot_import.gd", project)
        command = [godot, "--headless", "--path", folder, "--script", "godot_import.gd", "--"]
        for name, kind in _MODELS.items():
            done = subprocess.run([*command, models / name], capture_output=True, check=True)
            ours, theirs = map(float, done.stdout.rpartition(b"seconds:")[2].split()[:2])
            work = f"Godot add-on: margins for {kind}, at import"
            yield Row(work, ours, "Godot reading that file", theirs, "cost", 1)


BENCHMARKS = {"godot-import": import_cost}
