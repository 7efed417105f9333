"""What a model is made of. Loaders check a file and build these, and they never change."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Floats32, Ints, frozen
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import IDENTITY
from meshcore.immutable import Record
from meshcore.mesh.snapshot import MeshSnapshot
from meshcore.parts.material import Material

_VERTICES_PER_PIECE = 1 << 20


@dataclass(frozen=True, eq=False)
class Influences(Record):
    """Which joints move each vertex: (V, K) arrays, with the slots in the file's order."""

    #: Indices into a skin's joints. A slot with no weight may hold anything.
    joints: Ints
    #: Never negative, and each row sums to 1. The shader and the bounds both use these.
    weights: Floats
    #: The weights as the file has them, for predicting what other engines do.
    stored_weights: Floats32

    @classmethod
    def normalized(cls, joints: Ints, stored_weights: Floats32) -> "Influences":
        """Negative weights become zero, and a vertex with no weight follows its first joint."""
        weights = np.maximum(stored_weights, 0, dtype=np.float64)
        weights[~weights.any(axis=1), 0] = 1.0
        weights /= weights.sum(axis=1, keepdims=True)
        return cls(frozen(joints.astype(np.int32)), frozen(weights), frozen(stored_weights.copy()))

    @cached_property
    def used_joints(self) -> Ints:
        """The joints that move at least one vertex, in ascending order."""
        return frozen(np.unique(self.joints[self.weights > 0]))

    @cached_property
    def bindings(self) -> Ints:
        """`joints`, renumbered as indices into `used_joints`. A slot with no weight holds 0."""
        return frozen(np.where(self.weights > 0, self.used_joints.searchsorted(self.joints), 0))


@dataclass(frozen=True, eq=False)
class Primitive(Record):
    """Geometry with one material: the unit that is drawn, bounded and culled."""

    #: Its vertices and indices, before morphing and skinning.
    mesh: MeshSnapshot
    #: How its surface looks.
    material: Material = field(default_factory=Material)
    #: The joints and weights of its vertices, if the file gives any.
    influences: Influences | None = None
    #: (T, V, 3): each morph target's offset of each vertex, in the space of `mesh.vertices`.
    morph_positions: Floats32 | None = None
    #: (T, V, 3): each morph target's offset of each normal.
    morph_normals: Floats32 | None = None
    #: The file's own min and max of the positions, in the units of `mesh.vertices`. Other engines
    #: trust them; cullproof never does.
    declared_bounds: Bounds | None = None
    #: The same for each morph target's offsets.
    declared_morph_bounds: tuple[Bounds | None, ...] = ()


@dataclass(frozen=True, eq=False)
class Skin(Record):
    """The joints that a skinned part follows."""

    #: (J,): indices into `Model.nodes`.
    joints: Ints
    #: (J, 4, 4): from the mesh's space into each joint's.
    inverse_binds: Floats
    #: The index of the node that the file names as the skeleton's root, if it names one.
    skeleton: int | None = None


@dataclass(frozen=True, eq=False)
class Part(Record):
    """One primitive on one node.

    A skinned part follows its joints, and ignores its own node's transform. A rigid part follows
    its node, and appears once for each of its copies.
    """

    #: Calls that take a part by name accept this, or its index in `Model.parts`.
    name: str
    #: An index into `Model.nodes`.
    node: int
    #: Its geometry and material, which other parts may share.
    primitive: Primitive
    #: An index into the file's meshes.
    mesh_index: int = 0
    #: An index into that mesh's primitives.
    primitive_index: int = 0
    #: The joints that it follows, or None for a rigid part.
    skin: Skin | None = None
    #: (K, 4, 4): from each copy's space into the node's, from EXT_mesh_gpu_instancing. A skinned
    #: part has none.
    copies: Floats | None = None
    #: The file hides it, with KHR_node_visibility. A scene draws it only when asked to.
    is_hidden: bool = False

    @property
    def influences(self) -> Influences | None:
        """The primitive's influences, if this part is skinned by them."""
        return self.primitive.influences if self.skin else None

    @property
    def copy_count(self) -> int:
        """How many times it appears: 1 unless it has `copies`."""
        return 1 if self.copies is None else len(self.copies)

    def in_pieces(self) -> Iterator["Part"]:
        """The same geometry, as parts with few enough copies each to pose all their vertices."""
        if self.copies is None:
            yield self
            return
        step = max(_VERTICES_PER_PIECE // self.primitive.mesh.vertex_count, 1)
        for first in range(0, len(self.copies), step):
            yield replace(self, copies=self.copies[first : first + step])

    @cached_property
    def binding_nodes(self) -> Ints:
        """(bindings,): the node of each binding.

        A binding is an offset matrix followed by a node's matrix. A skinned part blends one binding
        for each joint that it uses, and a rigid part has one for each copy.
        """
        if self.skin and self.influences:
            return frozen(self.skin.joints[self.influences.used_joints])
        return frozen(np.full(self.copy_count, self.node))

    @cached_property
    def binding_offsets(self) -> Floats:
        """(bindings, 4, 4): from the primitive's space into each binding node's."""
        if self.skin and self.influences:
            return frozen(self.skin.inverse_binds[self.influences.used_joints])
        return IDENTITY[None] if self.copies is None else self.copies

    @cached_property
    def skin_weights(self) -> tuple[NDArray[np.int32], Floats32]:
        """Each vertex's bindings and weights, heaviest first, in whole sets of four."""
        count = self.primitive.mesh.vertex_count
        bindings: Ints = np.zeros((count, 1), np.int32)
        weights = np.ones((count, 1))
        if influences := self.influences:
            most = int(np.count_nonzero(influences.weights, axis=1).max())
            order = np.argsort(-influences.weights, axis=1, kind="stable")[:, :most]
            bindings = np.take_along_axis(influences.bindings, order, axis=1)
            weights = np.take_along_axis(influences.weights, order, axis=1)
        padding = (0, 0), (0, -weights.shape[1] % 4)
        return (
            frozen(np.pad(bindings.astype(np.int32), padding)),
            frozen(np.pad(weights.astype(np.float32), padding)),
        )


FaultKind = Literal[
    "wrong-min-max", "negative-weights", "zero-weights", "unnormalized-weights", "stray-vertices"
]


@dataclass(frozen=True)
class FileFault:
    """Something in a file that cullproof corrects for, but that breaks bounds in other engines."""

    #: What is wrong, as a word for programs to match.
    kind: FaultKind
    #: The same in a sentence, which starts with the place in the file.
    message: str
    #: An index into the file's meshes.
    mesh: int
    #: An index into that mesh's primitives.
    primitive: int
