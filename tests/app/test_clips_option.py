"""`verify --clips`."""

import json

import pytest

from app.cli import main
from tests.meshcore.formats.test_foreign_clips import character, kick


@pytest.fixture
def files(tmp_path):
    (tmp_path / "clips").mkdir()
    kick().save(tmp_path / "clips" / "kick.glb")
    kick(names="abc", clip="flap").save(tmp_path / "clips" / "bird.glb")
    return str(character().save(tmp_path / "hero.glb")), tmp_path / "clips"


@pytest.mark.usefixtures("gl")
def test_rest_bounds_fail_only_once_the_clips_are_given(files, tmp_path, capsys):
    hero, clips = files
    command = ["verify", hero, "--bounds", "fixed", "--views", "64", "--pictures", str(tmp_path)]
    assert main(command) == 0
    capsys.readouterr()
    assert main([*command, "--json", "--clips", str(clips)]) == 1
    output = capsys.readouterr()
    assert "kick" in json.dumps(json.loads(output.out))
    assert "left out: bird.glb" in output.err


@pytest.mark.parametrize(
    ("name", "cause"), [("bird.glb", "no track of bird.glb matches"), ("absent.glb", "not exist")]
)
def test_clips_that_cannot_be_used_are_an_error(files, capsys, name, cause):
    hero, clips = files
    assert main(["verify", hero, "--clips", str(clips / name)]) == 2
    assert cause in capsys.readouterr().err
