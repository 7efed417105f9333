"""Godot 4: one box per bone, merged at each pose. Only morphs can leave it."""

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, union
from meshcore.audit.engines.engine import COLLAPSES, Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, listed, outward
from meshcore.audit.volumes import Boxes, Placement, frame_matrices, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.poses import Poses
from meshcore.parts.part import Part, Skin
from meshcore.proof.chains import Chains

_LARGEST_MARGIN = 16384.0


class Godot(Engine):
    name, title = "godot", "Godot"
    rule = "One box per bone, without morphs; with no skin, a box around each morph target alone."
    assumes = (
        "Godot 4 with default import settings. That it keeps glTF's axes, and that morphs drop out "
        "of a skinned mesh's bounds, is unverified."
    )
    influence_counts = (8, 4)
    volume, value_names = "box", ("position", "size")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        if part.primitive.morph_positions is None:
            return None
        if not part.skin:
            return riding_box(union([*map(_morphed_box, asset.mesh_parts(part))]), part.node)

        skinned = [each for each in asset.mesh_parts(part) if each.skin]
        each_part = [asset.joint_corners(each, in_joint_space=False) for each in skinned]
        joints, corners = map(np.concatenate, zip(*each_part, strict=True))
        frame = _skeleton(asset, part.skin)
        chains = Chains(asset.model.rig, joints.tolist(), frame)

        def place(poses: Poses) -> list[Boxes]:
            matrices = chains.matrices(poses.state)[chains.entries(joints)].swapaxes(0, 1)
            merged = Boxes.around(transform_points(corners, matrices).reshape(len(poses), -1, 3))
            return [Boxes.around(transform_points(merged.corners, frame_matrices(poses, frame)))]

        return place

    def target(self, asset: Asset, part: Part) -> str:
        return asset.labels.node(part.node)

    def fixed(self, asset: Asset, part: Part, first: Floats, second: Floats) -> Placement:
        frame = _skeleton(asset, part.skin) if part.skin else part.node
        return riding_box(Bounds(first, first + second), frame)

    def fix(self, asset: Asset, part: Part) -> Fix:
        # The importer may move a skinned mesh under its skeleton, or leave it on its node.
        frames = {part.node, _skeleton(asset, part.skin) if part.skin else part.node}
        box = union([asset.swept_box(asset.mesh_parts(part), frame) for frame in frames])
        position, end = outward(box)
        size = Grid(box).nearest(np.subtract(end, position))
        reach = max(map(abs, (*position, *end)))
        return Fix(
            f"On the MeshInstance3D, set Custom AABB to position ({listed(position)}) and size "
            f"({listed(size)}). Should the axes differ from glTF's, position {-reach!r} and size "
            f"{2 * reach!r} on every axis hold however they are turned. Or from its script:",
            f"custom_aabb = AABB(Vector3({listed(position)}), Vector3({listed(size)}))",
            {"position": position, "size": size},
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        return Fix(
            f"{COLLAPSES} Give the MeshInstance3D the largest Extra Cull Margin.",
            f"extra_cull_margin = {_LARGEST_MARGIN!r}",
            {"position": None, "size": None},
        )


def _morphed_box(part: Part) -> Bounds:
    mesh, targets = part.primitive.mesh, part.primitive.morph_positions
    shapes = () if targets is None else (mesh.vertices + offsets for offsets in targets)
    return union([mesh.bounds, *map(Bounds.from_vertices, shapes)])


def _skeleton(asset: Asset, skin: Skin) -> int | None:
    """The node just above all the joints."""
    top = asset.top_joint(skin)
    return asset.model.nodes[top].parent if top is not None and top in skin.joints else top
