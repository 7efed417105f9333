"""A rig, its clips and its joint boxes as plain arrays: all that the posing kernels are given.

A *state* is a (channels, N) array whose column n holds every animatable number of pose n: ten runs
of one row per node (translation XYZ, rotation XYZW, scale XYZ), then the morph weights. Nodes are
sorted by depth, and a node's place in that order is its *position*.
"""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

from meshcore.arrays import Floats, Ints

#: Translation, rotation and scale: the rows of a state that each node has.
TRS_WIDTH = 10

#: The stages of posing, each of which needs those before it. Their *results* are one array with a
#: column per pose: its state, 12 rows per node's matrix, 6 per part's box, and 6 for the whole box.
NOTHING, STATE, MATRICES, BOXES = range(4)


class Skeleton(NamedTuple):
    #: (channels, 1): the rest pose's state.
    rest: Floats
    #: (nodes,): each position's parent position, or -1.
    parents: Ints
    #: The first position at each depth, then the number of nodes.
    level_starts: Ints
    #: (K,) positions, and the (K, 3, 3) matrices that come before those nodes' scales.
    sheared: Ints
    shears: Floats
    #: (channels,): the place of each row's node in depth-first order, where a branch is one run.
    ranks: Ints
    #: (2, nodes + 1): the first and stop rank of each node's branch, by node index, then of all.
    branches: Ints


class Curve(NamedTuple):
    """Some rows of a state over time, as one closed-form piece per key."""

    #: The rows that it drives.
    rows: Ints
    #: An index into its clip's `timelines`.
    timeline: int
    #: (9, keys) arcs of a rotation, or (terms, rows, keys) coefficients of 1, u, u^2 and so on.
    pieces: Floats


class ClipCurves(NamedTuple):
    #: (channels, 1): the values of the rows that no curve drives.
    base: Floats
    #: The distinct arrays of key times.
    timelines: list[Floats]
    curves: list[Curve]


class Morphs(NamedTuple):
    """How one part's morph targets move and grow its joint boxes."""

    boxes: slice
    #: The row of a state that holds the first target's weight.
    first_row: int
    #: (targets, boxes, 6): the box of each target's offsets.
    ranges: Floats


class BoxTable(NamedTuple):
    """Boxes that ride on nodes, in runs of one or more for each part."""

    #: (parts + 1,): the boxes of part `p` are those from `starts[p]` to `starts[p + 1]`.
    starts: Ints
    #: (boxes,): the position of the node that each rides on.
    positions: Ints
    #: (boxes, 6, 1): each in its node's space, with no morphs.
    rest: Floats
    morphs: tuple[Morphs, ...]
    #: Added to a part's half sizes, as a share of the largest of them.
    part_pad: float
    #: Added to the half sizes of a box made from corners, as a share of its coordinates.
    corner_pad: float


def _absent(*_: int) -> NoReturn:
    raise TypeError("a bare skeleton has no clips or boxes")


class RigTables(NamedTuple):
    """Clips and boxes take time to prepare, so each is asked for when it is first needed."""

    skeleton: Skeleton
    part_count: int = 0
    clip_count: int = 0
    clip_curves: Callable[[int], ClipCurves] = _absent
    box_table: Callable[[], BoxTable] = _absent

    def result_ends(self) -> tuple[int, int, int, int]:
        """For each stage, the number of rows of results once it is done."""
        channels = len(self.skeleton.rest)
        matrices = channels + 12 * len(self.skeleton.parents)
        return 0, channels, matrices, matrices + 6 * self.part_count + 6


class Request(NamedTuple):
    """N poses to work out. The arrays are the request's own, and never change."""

    size: int
    #: Where they start: (channels, N) states, or else (N,) clips (-1 for the rest pose) and times.
    state: Floats | None
    clips: Ints
    times: Floats
    #: (layers, 4, N): the clip, time, weight and branch's node (-1 for all) of each layer.
    layers: Floats
    #: Ascending positions, and the (K, 4, 3, N) matrices that they take whatever the state.
    pinned: tuple[Ints, Floats] | None

    def take(self, columns: Ints | slice) -> "Request":
        _, state, clips, times, layers, pinned = self
        if state is None:
            clips, times = clips[columns].copy(), times[columns].copy()
        else:
            state = state[:, columns].copy()
        if len(layers):
            layers = layers[..., columns].copy()
        if pinned:
            pinned = pinned[0], pinned[1][..., columns]
        size = len(times) if state is None else state.shape[1]
        return Request(size, state, clips, times, layers, pinned)
