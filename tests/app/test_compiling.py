"""What a command shows while it waits for the kernels."""

import re

import pytest

from app.output import compiling
from meshcore import kernels


@pytest.fixture
def _uncached(monkeypatch):
    """Stands in for a compile, which takes seconds, by showing whichever notice is set."""

    def compile_kernels():
        notice = kernels.on_compile(None)
        kernels.on_compile(notice)
        with notice("posing"):
            pass

    monkeypatch.setattr(compiling, "compile_kernels", compile_kernels)


@pytest.mark.usefixtures("_uncached")
def test_a_compile_is_announced_and_timed_on_standard_error(capsys):
    before = kernels.on_compile(None)
    kernels.on_compile(before)
    compiling.prepare_kernels()
    out, err = capsys.readouterr()
    assert out == ""
    assert re.fullmatch(r"Compiling the kernels for posing.*\.\.\. \d+\.\d s\n", err)
    assert kernels.on_compile(before) is before


def test_kernels_that_are_ready_print_nothing(capsys):
    kernels.compile_kernels()
    capsys.readouterr()
    compiling.prepare_kernels()
    assert capsys.readouterr() == ("", "")
