"""Keyframed animation, as glTF describes it (2.0 specification, section 3.11 and appendix C)."""

from dataclasses import dataclass, field
from typing import Literal

from meshcore.arrays import Floats
from meshcore.immutable import Record

Channel = Literal["translation", "rotation", "scale", "weights"]
Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]


@dataclass(frozen=True, eq=False)
class Track(Record):
    """One animated channel of one node. Before its first key and after its last, it holds still."""

    node: int
    channel: Channel
    interpolation: Interpolation
    #: (K,) seconds, never decreasing. At a repeated time the track jumps to the later key.
    times: Floats
    #: (K, width), or for CUBICSPLINE (K, 3, width): in-tangent, value, out-tangent.
    #: Rotations are XYZW quaternions of any length.
    values: Floats
    #: For "weights": the first morph target that `values` drives. Later tracks override earlier.
    first_target: int = 0


@dataclass(frozen=True, eq=False)
class Clip(Record):
    """One animation of a model, from 0 to `duration` seconds."""

    #: Calls that take a clip accept this, or its index in `Model.clips`.
    name: str
    #: In seconds.
    duration: float
    tracks: tuple[Track, ...] = field(repr=False)
