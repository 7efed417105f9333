"""Wrapped paragraphs and unwrapped code in a terminal. Names from files stay text."""

import textwrap

from rich.text import Text

from app.output.console import PlainConsole
from app.output.terminal import printable

_WIDEST = 100


class Prose:
    def __init__(self) -> None:
        self._console = PlainConsole()
        #: A log has no width of its own.
        self.width = min(self._console.width, _WIDEST) if self._console.is_terminal else _WIDEST

    def gap(self) -> None:
        self._console.print()

    def line(self, *pieces: tuple[str, str], indent: int = 0) -> None:
        """(text, style) pieces on one line, however long, so that it can be searched or pasted."""
        text = Text.assemble(" " * indent, *((printable(words), style) for words, style in pieces))
        self._console.print(text, soft_wrap=True)

    def paragraph(self, words: str, style: str = "", indent: int = 0, bullet: str = "") -> None:
        """Wrapped between words, so that a long path stays whole."""
        width = max(self.width - indent, 20)
        for line in textwrap.wrap(
            printable(words), width, break_long_words=False, break_on_hyphens=False
        ):
            self.line((bullet.rjust(indent), ""), (line, style))
            bullet = ""

    def code(self, code: str, indent: int) -> None:
        for line in code.splitlines():
            self.line((line, "cyan"), indent=indent)
