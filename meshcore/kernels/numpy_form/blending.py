"""Mixing two states, for the whole body or one branch of it."""

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.kernels.quaternions import along_arcs, arcs, normalize_quaternions
from meshcore.kernels.rig_tables import Skeleton


def blend_into(
    skeleton: Skeleton, start: Floats, end: Floats, weights: Floats, under: Ints
) -> Floats:
    """Overwrite `end` with the states `weights` of the way to it from `start`, and return it.

    Joints take the shortest turn. Only the branch of each column's node in `under` blends, or with
    -1 every node.
    """
    nodes, count = len(skeleton.parents), start.shape[1]
    first = start[3 * nodes : 7 * nodes].reshape(4, nodes, count).copy()
    last = end[3 * nodes : 7 * nodes].reshape(4, nodes, count)
    normalize_quaternions(first)
    if not last[3].all():
        last[3] += ~last.any(axis=0)  # a zero quaternion is no rotation
    last[:] = along_arcs(arcs(first, last), weights)
    for rows in (slice(3 * nodes), slice(7 * nodes, None)):
        mixed = end[rows]
        mixed -= start[rows]
        mixed *= weights
        mixed += start[rows]
    if (under != -1).any():
        if under.min() < -1 or under.max() >= nodes:
            raise IndexError("a node index is out of range")
        first_rank, stop_rank = skeleton.branches[:, under[:1] if np.ptp(under) == 0 else under]
        ranks = skeleton.ranks[:, None]
        np.copyto(end, start, where=(ranks < first_rank) | (ranks >= stop_rank))
    return end
