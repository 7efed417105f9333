"""The audit in a terminal, and the commands that it prints."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from app.output.shell import command_line, user_shell
from tests.app.test_finding_viewer import case_of
from tests.support.audit import HOSTILE
from tests.support.characters import character, clip_file, save
from tests.support.gltf import Gltf

ODD_WORDS = [
    *("24:2", "1.10", "1e-05", "1kb", "--clip", "./-x.glb", "it\u2019s", "a,b", "@a", "%1"),
    "",
    "a b",
    "it's",
    "$HOME",
    "`x`",
    "a\\'b\\",
    '"',
    "*",
    "~",
    "=x",
    "!1",
    "#",
    "é;&|",
    "a\nb",
]


def test_it_starts_with_a_line_for_each_file_worst_first(audit, tmp_path):
    for name, distance in (("near", 2), ("far", 20), ("calm", 0.001)):
        character(f"art/{name}.glb", run=distance)
    character("art/bare.glb")
    assert audit(tmp_path / "art") == 1
    lines = audit.out.split("\n\n")[0].splitlines()
    assert [line.split(" (")[0] for line in lines] == [
        "far.glb   can vanish",
        "near.glb  can vanish",
        "bare.glb  not tested",
        "calm.glb  safe",
    ]
    assert str(tmp_path) not in audit.out
    assert audit.out.count("mesh.boundingSphere = new THREE.Sphere(") == 2
    assert "2 meshes can vanish in 2 of 4 files" in audit.prose
    assert "Checked against the running engine" in audit.prose
    assert "Blends of clips are not covered" in audit.prose


@pytest.mark.parametrize(
    ("engine", "plugin", "by_hand"),
    [
        ("threejs", "web", "Sphere("),
        ("babylon", "web", "BoundingInfo("),
        ("godot", "godot", "AABB("),
    ],
)
def test_the_plugin_comes_before_the_bounds_and_only_once(audit, engine, plugin, by_hand):
    audit("--engine", engine)
    assert audit.out.count("cullproof plugin") == 1
    assert audit.out.index(f"cullproof plugin {plugin}") < audit.out.index(by_hand)


def test_a_fix_for_the_whole_asset_is_printed_once(audit):
    audit("--engine", "unreal")
    assert (audit.out.count(" outside ("), audit.out.count("Positive Bounds Extension:")) == (3, 1)
    assert "not checked against the running engine" in audit.prose


def test_six_engines_on_the_bundled_model_fit_on_a_tall_screen(audit):
    audit("--engine", "all")
    lines = audit.out.splitlines()
    assert len(lines) <= 62
    assert max(map(len, lines)) <= 100
    assert audit.out.count("See it: cullproof view") == 6
    assert audit.out.count("not checked against the running engine") == 3


def test_a_build_with_many_engines_is_shown_its_one_outgrown_fix_in_full(audit):
    words = character("hero.glb", run=5), "--engine", "threejs,godot,bevy"
    audit(*words, "--accept")
    character("hero.glb", run=9)
    assert audit(*words) == 1
    assert "outside its recorded fix" in audit.out
    assert "boundingSphere" in audit.out


def test_it_says_when_all_is_safe(audit):
    assert audit(character("hero.glb", run=10), "--engine", "godot") == 0
    assert "Godot: safe" in audit.out


def test_a_large_library_gets_every_line_but_not_every_fix(audit):
    for index in range(23):
        character(f"{index}.glb", run=10)
    audit(".")
    counts = [audit.out.count(words) for words in (" can vanish (", "See it:", "And 3 more")]
    assert counts == [23, 20, 1]


def test_files_of_one_name_are_told_apart(audit):
    audit(character("art/hero/scene.glb", run=9), character("art/boss/scene.glb", run=8))
    names = [Path(line.split()[0]).parts for line in audit.out.splitlines()[:2]]
    assert names == [("hero", "scene.glb"), ("boss", "scene.glb")]


def test_a_scene_that_is_left_out_is_mentioned(audit):
    gltf = Gltf()
    gltf["scenes"] = [{"nodes": [gltf.show()]}, {"nodes": [gltf.show()]}]
    assert audit(save(gltf, "two.glb")) == 0
    assert "leaves out 1 of its meshes" in audit.prose


@pytest.mark.parametrize("engines", ["threejs", "all"])
def test_names_stay_text(audit, engines):
    character("a\x1b[2J.glb", name=HOSTILE, **{HOSTILE: 10})
    character("bare.glb", name=HOSTILE)
    audit(".", "--engine", engines)
    assert "\x1b" not in audit.out
    assert "[/b]\\x1b[2J</script>" in audit.out


@pytest.mark.parametrize(
    ("clip", "key"), [("it's $HOME", "it's $HOME"), ("idle", "1"), ("-x", "1"), (HOSTILE, "1")]
)
def test_the_view_command_names_the_clip_in_a_way_that_survives_a_shell(audit, clip, key):
    gltf = Gltf()
    joint = gltf.node()
    gltf.show(gltf.primitive(JOINTS_0=[0] * 4, WEIGHTS_0=[1, 0, 0, 0]), skin=gltf.skin([joint]))
    for name, distance in (("idle", 1), (clip, 9)):
        gltf.animation(name, (joint, "translation", [0, 1], [[0, 0, 0], [distance, 0, 0]]))
    save(gltf, "-my cube.glb")
    command = audit.json(".")["files"][0]["findings"][0]["view"]
    expected = ["./-my cube.glb", "--engine", "threejs", "--mesh", "1:0", "--clip", key]
    assert shlex.split(command) == ["cullproof", "view", *expected, "--time", "1.0"]


def test_the_view_command_opens_the_same_finding_with_the_same_fix(audit):
    for name, distance in (("a", 0.01), ("b", -0.004), ("c", 0.002)):
        clip_file(f"clips/{name}.glb", moved=[1], take=distance)
    words = "--clips", "clips", "--threshold", "0.001", "--also-in-place", "--root", "."
    (finding,) = audit.json(character("hero.glb"), "--engine", "babylon", *words)["files"][0][
        "findings"
    ]
    assert "--clips clips " in finding["view"]
    opened = case_of(*shlex.split(finding["view"])[2:]).finding
    assert (opened.worst.overshoot, opened.fix.code) == (
        finding["overshoot"],
        finding["fix"]["code"],
    )


@pytest.mark.parametrize("shell", [*filter(shutil.which, ["sh", "bash", "zsh", "fish", "pwsh"])])
def test_each_installed_shell_reads_every_word_back(shell):
    dialect = "powershell" if shell == "pwsh" else "posix"
    command = command_line(["printf", "%s\\0", *ODD_WORDS], dialect)
    printed = subprocess.run([shell, "-c", command], capture_output=True, check=True).stdout
    assert printed.decode().split("\0")[:-1] == ODD_WORDS


@pytest.mark.parametrize(
    ("word", "powershell", "cmd"),
    [
        ("art\\hero.glb", "art\\hero.glb", "art\\hero.glb"),
        ("--clip", "--clip", "--clip"),
        ("Rig|run 2", "'Rig|run 2'", '"Rig|run 2"'),
        ("it's $x", "'it''s $x'", '"it\'s $x"'),
        ("it\u2019s", "'it\u2019\u2019s'", '"it\u2019s"'),
        ("a,b", "'a,b'", '"a,b"'),
        ("my art\\", "'my art\\'", '"my art\\\\"'),
        ("%PATH%", "'%PATH%'", '""^%"PATH"^%""'),
        ("1kb", "'1kb'", "1kb"),
    ],
)
def test_windows_shells_get_their_own_quoting(word, powershell, cmd):
    assert [command_line([word], shell) for shell in ("powershell", "cmd")] == [powershell, cmd]


@pytest.mark.parametrize(
    ("platform", "variable", "parent", "expected"),
    [
        ("linux", "/usr/bin/fish", "", "posix"),
        ("darwin", "/opt/bin/pwsh", "", "powershell"),
        ("win32", "", "powershell", "powershell"),
        ("win32", "", "cmd", "cmd"),
        ("win32", "", "bash", "posix"),
    ],
)
def test_the_users_shell_is_recognised(monkeypatch, platform, variable, parent, expected):
    monkeypatch.setattr("shellingham.detect_shell", lambda: (parent, ""))
    monkeypatch.setenv("SHELL", variable)
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        assert user_shell.__wrapped__() == expected
