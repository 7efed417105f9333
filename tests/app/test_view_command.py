"""`cullproof view` from the command line: its options, its pictures and its errors."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from app.cli import main
from app.sample import sample_model_path
from tests.support.screens import fox_pixels, require_opengl


@pytest.fixture(autouse=True)
def _alone_in_a_folder(tmp_path, monkeypatch):
    require_opengl()
    monkeypatch.chdir(tmp_path)


def test_the_bundled_model_has_levels_of_its_own():
    for name, distances in (("fine.png", "50 90"), ("coarse.png", "1 2")):
        words = ["--lod", "--lod-distances", *distances.split(), "--screenshot", name]
        assert main(["view", *words]) == 0
    fine, coarse = (fox_pixels(Image.open(name)) for name in ("fine.png", "coarse.png"))
    assert 500 < (fine != coarse).sum() < fine.sum()


def test_levels_come_from_the_command_line():
    Path("stand-in.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    for distance, shows_fox in (("100", True), ("1", False)):
        words = ["--lod", "stand-in.obj", "--lod-distances", distance, "--screenshot", "a.png"]
        assert main(["view", *words]) == 0
        assert (fox_pixels(Image.open("a.png")).sum() > 5000) == shows_fox


def test_a_clip_by_name_or_index_is_framed_at_its_time():
    for name, clip in (("named.png", "dash"), ("numbered.png", "1")):
        assert main(["view", "--clip", clip, "--time", "1.3", "--screenshot", name]) == 0
    assert Path("named.png").read_bytes() == Path("numbered.png").read_bytes()
    assert fox_pixels(Image.open("named.png")).sum() > 5000


def test_the_rest_pose_can_be_asked_for_and_does_not_depend_on_the_time():
    for name, words in (("a", "--rest --time 0"), ("b", "--rest --time 1"), ("c", "--time 1")):
        assert main(["view", *words.split(), "--screenshot", f"{name}.png"]) == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes() != Path("c.png").read_bytes()


def test_root_and_scene_reach_the_loader(capsys):
    np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "<f4").tofile("points.bin")
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "../../points.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{}, {"mesh": 0}],
        "scenes": [{"nodes": [0]}, {"name": "full", "nodes": [1]}],
    }
    Path("a/b").mkdir(parents=True)
    Path("a/b/m.gltf").write_text(json.dumps(document))
    words = ["view", "a/b/m.gltf", "--scene", "full", "--screenshot", "m.png"]
    assert main(words) == 2
    assert "--root" in capsys.readouterr().err
    assert main([*words, "--root", "."]) == 0
    assert (np.array(Image.open("m.png"))[:, 380:] > 150).all(axis=2).sum() > 10_000


@pytest.mark.parametrize("file", [[], ["still.obj"]], ids=["a clip", "a turntable"])
def test_a_recording_moves(monkeypatch, file):
    Path("still.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    monkeypatch.setattr("app.shell.offscreen.FRAME_RATE", 1)  # to keep the test short
    assert main(["view", *file, "--time", "0.5", "--record", "loop.webp"]) == 0
    with Image.open("loop.webp") as recording:
        assert recording.n_frames == (4 if file else 3)  # Equal frames would have been merged.


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_a_picture_stands_in(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert main(["view"]) == 0
    message, path = capsys.readouterr().out.splitlines()
    assert "no display" in message
    assert fox_pixels(Image.open(path)).sum() > 5000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--clip", "waltz"], "no clip 'waltz'; its clips are 0 'idle'"),
        (["--clip", "3"], "no clip 3"),
        (["--time", "nan"], "--time must be a finite number"),
        (["--scene", "7"], "scene"),
        (["--record", "a.mp4"], "must end in .webp or .gif"),
        (["missing.glb"], "missing.glb"),
        (["--lod", "missing.glb"], "missing.glb"),
        (["a.glb", "--lod"], "--lod needs the files"),
        (["--lod-distances", "5"], "needs --lod"),
        (["--lod", "a.glb", "--engine", "godot"], "cannot go with --lod"),
        (
            ["--lod", str(sample_model_path()), "--lod-distances", "5", "9"],
            "--lod: 2 levels need 1",
        ),
    ],
)
def test_bad_input_is_one_message(capsys, words, cause):
    assert main(["view", *words, "--screenshot", "a.png"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert not list(Path().iterdir())
