"""Where an object's bounds come from. Each object has exactly one source."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from meshcore import Bounds, Pose
from meshcore.arrays import finite_number
from meshcore.bounds.bodies import Body
from meshcore.model.fitting import fit_bodies
from renderer.scene.assets import Asset, Drawable
from renderer.scene.measures import (
    BodyMeasure,
    CustomMeasure,
    FixedMeasure,
    LiveMeasure,
    WholeClipMeasure,
)

if TYPE_CHECKING:
    from renderer.api.handles import Crowd, Thing


class BoundsSource:
    """Subclass it and define `local_bounds` for bounds of your own.

    `str()` of a source is its name in explanations.
    """

    _covers_displacement = True

    @property
    def is_safe(self) -> bool:
        """Whether the bounds always hold the geometry. An unsafe source can make it vanish."""
        return False

    def local_bounds(self, drawable: Drawable, pose: Pose | None) -> Bounds:
        """For a subclass: the box in object space. `pose` is None unless the object is a model.

        It is asked again whenever the mesh or the pose changes, once for each posed object.
        """
        raise NotImplementedError(f"{type(self).__name__} computes its boxes in batches")

    def _measure(self, asset: Asset) -> LiveMeasure:
        """What computes this source's boxes for `asset`. Raises if the two do not fit."""
        name = type(self).__name__
        if type(self).local_bounds is BoundsSource.local_bounds:
            warnings.warn(f"{name} has no `local_bounds`, so it gives live bounds", stacklevel=2)
            return LiveMeasure(asset)

        def ask(pose: Pose | None) -> Bounds:
            if not isinstance(box := self.local_bounds(asset.drawable, pose), Bounds):
                raise TypeError(f"{name}.local_bounds must return a Bounds, not {box!r}")
            return box

        return CustomMeasure(asset, ask)

    def __str__(self) -> str:
        return f"{type(self).__name__} bounds"


@dataclass(frozen=True)
class Live(BoundsSource):
    """The current vertices of a mesh, or the per-joint boxes of a model's current pose."""

    @property
    def is_safe(self) -> bool:
        """Always true."""
        return True

    def _measure(self, asset: Asset) -> LiveMeasure:
        return LiveMeasure(asset)

    def __str__(self) -> str:
        return "live bounds"


LIVE = Live()


@dataclass(frozen=True)
class WholeClip(BoundsSource):
    """A box proven for all of the clip being played, so a model out of view is never posed.

    A blended or hand-set pose uses live bounds instead.
    """

    @property
    def is_safe(self) -> bool:
        """Always true."""
        return True

    def _measure(self, asset: Asset) -> LiveMeasure:
        return WholeClipMeasure(asset)

    def __str__(self) -> str:
        return "whole-clip bounds"


@dataclass(frozen=True)
class Fixed(BoundsSource):
    """UNSAFE: the box of a model's rest pose, or of the vertices that a mesh was made with."""

    #: The box moves with the root joint, but does not turn with it.
    follow_root: bool = False
    #: The box does not grow by a displacement's `max_offset`, as in most engines.
    ignore_displacement: bool = False

    @property
    def _covers_displacement(self) -> bool:  # type: ignore[override]
        return not self.ignore_displacement

    def _measure(self, asset: Asset) -> LiveMeasure:
        return FixedMeasure(asset, bool(self.follow_root))

    def __str__(self) -> str:
        flags = {"follow the root": self.follow_root}
        flags["ignore the displacement"] = self.ignore_displacement
        clauses = " and ".join(clause for clause, is_set in flags.items() if is_set)
        return f"fixed bounds that {clauses}" if clauses else "fixed bounds"


@dataclass(frozen=True)
class Bodies(BoundsSource):
    """UNSAFE: the box around spheres, capsules and boxes on a model's joints.

    If no body counts, the fixed box is used.
    """

    #: The shapes. With None, `fit_bodies` fits them to the skin.
    bodies: Sequence[Body] | None = None
    #: Count every body, whatever its `in_bounds`.
    count_all: bool = False
    #: Each body counts as at least this many metres across.
    min_size: float = 0.01

    def __post_init__(self) -> None:
        if self.bodies is not None:
            object.__setattr__(self, "bodies", tuple(self.bodies))
            if not all(isinstance(body, Body) for body in self.bodies):
                raise TypeError("bodies must each be a Sphere, a Capsule or a Box")
        if finite_number(self.min_size, "min_size") < 0:
            raise ValueError(f"min_size must not be negative, but is {self.min_size}")

    def _measure(self, asset: Asset) -> LiveMeasure:
        if asset.model is None:
            raise ValueError("bodies need a model's joints, and this object is a plain mesh")
        bodies = fit_bodies(asset.model) if self.bodies is None else self.bodies
        counted = [body for body in bodies if body.in_bounds or self.count_all]
        return BodyMeasure(asset, counted, self.min_size) if counted else FixedMeasure(asset, False)

    def __str__(self) -> str:
        return "body bounds"


@dataclass(frozen=True)
class Leader(BoundsSource):
    """Follow another object. The follower's own transform becomes relative to it.

    A follower may lead others, but not in a cycle.
    """

    #: What to follow. A crowd may follow one object, or a crowd of its own size.
    leader: Thing | Crowd
    #: The leader's joint to hang from, as a weapon does. With None, the follower's nodes take the
    #: pose of the leader's nodes of the same name, as clothing does.
    joint: int | str | None = None
    #: UNSAFE: use the leader's bounds, in place of live bounds of the follower's own.
    share_bounds: bool = False
    #: Hide the follower whenever its leader is hidden.
    hide_with_leader: bool = False

    @property
    def is_safe(self) -> bool:
        """True unless it shares its leader's bounds."""
        return not self.share_bounds

    def __str__(self) -> str:
        return "leader's bounds" if self.share_bounds else "live bounds in its leader's pose"


@dataclass(frozen=True)
class Following(BoundsSource):
    """A `Leader` less the leader itself, which is in the table, so that followers can batch."""

    leader_asset: Asset
    joint: int | None
    share_bounds: bool
    hide_with_leader: bool

    @property
    def is_safe(self) -> bool:
        return not self.share_bounds

    def _measure(self, asset: Asset) -> LiveMeasure:
        return LiveMeasure(asset)
