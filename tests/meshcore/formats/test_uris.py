"""A model reads only regular files beneath its root."""

import os
import socket

import pytest

from meshcore import ModelError, load_model
from tests.support.gltf import TRIANGLE, image_bytes

MODEL = "game/models/a.gltf"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and FIFOs")


@pytest.fixture
def cube(gltf, tmp_path):
    """A function from a URI, and where to put the buffer, to the model's text."""
    gltf.show()
    (tmp_path / MODEL).parent.mkdir(parents=True)

    def cube(uri, stored_at=None):
        if stored_at:
            (tmp_path / stored_at).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / stored_at).write_bytes(gltf.binary)
        return gltf.to_gltf(uri)

    return cube


@pytest.mark.parametrize(
    ("uri", "stored_at"),
    [
        ("my%20data%E2%9D%A4.bin", "models/my data❤.bin"),
        ("my data ❤ #1.bin", "models/my data ❤ #1.bin"),
        ("100%25.bin", "models/100%25.bin"),
        ("./data/a.bin", "models/data/a.bin"),
        ("data\\a.bin", "models/data/a.bin"),
        ("..\\shared\\a.bin", "shared/a.bin"),
        ("Data/A.BIN", "models/data/a.bin"),
        ("caf\u00e9.bin", "models/cafe\u0301.bin"),
    ],
)
def test_ordinary_uris(cube, load, uri, stored_at):
    assert load(cube(uri, f"game/{stored_at}"), MODEL).rest_bounds.size.tolist() == [1, 1, 1]


def test_absolute_paths_beneath_the_root(cube, load, tmp_path):
    for uri in (str(tmp_path / "game/a.bin"), (tmp_path / "game/a.bin").as_uri()):
        assert load(cube(uri, "game/a.bin"), MODEL).parts


def test_the_default_root_does_not_depend_on_how_the_model_is_named(cube, tmp_path, monkeypatch):
    (tmp_path / MODEL).write_bytes(cube("../a.bin", "game/a.bin"))
    monkeypatch.chdir((tmp_path / MODEL).parent)
    assert load_model("a.gltf").parts


@pytest.mark.parametrize(
    "uri", ["../../a.bin", "..%2F%2E%2E/a.bin", "..\\..\\a.bin", "x/../../../a.bin", "{}/a.bin"]
)
def test_leaving_the_root_takes_a_wider_one(cube, load, refusal, tmp_path, uri):
    text = cube(uri.format(tmp_path), "a.bin")
    message = refusal(text, MODEL)
    assert "root=" in message
    assert "--root" in message
    assert load(text, MODEL, root=tmp_path).parts


def test_a_sibling_whose_name_begins_like_the_root_is_outside(cube, refusal):
    assert "--root" in refusal(cube("../../game2/a.bin", "game2/a.bin"), MODEL)


def test_the_root_must_be_a_folder(cube, refusal, tmp_path):
    assert "is not a folder" in refusal(cube("a.bin"), MODEL, root=tmp_path / "absent")


@posix_only
@pytest.mark.parametrize("uri", ["link/a.bin", "LINK/a.bin", "file.bin", "FILE.bin"])
def test_links_cannot_lead_out(cube, refusal, tmp_path, uri):
    (tmp_path / "game/models/link").symlink_to(tmp_path)
    (tmp_path / "game/models/file.bin").symlink_to(tmp_path / "a.bin")
    assert "--root" in refusal(cube(uri, "a.bin"), MODEL)


@posix_only
def test_a_loop_of_links_cannot_hide_a_way_out(cube, refusal, tmp_path):
    (tmp_path / "game/models/loop").symlink_to("loop")
    (tmp_path / "game/models/out").symlink_to(tmp_path)
    message = refusal(cube("loop/../out/a.bin", "a.bin"), MODEL)
    assert "loop of symbolic links" in message or "--root" in message


@posix_only
def test_a_link_within_the_root_is_followed(cube, load, tmp_path):
    (tmp_path / "game/models/a.bin").symlink_to("../real.bin")
    assert load(cube("a.bin", "game/real.bin"), MODEL).parts


@posix_only
def test_a_fifo_is_never_opened(cube, refusal, tmp_path):
    os.mkfifo(tmp_path / "game/pipe")
    assert "not a regular file" in refusal(cube("../pipe"), MODEL)
    with pytest.raises(ModelError, match="not a regular file"):
        load_model(tmp_path / "game/pipe")


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        ("absent.bin", "does not exist"),
        (".", "a folder"),
        ("a%00.bin", "cannot be read"),
        ("x" * 5000, "cannot be read"),
        ("x/" * 5000, "over the limit of 64"),
    ],
    ids=["missing", "folder", "null", "long", "deep"],
)
def test_an_unreadable_buffer(cube, refusal, uri, cause):
    assert cause in refusal(cube(uri), MODEL).partition("buffers[0]: ")[2]


@pytest.mark.parametrize(
    "uri", ["http://{}/a.bin", "HTTPS://{}/a", "//{}/a.bin", "\\\\{}\\a.bin", "file://{}/a.bin"]
)
def test_no_uri_reaches_the_network(cube, refusal, uri):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        assert "never reads from the network" in refusal(cube(uri.format(address)), MODEL)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_texture_outside_the_root_is_a_warning(gltf, load, tmp_path):
    (tmp_path / "a.png").write_bytes(image_bytes())
    material = gltf.material(texture=gltf.texture("../../a.png"))
    gltf.show(gltf.primitive(TRIANGLE, TEXCOORD_0=[0, 0], material=material))
    model = load(gltf, MODEL)
    assert model.parts[0].primitive.material.texture is None
    assert "--root" in model.warnings[0]
    assert load(gltf, MODEL, root=tmp_path).parts[0].primitive.material.texture
