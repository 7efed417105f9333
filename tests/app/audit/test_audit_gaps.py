"""What was not tested is never called safe, and every report says so."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.fbx_files import Fbx
from tests.app.test_finding_viewer import case_of
from tests.support.characters import DRAGON, character, clip_file, save
from tests.support.gltf import TRIANGLE, Gltf


def every_report(audit, *words):
    """The terminal's text, the JSON, the page, the SARIF and the JUnit XML."""
    audit(*words)
    texts = [audit.prose]
    audit(*words, "--json", "--html", "r.html", "--sarif", "r.sarif", "--junit", "r.xml")
    return [
        *texts,
        audit.out,
        *(Path(f"r.{kind}").read_text() for kind in ("html", "sarif", "xml")),
    ]


def test_a_character_with_no_clips_is_safe_nowhere(audit):
    hero = character("hero.glb")
    (file,) = audit.json(hero, "--engine", "all")["files"]
    assert (file["safe_in"], set(file["status"].values())) == ([], {"not_tested"})
    assert [mesh["name"] for mesh in file["not_tested"]] == ["body"]
    for report in every_report(audit, hero):
        assert "is skinned, but" in report
    assert (audit(hero), audit(hero, "--strict")) == (0, 2)
    assert "safe" not in audit.out
    assert "--clips" in audit.out


def test_clips_from_another_file_test_it(audit):
    hero, run = character("hero.glb"), clip_file("clips/run.glb", run=10)
    document = audit.json(hero, "--clips", "clips", "--strict", "--engine", "threejs,godot")
    (file,) = document["files"]
    assert (document["exit_status"], file["safe_in"], file["clip_files"]) == (1, ["godot"], [run])
    assert file["findings"][0]["clip_file"] == run


def test_a_clip_file_that_fits_nobody_is_named_everywhere(audit):
    words = character("hero.glb", idle=0.001), "--clips", clip_file("fly.glb", DRAGON, fly=50)
    for report in every_report(audit, *words):
        assert "fly.glb" in report
    assert audit.json(*words)["unused_clip_files"] == ["fly.glb"]


def test_an_unreadable_clip_file_is_one_error_and_leaves_nobody_safe(audit):
    for name in "ab":
        character(f"art/{name}.glb", idle=0.001)
    Path("art/cut.glb").write_bytes(b"glTF")
    for paths in (["art"], ["art/a.glb", "art/b.glb"]):
        document = audit.json(*paths, "--clips", "art/cut.glb")
        assert (document["exit_status"], audit.err.count("cut.glb")) == (2, 1)
        rows = [(bool(file["error"]), file["safe_in"]) for file in document["files"]]
        assert rows == [(False, []), (False, []), (True, [])]


def test_a_file_of_clips_alone_is_not_called_safe(audit):
    run = clip_file("run.glb", run=10)
    assert audit.json(run)["files"][0]["safe_in"] == []
    assert audit(run, "--strict") == 0
    assert audit.out.startswith("run.glb  no meshes")
    assert "safe" not in audit.out


@pytest.mark.parametrize("name", ["art/scene.blend", "art/set.USDZ", "clips/run.usd"])
def test_a_file_that_is_passed_over_is_in_every_report_and_fails_a_strict_audit(audit, name):
    character("art/hero.glb", idle=0.001)
    clip_file("clips/sway.glb", sway=0.001)
    Path(name).write_bytes(b"")
    words = "art", "--clips", "clips"
    for report in every_report(audit, *words):
        assert Path(name).name in report
    assert [each["file"] for each in audit.json(*words)["passed_over"]] == [name]
    assert (audit(*words), audit(*words, "--strict")) == (0, 2)


def test_a_file_that_an_engine_refuses_is_not_safe_there(audit):
    gltf = Gltf()
    gltf.show()
    gltf.uses("KHR_mesh_quantization", required=True)
    words = save(gltf, "packed.glb"), "--engine", "threejs,godot"
    (file,) = audit.json(*words)["files"]
    assert file["status"] == {"threejs": "safe", "godot": "refused"}
    for report in every_report(audit, *words):
        assert "KHR_mesh_quantization" in report
    assert (audit(*words), audit(*words, "--strict")) == (0, 2)


