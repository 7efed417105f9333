"""Timing the same work with NumPy's kernels and with Numba's, in one race."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

from benchmarks.results import Row
from benchmarks.timing import Contender, timed
from meshcore import kernels
from meshcore.kernels.forms import Form

#: Read before the runner makes NumPy the default, which keeps the other rows free of Numba.
IS_NUMBA_WANTED = kernels.active_form() == "numba"


@cache
def available_forms() -> tuple[Form, ...]:
    with kernels.using("numba" if IS_NUMBA_WANTED else "numpy"):
        if kernels.compile_kernels() == "numba":
            return "numpy", "numba"
    print("  skipped Numba: it needs the `fast` extra, turned on", file=sys.stderr)
    return ("numpy",)


def in_each_form(work: Callable[[int], object]) -> list[Contender]:
    return [kernels.using(form)(timed(work)) for form in available_forms()]


def form_rows(
    work: str,
    ours: list[float],
    rival: str,
    theirs: float,
    kind: Literal["speed-up", "cost"],
    **targets: float,
) -> Iterator[Row]:
    """A row for each of the times of `in_each_form`. `targets` are by the form's name."""
    for form, seconds in zip(available_forms(), ours, strict=True):
        yield Row(work, seconds, rival, theirs, kind, targets.get(form), form=form)
