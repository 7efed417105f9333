"""Bounds for any pose, without reading a vertex.

A skinned vertex is a weighted mean of its positions under each of its joints. If every such
position lies in a box that rides on that joint, the mean lies in the box around those boxes. Morphs
come before skinning and are linear in their weights, so they only move and grow each joint's box:
by `weight` times the range of that target's offsets, whatever the weight's sign or size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meshcore.animation.rig import Rig
from meshcore.arrays import Floats, Floats32, Ints, frozen
from meshcore.geometry import boxes
from meshcore.geometry.rounding import GPU_ROUNDING
from meshcore.parts.part import Part


class JointBoxes:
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
        self.nodes: Ints = frozen(np.concatenate([np.empty(0, np.intp), *nodes]))
        self._positions = rig.position[self.nodes]
        self._rest = np.concatenate([np.empty((0, 6, 1)), *(rows[..., :1] for rows in per_part)])
        self._morphs = [
            _Morphs(slice(start, start + len(rows)), rig.rows(part.node, "weights"), rows[..., 1:])
            for part, start, rows in zip(parts, self.starts, per_part, strict=False)
            if rows.shape[2] > 1
        ]
        # Parts with the same number of boxes are merged in one step.
        self._merges = []
        for count in set(counts):
            members = np.flatnonzero(np.equal(counts, count))
            self._merges.append((members, self.starts[members, None] + np.arange(count)))

    def local(self, state: Floats) -> Floats:
        """(boxes, 6, N or 1): each box in its node's space, under the state's morph weights."""
        result = self._rest
        for morphs in self._morphs:
            weights = state[morphs.weight_rows]
            active = np.flatnonzero(weights.any(axis=1))
            if len(active):
                if result is self._rest:
                    result = np.repeat(result, state.shape[1], axis=2)
                ranges, weights = morphs.ranges[..., active], weights[active]
                result[morphs.boxes, :3] += ranges[:, :3] @ weights
                result[morphs.boxes, 3:] += ranges[:, 3:] @ np.abs(weights)
        return result

    def of_parts(self, state: Floats, matrices: Floats) -> Floats:
        """(parts, 6, N): each part's box in model space, given the rig's matrices for `state`."""
        local = self.local(state)
        frames = matrices[self._positions]
        center = np.einsum("bin,bijn->bjn", local[:, :3], frames[:, :3])
        center += frames[:, 3]
        half = np.einsum("bin,bijn->bjn", local[:, 3:], np.abs(frames, out=frames)[:, :3])
        low, high = center - half, np.add(center, half, out=center)

        result = np.empty((len(self.starts) - 1, 6, state.shape[1]))
        for parts, members in self._merges:
            result[parts] = boxes.from_corners(low[members].min(axis=1), high[members].max(axis=1))
        result[:, 3:] += GPU_ROUNDING * result[:, 3:].max(axis=1, keepdims=True)
        return result


@dataclass(frozen=True)
class _Morphs:
    boxes: slice
    weight_rows: Ints
    ranges: Floats  # (boxes, 6, targets)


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
    result[:, 3:] += GPU_ROUNDING * (magnitudes + np.abs(result[:, :3]).max(axis=1)[:, None])
    return result if influences else boxes.union(result)[None]


def _layer_boxes(layers: Floats32, linear: Floats) -> Floats:
    """(6, layers): the box of each layer's (N, 3) points after a 3 by 3 matrix."""
    axes = linear.T @ layers.transpose(0, 2, 1)
    return boxes.from_corners(axes.min(axis=2).T, axes.max(axis=2).T)
