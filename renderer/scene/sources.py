"""Where an object's bounds come from. Each object has exactly one source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from meshcore.arrays import finite_number
from meshcore.bounds.bodies import Body

if TYPE_CHECKING:
    from renderer.scene.handles import Crowd, Thing


class BoundsSource:
    """`str()` of a source is its name in explanations."""

    @property
    def is_safe(self) -> bool:
        """Whether the bounds always hold the geometry. An unsafe source can make it vanish."""
        return False


@dataclass(frozen=True)
class Live(BoundsSource):
    """The current vertices of a mesh, or the per-joint boxes of a model's current pose."""

    @property
    def is_safe(self) -> bool:
        return True

    def __str__(self) -> str:
        return "live bounds"


@dataclass(frozen=True)
class WholeClip(BoundsSource):
    """A box proven for all of the clip being played, so a model out of view is never posed.

    A blended or hand-set pose uses live bounds instead.
    """

    @property
    def is_safe(self) -> bool:
        return True

    def __str__(self) -> str:
        return "whole-clip bounds"


@dataclass(frozen=True)
class Fixed(BoundsSource):
    """UNSAFE: the box of a model's rest pose, or of the vertices that a mesh was made with.

    With `follow_root` the box moves with the root joint, but does not turn with it.
    """

    follow_root: bool = False

    def __str__(self) -> str:
        return "fixed bounds that follow the root" if self.follow_root else "fixed bounds"


@dataclass(frozen=True)
class Bodies(BoundsSource):
    """UNSAFE: the box around spheres, capsules and boxes on a model's joints.

    Without `bodies`, they are fitted to the skin. `count_all` overrides each body's `in_bounds`.
    Each counts as at least `min_size` metres across. If none counts, the fixed box is used.
    """

    bodies: Sequence[Body] | None = None
    count_all: bool = False
    min_size: float = 0.01

    def __post_init__(self) -> None:
        if self.bodies is not None:
            object.__setattr__(self, "bodies", tuple(self.bodies))
            if not all(isinstance(body, Body) for body in self.bodies):
                raise TypeError("bodies must each be a Sphere, a Capsule or a Box")
        if finite_number(self.min_size, "min_size") < 0:
            raise ValueError(f"min_size must not be negative, but is {self.min_size}")

    def __str__(self) -> str:
        return "body bounds"


@dataclass(frozen=True)
class Leader(BoundsSource):
    """Follow another object. The follower's own transform becomes relative to it.

    With `joint`, the follower hangs from that joint of the leader, as a weapon does. Without, its
    nodes take the pose of the leader's nodes of the same name, as clothing does. A crowd may follow
    one object, or a crowd of its own size.

    The follower has live bounds of its own, unless `share_bounds` (UNSAFE) gives it the leader's.
    """

    leader: Thing | Crowd
    joint: int | str | None = None
    share_bounds: bool = False

    @property
    def is_safe(self) -> bool:
        return not self.share_bounds

    def __str__(self) -> str:
        return "leader's bounds" if self.share_bounds else "live bounds in its leader's pose"
