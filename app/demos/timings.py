"""The time that a demo's frames take, steadied for reading."""

from collections import deque
from collections.abc import Mapping
from statistics import median

from app.ui import widgets
from renderer import FrameStats

_STAGES = {"bounds": "Pose, bound", "cull": "Cull", "draw": "Draw"}
_FRAMES = 9


class Timings:
    def __init__(self) -> None:
        self._frames: deque[Mapping[str, float]] = deque(maxlen=_FRAMES)

    def add(self, stats: FrameStats, early_seconds: float = 0.0) -> None:
        """`early_seconds` went on posing and bounding before the draw, which was spared them."""
        self._frames.append(stats.seconds | {"bounds": stats.seconds["bounds"] + early_seconds})

    def medians(self) -> dict[str, float]:
        """Seconds in each stage, over the last few frames."""
        return {stage: median(frame[stage] for frame in self._frames) for stage in _STAGES}

    def rows(self) -> None:
        widgets.section("CPU time in a frame")
        for stage, seconds in self.medians().items():
            widgets.row(_STAGES[stage], f"{seconds * 1000:.1f} ms")
