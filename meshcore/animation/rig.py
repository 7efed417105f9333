"""A node hierarchy, and the step from local channels to model-space matrices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from meshcore.animation.clip import Channel
from meshcore.arrays import Bools, Floats, Ints, frozen
from meshcore.geometry.transforms import rotation_rows

_COMPONENTS = {"translation": range(3), "rotation": range(3, 7), "scale": range(7, 10)}
_TRS_WIDTH = 10


@dataclass(frozen=True, eq=False)
class Node:
    """A joint or other node, at rest. Its local matrix is shear, scale, rotation, translation."""

    name: str
    parent: int | None = None
    translation: Sequence[float] = (0.0, 0.0, 0.0)
    rotation: Sequence[float] = (0.0, 0.0, 0.0, 1.0)
    scale: Sequence[float] = (1.0, 1.0, 1.0)
    #: (3, 3), for a file's matrix that no scale and rotation can express.
    shear: Floats | None = None
    #: One rest weight, and one name, for each morph target of the node's mesh.
    weights: Sequence[float] = ()
    target_names: Sequence[str] = ()


class Rig:
    """Nodes laid out for posing many characters at once.

    A *state* is a (channels, N) array: column n holds every animatable number of pose n. Inside it
    and in `matrices`, nodes are sorted by depth, so that each level of the tree is one slice and is
    computed in one step. `position[node]` is a node's place in that order.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = tuple(nodes)
        count = len(self.nodes)
        self.depths = frozen(_depths(self.nodes))
        order = np.argsort(self.depths, kind="stable")
        self.position = frozen(np.argsort(order))

        parents = self.position[[self.nodes[node].parent or 0 for node in order]]
        starts = [0, *(np.flatnonzero(np.diff(self.depths[order])) + 1), count]
        self._levels = [(slice(a, b), parents[a:b]) for a, b in pairwise(starts)]

        shears = {i: node.shear for i, node in enumerate(self.nodes) if node.shear is not None}
        self._sheared = self.position[list(shears)]
        self._shears = np.array(list(shears.values())).reshape(-1, 3, 3)

        weight_counts = [len(node.weights) for node in self.nodes]
        self._first_weights = _TRS_WIDTH * count + np.cumsum([0, *weight_counts])
        trs = [(*n.translation, *n.rotation, *n.scale) for n in (self.nodes[i] for i in order)]
        weights = [weight for node in self.nodes for weight in node.weights]
        rest = np.concatenate((np.array(trs, np.float64).T.ravel(), weights))[:, None]
        normalize_quaternions(self.rotations(rest))
        #: The rest pose's state, (channels, 1).
        self.rest: Floats = frozen(rest)

        # In depth-first order a branch is one run, which makes a joint mask two comparisons.
        sizes, firsts = np.ones(count, np.intp), np.zeros(count, np.intp)
        for node in order[::-1].tolist():
            if (parent := self.nodes[node].parent) is not None:
                sizes[parent] += sizes[node]
        free: dict[int | None, int] = {None: 0}
        for node in order.tolist():
            firsts[node] = free[self.nodes[node].parent]
            free[self.nodes[node].parent] += sizes[node]
            free[node] = firsts[node] + 1
        self._branches = np.array([[*firsts, 0], [*(firsts + sizes), count]])
        self._row_ranks = np.concatenate(
            (np.tile(firsts[order], _TRS_WIDTH), np.repeat(firsts, weight_counts))
        )[:, None]

    def rows_under(self, nodes: Ints) -> Bools:
        """(channels, N): the rows of each node and of those beneath it. -1 gives every row."""
        first, stop = self._branches[:, nodes]
        is_under: Bools = (first <= self._row_ranks) & (self._row_ranks < stop)
        return is_under

    def rows(self, node: int, channel: Channel) -> Ints:
        """The rows of a state that hold one channel of one node."""
        if channel == "weights":
            return np.arange(self._first_weights[node], self._first_weights[node + 1])
        rows: Ints = np.array(_COMPONENTS[channel]) * len(self.nodes) + self.position[node]
        return rows

    def rotations(self, state: Floats) -> Floats:
        """A (4, nodes, N) view of a state's quaternions."""
        return self._trs(state)[3:7]

    def matrices(self, state: Floats, pinned: tuple[Ints, Floats] | None = None) -> Floats:
        """(nodes, 4, 3, N): each node's matrix into model space, less the constant last column.

        `pinned` is ascending positions, and the matrices that those nodes take whatever the state.
        """
        trs = self._trs(state)
        matrices = np.empty((len(self.nodes), 4, 3, state.shape[1]))
        linear = matrices[:, :3]
        rotation_rows(trs[3:7], linear.transpose(1, 2, 0, 3))
        linear *= trs[7:].transpose(1, 0, 2)[:, :, None]
        matrices[:, 3] = trs[:3].transpose(1, 0, 2)
        if len(self._sheared):
            linear[self._sheared] = np.einsum("kim,kmjn->kijn", self._shears, linear[self._sheared])

        for level, parent_positions in self._levels:
            if level.start:
                parents = matrices[parent_positions]
                product = np.einsum("kimn,kmjn->kijn", matrices[level], parents[:, :3])
                product[:, 3] += parents[:, 3]
                matrices[level] = product
            if pinned:
                here = slice(*pinned[0].searchsorted((level.start, level.stop)))
                matrices[pinned[0][here]] = pinned[1][here]
        return matrices

    def ancestry(self, node: int) -> list[int]:
        """The node, its parent, and so on up to its root."""
        chain = [node]
        while (parent := self.nodes[chain[-1]].parent) is not None:
            chain.append(parent)
        return chain

    def _trs(self, state: Floats) -> Floats:
        count = len(self.nodes)
        return state[: _TRS_WIDTH * count].reshape(_TRS_WIDTH, count, state.shape[1])


def normalize_quaternions(quaternions: Floats) -> None:
    """Scale (4, ...) XYZW quaternions to unit length, in place. A zero one becomes no rotation."""
    lengths = np.sqrt((quaternions * quaternions).sum(axis=0))
    is_zero = lengths == 0
    quaternions[3] += is_zero
    quaternions /= lengths + is_zero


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
