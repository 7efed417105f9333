"""Many poses of one model, computed together."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Floats, Ints, frozen
from meshcore.geometry import boxes
from meshcore.geometry.transforms import transform_points
from meshcore.parts.part import Part

if TYPE_CHECKING:
    from meshcore.model.model import Model


class Poses:
    """N poses of a model. Everything is in model space, and computed when first asked for."""

    def __init__(self, model: Model, state: Floats, matrices: Floats | None = None) -> None:
        """`state` and `matrices` are as `Rig` defines them. Given matrices replace the state's."""
        self.model = model
        self.state = state
        if matrices is not None:
            self.matrices = matrices

    def __len__(self) -> int:
        return int(self.state.shape[1])

    @cached_property
    def matrices(self) -> Floats:
        return frozen(self.model.rig.matrices(self.state))

    @cached_property
    def part_boxes(self) -> Floats:
        """(parts, 6, N) box rows that contain every vertex of each part."""
        return frozen(self.model.joint_boxes.of_parts(self.state, self.matrices))

    @cached_property
    def box(self) -> Floats:
        """(6, N) box rows that contain every part."""
        return frozen(boxes.union(self.part_boxes))

    def take(self, columns: Ints | slice) -> Poses:
        """The poses in these columns, keeping whatever is already computed."""
        taken = Poses(self.model, self.state[:, columns])
        for name in vars(self).keys() & {"matrices", "part_boxes", "box"}:
            setattr(taken, name, frozen(getattr(self, name)[..., columns]))
        return taken

    def node_matrices(self, nodes: ArrayLike) -> Floats:
        """(N, K, 4, 4): the matrices into model space of K nodes."""
        chosen = self.matrices[self.model.rig.position[np.asarray(nodes, np.intp)]]
        result = np.zeros((len(self), len(chosen), 4, 4))
        result[..., :3] = chosen.transpose(3, 0, 1, 2)
        result[..., 3, 3] = 1.0
        return result

    def palette(self, part: Part) -> Floats:
        """(N, bindings, 4, 3): from the primitive's space to model space, under each binding."""
        frames = self.matrices[self.model.rig.position[part.binding_nodes]]
        product = part.binding_offsets @ frames.reshape(len(frames), 4, -1)
        return product.reshape(frames.shape).transpose(3, 0, 1, 2)

    def morph_weights(self, node: int) -> Floats:
        """(N, targets)."""
        return self.state[self.model.rig.rows(node, "weights")].T

    def vertices(self, part: Part) -> Floats:
        """(N, V, 3): the part's vertices, morphed and then skinned; with K copies, (N, K * V, 3).

        This reads every vertex of every pose, so keep N small for a large mesh.
        """
        points = part.primitive.mesh.vertices.astype(np.float64)[None]
        if (targets := part.primitive.morph_positions) is not None:
            weights = self.morph_weights(part.node)
            active = np.flatnonzero(weights.any(axis=0))
            points = points + np.tensordot(weights[:, active], targets[active], axes=1)
        palette = self.palette(part)
        influences = part.influences
        if influences is None:
            return transform_points(points[:, None], palette).reshape(len(self), -1, 3)

        palette = np.ascontiguousarray(palette)
        blended = np.zeros((len(self), points.shape[1], 4, 3))
        for bindings, shares in zip(influences.bindings.T, influences.weights.T, strict=True):
            if shares.any():
                blended += palette.take(bindings, axis=1) * shares[:, None, None]
        skinned: Floats = np.einsum("nvi,nvij->nvj", points, blended[:, :, :3]) + blended[:, :, 3]
        return skinned
