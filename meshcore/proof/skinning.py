"""Exact vertices for many poses, as dense matrix products over blocks of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshcore.arrays import Floats, Ints, frozen
from meshcore.geometry.transforms import IDENTITY
from meshcore.parts.part import Part
from meshcore.proof.sweeps import lengths

# With a few hundred poses, a block's results still fit in the processor's cache.
_BLOCK_SIZE = 512
# A block costs its vertices times its bindings, so one with more than this is worth cutting.
_MANY_BINDINGS = 32


@dataclass(frozen=True)
class _Block:
    vertices: Ints
    points: Floats  # (4, vertices), homogeneous
    bindings: Ints
    weights: Floats  # (bindings, vertices)


class Skinner:
    """One part, laid out for posing. A rigid part has one binding, whatever its copies.

    `weights` (V, K) replaces the part's own, with any signs and sums, to follow another engine.
    `vertices` keeps only the vertices of these indices.
    """

    def __init__(
        self, part: Part, weights: Floats | None = None, vertices: Ints | None = None
    ) -> None:
        self.part = part
        positions = part.primitive.mesh.vertices
        chosen = np.arange(len(positions)) if vertices is None else vertices
        if part.skin and part.influences:
            joints = part.influences.joints[:, : None if weights is None else weights.shape[1]]
            shares = part.influences.weights if weights is None else weights
            used = np.unique(joints[chosen][shares[chosen] != 0])
            self.nodes: Ints = frozen(part.skin.joints[used])
            self._offsets = part.skin.inverse_binds[used]
            slots = used.searchsorted(joints)
            # Neighbours in this order share most of their joints, which keeps the products small.
            chosen = chosen[np.argsort(slots[chosen, shares[chosen].argmax(axis=1)], kind="stable")]
        else:
            self.nodes, self._offsets = frozen(np.array([part.node])), IDENTITY[None]
            slots, shares = np.zeros((len(positions), 1), np.intp), np.ones((len(positions), 1))
        targets = part.primitive.morph_positions
        self.target_count = 0 if targets is None else len(targets)
        #: The most that any vertex's weights can magnify a movement of its joints.
        self.gain = float(np.abs(shares).sum(axis=1).max())

        #: The index of each vertex that `points` gives.
        self._order: Ints = chosen
        self._blocks = []
        runs = (chosen[first : first + _BLOCK_SIZE] for first in range(0, len(chosen), _BLOCK_SIZE))
        for members in (each for run in runs for each in _with_few_bindings(run, slots, shares)):
            columns, slot = np.nonzero(shares[members])
            bindings, rows = np.unique(slots[members[columns], slot], return_inverse=True)
            dense = np.zeros((len(bindings), len(members)))
            np.add.at(dense, (rows, columns), shares[members[columns], slot])
            points = np.vstack((positions[members].T, np.ones(len(members))), dtype=np.float64)
            self._blocks.append(_Block(members, points, bindings, dense))

    @cached_property
    def reaches(self) -> Floats:
        """(bindings, 1 + targets): in each node's space, the longest vertex and morph offsets."""
        targets = self.part.primitive.morph_positions
        result = np.zeros((len(self.nodes), 1 + self.target_count))
        for block in self._blocks:
            for binding, weights in zip(block.bindings, block.weights, strict=True):
                offset, moved = self._offsets[binding], weights != 0
                longest = [lengths(offset[:, :3].T @ block.points[:, moved]).max(initial=0.0)]
                if targets is not None:
                    turned = targets[:, block.vertices[moved]] @ offset[:3, :3]
                    longest.extend(np.linalg.norm(turned, axis=2).max(axis=1, initial=0.0))
                np.maximum(result[binding], longest, out=result[binding])
        if (copies := self.part.copies) is not None:
            result *= np.linalg.norm(copies[:, :3, :3], 2, axis=(1, 2)).max(initial=0.0)
            result[:, 0] += np.linalg.norm(copies[:, 3, :3], axis=1).max(initial=0.0)
        return frozen(result)

    @cached_property
    def term_sizes(self) -> Floats:
        """(bindings, 1 + targets): as `reaches`, but adding the size of every term."""
        primitive, copies = self.part.primitive, self.part.copies
        layers = [primitive.mesh.vertices[None]]
        layers += [] if primitive.morph_positions is None else [primitive.morph_positions]
        largest = np.concatenate([np.abs(layer).max(axis=1) for layer in layers], dtype=np.float64)
        offsets = np.abs(self._offsets if copies is None else copies)
        if copies is not None:
            offsets = offsets.max(axis=0, keepdims=True)
        sizes: Floats = np.linalg.norm(largest @ offsets[:, :3, :3], axis=2)
        # Twice, since the shader's translations are relative to that of another binding.
        sizes[:, 0] += 2 * np.linalg.norm(offsets[:, 3, :3], axis=1)
        return frozen(sizes)

    def points(self, matrices: Floats, morph_weights: Floats) -> Iterator[Floats]:
        """Every vertex, as (N, 3, some) arrays.

        `matrices` (bindings, 4, 3, N) are those of `nodes`, and `morph_weights` is (targets, N).
        """
        count = matrices.shape[3]
        palette = self._offsets @ matrices.reshape(len(matrices), 4, 3 * count)
        palette = palette.reshape(matrices.shape).transpose(3, 2, 0, 1)
        for block in self._blocks:
            points = self._morphed(block, morph_weights)
            rows = palette[:, :, block.bindings]
            if self.part.copies is not None:
                yield from _copied(points, self.part.copies, rows[:, :, 0])
            elif len(points) == 1:
                features = (block.weights[:, None] * points).reshape(-1, points.shape[2])
                yield (rows.reshape(3 * count, -1) @ features).reshape(count, 3, -1)
            elif self.part.skin is None:
                yield rows[:, :, 0] @ points
            else:
                blended = rows.transpose(0, 1, 3, 2).reshape(12 * count, -1) @ block.weights
                yield np.einsum("njiv,niv->njv", blended.reshape(count, 3, 4, -1), points)

    def vertices(self, matrices: Floats, morph_weights: Floats) -> Floats:
        """(N, V, 3): `points` in the file's order, for a part with no copies."""
        points = np.concatenate(list(self.points(matrices, morph_weights)), axis=2)
        return points[:, :, self._order.argsort()].transpose(0, 2, 1)

    def _morphed(self, block: _Block, weights: Floats) -> Floats:
        """(N, 4, vertices), or (1, 4, vertices) if every pose has the same."""
        targets, active = self.part.primitive.morph_positions, np.flatnonzero(weights.any(axis=1))
        if targets is None or len(active) == 0:
            return block.points[None]
        if (weights == weights[:, :1]).all():
            weights = weights[:, :1]
        offsets = targets[active[:, None], block.vertices].transpose(0, 2, 1)
        points = np.repeat(block.points[None], weights.shape[1], axis=0)
        points[:, :3] += np.tensordot(weights[active].T, offsets, axes=1)
        return points


def _with_few_bindings(members: Ints, slots: Ints, shares: Floats) -> list[Ints]:
    """A run of vertices, cut in halves for as long as those share few of their bindings."""

    def binding_count(vertices: Ints) -> int:
        return len(np.unique(slots[vertices][shares[vertices] != 0]))

    halves, whole = np.array_split(members, 2), binding_count(members)
    if whole <= _MANY_BINDINGS or max(map(binding_count, halves)) > 0.6 * whole:
        return [members]
    return [each for half in halves for each in _with_few_bindings(half, slots, shares)]


def _copied(points: Floats, copies: Floats, rows: Floats) -> Iterator[Floats]:
    """`points` (N or 1, 4, V) under each copy and then under the transposed matrices `rows`."""
    count = len(rows)
    step = max(1, 256 * _BLOCK_SIZE // (count * points.shape[2]))
    for first in range(0, len(copies), step):
        chained = np.einsum("kim,njm->njki", copies[first : first + step], rows)
        yield (chained.reshape(count, -1, 4) @ points).reshape(count, 3, -1)
