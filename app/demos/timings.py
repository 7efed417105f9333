"""The time that a demo's frames take, steadied for reading."""

from collections import deque
from collections.abc import Mapping
from itertools import pairwise
from statistics import median
from time import perf_counter

from app.ui import widgets
from renderer import FrameStats

_STAGES = {"bounds": "Pose, bound", "cull": "Cull", "draw": "Draw"}
_FRAMES = 9


class Timings:
    def __init__(self) -> None:
        self._frames: deque[Mapping[str, float]] = deque(maxlen=_FRAMES)
        self._instants: deque[float] = deque(maxlen=_FRAMES + 1)

    def add(self, stats: FrameStats, early_seconds: float = 0.0) -> None:
        """`early_seconds` went on posing and bounding before the draw, which was spared them."""
        self._frames.append(stats.seconds | {"bounds": stats.seconds["bounds"] + early_seconds})
        self._instants.append(perf_counter())

    def medians(self) -> dict[str, float]:
        """Seconds in each stage, over the last few frames."""
        return {stage: median(frame[stage] for frame in self._frames) for stage in _STAGES}

    def rows(self) -> None:
        widgets.section("Time in a frame")
        for stage, seconds in self.medians().items():
            widgets.row(_STAGES[stage], f"{seconds * 1000:.1f} ms")
        # The stages end when the work is handed to OpenGL. This includes waiting for it.
        if intervals := [later - earlier for earlier, later in pairwise(self._instants)]:
            whole = median(intervals)
            widgets.row("Whole frame", f"{whole * 1000:.1f} ms, {1 / whole:.0f} a second")
