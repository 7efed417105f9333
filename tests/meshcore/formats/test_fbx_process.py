"""Whatever befalls ufbx in its child process is a ModelError that names the file."""

import sys

import numpy as np
import pytest

from benchmarks.fbx_files import Fbx
from meshcore import ModelError
from meshcore.formats import limits, readable_suffixes
from meshcore.formats.fbx.framing import whole_file
from tests.meshcore.formats.samples import rich_fbx

FOOTER_SIZE = 160


@pytest.fixture
def stand_in_for_ufbx(tmp_path, monkeypatch):
    def install(code):
        (tmp_path / "site" / "ufbx").mkdir(parents=True)
        (tmp_path / "site" / "ufbx" / "__init__.py").write_text(code)
        monkeypatch.delitem(sys.modules, "ufbx", raising=False)
        monkeypatch.syspath_prepend(tmp_path / "site")

    return install


@pytest.mark.parametrize(
    "code", ["import os; os.abort()", "import os; os._exit(3)", "import os; os._exit(0)"]
)
def test_a_crash(refusal, stand_in_for_ufbx, code):
    stand_in_for_ufbx(code)
    assert refusal(rich_fbx().to_binary()).startswith("the FBX reader crashed")


def test_a_hang(refusal, stand_in_for_ufbx, monkeypatch):
    stand_in_for_ufbx("import time; time.sleep(60)")
    monkeypatch.setattr(limits, "FBX_FREE_SECONDS", 0.3)
    assert refusal(rich_fbx().to_binary()).startswith("the FBX reader was stopped")


def test_a_broken_installation_counts_as_a_missing_extra(refusal, stand_in_for_ufbx):
    stand_in_for_ufbx("raise ImportError('DLL load failed')")
    assert "optional extra `formats`" in refusal(rich_fbx().to_binary())
    assert ".fbx" not in readable_suffixes()


def test_a_small_file_cannot_decode_to_a_huge_one(refusal, monkeypatch):
    monkeypatch.setattr(limits, "FREE_DECODED_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "DECODED_PER_FILE_BYTE", 1)
    fbx = Fbx()
    fbx.mesh([fbx.node("a")], np.zeros((1 << 18, 3)), [range(3)])
    assert refusal(fbx.to_binary()).startswith("what it decodes to is over the limit")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit beforehand")
def test_the_child_cannot_take_gigabytes(refusal, stand_in_for_ufbx):
    stand_in_for_ufbx("import mmap; mmap.mmap(-1, 2 << 30); raise SystemExit")
    assert "Cannot allocate memory" in refusal(rich_fbx().to_binary())


def test_instances_count_against_the_limits(refusal, monkeypatch):
    monkeypatch.setattr(limits, "POSED_VERTICES", limits.Limit("vertices", 8))
    fbx = Fbx()
    fbx.mesh([fbx.node(name) for name in "abc"], np.eye(3), [range(3)])
    assert "9 vertices is over the limit" in refusal(fbx.to_binary())


@pytest.mark.parametrize("spell", [Fbx.to_ascii, Fbx.to_binary, lambda fbx: fbx.to_binary(7500)])
def test_truncation_at_every_length(refusal, spell):
    data = spell(rich_fbx())
    for length in range(len(b"Kaydara FBX Binary"), len(data)):
        # A binary file that stops just before its footer is one that a writer left without.
        if length != len(data) - FOOTER_SIZE:
            with pytest.raises(ModelError, match="truncated"):
                whole_file(data[:length], None)
    for length in (*range(30), len(data) // 2, len(data) - 1):
        refusal(data[:length], "a.fbx")


def test_a_file_with_nothing_in_it(refusal):
    assert refusal(Fbx().to_binary()) == "there are no nodes in this FBX file"
