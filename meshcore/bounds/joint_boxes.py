"""Bounds for any pose, without reading a vertex.

A skinned vertex is a weighted mean of its positions under each of its joints. If every such
position lies in a box that rides on that joint, the mean lies in the box around those boxes. Morphs
come before skinning and are linear in their weights, so they only move and grow each joint's box:
by `weight` times the range of that target's offsets, whatever the weight's sign or size.
"""

from collections.abc import Sequence

import numpy as np

from meshcore.animation.rig import Rig
from meshcore.arrays import Floats, Floats32, Ints, frozen
from meshcore.geometry import boxes
from meshcore.geometry.rounding import CPU_ROUNDING, JOINT_BOX_ROUNDING, PART_BOX_ROUNDING
from meshcore.immutable import Sealed
from meshcore.kernels.rig_tables import BoxTable, Morphs
from meshcore.kernels.rigs import morphed_boxes
from meshcore.parts.part import Part


class JointBoxes(Sealed):
    """One box per joint of each skinned part and one per rigid part, each in its node's space."""

    def __init__(self, parts: Sequence[Part], rig: Rig) -> None:
        measured: dict[tuple[int, ...], Floats] = {}
        per_part = []
        for part in parts:
            key = id(part.primitive), id(part.skin), id(part.copies)
            if key not in measured:
                measured[key] = _measure(part)
            per_part.append(measured[key])

        counts = [len(rows) for rows in per_part]
        #: The boxes of part `p` are those from `starts[p]` to `starts[p + 1]`.
        self.starts: Ints = frozen(np.cumsum([0, *counts]))
        nodes = [part.binding_nodes[:count] for part, count in zip(parts, counts, strict=True)]
        #: The node that each box rides on.
        self.nodes: Ints = frozen(np.concatenate([np.empty(0, np.intp), *nodes]))
        rest = np.concatenate([np.empty((0, 6, 1)), *(rows[..., :1] for rows in per_part)])
        morphs = [
            _morphs(part, rig, start, rows[..., 1:])
            for part, start, rows in zip(parts, self.starts.tolist(), per_part, strict=False)
            if rows.shape[2] > 1
        ]
        #: The same, as the posing kernels take it.
        self.table = BoxTable(
            starts=self.starts,
            positions=frozen(rig.position[self.nodes]),
            rest=frozen(rest),
            morphs=tuple(morphs),
            part_pad=PART_BOX_ROUNDING,
            corner_pad=CPU_ROUNDING,
        )
        self._seal()

    def local(self, state: Floats) -> Floats:
        """(boxes, 6, N or 1): each box in its node's space, under the state's morph weights."""
        return morphed_boxes(self.table, state)


def _morphs(part: Part, rig: Rig, first_box: int, ranges: Floats) -> Morphs:
    rows = rig.rows(part.node, "weights")
    if len(rows) < ranges.shape[2]:
        raise ValueError(
            f"part {part.name!r} has {ranges.shape[2]} morph targets, "
            f"but its node has {len(rows)} weights"
        )
    members = slice(first_box, first_box + len(ranges))
    return Morphs(members, int(rows[0]), frozen(ranges.transpose(2, 0, 1).copy()))


def _measure(part: Part) -> Floats:
    """(boxes, 6, 1 + targets): the box of the vertices, then that of each target's offsets."""
    vertices, targets = part.primitive.mesh.vertices, part.primitive.morph_positions
    layers = vertices[None] if targets is None else np.concatenate((vertices[None], targets))
    offsets = part.binding_offsets
    if influences := part.influences:
        moved, slots = np.nonzero(influences.weights)
        bindings = influences.bindings[moved, slots]
        groups = np.split(moved[bindings.argsort()], np.cumsum(np.bincount(bindings))[:-1])
        pairs = zip(groups, offsets, strict=True)
        result = np.array([_layer_boxes(layers[:, group], to[:3, :3]) for group, to in pairs])
    else:
        own = _layer_boxes(layers, np.eye(3))
        linear = offsets[:, :3, :3].transpose(0, 2, 1)
        result = np.concatenate((linear @ own[:3], np.abs(linear) @ own[3:]), axis=1)
    result[:, :3, 0] += offsets[:, 3, :3]

    # The GPU works on coordinates of this size, however small the joint's own box is.
    magnitudes = np.abs(layers).max(axis=(1, 2)) * np.abs(offsets[:, :3, :3]).sum(axis=1).max()
    cancelling = magnitudes + np.abs(result[:, :3]).max(axis=1)[:, None]
    result[:, 3:] += JOINT_BOX_ROUNDING * cancelling
    return result if influences else boxes.union(result)[None]


def _layer_boxes(layers: Floats32, linear: Floats) -> Floats:
    """(6, layers): the box of each layer's (N, 3) points after a 3 by 3 matrix."""
    axes = linear.T @ layers.transpose(0, 2, 1)
    return boxes.from_corners(axes.min(axis=2).T, axes.max(axis=2).T)
