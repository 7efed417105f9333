"""Timing the same work with NumPy's kernels and with Numba's, in one race."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

from benchmarks.results import Row
from benchmarks.timing import Contender, timed
from meshcore import kernels
from meshcore.kernels.forms import Form


@cache
def available_forms() -> tuple[Form, ...]:
    """The first call also makes NumPy the default, so that other rows never depend on Numba."""
    has_numba = kernels.compile_kernels() == "numba"
    kernels.use_numpy()
    if not has_numba:
        print("Skipped Numba: it needs the `fast` extra, turned on", file=sys.stderr)
    return ("numpy", "numba") if has_numba else ("numpy",)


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
