"""`--accept`, and the file of recorded fixes."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from app.audit.fixes_file import FixesFile
from app.sample import sample_model_path
from meshcore.audit.results import RecordedFix
from tests.app.test_finding_viewer import case_of
from tests.support.audit import HOSTILE
from tests.support.characters import character, clip_file, morphing

FIXES = Path("cullproof-fixes.json")
VERSION_1 = Path(__file__).with_name("fixes_version_1")


def recorded():
    return json.loads(FIXES.read_text())["files"]


def test_an_accepted_fix_is_green_until_a_clip_outgrows_it(audit):
    hero = character("hero.glb", run=10)
    assert audit.statuses(hero) == (1, ["open"])
    assert audit(hero, "--accept") == 0
    assert "boundingSphere" in audit.out
    assert audit.statuses(hero) == (0, ["accepted"])
    assert audit.json(hero)["files"][0]["safe_in"] == []
    audit(hero)
    assert "boundingSphere" not in audit.out

    character(hero, run=6, spare_nodes=3)
    assert audit.statuses(hero) == (0, ["accepted"])

    character(hero, run=10, leap=13, spare_nodes=5)
    (finding,) = audit.json(hero)["files"][0]["findings"]
    assert (finding["status"], finding["clip_name"]) == ("outgrown", "leap")
    assert finding["overshoot"] == pytest.approx(3, abs=0.1)
    assert finding["outgrown_fix"] == recorded()["hero.glb"]["threejs"]["body"]
    case = case_of(*shlex.split(finding["view"])[2:])
    assert case.overshoot() == pytest.approx(finding["overshoot"])
    assert (audit(hero), audit(hero, "--accept"), audit(hero)) == (1, 0, 0)


def test_a_new_clip_file_can_outgrow_a_fix(audit):
    words = character("hero.glb"), "--clips", "clips"
    clip_file("clips/run.glb", run=10)
    assert (audit(*words, "--accept"), audit(*words)) == (0, 0)
    clip_file("clips/back.glb", back=-4)
    assert audit.statuses(*words) == (1, ["outgrown"])


def test_a_recorded_box_is_checked_where_the_engine_alone_would_be_right(audit):
    """A Custom AABB replaces Godot's bone boxes, which would have followed this clip."""
    audit(morphing("face.glb"), "--engine", "godot", "--accept")
    character("face.glb", ("Hips",), name="face", run=20)
    assert audit.statuses("face.glb", "--engine", "godot", "--fixes", "none.json") == (0, [])
    assert "there is no none.json" in audit.err
    assert audit.statuses("face.glb", "--engine", "godot") == (1, ["outgrown"])
    assert [audit("face.glb", "--engine", "godot", *more) for more in (["--accept"], [])] == [0, 0]


@pytest.mark.slow
def test_every_engines_fixes_hold_the_asset_that_they_were_made_for(audit):
    words = shutil.copy(sample_model_path(), "fox.glb"), "--engine", "all", "--threshold", "0"
    assert audit(*words, "--accept") == 0
    status, statuses = audit.statuses(*words)
    assert (status, set(statuses), len(recorded()["fox.glb"])) == (0, {"accepted"}, 6)


def test_accepting_some_files_or_engines_keeps_the_rest_and_changes_one_line(audit):
    for name in ("b", "a", "c"):
        character(f"art/{name}.glb", run=10)
    audit("art/c.glb", "art/b.glb", "--accept", "--engine", "threejs,babylon")
    audit("art/a.glb", "--accept")
    assert list(recorded()) == ["art/a.glb", "art/b.glb", "art/c.glb"]
    before = FIXES.read_text().splitlines()
    audit("art/a.glb", "--accept")
    assert FIXES.read_text().splitlines() == before
    audit(character("art/b.glb", run=20), "--accept")
    assert sum(a != b for a, b in zip(before, FIXES.read_text().splitlines(), strict=True)) == 1


def test_an_unreadable_model_or_clip_file_keeps_its_entries(audit):
    hero, run = character("hero.glb", idle=2), clip_file("run.glb", run=10)
    audit(hero, "--clips", run, "--accept")
    before = FIXES.read_bytes()
    for broken in (run, hero):
        Path(broken).write_bytes(b"glTF")
        assert audit(hero, "--clips", run, "--accept") == 2
        assert FIXES.read_bytes() == before


def test_a_renamed_mesh_is_open_again_and_accepting_drops_its_old_entry(audit):
    audit(character("hero.glb", run=10), "--accept")
    assert audit(character("hero.glb", run=10, name="torso")) == 1
    assert "recorded for body matches no mesh" in audit.prose
    audit("hero.glb", "--accept")
    assert list(recorded()["hero.glb"]["threejs"]) == ["torso"]


