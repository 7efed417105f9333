"""One pose of a model."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore.animation.blending import WHOLE_BODY
from meshcore.arrays import LARGEST, Floats, Floats32, finite_array, finite_number, frozen
from meshcore.geometry import boxes
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points, unit_quaternion
from meshcore.kernels.rigs import blend_into
from meshcore.model.poses import Poses

if TYPE_CHECKING:
    from meshcore.model.model import Model


class Pose:
    """Where every node of a model is, and its morph weights. Immutable: edits return a new pose.

    Results are in model space. `part` is an index into `model.parts`; None means the whole model.
    """

    __slots__ = ("__weakref__", "_batch", "_moment")

    def __init__(self, batch: Poses, moment: tuple[int | None, float] | None = None) -> None:
        """Use `Model.pose`."""
        self._batch, self._moment = batch, moment

    @property
    def batch(self) -> Poses:
        """This pose as a batch of one."""
        return self._batch

    @property
    def moment(self) -> tuple[int | None, float] | None:
        """The (clip index, time) this pose shows, or None once it is blended or edited."""
        return self._moment

    @property
    def model(self) -> Model:
        """The model that this is a pose of."""
        return self._batch.model

    def bounds(self, part: int | None = None) -> Bounds:
        """The box that culling uses. It contains every vertex, and reads none."""
        if part is None:
            return boxes.to_bounds(self._batch.box[:, 0])
        return boxes.to_bounds(self._batch.part_boxes[self.model.part_index(part), :, 0])

    def exact_bounds(self, part: int | None = None) -> Bounds:
        """The smallest box around the posed vertices. It reads them all."""
        parts = self.model.parts
        chosen = parts if part is None else [parts[self.model.part_index(part)]]
        pieces = (piece for each in chosen for piece in each.in_pieces())
        each = (Bounds.from_vertices(self.batch.vertices(piece)[0]) for piece in pieces)
        return reduce(Bounds.union, each, Bounds.empty())

    def vertices(self, part: int) -> Floats:
        """(V, 3): one part's posed vertices, copy after copy if it has several."""
        return frozen(self.batch.vertices(self.model.parts[self.model.part_index(part)])[0])

    def node_matrix(self, node: int | str) -> Floats:
        """(4, 4): from a node's space into model space."""
        return frozen(self.batch.node_matrices([self.model.node_index(node)])[0, 0])

    def morph_weights(self, node: int | str) -> Floats:
        """(targets,): the weights of a node's morph targets."""
        return frozen(self.batch.morph_weights(self.model.node_index(node))[0])

    def joint_palette(self, part: int | str) -> Floats32:
        """(joints, 4, 4) float32: a part's skinning matrices, for a shader of your own.

        Each takes the part's vertices into model space, with the inverse bind matrix included. Its
        bytes are a GLSL `mat4` as they are. `Model.skin_weights` says which ones each vertex uses.
        A rigid part has one matrix for each of its copies.
        """
        rows = self._batch.palette(self.model.parts[self.model.part_index(part)])[0]
        matrices = np.zeros((len(rows), 4, 4), np.float32)
        matrices[..., :3], matrices[:, 3, 3] = rows, 1.0
        return frozen(matrices)

    def joint_boxes(self) -> Floats:
        """(boxes, 8, 3): the corners of the turned boxes that `bounds` is the box around."""
        joint_boxes = self.model.joint_boxes
        local = joint_boxes.local(self.batch.state)[..., 0]
        corners = local[:, None, :3] + local[:, None, 3:] * Bounds([-1] * 3, [1] * 3).corners()
        matrices = self.batch.node_matrices(joint_boxes.nodes)[0]
        return frozen(transform_points(corners, matrices))

    def blend(self, other: Pose, amount: float, under: int | str | None = None) -> Pose:
        """A cross-fade: this pose at 0, `other` at 1. Each joint takes the shortest turn.

        With `under`, only that node, those beneath it and their morph weights blend.
        """
        if not isinstance(other, Pose) or other.model is not self.model:
            raise ValueError("only poses of the same model can be blended")
        if not 0 <= finite_number(amount, "amount") <= 1:
            raise ValueError(f"amount must be from 0 to 1, not {amount}")
        branch = WHOLE_BODY if under is None else self.model.node_index(under)
        start, end = self.batch.state, other.batch.state
        weights, nodes = np.array([amount], np.float64), np.array([branch])
        state = blend_into(self.model.rig.skeleton, start, end.copy(), weights, nodes)
        return Pose(Poses(self.model, state if amount else start))

    def with_joint(
        self,
        node: int | str,
        *,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> Pose:
        """Set a joint, or any node, relative to its parent. `rotation` is an XYZW quaternion."""
        index, rig, state = self.model.node_index(node), self.model.rig, self.batch.state.copy()
        if translation is not None:
            state[rig.rows(index, "translation"), 0] = _in_range(translation, "translation")
        if rotation is not None:
            state[rig.rows(index, "rotation"), 0] = unit_quaternion(rotation)
        if scale is not None:
            state[rig.rows(index, "scale"), 0] = _in_range(scale, "scale")
        return Pose(Poses(self.model, state))

    def with_weights(
        self, weights: Mapping[Any, float] | ArrayLike, node: int | str | None = None
    ) -> Pose:
        """Set morph weights, to any values: all in order, or some by target name or index.

        Without `node`, they are set on every node that has such targets.
        """
        nodes = self.model.nodes
        candidates = range(len(nodes)) if node is None else [self.model.node_index(node)]
        morphed = [index for index in candidates if len(nodes[index].weights)]
        if not morphed:
            raise ValueError(f"{'the model' if node is None else repr(node)} has no morph targets")
        if not isinstance(weights, Mapping):
            count = max(len(nodes[index].weights) for index in morphed)
            weights = dict(enumerate(finite_array(weights, "weights", (count,))))

        state = self.batch.state.copy()
        for target, weight in weights.items():
            rows = [
                row
                for index in morphed
                for column, row in enumerate(self.model.rig.rows(index, "weights"))
                if target in (column, *nodes[index].target_names[column : column + 1])
            ]
            if not rows:
                names = sorted({name for index in morphed for name in nodes[index].target_names})
                raise ValueError(f"there is no morph target {target!r}; the targets are {names}")
            state[rows] = _in_range(weight, f"the weight of target {target!r}", ())
        return Pose(Poses(self.model, state))

    def __reduce__(self) -> tuple[Any, ...]:
        return Pose, (self._batch, self._moment)

    def __repr__(self) -> str:
        if self.moment is None:
            return f"<Pose of {self.model.name!r}, blended or edited>"
        return f"<Pose of {self.model.name!r}, clip {self.moment[0]} at {self.moment[1]:g} s>"


def _in_range(values: ArrayLike, name: str, shape: tuple[int, ...] = (3,)) -> Floats:
    array = finite_array(values, name, shape)
    if np.abs(array).max() > LARGEST:
        raise ValueError(f"{name} must be below {LARGEST:g}, but is {array.tolist()}")
    return array
