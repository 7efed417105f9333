"""Keeps text from files, odd encodings and closed pipes from harming the terminal or us."""

import io
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

# Control codes, line separators, the marks that reorder text, and the lone surrogates that stand
# for undecodable bytes in a file name.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""`text` on one line, with whatever a terminal would act on spelled out, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def short_names(files: Iterable[str]) -> dict[str, str]:
    """For each path, as few of its last components as tell it from the others."""
    parts = {file: Path(file).parts for file in files}
    names: dict[str, str] = {}
    for length in range(1, max(map(len, parts.values()), default=0) + 1):
        uses = Counter(each[-length:] for each in parts.values())
        for file, each in parts.items():
            if uses[each[-length:]] == 1:
                names.setdefault(file, str(Path(*each[-length:])))
    return {file: names.get(file, file) for file in parts}


def prepare_streams() -> None:
    """Make the standard streams escape what they cannot encode, and exist even if closed."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115 (lives with the process)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def discard_stdout() -> None:
    """After a closed pipe, give the interpreter's last flush somewhere to go."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
