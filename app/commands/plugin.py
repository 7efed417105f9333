"""`cullproof plugin`: write out the plug-in for another engine."""

import argparse
import shlex
from importlib import resources
from pathlib import Path

from app.errors import UsageError
from app.output.own_files import write_own_files
from app.output.terminal import printable
from app.sample import sample_model_path

# What tools leave in a clone's folders.
_NOT_SHIPPED = {"node_modules", "package-lock.json", "__pycache__"}

_NEXT_STEPS = {
    "web": """\
Add it to your project:

    npm install {folder}

Then, for three.js:

    import {{ install }} from 'cullproof/three';
    install(THREE);

or for Babylon.js:

    import {{ install }} from 'cullproof/babylon';
    install(scene);

Its README.md covers import maps, and a page to try it on your own models.
""",
    "godot": """\
In Godot, enable cullproof under Project > Project Settings > Plugins. Then, for the models that you
already have, choose Project > Tools > Reimport 3D Scenes (cullproof).
""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        choices=("web", "godot"),
        help="web: an npm package for three.js and Babylon.js; godot: an editor add-on for Godot 4",
    )
    parser.add_argument(
        "--output",
        required=True,
        metavar="FOLDER",
        help="for web, the package's own folder; for godot, the project's addons folder",
    )


def run(args: argparse.Namespace) -> int:
    if not args.output:
        raise UsageError("--output is empty: name a folder")
    folder = Path(args.output)
    if args.kind == "web":
        files = _shipped("web") | {"demo/fox.glb": sample_model_path().read_bytes()}
    else:
        files, folder = _shipped("godot/cullproof"), folder / "cullproof"

    changed_count = write_own_files(folder, files)
    name = printable(str(folder))
    print(f"Wrote the plug-in to {name}.\n" if changed_count else f"{name} is up to date.\n")
    # npm takes a bare name for a package in its registry.
    path = str(folder) if folder.is_absolute() or folder.parts[:1] == ("..",) else f"./{folder}"
    print(_NEXT_STEPS[args.kind].format(folder=printable(shlex.quote(path))), end="")
    return 0


def _shipped(name: str) -> dict[str, bytes]:
    """The files of one plug-in, by their paths within it."""
    # Wheels are installed unpacked, so the resource is always a real folder.
    root = Path(str(resources.files("app.plugins"))) / name
    files: dict[str, bytes] = {}
    folders = [root]
    while folders:
        for path in sorted(folders.pop().iterdir()):
            if path.name in _NOT_SHIPPED or path.name.startswith("."):
                continue
            if path.is_dir():
                folders.append(path)
            else:
                files[path.relative_to(root).as_posix()] = path.read_bytes()
    return files
