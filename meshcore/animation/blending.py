"""Layers: clips mixed over a pose, for the whole body or one branch of it."""

from typing import NamedTuple

from meshcore.arrays import Floats, Ints

#: The `under` of a layer that blends every node.
WHOLE_BODY = -1


class Layer(NamedTuple):
    """One clip per character, mixed over that character's pose so far. Each field is (N,)."""

    #: Clip indices, or `REST`.
    clips: Ints
    #: Seconds, already within the clip.
    times: Floats
    #: From 0, which leaves the pose exactly as it was, to 1.
    weights: Floats
    #: The node whose branch blends, morph weights included, or `WHOLE_BODY`.
    under: Ints
