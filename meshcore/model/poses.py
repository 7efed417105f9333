"""Many poses of one model, computed together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Floats, Ints
from meshcore.geometry.transforms import transform_points
from meshcore.kernels.rigs import Batch
from meshcore.parts.part import Part

if TYPE_CHECKING:
    from meshcore.model.model import Model


class Poses:
    """N poses of a model. Everything is in model space, and computed once, when first asked for.

    A pose's results do not depend on the other poses in its batch. Arrays may be strided views.
    """

    __slots__ = ("_batch", "_model")

    def __init__(
        self,
        model: Model,
        state: Floats | Batch,
        matrices: Floats | None = None,
        *,
        pinned: tuple[Ints, Floats] | None = None,
    ) -> None:
        """From a copy of `state`, which is (channels, N) as `Rig` defines it.

        Given `matrices` replace the state's. `pinned` replaces some: it is ascending positions and
        their (K, 4, 3, N or 1) matrices, which the nodes beneath them then follow.
        """
        if isinstance(state, np.ndarray):
            if matrices is not None:
                pinned = np.arange(len(matrices)), matrices
            state = model._poser.from_states(state, pinned=pinned)
        self._model, self._batch = model, state

    def __len__(self) -> int:
        return self._batch.count

    @property
    def model(self) -> Model:
        return self._model

    @property
    def state(self) -> Floats:
        """(channels, N): every animatable number. Quaternions are not of unit length."""
        return self._batch.state()

    @property
    def matrices(self) -> Floats:
        """(nodes, 4, 3, N), by `Rig.position`: into model space, less the constant last column."""
        return self._batch.matrices()

    @property
    def part_boxes(self) -> Floats:
        """(parts, 6, N) box rows that contain every vertex of each part."""
        return self._batch.part_boxes()

    @property
    def box(self) -> Floats:
        """(6, N) box rows that contain every part."""
        return self._batch.box()

    def take(self, columns: Ints | slice) -> Poses:
        """The poses in these columns, keeping whatever is already computed."""
        return Poses(self._model, self._batch.take(columns))

    def node_matrices(self, nodes: ArrayLike) -> Floats:
        """(N, K, 4, 4): the matrices into model space of K nodes."""
        chosen = self.matrices[self.model.rig.position[np.asarray(nodes, np.intp)]]
        result = np.zeros((len(self), len(chosen), 4, 4))
        result[..., :3] = chosen.transpose(3, 0, 1, 2)
        result[..., 3, 3] = 1.0
        return result

    def palette(self, part: Part) -> Floats:
        """(N, bindings, 4, 3): from the primitive's space to model space, under each binding."""
        positions = self._model.rig.position[part.binding_nodes]
        return self._batch.palette(positions, part.binding_offsets)

    def morph_weights(self, node: int) -> Floats:
        """(N, targets)."""
        return self.state[self.model.rig.rows(node, "weights")].T

    def vertices(self, part: Part) -> Floats:
        """(N, V, 3): the part's vertices, morphed and then skinned; with K copies, (N, K * V, 3).

        This reads every vertex of every pose, so keep N small for a large mesh.
        """
        weights = self.morph_weights(part.node)
        if part.influences:
            skinner = self._model.skinner(part)
            matrices = self.matrices[self._model.rig.position[skinner.nodes]]
            return np.ascontiguousarray(skinner.vertices(matrices, weights.T))
        points = part.primitive.mesh.vertices.astype(np.float64)[None]
        if (targets := part.primitive.morph_positions) is not None:
            active = np.flatnonzero(weights.any(axis=0))
            points = points + np.tensordot(weights[:, active], targets[active], axes=1)
        return transform_points(points[:, None], self.palette(part)).reshape(len(self), -1, 3)

    def __reduce__(self) -> tuple[Any, ...]:
        return Poses, (self._model, self.state, self.matrices)
