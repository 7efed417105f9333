"""What a culling test is, and what it can say."""

from enum import Enum
from typing import NamedTuple, Protocol

from meshcore.arrays import Ints
from renderer.frame.frame import Tested


class Verdict(Enum):
    """Why an object is drawn or not."""

    #: It passed every test.
    DRAWN = "drawn"
    #: It, its leader or its parts are hidden: see `Explanation.hidden_by`.
    HIDDEN = "hidden"
    #: Its bounds lie outside the frustum.
    OUTSIDE = "outside"
    #: All of its bounds are nearer than its `min_distance`.
    TOO_NEAR = "too near"
    #: All of its bounds are farther than its `max_distance`.
    TOO_FAR = "too far"
    #: A model with no geometry.
    EMPTY = "empty"
    #: Below its `Lod`'s smallest size on screen.
    TOO_SMALL = "too small"
    #: In view, but behind other objects in every pixel that it could cover.
    OCCLUDED = "occluded"


class Rejection(NamedTuple):
    """A test's reason for leaving an object out. The fields are those of `Explanation`."""

    verdict: Verdict
    plane: str | None = None
    margin: float | None = None
    limit: float | None = None
    nearest_part: int | None = None
    hidden_by: str | None = None


class CullTest(Protocol):
    """One is made for each cull. It records what it needs to explain that cull later."""

    def keep(self, slots: Ints) -> Ints:
        """Those of `slots` that pass."""

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        """Why the object, or that part of it, fails; None if it does not."""


def part_keys(slots: Ints, parts: Ints | int) -> Ints:
    """One number for each part of an object, which sorts by slot and then by part."""
    keys: Ints = slots.astype("i8") << 32 | parts
    return keys
