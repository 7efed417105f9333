"""Commands that a user can paste into their own shell."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Literal

Shell = Literal["posix", "powershell", "cmd"]

_POWERSHELL_QUOTES = "['\u2018-\u201b]"  # It takes curly quotes for straight ones.


@cache
def user_shell() -> Shell:
    """The shell that the user types in. Here sh, bash, zsh and fish all count as "posix"."""
    name = os.environ.get("SHELL", "")
    if sys.platform == "win32":
        import shellingham

        # Windows has no variable that names the shell, so look at the parent processes.
        name = name or "cmd"
        with suppress(OSError):
            name = shellingham.detect_shell()[0]
    name = re.split(r"[\\/]", name.lower())[-1].removesuffix(".exe")
    return "powershell" if name in ("pwsh", "powershell") else "cmd" if name == "cmd" else "posix"


def command_line(words: Iterable[str], shell: Shell | None = None) -> str:
    quoted = {"posix": _for_posix, "powershell": _for_powershell, "cmd": _for_cmd}
    return " ".join(map(quoted[shell or user_shell()], words))


def _for_posix(word: str) -> str:
    """Fish reads a backslash within single quotes, so backslashes go outside them, as quotes do."""
    if re.fullmatch(r"[\w@+:,./-][\w@%+=:,./-]*", word):
        return word
    pieces = re.findall(r"['\\]|[^'\\]+", word) or [""]
    return "".join(f"\\{piece}" if piece in ("'", "\\") else f"'{piece}'" for piece in pieces)


def _for_powershell(word: str) -> str:
    """A bare word that starts with a digit may be read as a number, as 1kb is."""
    if re.fullmatch(r"--[a-z-]+|[\d.:]+|(?!\d)[\w./\\][\w:./\\-]*", word):
        return word
    return "'" + re.sub(_POWERSHELL_QUOTES, r"\g<0>\g<0>", word) + "'"


def _for_cmd(word: str) -> str:
    """Quoted for the program's C runtime. cmd expands %NAME% even in quotes, so % goes outside."""
    if re.fullmatch(r"[\w@+:./\\-]+", word):
        return word
    # A doubled quote keeps cmd within quotes too, which an escaped one would not.
    pieces = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", piece) for piece in word.split("%"))
    return "^%".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
