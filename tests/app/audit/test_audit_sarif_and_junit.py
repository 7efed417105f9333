"""The reports that build servers read."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

import jsonschema
import pytest
from junitparser import JUnitXml

from tests.support.audit import HOSTILE
from tests.support.characters import character, save
from tests.support.gltf import Gltf
from tests.support.requirements import unavailable

SCHEMAS = Path(__file__).parents[2] / "schemas"
SARIF_SCHEMA = SCHEMAS / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
ODD_FILE = os.fsdecode(b"art/a #1 50%: <\xc3\xa9\xff>.glb")


@pytest.fixture
def library(audit):
    """One file of each kind that a report can list."""
    audit(character("art/accepted.glb", run=5), character("art/grown.glb", run=5), "--accept")
    character("art/grown.glb", run=9)
    character(ODD_FILE, name=f"{HOSTILE}\uffff]]>", **{"[a](https://b) {0}": 10})
    character("art/bare.glb")
    gltf = Gltf()
    gltf["scenes"] = [{"nodes": [gltf.show()]}, {"nodes": [gltf.show()]}]
    gltf.uses("KHR_mesh_quantization", required=True)
    save(gltf, "art/packed.glb")
    Path("art/cut.glb").write_bytes(b"glTF")
    Path("art/scene.blend").write_bytes(b"")


def sarif(audit, *words):
    audit(*words, "--sarif", "out.sarif")
    return json.loads(Path("out.sarif").read_text("ascii"))


def uri(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


@pytest.mark.parametrize("path", ["art", "art/accepted.glb"], ids=["every rule", "no result"])
def test_sarif_is_valid_by_the_standards_schema(audit, library, path):
    if not SARIF_SCHEMA.exists():
        unavailable("the SARIF schema is not installed: run `npm install --prefix tests/schemas`")
    document, schema = sarif(audit, path, "--engine", "threejs,godot"), SARIF_SCHEMA.read_text()
    jsonschema.validate(document, json.loads(schema))
    document["runs"][0]["results"].append({"level": "fatal"})
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, json.loads(schema))


def test_sarif_has_what_github_requires(audit, library):
    document = sarif(audit, "art", "--engine", "threejs,godot")
    (run,) = document["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert (document["version"], "sarif-2.1.0" in document["$schema"]) == ("2.1.0", True)
    assert {result["ruleId"] for result in results} == {rule["id"] for rule in rules}
    for rule in rules:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    for result in results:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["message"]["text"]
        assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
        assert re.fullmatch(r"art/[\w%.~-]+", uri(result), re.ASCII)
        assert Path(os.fsdecode(unquote_to_bytes(uri(result)))).exists()
    prints = [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]
    assert len(set(prints)) == len(prints)
    assert "art/accepted.glb" not in map(uri, results)
    assert run["properties"]["acceptedFindings"] == 1


def test_names_in_sarif_are_neither_links_nor_placeholders(audit, library):
    (result,) = sarif(audit, ODD_FILE)["runs"][0]["results"]
    assert r"\[a\](https://b) {{0}}" in result["message"]["text"]
    assert "\x1b" not in result["message"]["text"]
    assert result["properties"]["mesh"].startswith(HOSTILE)


def test_an_alert_keeps_its_identity_through_a_re_export_and_from_any_folder(audit, monkeypatch):
    (before,) = sarif(audit, character("art/hero.glb", run=5))["runs"][0]["results"]
    monkeypatch.chdir("art")
    (after,) = sarif(audit, character("hero.glb", leap=9, spare_nodes=2))["runs"][0]["results"]
    assert (uri(after), after["partialFingerprints"]) == (
        uri(before),
        before["partialFingerprints"],
    )


def test_strict_makes_gaps_errors_in_sarif(audit):
    runs = [sarif(audit, character("hero.glb"), *more)["runs"][0] for more in ([], ["--strict"])]
    assert [run["results"][0]["level"] for run in runs] == ["warning", "error"]


@pytest.mark.parametrize(("more", "gap"), [([], "Skipped"), (["--strict"], "Error")])
def test_junit_has_a_case_for_each_file_and_engine(audit, library, more, gap):
    assert audit("art", "--engine", "threejs,godot", "--junit", "out.xml", *more) == 2
    (suite,) = JUnitXml.fromfile("out.xml")
    kinds = {case.name: "".join(type(each).__name__ for each in case.result) for case in suite}
    odd = r"art/a #1 50%: <é\udcff>.glb"
    assert kinds == {
        f"{odd}: threejs": "Failure",
        f"{odd}: godot": "",
        "art/accepted.glb: threejs": "",
        "art/accepted.glb: godot": "",
        "art/bare.glb: threejs": gap,
        "art/bare.glb: godot": gap,
        "art/cut.glb: read": "Error",
        "art/grown.glb: threejs": "Failure",
        "art/grown.glb: godot": "",
        "art/packed.glb: threejs": "",
        "art/packed.glb: godot": gap,
        "art/scene.blend: read": gap,
    }
    totals = suite.tests, suite.failures, suite.errors, suite.skipped
    assert totals == (12, 2, *((5, 0) if more else (1, 4)))
    failure = next(iter(suite)).result[0]
    assert "</script><img src=x onerror=alert(1)>" in failure.message
    assert "mesh.boundingSphere = " in failure.text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--sarif hero.glb", "that is a model's name"),
        ("--junit source.blend", "that is a model's name"),
        ("--sarif cullproof-fixes.json", "for the recorded fixes"),
        ("--sarif out --junit ./out", "for --sarif"),
        ("--junit gone/out.xml", "there is no folder"),
        ("--accept --fixes gone/fixes.json", "there is no folder"),
        ("--accept --fixes hero.glb", "damaged"),
    ],
)
def test_a_report_overwrites_nothing_else(audit, words, cause):
    before = Path(character("hero.glb", run=5)).read_bytes()
    assert audit("hero.glb", *words.split()) == 2
    assert cause in audit.err
    assert sorted(path.name for path in Path().iterdir()) == [".git", "hero.glb"]
    assert Path("hero.glb").read_bytes() == before
