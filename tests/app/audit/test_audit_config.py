"""`cullproof.toml`, and the pre-commit hook that relies on it."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml

from app.cli import main
from meshcore import load_model
from meshcore.audit.weight_range import morph_weight_range
from meshcore.formats import MODEL_SUFFIXES
from tests.support.characters import character, clip_file, morphing, save
from tests.support.gltf import Gltf

ROOT = Path(__file__).parents[3]
STUDIO = """
paths = ["art"]
excludes = ["wip/", "*_old.glb", "*.blend"]

[[clips]]
characters = ["art/heroes"]
files = ["clips/*.glb"]
"""


def configure(text):
    Path("cullproof.toml").write_text(text)


def audited(audit, *words):
    return {file["file"]: file["clip_files"] for file in audit.json(*words)["files"]}


@pytest.fixture
def studio(audit):
    configure(STUDIO)
    for name in ("art/heroes/a", "art/heroes/a_old", "art/statue", "art/wip/b", "loose"):
        character(f"{name}.glb", idle=0.001)
    clip_file("clips/run.glb", run=10)
    clip_file("clips/run_old.glb", run=99)
    Path("art/source.blend").write_bytes(b"")


def test_no_path_means_its_paths_less_its_excludes(audit, studio):
    assert audited(audit) == {"art/heroes/a.glb": ["clips/run.glb"], "art/statue.glb": []}
    assert audit("--strict") == 1


def test_it_is_found_from_a_folder_beneath_and_the_fixes_go_beside_it(audit, studio, monkeypatch):
    monkeypatch.chdir("art")
    assert audited(audit, "--accept") == {"heroes/a.glb": ["../clips/run.glb"], "statue.glb": []}
    monkeypatch.chdir("..")
    assert Path("cullproof-fixes.json").exists()
    assert audit.statuses() == (0, ["accepted"])


def test_it_is_not_looked_for_beyond_the_repository(audit, studio, monkeypatch):
    Path("art/.git").mkdir()
    monkeypatch.chdir("art")
    assert audit.json("statue.glb")["config_file"] is None


def test_another_can_be_named_in_a_folder_with_an_odd_name(audit):
    character("game [2]/art/a.glb", run=10)
    Path("game [2]/ci.toml").write_bytes(b'\xef\xbb\xbfpaths = ["art/*.glb"]\nfixes = "f.json"')
    assert list(audited(audit, "--config", "game [2]/ci.toml", "--accept")) == [
        "game [2]/art/a.glb"
    ]
    assert '"art/a.glb"' in Path("game [2]/f.json").read_text()
    assert audit("--config", "gone.toml") == 2


def test_a_file_that_is_named_is_audited_though_excluded(audit, studio):
    assert list(audited(audit, "art/wip/b.glb", "art/heroes")) == [
        "art/wip/b.glb",
        "art/heroes/a.glb",
    ]
    assert audit("art/wip") == 2
    assert "excludes every model" in audit.err


def test_flags_replace_its_settings_but_add_to_its_clips(audit, studio):
    configure(f'engines = ["godot", "bevy"]\nthreshold = 5\nalso_in_place = true\n{STUDIO}')
    document = audit.json()
    assert (list(document["engines"]), document["threshold"]) == (["godot", "bevy"], 5)
    words = "--engine", "threejs", "--threshold", "0", "--clips", clip_file("hop.glb", hop=1)
    document = audit.json(*words)
    assert (list(document["engines"]), document["threshold"]) == (["threejs"], 0)
    assert document["files"][1]["clip_files"] == ["clips/run.glb", "hop.glb"]
    assert "--also-in-place" in document["files"][1]["findings"][0]["view"]


def test_strict_can_be_configured(audit):
    configure("strict = true")
    character("hero.glb")
    assert audit() == 2


def test_a_plugin_covers_its_own_engines_findings_and_they_are_not_recorded(audit):
    configure('plugins = ["threejs"]')
    character("hero.glb", run=10)
    assert audit.statuses() == (0, ["covered"])
    audit()
    assert "Covered by the plug-in: body" in audit.out
    assert audit.json()["files"][0]["safe_in"] == []
    assert audit.statuses("--engine", "threejs,babylon")[0] == 1
    audit("--accept")
    assert "hero.glb" not in Path("cullproof-fixes.json").read_text()


def test_a_plugin_does_not_cover_a_rigid_mesh_with_a_wrong_box(audit):
    configure('plugins = ["threejs"]')
    gltf = Gltf()
    gltf.show()
    gltf["accessors"][0] |= {"min": [0, 0, 0], "max": [0.01, 0.01, 0.01]}
    assert audit.statuses(save(gltf, "crate.glb")) == (1, ["open"])
    audit()
    assert "plug-in" not in audit.out


def test_the_godot_plugin_covers_clips_from_other_files_only_within_its_range(audit):
    configure(settings := 'engines = ["godot"]\nplugins = ["godot"]\n')
    assert audit.statuses(morphing("grin.glb", 1.5)) == (0, ["covered"])
    words = morphing("face.glb", 1), "--clips", "grin.glb"
    assert audit.statuses(*words) == (1, ["open"])
    configure(f"{settings}godot_weight_range = [-1, 2]")
    assert audit.statuses(*words) == (0, ["covered"])


def test_the_range_of_weights_holds_a_splines_overshoot(tmp_path):
    gltf = Gltf()
    node = gltf.show(gltf.primitive(targets=[[1, 0, 0]]))
    gltf.animation("pop", (node, "weights", [0, 2], [0, 0, -4, -5, 1, 0], "CUBICSPLINE"))
    model = load_model(save(gltf, tmp_path / "pop.glb"))
    weights = [model.pose(0, time).morph_weights(node)[0] for time in np.linspace(0, 2, 50)]
    lowest, highest = morph_weight_range(model.clips)
    assert lowest <= min(weights) < 0
    assert 1 < max(weights) <= highest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("treshold = 1", "unknown key 'treshold'. Did you mean 'threshold'?"),
        ("[audit]\npaths = []", "unknown key 'audit'. The choices are paths, excludes"),
        (
            '[[clips]]\nfile = ["a"]',
            "unknown key 'file' in [[clips]] number 1. Did you mean 'files'",
        ),
        ('[[clips]]\nfiles = ["a"]\nstrict = true', "Move it above the first [[clips]]"),
        ('[[clips]]\ncharacters = ["a"]', "clips[0]: a table missing required field `files`"),
        (
            '[[clips]]\nfiles = ["."]\ncharacters = ["heros"]',
            "['heros'] matches none of the models",
        ),
        ('paths = "art"', "paths: expected `array`, got `str`"),
        ("paths = []", "paths: expected `array` of length >= 1"),
        ('engines = ["three.js"]', "cannot hold 'three.js'. Did you mean 'threejs'?"),
        ('plugins = ["unity"]', "The choices are threejs, babylon, godot"),
        ("threshold = nan", "threshold must be a number from 0 up"),
        ("threshold = true", "threshold: expected"),
        ("godot_weight_range = [1, 0]", "godot_weight_range must be"),
        ('root = "gone"', "root is 'gone', which is no folder"),
        ('excludes = ["a\\\\"]', "a\\\\"),
        ('fixes = "a\\u0000"', "fixes"),
        ("paths = [\n\n=", "line 3"),
    ],
)
def test_a_mistake_is_one_message_that_names_it(audit, text, cause):
    configure(text)
    character("hero.glb")
    assert audit() == 2
    assert (audit.out, audit.err.count("\n")) == ("", 1)
    assert audit.err.startswith("cullproof: cullproof.toml: ")
    assert cause in audit.err


def test_the_manuals_configuration_is_valid(audit):
    manual = (ROOT / "docs" / "audit-in-ci.md").read_text("utf-8")
    configure(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    character("art/heroes/hero.glb")
    clip_file("animations/human/run.glb", run=10)
    assert audit.statuses() == (0, ["covered"])


@pytest.fixture
def hook(audit):
    """Calls the hook as pre-commit does, and returns the files that it audits."""
    (definition,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, command, *flags = shlex.split(definition["entry"])
    assert (program, command) == ("cullproof", "audit")
    assert all(re.search(definition["files"], f"a{suffix.upper()}") for suffix in MODEL_SUFFIXES)
    return lambda *changed: sorted(
        audited(audit, *flags, *(file for file in changed if re.search(definition["files"], file)))
    )


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (["art/statue.glb", "README.md"], ["art/statue.glb"]),
        (["art/wip/b.glb", "loose.glb"], []),
        (["clips/run.glb"], ["art/heroes/a.glb", "art/statue.glb"]),
        (["cullproof.toml"], ["art/heroes/a.glb", "art/statue.glb"]),
    ],
)
def test_the_hook_audits_what_a_change_affects(hook, studio, changed, expected):
    assert hook(*changed) == expected


def test_the_hook_needs_no_configuration(hook):
    character("a.glb", run=10)
    character("b/scene.gltf", run=10)
    assert hook("a.glb", "b/scene.bin", "b/scene.gltf") == ["a.glb", "b/scene.gltf"]
    assert hook("cullproof-fixes.json") == []


def test_following_the_printed_advice_on_plug_ins_passes_the_audit(audit, capsys):
    morphing("art/face.glb", 3.0)
    character("node_modules/pack/sample.glb", run=10)
    configure(engines := 'engines = ["babylon", "godot"]\ngodot_weight_range = [0, 3]\n')
    for _ in range(2):
        assert audit() == 1
        command = re.search(r"cullproof (plugin .*)", audit.out)[1]
        setting = re.search(r"set (plugins = .*?\]) in cullproof.toml", audit.prose)[1]
        assert main(shlex.split(command)) == 0
        capsys.readouterr()
        configure(engines + setting)
    document = audit.json()
    assert (document["exit_status"], len(document["files"])) == (0, 1)


def test_the_printed_menu_item_is_that_of_the_godot_add_on(audit):
    script = (ROOT / "plugins/godot/cullproof/plugin.gd").read_text()
    audit(morphing("face.glb"), "--engine", "godot")
    assert re.search(r'MENU_ITEM = "(.*)"', script)[1] in audit.prose


@pytest.mark.parametrize("pattern", ["[z-a].glb", "!"])
def test_a_bad_pattern_is_an_error_that_names_it(audit, pattern):
    configure(f'excludes = ["{pattern}"]')
    assert (audit(), pattern in audit.err) == (2, True)
