"""What an audit says about one file. Lengths are in model space, which glTF puts in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from meshcore.parts.part import FileFault

Point = tuple[float, ...]


@dataclass(frozen=True)
class Fix:
    """Bounds proven for the rest pose and for every clip played alone, but not for blends."""

    #: Where the values or the code go.
    instructions: str
    code: str
    #: The numbers in `code`, in the engine's space, axes and units. None if culling is turned off.
    values: Mapping[str, Point | float | None]


@dataclass(frozen=True)
class Escape:
    """How far one mesh leaves its bounds in one clip, or with no clip, in the rest pose."""

    clip: int | None
    clip_name: str | None
    #: The worst moment found, in seconds, and the distance measured at that moment.
    time: float
    overshoot: float
    #: (time, overshoot) from the start of the clip to its end, for plotting.
    curve: tuple[tuple[float, float], ...] = field(repr=False)


@dataclass(frozen=True)
class Outline:
    """An engine's bounds at one moment: a box's eight corners, or a sphere's centre and radius."""

    points: tuple[Point, ...]
    radius: float = 0.0


@dataclass(frozen=True)
class Finding:
    """One primitive on one node that leaves the bounds one engine gives it."""

    engine: str
    node: int
    mesh: int
    primitive: int
    name: str
    #: Every clip in which it passes the threshold, worst first.
    escapes: tuple[Escape, ...]
    #: The worst overshoot, as a share of the model's rest diagonal.
    share: float
    #: The engine's bounds at the worst moment.
    outline: Outline = field(repr=False)
    fix: Fix

    @property
    def worst(self) -> Escape:
        return self.escapes[0]


@dataclass(frozen=True)
class FileReport:
    file: str
    #: Why the file could not be audited, starting with its name. If set, the rest is empty.
    error: str | None = None
    #: Worst first. An engine that was asked about and has none is safe.
    findings: tuple[Finding, ...] = ()
    faults: tuple[FileFault, ...] = ()
    warnings: tuple[str, ...] = ()
    rest_diagonal: float = 0.0
    part_count: int = 0
    clip_names: tuple[str, ...] = ()
