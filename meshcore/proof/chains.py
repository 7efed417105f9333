"""The motion of nodes as seen from one node's frame.

The tree is walked outward from the frame: down through local matrices, and up through their
inverses. What the frame shares with a node is never multiplied in, so it neither loosens the bounds
nor matters when it is singular.
"""

from collections.abc import Iterable
from itertools import cycle, pairwise

import numpy as np

from meshcore.animation.clip import Channel
from meshcore.animation.rig import Node, Rig, normalize_quaternions
from meshcore.arrays import Bools, Floats, Ints
from meshcore.proof import sweeps

_CHANNELS: tuple[Channel, ...] = ("translation", "rotation", "scale")


class Chains:
    """The *links* between some nodes and a frame, which is a node or, if None, model space.

    Results have one entry per link, for the space at its far end. Entry 0 is the frame itself.
    """

    def __init__(self, rig: Rig, nodes: Iterable[int], frame: int | None) -> None:
        # Above the frame, the way to it leads down to a child. Everywhere else it leads up.
        child_of = {rig.nodes[n].parent: n for n in ([] if frame is None else rig.ancestry(frame))}

        def nearer(space: int | None) -> int | None:
            return (
                child_of[space] if space is None or space in child_of else rig.nodes[space].parent
            )

        distances: dict[int | None, int] = {frame: 0}
        for node in nodes:
            path: list[int | None] = [node]
            while path[-1] not in distances:
                path.append(nearer(path[-1]))
            distances.update((s, d) for d, s in enumerate(reversed(path), distances[path[-1]]))
        spaces = sorted(distances, key=distances.__getitem__)
        self._entries = {space: entry for entry, space in enumerate(spaces)}
        #: The most links between the frame and any of the nodes.
        self.depth = distances[spaces[-1]]

        outer = spaces[1:]
        #: The node whose local matrix each link is, or is the inverse of.
        self.links = [child_of[s] if s is None or s in child_of else s for s in outer]
        self._inverted = np.flatnonzero([space in child_of for space in outer])
        inner = np.array([self._entries[nearer(space)] for space in outer], np.intp)
        starts = np.flatnonzero(np.diff([distances[space] for space in spaces]))
        self._levels = [
            (slice(a + 1, b + 1), inner[a:b]) for a, b in pairwise([*starts, len(outer)])
        ]

        channels = [rig.rows(node, channel) for node in self.links for channel in _CHANNELS]
        #: (10, links): the rows of a state that hold each link's translation, rotation and scale.
        self._rows = np.concatenate([np.empty(0, np.intp), *channels]).reshape(-1, 10).T
        is_inverted = [space in child_of for space in outer]
        self._shears = {
            link: _inverse(shear) if is_inverted[link] else shear
            for link, node in enumerate(self.links)
            if (shear := rig.nodes[node].shear) is not None
        }
        self._lay_out_walk(inner.tolist(), is_inverted)

    def _lay_out_walk(self, inner: list[int], is_inverted: list[bool]) -> None:
        """The links as a rig of their own, whose root is the frame.

        An inverse undoes translation, rotation, scale and shear in the opposite order to that in
        which a node applies them, so it takes one node for each.
        """
        nodes, ends = [Node("frame")], [0]
        holders: list[int] = []
        for link, parent in enumerate(ends[entry] for entry in inner):
            shear = self._shears.get(link)
            if not is_inverted[link] or shear is not None:
                nodes.append(Node("link", parent, shear=shear))
                parent = len(nodes) - 1
            if is_inverted[link]:
                first = len(nodes)
                nodes += [Node("link", each) for each in (parent, first, first + 1)]
                holders += [first + 2, first + 1, first]
            else:
                holders += [parent] * 3
            ends.append(len(nodes) - 1)
        self._walk = Rig(nodes)
        rows = [self._walk.rows(node, name) for node, name in zip(holders, cycle(_CHANNELS))]
        self._walk_rows = np.concatenate([np.empty(0, np.intp), *rows]).reshape(-1, 10).T
        self._walk_ends = self._walk.position[ends]

    def __len__(self) -> int:
        return len(self._entries)

    def entries(self, nodes: Iterable[int]) -> Ints:
        return np.array([self._entries[node] for node in nodes], np.intp)

    def moved_by(self, nodes: set[int]) -> Bools:
        """Which entries move in the frame when these nodes' local matrices change."""
        moved = np.array([False, *(node in nodes for node in self.links)])
        for level, inner in self._levels:
            moved[level] |= moved[inner]
        return moved

    def matrices(self, state: Floats) -> Floats:
        """(entries, 4, 3, N) into the frame. Past a link with no inverse, they are not finite."""
        channels, up = state[self._rows], self._inverted
        if len(up):
            channels[:6, up] *= -1
            channels[7:, up] = 1 / channels[7:, up]
        walked = np.repeat(self._walk.rest, state.shape[1], axis=1)
        walked[self._walk_rows] = channels
        return self._walk.matrices(walked)[self._walk_ends]

    def sweeps(self, first: Floats, last: Floats, bends: Floats) -> Floats:
        """(3, 2, entries, I): the sweeps of each matrix's linear part and of its translation.

        The arguments are the states at both ends of each interval, and `Timeline.bends`.
        """
        first, last, bends = first[self._rows], last[self._rows], bends[self._rows]
        normalize_quaternions(first[3:7])
        normalize_quaternions(last[3:7])
        up = self._inverted
        scales = sweeps.of_numbers(first[7:], last[7:], bends[7:])
        scales[:, :, up] = sweeps.of_reciprocals(first[7:, up], last[7:, up], bends[7:, up])
        turns = sweeps.of_rotations(first[3:7], last[3:7], bends[3])

        result = np.zeros((3, 2, len(self), first.shape[-1]))
        result[0, 0, 0] = 1.0
        linear, moves = result[:, 0, 1:], result[:, 1, 1:]
        linear[:] = sweeps.product(scales.max(axis=1), turns)
        for link, shear in self._shears.items():
            linear[:, link] *= np.linalg.norm(shear, 2) if np.isfinite(shear).all() else np.inf
        moves[:] = sweeps.of_vectors(first[:3], last[:3], bends[:3])
        moves[:, up] = sweeps.product(moves[:, up], linear[:, up])
        for level, inner in self._levels:
            nearer = result[:, :, inner]
            result[:, :, level] = sweeps.product(nearer[:, :1], result[:, :, level])
            result[:, 1, level] += nearer[:, 1]
        return result


def _inverse(shear: Floats) -> Floats:
    is_flat = np.linalg.matrix_rank(shear) < 3
    return np.full((3, 3), np.nan) if is_flat else np.asarray(np.linalg.inv(shear), np.float64)
