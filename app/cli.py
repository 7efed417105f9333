"""The `cullproof` command: picks a subcommand, and turns failures into exit statuses."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from app.errors import UsageError
from app.output.terminal import discard_stdout, prepare_streams, printable
from app.signals import Terminated, terminating_cleanly

COMMANDS = {
    "demo": "watch a mesh vanish under stale bounds, and stay under correct ones",
    "view": "open a model, play its clips and inspect its bounds",
    "verify": "check, pixel by pixel, that culling loses nothing",
    "audit": "find the assets that will vanish in your engine",
    "doctor": "describe this machine's OpenGL, and check in pixels that culling works on it",
    "compile": "compile the optional Numba kernels now, so that no first frame waits",
    "plugin": "write out the plug-in that ends the bug in three.js, Babylon.js or Godot",
}

_BAD_INPUT = 2
# What a shell reports for a process that SIGINT, SIGPIPE or SIGTERM ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_TERMINATED = 143


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        with terminating_cleanly():
            status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()  # A closed pipe must show here, not while the interpreter exits.
    except Terminated:
        return _TERMINATED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        discard_stdout()
        return _PIPE_CLOSED
    except Exception as error:
        if not _is_expected(error):
            raise
        print(f"cullproof: {printable(_describe(error))}", file=sys.stderr)
        return _BAD_INPUT
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _PrintVersion(argparse.Action):
    """Looks the version up only when asked, since reading package metadata is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"cullproof {version('cullproof')}")
        parser.exit()


def _dispatch(argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="cullproof",
        description="Never cull a visible object, and learn why the rest were culled.",
        epilog="Exit status: 0 fine, 1 something vanishes, 2 bad usage or unreadable input.",
    )
    parser.add_argument(
        "--version", action=_PrintVersion, nargs=0, help="show the version and exit"
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = next((word for word in argv if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        subparser = subparsers.add_parser(name, help=summary, description=description)
        if name == chosen:
            command = importlib.import_module(f"app.commands.{name}")
            command.add_arguments(subparser)

    if not argv:
        parser.print_help(sys.stderr)
        return _BAD_INPUT
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    return int(command.run(args))


def _is_expected(error: Exception) -> bool:
    """Whether the input or the machine is at fault. Anything else is a bug of ours."""
    if isinstance(error, UsageError | OSError):
        return True
    # Imported late, because they bring numpy and OpenGL with them.
    from meshcore.errors import ModelError
    from renderer.gpu.context import OpenGLUnavailableError

    return isinstance(error, ModelError | OpenGLUnavailableError)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
