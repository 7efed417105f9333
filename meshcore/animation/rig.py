"""A node hierarchy, laid out for posing many characters at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from meshcore.animation.clip import Channel
from meshcore.arrays import Floats, Ints, frozen
from meshcore.immutable import Record, Sealed
from meshcore.kernels.quaternions import normalize_quaternions
from meshcore.kernels.rig_tables import TRS_WIDTH, RigTables, Skeleton
from meshcore.kernels.rigs import Poser

__all__ = ["Node", "Rig", "normalize_quaternions"]

_COMPONENTS = {"translation": range(3), "rotation": range(3, 7), "scale": range(7, 10)}


@dataclass(frozen=True, eq=False)
class Node(Record):
    """A joint or other node, at rest. Its local matrix is shear, scale, rotation, translation."""

    #: Calls that take a node or a joint accept this, or its index in `Model.nodes`.
    name: str
    #: An index into `Model.nodes`, or None for a node at the top.
    parent: int | None = None
    #: (3,), in the parent's space.
    translation: Sequence[float] = (0.0, 0.0, 0.0)
    #: (4,): an XYZW quaternion, in the parent's space.
    rotation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)
    #: (3,), along the node's own axes.
    scale: Sequence[float] = (1.0, 1.0, 1.0)
    #: (3, 3), for a file's matrix that no scale and rotation can express.
    shear: Floats | None = None
    #: The rest weight of each morph target of the node's mesh.
    weights: Sequence[float] = ()
    #: The name of each of those morph targets.
    target_names: Sequence[str] = ()


class Rig(Sealed):
    """Nodes laid out for posing many characters at once.

    A *state* is a (channels, N) array: column n holds every animatable number of pose n. Inside it
    and in `matrices`, nodes are sorted by depth, so that parents come first and each level of
    the tree is one slice. `position[node]` is a node's place in that order.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = tuple(nodes)
        count = len(self.nodes)
        self.depths = frozen(_depths(self.nodes))
        order = np.argsort(self.depths, kind="stable")
        self.position = frozen(np.argsort(order))
        ordered = [self.nodes[node] for node in order.tolist()]

        weight_counts = [len(node.weights) for node in self.nodes]
        self._first_weights = TRS_WIDTH * count + np.cumsum([0, *weight_counts])
        trs = [(*node.translation, *node.rotation, *node.scale) for node in ordered]
        weights = [weight for node in self.nodes for weight in node.weights]
        channels = np.array(trs, np.float64).reshape(count, TRS_WIDTH).T.ravel()
        rest = np.concatenate((channels, weights))[:, None]
        normalize_quaternions(self.rotations(rest))
        #: The rest pose's state, (channels, 1).
        self.rest: Floats = frozen(rest)

        parents = [-1 if node.parent is None else self.position[node.parent] for node in ordered]
        shears = {at: node.shear for at, node in enumerate(ordered) if node.shear is not None}
        branches = _branches(self.nodes, order.tolist())
        ranks = np.tile(branches[0, order], TRS_WIDTH), branches[0, :-1].repeat(weight_counts)
        level_starts = [0, *(np.flatnonzero(np.diff(self.depths[order])) + 1), count]
        #: The same, as the posing kernels take it.
        self.skeleton = Skeleton(
            rest=self.rest,
            parents=frozen(np.array(parents, np.intp)),
            level_starts=frozen(np.array(level_starts)),
            sheared=frozen(np.array(list(shears), np.intp)),
            shears=frozen(np.array(list(shears.values()), np.float64).reshape(-1, 3, 3)),
            ranks=frozen(np.concatenate(ranks)),
            branches=frozen(branches),
        )
        self._poser = Poser(RigTables(self.skeleton))
        self._seal()

    def rows(self, node: int, channel: Channel) -> Ints:
        """The rows of a state that hold one channel of one node."""
        if channel == "weights":
            return np.arange(self._first_weights[node], self._first_weights[node + 1])
        rows: Ints = np.array(_COMPONENTS[channel]) * len(self.nodes) + self.position[node]
        return rows

    def rotations(self, state: Floats) -> Floats:
        """A (4, nodes, N) view of a state's quaternions."""
        count = len(self.nodes)
        return state[3 * count : 7 * count].reshape(4, count, state.shape[1])

    def matrices(self, state: Floats) -> Floats:
        """(nodes, 4, 3, N): each node's matrix into model space, less the constant last column."""
        return self._poser.from_states(state).matrices()

    def ancestry(self, node: int) -> list[int]:
        """The node, its parent, and so on up to its root."""
        chain = [node]
        while (parent := self.nodes[chain[-1]].parent) is not None:
            chain.append(parent)
        return chain

    def __reduce__(self) -> tuple[Any, ...]:
        return Rig, (self.nodes,)


def _branches(nodes: Sequence[Node], by_depth: list[int]) -> Ints:
    """`Skeleton.branches`: with nodes numbered depth first, a joint mask is one range."""
    sizes, firsts = [1] * len(nodes), [0] * len(nodes)
    for node in reversed(by_depth):
        if (parent := nodes[node].parent) is not None:
            sizes[parent] += sizes[node]
    next_rank: dict[int | None, int] = {None: 0}
    for node in by_depth:
        firsts[node] = next_rank[nodes[node].parent]
        next_rank[nodes[node].parent] += sizes[node]
        next_rank[node] = firsts[node] + 1
    return np.array([[*firsts, 0], [*np.add(firsts, sizes), len(nodes)]], np.intp)


def _depths(nodes: Sequence[Node]) -> Ints:
    """Without recursion, so that a chain of any length works."""
    depths: dict[int | None, int] = {None: -1}
    for start in range(len(nodes)):
        chain: list[int] = []
        node: int | None = start
        while node is not None and node not in depths:
            chain.append(node)
            if len(chain) > len(nodes):
                raise ValueError(f"node {node} is its own ancestor")
            node = nodes[node].parent
        for depth, link in enumerate(reversed(chain), depths[node] + 1):
            depths[link] = depth
    return np.array([depths[node] for node in range(len(nodes))], np.intp)
