"""Timing rivals in turns, so that whatever else the machine is doing slows them alike."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from time import perf_counter
from typing import TypeVar

from benchmarks.results import Row, Unavailable
from meshcore import kernels
from renderer import Renderer

#: Does the work for each of some frame numbers, and returns the seconds that each took.
Contender = Callable[[range], list[float]]

_Argument = TypeVar("_Argument")
_Answer = TypeVar("_Answer")


def timed(work: Callable[[int], object]) -> Contender:
    def contender(steps: range) -> list[float]:
        seconds = []
        for step in steps:
            start = perf_counter()
            work(step)
            seconds.append(perf_counter() - start)
        return seconds

    return contender


def interleaved(*contenders: Contender, turns: int = 12, steps: int = 30) -> list[float]:
    """Each contender's median seconds a step. A first turn warms up, and is not counted."""
    samples: list[list[float]] = [[] for _ in contenders]
    for turn in range(turns + 1):
        for contender, own in zip(contenders, samples, strict=True):
            seconds = contender(range(turn * steps, (turn + 1) * steps))
            own += seconds if turn else []
    return [median(own) for own in samples]


def in_child_process(function: Callable[[_Argument], _Answer], argument: _Argument) -> _Answer:
    """A function passed here must be a module's own, so that the child can import it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(function, argument).result()


def without_rasterising(benchmark: Callable[[], Iterator[Row]]) -> list[Row]:
    """Runs it in a process whose Mesa accepts draws and skips them, to time submitting them."""
    return in_child_process(_rows_without_rasterising, benchmark)


def _rows_without_rasterising(benchmark: Callable[[], Iterator[Row]]) -> list[Row]:
    # With its driver thread, Mesa 22 crashes in this mode on writing to a buffer that was copied.
    os.environ.update(GALLIUM_NOOP="true", GALLIUM_THREAD="0")
    kernels.use_numpy()
    with Renderer.headless() as gl:
        if gl.ctx.info["GL_RENDERER"] != "NOOP":
            raise Unavailable("this driver ignores GALLIUM_NOOP, which is Mesa's")
    return list(benchmark())
