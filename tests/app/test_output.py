import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from app.errors import UsageError
from app.output.files import check_writable, whole_file
from app.output.json_document import print_json
from app.output.pictures import check_recording_path, check_still_path, save_recording, save_still
from app.output.terminal import printable


def write_then_raise(path, error):
    with whole_file(path) as stream:
        stream.write(b"half")
        raise error


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "out.bin"
    with whole_file(path) as stream:
        stream.write(b"new")
        assert not path.exists()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Disk full"), UsageError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, fault, raised):
    path = tmp_path / "out.bin"
    path.write_bytes(b"old")
    with pytest.raises(raised):
        write_then_raise(path, fault)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_writing_goes_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with whole_file(tmp_path / "link") as stream:
        stream.write(b"new")
    assert (tmp_path / "real").read_bytes() == b"new"


def test_checking_a_good_path_leaves_nothing(tmp_path):
    check_writable(tmp_path / "out.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("check", "name", "reason"),
    [
        (check_writable, "missing/out.png", "there is no folder"),
        (check_writable, ".", "it is a folder"),
        (check_still_path, "out.jpg", r"\.png"),
        (check_recording_path, "out.mp4", r"\.webp or \.gif"),
    ],
)
def test_a_bad_path_is_refused_by_name(tmp_path, check, name, reason):
    with pytest.raises(UsageError, match=reason) as refusal:
        check(tmp_path / name)
    assert str(tmp_path / name) in str(refusal.value)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs folder permissions")
def test_a_read_only_folder_is_refused(tmp_path):
    tmp_path.chmod(0o500)
    with pytest.raises(UsageError, match=r"out\.png: Permission denied"):
        check_writable(tmp_path / "out.png")


def test_a_still_is_a_lossless_png(tmp_path):
    save_still(tmp_path / "a.PNG", Image.new("RGB", (3, 2), (1, 2, 3)))
    with Image.open(tmp_path / "a.PNG") as still:
        assert (still.format, still.getpixel((2, 1))) == ("PNG", (1, 2, 3))


@pytest.mark.parametrize("name", ["a.webp", "a.gif"])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_recording_takes_exactly_the_frames_it_needs(tmp_path, name, count):
    frames = (Image.new("RGB", (16, 16), (shade * 40, 0, 0)) for shade in range(6))
    save_recording(tmp_path / name, frames, count)
    assert len(list(frames)) == 6 - count
    with Image.open(tmp_path / name) as recording:
        assert recording.n_frames == count


@pytest.mark.parametrize("name", ["a.webp", "a.gif"])
def test_an_interrupted_recording_leaves_nothing(tmp_path, name):
    def frames():
        yield from [Image.new("RGB", (16, 16))] * 3
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_recording(tmp_path / name, frames(), 10)
    assert not list(tmp_path.iterdir())


def test_json_is_strict_ascii_with_a_schema(capsys):
    box = {"min": np.array([np.inf, 1.5], "f4"), "max": (float("nan"), np.int64(2))}
    print_json({"box": box, "drawn": np.True_, "file": Path("狐.glb")})
    printed = capsys.readouterr().out
    assert printed.isascii()
    assert json.loads(printed) == {
        "schema": 1,
        "box": {"min": [None, 1.5], "max": [None, 2]},
        "drawn": True,
        "file": "狐.glb",
    }


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2Ja\nb", r"\x1b[2Ja\nb"),
        ("a\u202eb\x9b\udcff", r"a\u202eb\x9b\udcff"),
        ("C:\\狐 é.glb", "C:\\狐 é.glb"),
    ],
)
def test_only_control_characters_are_spelled_out(text, shown):
    assert printable(text) == shown
