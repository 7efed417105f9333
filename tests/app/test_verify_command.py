import json

import numpy as np
import pytest
from PIL import Image

from app.cli import main
from renderer import Camera, Fixed, Scene
from tests.support.gltf import Gltf

pytestmark = pytest.mark.usefixtures("gl")


def test_live_bounds_pass(capsys):
    assert main(["verify", "--views", "40"]) == 0
    assert "0 false culls in 40 views" in capsys.readouterr().out


def test_a_false_cull_can_be_replayed_from_the_json(capsys, tmp_path, character):
    options = "--views", "60", "--json", "--pictures", str(tmp_path / "new")
    assert main(["verify", "--bounds", "fixed", *options]) == 1
    document = json.loads(capsys.readouterr().out)
    found = document["files"][0]["false_culls"]
    assert (document["schema"], document["false_cull_count"]) == (1, len(found))

    worst, scene = found[0], Scene()
    thing, camera = scene.add(character), Camera.from_matrices(**worst["camera"])
    thing.set_pose(worst["clip"], worst["time"])
    assert scene.cull(camera).is_visible(thing)
    thing.bounds_source = Fixed()
    assert not scene.cull(camera).is_visible(thing)
    left, right, _ = np.split(np.asarray(Image.open(worst["picture"]))[40:], 3, axis=1)
    assert (left != right).any(axis=2).sum() > worst["pixels_lost"]


def test_names_stay_text_and_a_bad_file_does_not_stop_the_rest(capsys, tmp_path):
    gltf = Gltf()
    node = gltf.show(name="[/b]\x1b")
    gltf.animation("go", (node, "translation", [0, 1], [[5, 0, 0], [9, 0, 0]]))
    gltf.save(tmp_path / "b.glb")
    (tmp_path / "a.glb").write_bytes(b"junk")
    options = "--views", "12", "--bounds", "fixed", "--pictures", str(tmp_path)
    assert main(["verify", str(tmp_path), *options]) == 2
    output = capsys.readouterr()
    assert r"[/b]\x1b" in output.out
    assert output.err.count("\n") == 1
    assert "a.glb" in output.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--views", "0"], "--views"), (["--seed", "-1"], "--seed"), (["nowhere.glb"], "nowhere.glb")],
)
def test_bad_usage_is_one_message(capsys, arguments, message):
    assert main(["verify", *arguments]) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert message in output.err
