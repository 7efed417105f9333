"""Posing one model by another's skeleton, as clothing follows a body."""

import numpy as np

from meshcore.model.model import Model
from meshcore.model.poses import Poses


class SharedSkeleton:
    """The nodes of a follower that have the same name as a node of its leader."""

    def __init__(self, follower: Model, leader: Model) -> None:
        leader_nodes = {node.name: index for index, node in reversed([*enumerate(leader.nodes)])}
        pairs = sorted(
            (follower.rig.position[index], leader.rig.position[leader_nodes[node.name]])
            for index, node in enumerate(follower.nodes)
            if node.name and node.name in leader_nodes
        )
        self._own, self._leaders = np.array(pairs, np.intp).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self._own)

    def follow(self, own: Poses, leaders: Poses) -> Poses:
        """Shared nodes go where the leader's are. Other nodes, and morphs, keep their own pose."""
        count = max(len(own), len(leaders))
        state = np.broadcast_to(own.state, (len(own.state), count))
        return Poses(own.model, state, pinned=(self._own, leaders.matrices[self._leaders]))
