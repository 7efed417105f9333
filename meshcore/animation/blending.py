"""Layers: clips mixed over a pose, for the whole body or one branch of it."""

from typing import NamedTuple

import numpy as np

from meshcore.animation import curves
from meshcore.animation.rig import Rig, normalize_quaternions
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


def blended(rig: Rig, start: Floats, end: Floats, weights: Floats, under: Ints) -> Floats:
    """The states `weights` of the way from `start` to `end`. Joints take the shortest turn."""
    state = end - start
    state *= weights
    state += start
    turns = rig.rotations(start).copy(), rig.rotations(end).copy()
    for quaternions in turns:
        normalize_quaternions(quaternions)
    rig.rotations(state)[:] = curves.along_arcs(curves.arcs(*turns), weights)
    if (under != WHOLE_BODY).any() or not weights.all():
        np.copyto(state, start, where=~rig.rows_under(under) | (weights == 0))
    return state