def test_the_file_moves_with_its_project_and_works_from_any_folder(audit, tmp_path, monkeypatch):
    hero = character(tmp_path / "one" / "art" / "h\u00e9ro.glb", run=10, name=HOSTILE)
    audit(hero, "--accept", "--fixes", "one/fixes.json")
    assert str(tmp_path) not in Path("one/fixes.json").read_text("ascii")
    Path("one").rename("two")
    Path("link").symlink_to("two")
    Path("two/art/h\u00e9ro.glb").rename("two/art/he\u0301ro.glb")  # as macOS may spell it
    assert audit("link/art", "--fixes", "two/fixes.json") == 0
    assert audit("two/art", "--fixes", "link/fixes.json") == 0
    monkeypatch.chdir("two/art")
    assert audit(".", "--fixes", "../fixes.json") == 0


def test_what_another_audit_accepts_meanwhile_is_kept(tmp_path):
    first, second = (FixesFile(tmp_path / FIXES) for _ in range(2))
    fix = RecordedFix("threejs", "body", {"center": (0.0, 0.0, 0.0), "radius": 1.0})
    for fixes, name in ((first, "a.glb"), (second, "b.glb")):
        fixes.record(str(tmp_path / name), "threejs", [fix])
        fixes.save()
    assert FixesFile(tmp_path / FIXES).recorded(str(tmp_path / "a.glb")) == (fix,)


def test_a_failed_write_leaves_the_old_file(audit, monkeypatch):
    audit(character("hero.glb", run=10), "--accept")
    before = FIXES.read_bytes()

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", full_disk)
    assert audit(character("hero.glb", run=20), "--accept") == 2
    assert FIXES.read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == [".git", FIXES.name, "hero.glb"]


def with_values(text):
    return f'{{"version": 1, "files": {{"hero.glb": {{"threejs": {{"body": {text}}}}}}}}}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "models": []}', "is version 2, from a newer cullproof"),
        ("", "damaged"),
        ("\udcff\udcfe{", "damaged"),
        ("[" * 100_000, "damaged"),
        ("<<<<<<< HEAD\n{}", "line 1"),
        ("[]", "must be a JSON object"),
        ('{"version": true, "files": {}}', '"version"'),
        ('{"version": 1}', '"files"'),
        ('{"version": 1, "files": {"a.glb": []}}', "'a.glb' must be"),
        ('{"version": 1, "files": {"a.glb": {}, "a.glb": {}}}', "'a.glb' is listed twice"),
        (with_values('{"center": [0, 0, 0]}'), "'hero.glb' > 'threejs' > 'body'"),
        (with_values('{"center": [0, 0], "radius": 1}'), "center"),
        (with_values('{"center": [0, 0, 0], "radius": "9"}'), "radius"),
        (with_values('{"center": [0, 0, 0], "radius": null}'), "radius"),
        (with_values('{"center": [0, 0, 0], "radius": -1}'), "radius"),
        (with_values('{"center": [0, 0, 0], "radius": NaN}'), "'body'"),
        (with_values('{"center": [0, 0, 0], "radius": 1e999}'), "'body'"),
        (with_values(f'{{"center": [0, 0, 0], "radius": {10**400}}}'), "damaged"),
    ],
    ids=lambda text: ascii(text[-30:]),
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(audit, text, cause):
    FIXES.write_bytes(data := text.encode(errors="surrogateescape"))
    for more in ([], ["--accept"]):
        assert audit(character("hero.glb", run=10), *more) == 2
        assert (audit.out, audit.err.count("\n"), FIXES.read_bytes()) == ("", 1, data)
        assert cause in audit.err
        assert FIXES.name in audit.err


def test_a_file_cut_at_any_length_is_refused(tmp_path):
    data = (VERSION_1 / FIXES).read_bytes().rstrip()
    for length in range(0, len(data), 7):
        (tmp_path / FIXES).write_bytes(data[:length])
        with pytest.raises(Exception, match="is damaged"):
            FixesFile(tmp_path / FIXES)


def test_version_1_is_read_for_good(audit):
    """The folder holds what release 0.2.0 wrote, and the model. Never change or regenerate it."""
    shutil.copytree(VERSION_1, ".", dirs_exist_ok=True)
    document = audit.json("hero.gltf", "--engine", "all")
    (file,) = document["files"]
    assert (document["exit_status"], file["unused_fixes"]) == (0, [])
    assert list(file["status"].values()) == ["accepted"] * 6
    far = clip_file("far.glb", ("Hips", "Arm"), moved=[1], far=30)
    (file,) = audit.json("hero.gltf", "--engine", "all", "--clips", far)["files"]
    assert list(file["status"].values()) == ["outgrown"] * 6

    before = recorded()
    audit(character("other.glb", run=10), "--accept")
    assert recorded()["hero.gltf"] == before["hero.gltf"]
