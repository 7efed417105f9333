"""A Godot project in a folder: import some models as the editor does, then ask about them.

A request is {"scene", "moments", "fixes"}, where `fixes` has GDScript statements by node number.
With "unshared", each instance gets a mesh of its own first.
A moment poses a fresh copy of the scene by any of:

    "clips": [[clip, time]], or two of those and the amount of the second, with "additive"
    "transforms": {node: translation + rotation + scale}
    "weights": {node: blend weights}
    "after": another moment, for a copy that is spawned and posed just before this one

Its answer is {node: {"vertices", "culled_by"}}, two boxes in world space. With a "view" of "eye",
"target" and perhaps "lamp", it is {"differing_pixels", "objects_drawn"} instead.
"""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

from tests.support.gltf import data_uri
from tests.support.xvfb import REPOSITORY, environment_without_display, virtual_display

HERE = Path(__file__).parent
ADD_ON = REPOSITORY / "plugins" / "godot" / "cullproof"
PATIENCE = 600  # seconds; only a failing test waits this long

_SETTINGS = """config_version=5
[display]
window/size/viewport_width=64
window/size/viewport_height=64
window/vsync/vsync_mode=0
[rendering]
renderer/rendering_method="gl_compatibility"
"""


def find_godot():
    """The command that runs Godot 4, or a skip that says why there is none."""
    names = [os.environ["GODOT"]] if os.environ.get("GODOT") else ["godot4", "godot"]
    for command in filter(None, map(shutil.which, names)):
        done = subprocess.run([command, "--version"], capture_output=True, text=True, check=False)
        if done.stdout.strip().rpartition("\n")[2].startswith("4."):
            return str(Path(command).absolute())
    pytest.skip("Godot 4 is not on the PATH, and GODOT does not name it")


class Project:
    def __init__(self, folder, add_ons=()):
        self.folder, self._godot = folder, find_godot()
        self.configure(add_ons)
        for script in HERE.glob("*.gd"):
            shutil.copy(script, folder)

    def configure(self, add_ons, settings=""):
        """Install and enable add-ons, from their folders. `settings` are lines of project.godot."""
        for add_on in add_ons:
            shutil.copytree(add_on, self.folder / "addons" / add_on.name, dirs_exist_ok=True)
        enabled = ", ".join(f'"res://addons/{add_on.name}/plugin.cfg"' for add_on in add_ons)
        plugins = f"[editor_plugins]\nenabled=PackedStringArray({enabled})\n"
        (self.folder / "project.godot").write_text(f"{_SETTINGS}{plugins}{settings}\n")

    def add(self, name, path):
        """Add a glTF file without its images, its nodes and clips named after their numbers."""
        document = _self_contained(path)
        for index, node in enumerate(document.get("nodes", [])):
            node["name"] = f"n{index}x"
        for index, clip in enumerate(document.get("animations", [])):
            clip["name"] = f"clip{index}"
        for key in ("images", "textures"):
            document.pop(key, None)
        document["materials"] = [{"doubleSided": True}] * len(document.get("materials", []))
        (self.folder / f"{name}.gltf").write_text(json.dumps(document))
        return f"res://{name}.gltf"

    def run_editor(self, *options):
        """By default, import what is new and quit. Returns what Godot printed."""
        return self._run(environment_without_display(), "--headless", *options or ["--import"])

    def ask(self, requests):
        """One answer for each request, or None for a scene that was not imported."""
        (self.folder / "requests.json").write_text(json.dumps(requests, default=np.ndarray.tolist))
        with virtual_display((128, 128)) as display:
            self._run(display.env, "--audio-driver", "Dummy", "--script", "probe.gd")
        return json.loads((self.folder / "answers.json").read_text())

    def _run(self, environment, *options):
        command = [self._godot, "--path", self.folder, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, env=environment, timeout=PATIENCE, check=False, **pipes)
        assert done.returncode == 0, done.stdout
        assert "SCRIPT ERROR" not in done.stdout, done.stdout
        return done.stdout


def corpus_files(corpus):
    paths = sorted((corpus / "models").rglob("*"))
    return {str(path): path for path in paths if path.suffix in (".glb", ".gltf", ".vrm")}


def overshoot(measured):
    """How far a mesh's vertices are past the worst face of the box that Godot culls it by."""
    (low, high), (box_low, box_high) = np.array(measured["vertices"]), measured["culled_by"]
    return max(*(box_low - low), *(high - box_high))


def diagonal(corners):
    return float(np.linalg.norm(np.subtract(*corners)))


def exact_pose(model, clip, time):
    """A moment that sets every animated channel by hand, since import resamples the curves."""
    state, rig = model.pose(clip, time).batch.state[:, 0], model.rig
    tracks = () if clip is None else model.clips[clip].tracks
    channels = ("translation", "rotation", "scale")
    moved = {track.node for track in tracks if track.channel != "weights"}
    morphed = {part.node for part in model.parts if part.primitive.morph_positions is not None}
    return {
        "transforms": {n: state[np.concatenate([rig.rows(n, c) for c in channels])] for n in moved},
        "weights": {node: state[rig.rows(node, "weights")] for node in morphed},
    }


def _self_contained(path):
    data, embedded = path.read_bytes(), b""
    if data[:4] == b"glTF":
        (length,) = struct.unpack_from("<I", data, 12)
        data, embedded = data[20 : 20 + length], data[28 + length :]
    document = json.loads(data)
    for buffer in document.get("buffers", []):
        if not (uri := buffer.get("uri", "")).startswith("data:"):
            content = (path.parent / unquote(uri)).read_bytes() if uri else embedded
            buffer["uri"] = data_uri(content[: buffer["byteLength"]])
    return document
