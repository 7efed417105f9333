"""`--clips` in `view` and `verify`."""

import json

import pytest

from app.cli import main
from app.clips import load_clip_files, with_fitting_clips
from meshcore import ModelError, load_model
from meshcore.audit import audit_file
from tests.meshcore.formats.test_foreign_clips import character, kick
from tests.support import characters
from tests.support.gltf import Gltf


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


def test_the_viewer_plays_the_files_that_the_audit_does(tmp_path):
    hero, clips = characters.character(tmp_path / "hero.glb"), tmp_path / "clips"
    characters.clip_file(clips / "run.glb", run=1)
    # The only node that this one moves is "Hips", which the hero has too.
    characters.clip_file(clips / "fly.glb", characters.DRAGON, fly=1)
    # Most of the nodes that this one moves are fingers, which the hero lacks.
    fingered = (*characters.HUMAN, *"abcde")
    characters.clip_file(clips / "wave.glb", fingered, moved=range(9), wave=1)
    model = with_fitting_clips(load_model(hero), load_clip_files([str(clips)], None))
    names = tuple(clip.name for clip in model.clips)
    assert names == audit_file(hero, clips=[clips]).clip_names == ("run", "wave")
    with pytest.raises(ModelError, match=r"hero\.glb has too few of the nodes of fly\.glb"):
        with_fitting_clips(load_model(hero), load_clip_files([str(clips / "fly.glb")], None))


def test_a_camera_and_a_light_in_a_clip_file_do_not_keep_it_from_a_prop(tmp_path):
    face, clip = characters.morphing(tmp_path / "face.glb", is_skinned=False), Gltf()
    for name in ("Camera", "Light"):
        clip.node(name=name)
    clip.animation("gape", (clip.node(name="face"), "weights", [0, 1], [0, 2]))
    report = audit_file(face, clips=[clip.save(tmp_path / "gape.glb")])
    assert report.clip_names == ("smile", "gape")


@pytest.mark.usefixtures("gl")
def test_among_several_models_one_that_no_clip_fits_is_still_verified(files, tmp_path):
    hero, clips = files
    prop = Gltf()
    prop.show(name="crate")
    paths = hero, str(prop.save(tmp_path / "crate.glb"))
    assert main(["verify", *paths, "--views", "2", "--clips", str(clips)]) == 0
