"""Timing rivals in turns, so that whatever else the machine is doing slows them alike."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

#: Does the work for each of some frame numbers, and returns the seconds that each took.
Contender = Callable[[range], list[float]]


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
