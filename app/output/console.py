"""The rich console that reports print to."""

from rich.console import Console


class PlainConsole(Console):
    """Reads no markup, so that names from files stay text."""

    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        """Left to itself, rich exits with status 1, which here means that something vanishes."""
        raise BrokenPipeError
