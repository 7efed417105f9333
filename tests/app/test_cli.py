import os
import signal
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from app.cli import COMMANDS, main
from app.errors import UsageError
from app.output.files import whole_file
from app.signals import import_uninterrupted
from meshcore.errors import ModelError
from renderer.gpu.context import OpenGLUnavailableError


@pytest.fixture
def view_runs(monkeypatch):
    """Stand a function in for the `view` command."""

    def install(run):
        command = SimpleNamespace(add_arguments=lambda parser: parser.add_argument("file"), run=run)
        monkeypatch.setitem(sys.modules, "app.commands.view", command)

    return install


def raising(error):
    def run(args):
        raise error

    return run


def view_in_a_process(expression, **options):
    script = (
        "import sys, types; from app.cli import main\n"
        "sys.modules['app.commands.view'] = types.SimpleNamespace("
        f"add_arguments=id, run=lambda args: {expression} or 0)\n"
        "sys.exit(main(['view']))"
    )
    return subprocess.run([sys.executable, "-c", script], stderr=subprocess.PIPE, **options)


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"cullproof {version('cullproof')}\n"


def test_help_lists_every_command_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "app", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert not any(name in done.stderr for name in ("numpy", "moderngl", "glfw", "app.commands"))


@pytest.mark.parametrize("argv", [[], ["paint"], ["--loud"], ["view"], ["view", "a", "\x1b[2J"]])
def test_bad_usage_exits_2(view_runs, capsys, argv):
    view_runs(lambda args: 0)
    assert main(argv) == 2
    out, err = capsys.readouterr()
    assert not out
    assert err.startswith("usage: cullproof")
    assert "\x1b[2J" not in err


def test_a_command_gets_its_arguments_and_sets_the_status(view_runs):
    view_runs(lambda args: int(args.file == "demo"))
    assert main(["view", "demo"]) == 1


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (UsageError("no clip\n\x1b[31m"), r"no clip\n\x1b[31m"),
        (FileNotFoundError(2, "No such file", "a.glb"), "a.glb: No such file"),
        (ModelError("a.glb: cut short"), "a.glb: cut short"),
        (OpenGLUnavailableError("Install Mesa"), "Install Mesa"),
    ],
)
def test_an_expected_failure_is_one_line_and_exit_2(view_runs, capsys, error, message):
    view_runs(raising(error))
    assert main(["view", "a.glb"]) == 2
    assert capsys.readouterr() == ("", f"cullproof: {message}\n")


def test_a_bug_keeps_its_traceback(view_runs):
    view_runs(raising(ValueError("ours")))
    with pytest.raises(ValueError, match="ours"):
        main(["view", "a.glb"])


def test_ctrl_c_is_quiet(view_runs, capsys):
    view_runs(raising(KeyboardInterrupt()))
    assert main(["view", "a.glb"]) == 130
    assert capsys.readouterr() == ("", "")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
@pytest.mark.parametrize("length", [10, 1_000_000])
def test_a_closed_pipe_is_quiet(length):
    reader, writer = os.pipe()
    os.close(reader)
    done = view_in_a_process(f"print('x' * {length})", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_ascii_terminal_gets_escapes():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = view_in_a_process("print(chr(0x72D0))", stdout=subprocess.PIPE, env=env)
    assert (done.returncode, done.stdout.strip()) == (0, rb"\u72d0")


def test_sigterm_leaves_no_draft_behind(view_runs, tmp_path):
    def run(args):
        with whole_file(tmp_path / "out.png"):
            signal.raise_signal(signal.SIGTERM)

    view_runs(run)
    assert main(["view", "file"]) == 143
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_waits_for_a_fragile_import_to_finish(tmp_path, monkeypatch):
    (tmp_path / "fragile.py").write_text("import signal\nsignal.raise_signal(2)\nis_whole = True")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        import_uninterrupted("fragile")
    assert sys.modules.pop("fragile").is_whole


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX descriptors")
@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_stream_that_is_closed_from_the_start_is_no_failure(descriptor):
    expression = "sys.stdout.write('') + sys.stderr.write('')"
    assert view_in_a_process(expression, preexec_fn=lambda: os.close(descriptor)).returncode == 0
