"""Auditing a character with clips from other files, and with its clips in place."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from meshcore import load_model
from meshcore.audit import audit_file, audit_files
from meshcore.audit.jobs import clip_files
from tests.support.characters import DRAGON, HUMAN, character, clip_file
from tests.support.gltf import Gltf


def test_a_clip_from_another_file_gives_the_numbers_of_the_same_clip_in_the_file(tmp_path):
    whole = audit_file(character(tmp_path / "whole.glb", run=10))
    run = clip_file(tmp_path / "run.glb", run=10)
    split = audit_file(character(tmp_path / "hero.glb"), clips=[run])
    assert len(whole.findings) == 1
    assert split.findings == whole.findings
    assert (split.clip_sources, split.not_tested) == ((run,), ())


def test_each_character_gets_only_the_clips_of_its_own_skeleton(tmp_path):
    character(tmp_path / "art" / "dragon.glb", DRAGON)
    character(tmp_path / "art" / "hero.glb")
    character(tmp_path / "art" / "worm.glb", ("Front", "Back"))
    fly = clip_file(tmp_path / "clips" / "fly.glb", DRAGON, fly=50)
    run = clip_file(tmp_path / "clips" / "run.glb", [f"mixamorig:{n}" for n in HUMAN], run=10)
    dragon, hero, worm = audit_files([tmp_path / "art"], clips=[tmp_path / "clips"], jobs=1)
    assert [each.clip_files for each in (dragon, hero, worm)] == [(fly,), (run,), ()]
    assert [each.is_tested_in("threejs") for each in (dragon, hero, worm)] == [True, True, False]


def test_a_character_with_fewer_joints_than_its_clips_still_gets_them(tmp_path):
    fingers = [*HUMAN, *(f"Finger{index}" for index in range(10))]
    wave = clip_file(tmp_path / "wave.glb", fingers, moved=range(14), wave=1)
    report = audit_file(character(tmp_path / "far.glb"), clips=wave)
    assert report.findings[0].worst.clip_name == "wave"
    assert any("Finger0" in warning for warning in report.warnings)


def test_no_clip_is_played_twice(tmp_path):
    hero = character(tmp_path / "hero.glb", idle=1)
    run = clip_file(tmp_path / "run.glb", run=10)
    assert audit_file(hero, clips=[tmp_path, run]).clip_names == ("idle", "run")


@pytest.mark.parametrize("name", ["cut.glb", "gone.glb", "*.vrm"])
def test_with_an_unreadable_clip_file_a_character_is_audited_but_not_tested(tmp_path, name):
    (tmp_path / "cut.glb").write_bytes(b"glTF")
    report = audit_file(character(tmp_path / "hero.glb", run=10), clips=[tmp_path / name])
    assert report.findings
    assert [each.error.partition(":")[0] for each in report.clip_errors] == [str(tmp_path / name)]
    assert not report.is_tested_in("threejs")


def test_a_clip_file_is_read_once_in_an_audit_and_afresh_in_the_next(tmp_path, monkeypatch):
    reads, load = [], clip_files.load_model
    monkeypatch.setattr(clip_files, "load_model", lambda p, root: reads.append(p) or load(p))
    heroes = [character(tmp_path / f"{index}.glb") for index in range(3)]
    worst = []
    for distance in (10, 20):
        run = clip_file(tmp_path / "run.glb", run=distance)
        with ThreadPoolExecutor(1) as executor:
            reports = list(audit_files(heroes, clips=[run], executor=executor))
        worst.append(reports[-1].findings[0].worst.overshoot)
    assert len(reads) == 2
    assert worst[1] - worst[0] == pytest.approx(10, abs=0.1)


def test_a_fix_holds_a_clip_that_only_escapes_in_place(tmp_path):
    """The root walks away while a crate stays behind, so in place the crate slides backward."""
    gltf = Gltf()
    root = gltf.node(name="root")
    crate = gltf.node(root, name="crate")
    cube = gltf.primitive(JOINTS_0=[1, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(cube, skin=gltf.skin([root, crate]))
    forward, back = [[0, 0, 0], [8, 0, 0]], [[0, 0, 0], [-8, 0, 0]]
    gltf.animation(
        "leave", (root, "translation", [0, 1], forward), (crate, "translation", [0, 1], back)
    )
    gltf.animation("hop", (crate, "translation", [0, 1], [[0, 0, 0], [0, 0.001, 0]]))
    path = gltf.save(tmp_path / "crate.glb")
    assert audit_file(path).findings == ()
    report = audit_file(path, also_in_place=True)
    assert report.clip_names == ("leave", "hop", "leave (in place)")
    (finding,) = report.findings
    assert finding.worst.clip_name == "leave (in place)"
    assert finding.fix.values["center"] == pytest.approx((-4, 0, 0), abs=0.05)


def test_a_copy_in_place_does_not_count_as_one_of_the_files_own_clips(tmp_path):
    """Unity fits an FBX file's box to its own clips, and so would look safe with the copies."""
    model = load_model(character(tmp_path / "hero.glb", run=10))
    extended = clip_files.Character.assemble(model, (), also_in_place=True).model
    assert [(each.index, each.name) for each in extended.origin.foreign_clips] == [
        (1, "run (in place)")
    ]
