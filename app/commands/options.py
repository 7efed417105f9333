"""The options, messages and exit statuses that commands share. It imports nothing heavy."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from app.errors import UsageError
from app.output.files import check_writable
from app.output.terminal import printable


def add_paths(parser: argparse.ArgumentParser, default: str = "the bundled model") -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=_not_empty,
        metavar="PATH",
        help=f"model files, folders and globs (default: {default})",
    )


def add_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root",
        type=_folder,
        metavar="FOLDER",
        help="where a model's own files may be read from (default: the parent of its folder)",
    )


def add_clips(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clips",
        nargs="+",
        action="extend",
        default=[],
        type=_not_empty,
        metavar="PATH",
        help="files, folders and globs with more clips, matched to the model by node name",
    )


def count_models(paths: Sequence[str | Path]) -> int:
    """How many files `paths` name. Says so if their folders hold models that cannot be read."""
    from meshcore.audit.jobs.paths import model_files

    passed_over = Counter[str]()
    count = sum(1 for _ in model_files(paths, passed_over))
    if passed_over:
        kinds = ", ".join(f"{number:,} {suffix}" for suffix, number in passed_over.most_common())
        print(f"cullproof: not checked: {kinds}. Export them as glTF first", file=sys.stderr)
    return count


def check_status(*, is_incomplete: bool, vanishes: bool) -> int:
    """A check that skipped a file has not passed, whatever it found in the others."""
    return 2 if is_incomplete else int(vanishes)


def add_picture_options(parser: argparse.ArgumentParser, still: str, recording: str) -> None:
    parser.add_argument(
        "--screenshot", type=Path, metavar="FILE.png", help=f"write {still}, with no window"
    )
    parser.add_argument(
        "--record",
        type=Path,
        metavar="FILE.webp",
        help=f"write {recording} as WebP or GIF, with no window",
    )


def check_picture_paths(args: argparse.Namespace) -> None:
    """Refuse a bad path before anything is loaded, drawn or written."""
    from app.output.pictures import check_recording_path, check_still_path

    if args.screenshot:
        check_still_path(args.screenshot)
    if args.record:
        check_recording_path(args.record)


def stand_in_path(name: str) -> Path:
    """Where to put the picture that replaces a window: here, or else in a temporary folder."""
    try:
        path = Path(name).absolute()
        check_writable(path)
    except (UsageError, OSError):
        return Path(tempfile.mkdtemp(prefix="cullproof-")) / name
    return path


def announce_stand_in(path: Path, contents: str) -> None:
    print(f"There is no display to open a window on, so this picture shows {contents}:")
    print(printable(str(path)))


def _folder(text: str) -> Path:
    if not os.path.isdir(text):  # noqa: PTH112 (pathlib raises on long names)
        raise argparse.ArgumentTypeError(f"there is no folder {text!r}")
    return Path(text)


def _not_empty(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("a path is empty")
    return text
