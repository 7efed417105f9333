"""Released flags take the same values, and released JSON keeps its keys and their types."""

import json
from pathlib import Path

import pytest

from tests.release_0_1.documents import flags, key_paths, printed_json

FLAGS = json.loads(Path(__file__).with_name("flags.json").read_text("utf-8"))
DOCUMENTS = json.loads(Path(__file__).with_name("json_keys.json").read_text("utf-8"))


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command):
    current = flags(command)
    for name, released in FLAGS[command].items():
        assert name in current
        assert current[name]["values"] == released["values"], name
        if choices := current[name]["choices"]:
            assert released["choices"], f"{name} took any value"
            assert set(released["choices"]) <= set(choices), name


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("command", DOCUMENTS)
def test_a_json_document_keeps_its_keys(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, document = printed_json(command)
    assert status == DOCUMENTS[command]["status"]
    assert document["schema"] == 1
    current = key_paths(document)
    keys = {line.partition(":")[0] for line in current}
    for line in DOCUMENTS[command]["keys"]:
        key, _, kind = line.partition(": ")
        assert key in keys if kind == "null" else line in current


def test_key_paths_reach_every_depth_and_tell_types_apart():
    assert key_paths({"a": [{"b": 1}, {"b": None}], "c": {"d": True}}) == {
        ".a: list",
        ".a[].b: number",
        ".a[].b: null",
        ".c.d: boolean",
    }
