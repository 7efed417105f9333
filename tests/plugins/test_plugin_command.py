import json
from pathlib import Path

import pytest

from app.cli import main
from app.commands import plugin
from app.errors import UsageError
from app.output.own_files import RECORD_NAME, write_own_files
from app.sample import sample_model_path

PLUGINS = Path(__file__).parent.parent.parent / "plugins"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_web_writes_a_package_with_its_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["plugin", "web", "--output", "my vendor/cullproof"]) == 0
    assert "npm install './my vendor/cullproof'" in capsys.readouterr().out

    files = contents(tmp_path / "my vendor" / "cullproof")
    package = json.loads(files["package.json"])
    assert (package["name"], package["version"]) == ("cullproof", "0.2.0")
    assert not any(key.lower().endswith("dependencies") or key == "scripts" for key in package)
    assert files["three.js"] == (PLUGINS / "web" / "three.js").read_bytes()
    assert files["demo/fox.glb"] == sample_model_path().read_bytes()


def test_godot_writes_the_add_on_beside_others(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "plugin.cfg").write_bytes(b"theirs")
    assert main(["plugin", "godot", "--output", str(tmp_path)]) == 0
    files = contents(tmp_path / "cullproof")
    assert files["plugin.cfg"] == (PLUGINS / "godot" / "cullproof" / "plugin.cfg").read_bytes()
    assert contents(tmp_path / "other") == {"plugin.cfg": b"theirs"}


@pytest.mark.parametrize(
    ("kind", "name"), [("web", "package.json"), ("godot", "cullproof/plugin.cfg")]
)
def test_a_users_file_stops_everything(tmp_path, capsys, kind, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"theirs")
    assert main(["plugin", kind, "--output", str(tmp_path)]) == 2
    assert str(tmp_path / name) in capsys.readouterr().err
    assert contents(tmp_path) == {name: b"theirs"}


def test_a_second_run_changes_nothing(tmp_path, capsys):
    command = ["plugin", "web", "--output", str(tmp_path)]
    assert main(command) == 0
    written = {path: path.stat().st_ino for path in tmp_path.rglob("*")}
    assert main(command) == 0
    assert "is up to date" in capsys.readouterr().out
    assert {path: path.stat().st_ino for path in tmp_path.rglob("*")} == written


def test_what_npm_left_in_a_clone_is_not_written(tmp_path, monkeypatch):
    for name in ("three.js", "demo/node_modules/three/a.js", "package-lock.json", ".DS_Store"):
        path = tmp_path / "clone" / "web" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    monkeypatch.setattr(
        plugin, "sample_model_path", lambda: tmp_path / "clone" / "web" / "three.js"
    )
    monkeypatch.setattr(plugin.resources, "files", lambda _: tmp_path / "clone")
    assert main(["plugin", "web", "--output", str(tmp_path / "out")]) == 0
    assert set(contents(tmp_path / "out")) == {"three.js", "demo/fox.glb", RECORD_NAME}


@pytest.mark.parametrize("output", ["", "file", "file/below"])
def test_an_output_that_cannot_be_a_folder_is_an_error(tmp_path, monkeypatch, capsys, output):
    monkeypatch.chdir(tmp_path)
    Path("file").write_bytes(b"theirs")
    assert main(["plugin", "web", "--output", output]) == 2
    assert (output or "--output") in capsys.readouterr().err
    assert contents(tmp_path) == {"file": b"theirs"}


def test_an_upgrade_touches_only_its_own_unedited_files(tmp_path):
    write_own_files(
        tmp_path, {"a.js": b"1\n", "old/b.js": b"1", "edited.js": b"1", "lost.js": b"1"}
    )
    (tmp_path / "a.js").write_bytes(b"1\r\n")  # as git may check it out
    (tmp_path / "edited.js").write_bytes(b"theirs")
    (tmp_path / "notes.txt").write_bytes(b"theirs")
    (tmp_path / "lost.js").unlink()
    write_own_files(tmp_path, {"a.js": b"2", "lost.js": b"2", "new/c.js": b"2"})
    files = contents(tmp_path)
    del files[RECORD_NAME]
    ours = dict.fromkeys(["a.js", "lost.js", "new/c.js"], b"2")
    assert files == ours | {"edited.js": b"theirs", "notes.txt": b"theirs"}
    assert not (tmp_path / "old").exists()


def test_an_edited_file_is_not_overwritten(tmp_path):
    write_own_files(tmp_path, {"a.js": b"1", "b.js": b"1"})
    (tmp_path / "b.js").write_bytes(b"theirs")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=r"b\.js"):
        write_own_files(tmp_path, {"a.js": b"2", "b.js": b"2"})
    assert contents(tmp_path) == before


def test_a_run_that_was_cut_short_can_be_finished(tmp_path):
    write_own_files(tmp_path, {"a.js": b"1", "b.js": b"1"})
    (tmp_path / "a.js").write_bytes(b"2")
    assert write_own_files(tmp_path, {"a.js": b"2", "b.js": b"2"}) == 1


@pytest.mark.parametrize("link", ["core", "a.js", RECORD_NAME])
def test_links_are_not_followed(tmp_path, link):
    theirs, folder = tmp_path / "theirs", tmp_path / "out"
    theirs.mkdir()
    folder.mkdir()
    (folder / link).symlink_to(theirs if link == "core" else theirs / "absent")
    with pytest.raises(UsageError, match=link):
        write_own_files(folder, {"a.js": b"1", "core/b.js": b"1"})
    assert contents(theirs) == {}


@pytest.mark.parametrize("record", ["", "[]", '{"sha256": 1}', '{"sha256": {"../a.js": "0"}}'])
def test_a_damaged_record_is_named_and_kept(tmp_path, record):
    (tmp_path / RECORD_NAME).write_text(record)
    with pytest.raises(UsageError, match="not a record"):
        write_own_files(tmp_path, {"a.js": b"1"})
    assert contents(tmp_path) == {RECORD_NAME: record.encode()}
