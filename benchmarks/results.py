"""One line of the results table."""

from dataclasses import dataclass
from typing import Literal

from meshcore.kernels.forms import Form


class Unavailable(Exception):
    """A benchmark cannot run here. The message says what it needs."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    #: What it is compared with, and that thing's figure, in the same unit.
    rival: str
    theirs: float
    #: "speed-up" is theirs over ours, and `target` a floor; "cost" the reverse, and a ceiling.
    kind: Literal["speed-up", "cost"]
    target: float | None = None
    unit: Literal["s", "B", "x"] = "s"
    #: The kernels that it ran with. Rows that differ only in this share a line of the table.
    form: Form = "numpy"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.kind == "speed-up" else self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        if self.target is None:
            return True
        return self.ratio >= self.target if self.kind == "speed-up" else self.ratio <= self.target


def require_same_work(what: str, ours: float, theirs: float, tolerance: float) -> None:
    """A ratio means nothing unless both sides got the same answer."""
    if abs(ours - theirs) > tolerance * ours:
        raise RuntimeError(f"{what} differ: {ours} here, {theirs} on the other side")
