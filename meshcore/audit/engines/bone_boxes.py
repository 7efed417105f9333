"""The boxes that Godot and Bevy keep for each joint, and merge in every pose."""

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.audit.volumes import Boxes, PoseBatch
from meshcore.geometry.transforms import transform_points
from meshcore.parts.part import Part


def bone_corners(part: Part, is_bound: Bools) -> tuple[Ints, Floats]:
    """A skinned part's joints, and (joints, 8, 3): the corners of a box in each one's space.

    `is_bound` (V, K) says which influences count. A box holds its joint's vertices without their
    morphs, and is aligned with the mesh, not with the joint.
    """
    assert part.skin
    assert part.influences
    vertices, slots = np.nonzero(is_bound)
    order = part.influences.joints[vertices, slots].argsort()
    joints, starts = np.unique(part.influences.joints[vertices, slots][order], return_index=True)
    points = part.primitive.mesh.vertices[vertices[order]].astype(np.float64)
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    corners = Boxes.around(np.stack((low, high), axis=1)).corners
    return part.skin.joints[joints], transform_points(corners, part.skin.inverse_binds[joints])


def posed_corners(poses: PoseBatch, joints: Ints, corners: Floats) -> Floats:
    """(N, joints * 8, 3), in model space."""
    posed = transform_points(corners, poses.node_matrices(joints.tolist()))
    return posed.reshape(len(poses), -1, 3)


def box_in_frame(points: Floats, matrices: Floats) -> Floats:
    """(N, 8, 3): the box around (N, K, 3) points, in the space of a node with these matrices."""
    undone = np.asarray(np.linalg.pinv(matrices[:, :3, :3]), np.float64)
    return Boxes.around((points - matrices[:, 3:, :3]) @ undone).corners
