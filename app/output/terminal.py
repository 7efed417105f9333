"""Keeps text from files, odd encodings and closed pipes from harming the terminal or us."""

import io
import os
import re
import sys

# Control codes, line separators, the marks that reorder text, and the lone surrogates that stand
# for undecodable bytes in a file name.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""`text` on one line, with whatever a terminal would act on spelled out, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def tolerate_any_encoding() -> None:
    """Make the standard streams escape what they cannot encode, where they would raise."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def discard_stdout() -> None:
    """After a closed pipe, give the interpreter's last flush somewhere to go."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