@pytest.mark.parametrize(
    "words", ["--engine threejs --engine godot", "--engine threejs,godot,threejs"]
)
def test_no_engine_that_is_named_is_dropped(audit, words):
    document = audit.json(character("hero.glb", run=10), *words.split())
    assert (document["exit_status"], list(document["engines"])) == (1, ["threejs", "godot"])


def test_fbx_is_passed_over_only_without_its_library(audit, monkeypatch):
    character("art/hero.glb", idle=0.001)
    Path("art/boss.FBX").write_bytes(b"; FBX cut short")
    document = audit.json("art")
    assert (document["exit_status"], document["passed_over"]) == (2, [])
    monkeypatch.setitem(sys.modules, "ufbx", None)
    (passed_over,) = audit.json("art")["passed_over"]
    assert "`formats` extra" in passed_over["reason"]
    assert (audit("art"), "not checked: 1 .fbx" in audit.err) == (0, True)


def test_a_finding_that_needs_a_first_pose_names_it_and_opens_on_it(audit):
    """Two triangles that a clip starts with close together, and then spreads to their rest pose."""
    gltf = Gltf()
    joints = [gltf.node(), gltf.node(translation=[6, 0, 0])]
    bound_to = [[joint, 0, 0, 0] for joint in joints for _ in range(3)]
    wings = gltf.primitive([*TRIANGLE, *TRIANGLE], JOINTS_0=bound_to, WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(wings, skin=gltf.skin(joints))
    gltf.animation("unfold", (joints[1], "translation", [0, 1], [[1, 0, 0], [5, 0, 0]]))
    (finding,) = audit.json(path := save(gltf, "dragon.glb"))["files"][0]["findings"]
    assert finding["first_drawn"] == "unfold"
    terminal, _, *others = every_report(audit, path)
    for report in (terminal, *others):
        assert "if first drawn at the start of unfold" in report
    case = case_of(*shlex.split(finding["view"])[2:])
    assert case.overshoot() == pytest.approx(finding["overshoot"])


def test_a_model_named_after_clips_is_not_silently_swapped_for_the_bundled_one(audit):
    audit("--clips", clip_file("run.glb", run=10), character("hero.glb"))
    assert "Put models before --clips" in audit.err


def test_bounds_that_cannot_be_measured_at_rest_are_not_called_safe(audit):
    """Unity keeps its box in the space of the skin's `skeleton`, which here has no size."""
    gltf = Gltf()
    root, joint = gltf.node(scale=[0, 0, 0]), gltf.node()
    cube = gltf.primitive(JOINTS_0=[0, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(cube, skin=gltf.skin([joint], skeleton=root))
    gltf.animation("run", (joint, "translation", [0, 1], [[0, 0, 0], [9, 0, 0]]))
    (file,) = audit.json(save(gltf, "hero.glb"), "--engine", "unity,godot")["files"]
    assert file["status"] == {"unity": "not_tested", "godot": "safe"}
    assert "scaled to zero" in file["not_tested"][0]["reason"]


def test_a_set_of_clips_that_fits_nobody_fails_a_strict_audit(audit):
    hero = character("art/hero.glb", idle=0.001)
    clip_file("clips/run.glb", ["Bip01 Hips", "Bip01 Spine"], run=10)
    assert audit(hero, "--clips", "clips") == 0
    assert audit(hero, "--clips", "clips", "--strict", "--junit", "r.xml") == 2
    assert 'errors="1"' in Path("r.xml").read_text()

    Path("cullproof.toml").write_text(
        'paths = ["art"]\nstrict = true\n[[clips]]\nfiles = ["clips"]'
    )
    # The clips may be for a character that this run leaves out.
    assert (audit(), audit(hero), audit("--changed", hero)) == (2, 0, 0)
    clip_file("clips/sway.glb", sway=0.001)
    assert audit() == 0


def test_more_clips_are_not_advised_for_a_dual_quaternion_skin(audit):
    fbx = Fbx(100)
    mesh = fbx.mesh([fbx.node("arm")], TRIANGLE, [[0, 1, 2]])
    fbx.skin(mesh, [fbx.node("joint")], [[1]] * 3, [np.eye(4)], "DualQuaternion")
    Path("arm.fbx").write_bytes(fbx.to_binary())
    assert audit("arm.fbx", "--strict") == 2
    assert audit.out.startswith("arm.fbx  not tested")
    assert "--clips" not in audit.out
