"""Choosing a form, and what a program sees when Numba is off, missing, broken or compiling."""

import os
import subprocess
import sys

import pytest

from app.sample import sample_model_path
from meshcore import kernels

needs_numba = pytest.mark.skipif(
    kernels.active_form() != "numba", reason="Numba is not installed, or is turned off"
)

MESH = """
from meshcore import DynamicMesh
print(DynamicMesh([[0, 0, 0], [1, 0, 0], [0, 2, 0]], [0, 1, 2]).active.bounds.max.tolist())
"""
EVERYTHING = f"{MESH}\nfrom meshcore import kernels\nprint(kernels.compile_kernels())"
ON_NUMPY = "[1.0, 2.0, 0.0]\nnumpy\n"
IS_IMPORTED = "\nimport sys; print('numba' in sys.modules)"


def run(code, *arguments, status=0, **variables):
    environment = {**os.environ, "CULLPROOF_KERNELS": "", "PYTHONWARNINGS": "always", **variables}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


@pytest.fixture
def broken_numba(tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs an older NumPy')")
    return {"PYTHONPATH": str(tmp_path)}


@pytest.mark.parametrize(
    ("code", "variables"),
    [
        (EVERYTHING, {"CULLPROOF_KERNELS": "numpy"}),
        (f"import meshcore.kernels as k; k.use_numpy()\n{EVERYTHING}", {}),
    ],
    ids=["the variable", "the call"],
)
def test_choosing_numpy_never_imports_numba(code, variables):
    result = run(code + IS_IMPORTED, **variables)
    assert (result.stdout, result.stderr) == (f"{ON_NUMPY}False\n", "")


def test_without_numba_there_is_no_warning():
    result = run(f"import sys; sys.modules['numba'] = None\n{EVERYTHING}")
    assert (result.stdout, result.stderr) == (ON_NUMPY, "")


def test_a_broken_numba_gives_one_warning_that_names_the_cause(broken_numba):
    result = run(EVERYTHING, **broken_numba)
    assert result.stdout == ON_NUMPY
    assert result.stderr.count("RuntimeWarning") == 1
    assert "ImportError: Numba needs an older NumPy" in result.stderr


@needs_numba
def test_a_cache_that_cannot_be_written_gives_one_warning():
    read_only_disk = """
import tempfile
def refuse(*_, **__):
    raise OSError(30, "Read-only file system")
tempfile.TemporaryFile = refuse
"""
    result = run(read_only_disk + EVERYTHING)
    assert result.stdout == ON_NUMPY
    assert result.stderr.count("RuntimeWarning") == 1
    assert "NUMBA_CACHE_DIR" in result.stderr


def test_a_misspelt_variable_is_reported():
    result = run("import meshcore.kernels as k; k.active_form()", CULLPROOF_KERNELS="nunpy")
    assert 'must be "numpy" or "numba"; ignoring \'nunpy\'' in result.stderr


@needs_numba
@pytest.mark.slow
def test_compiling_is_announced_once_and_a_damaged_cache_is_survived(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert run(MESH, **cache).stderr.count("compiling the kernels for mesh updates") == 1
    assert run(MESH, **cache).stderr == ""
    for index in tmp_path.rglob("*.nbi"):
        index.write_bytes(b"damaged")
    result = run(EVERYTHING, **cache)
    assert (result.stdout, result.stderr.count("RuntimeWarning")) == (ON_NUMPY, 1)


@needs_numba
@pytest.mark.slow
def test_the_compile_command_shows_its_progress_through_the_hook(tmp_path):
    command, cache = (
        "from app.cli import main; main(['compile'])",
        {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    first = run(command, **cache)
    assert (first.stdout.count("Compiling the kernels for"), first.stderr) == (5, "")
    assert run(command, **cache).stdout == "The kernels are compiled already.\n"


def test_the_compile_command_says_why_it_compiled_nothing(broken_numba):
    command = "import sys; from app.cli import main; sys.exit(main(['compile']))"
    assert "turns Numba off" in run(command, CULLPROOF_KERNELS="numpy").stdout
    assert "cullproof[fast]" in run(f"import sys; sys.modules['numba'] = None\n{command}").stdout
    assert "Numba needs an older NumPy" in run(command, status=2, **broken_numba).stderr


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize(
    "arguments", [["--help"], ["audit", sample_model_path(), "--json"], ["demo", "--json"]], ids=len
)
def test_help_audit_and_the_quad_demo_never_import_numba(arguments):
    code = f"import sys; from app.cli import main; main(sys.argv[1:]){IS_IMPORTED}"
    assert run(code, *arguments).stdout.endswith("\nFalse\n")


def test_loading_and_auditing_from_python_never_import_numba():
    code = """
import sys, meshcore.audit
meshcore.load_model(sys.argv[1])
assert meshcore.audit.audit_file(sys.argv[1]).findings
"""
    assert run(code + IS_IMPORTED, sample_model_path()).stdout == "False\n"


def test_using_lasts_for_one_block():
    before = kernels.active_form()
    with kernels.using("numpy"):
        assert kernels.active_form() == "numpy"
    assert kernels.active_form() == before
    with pytest.raises(ValueError, match="not 'cuda'"), kernels.using("cuda"):
        pass
