"""Bevy 0.20: per-joint boxes each frame for skins, and one box for the rest. Neither has morphs."""

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.engines.engine import COLLAPSES, Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import listed, outward
from meshcore.audit.volumes import Boxes, Placement, frame_matrices
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.poses import Poses
from meshcore.parts.part import Part

_WHERE = "Apply this to the primitive's entity, once the scene has spawned."


class Bevy(Engine):
    name, title = "bevy", "Bevy"
    rule = "One box per joint each frame, or one box for a rigid primitive. Morphs are not covered."
    assumes = "Bevy 0.20's glTF defaults, and that each vertex's first four weights add up to 1."
    influence_counts = (4,)
    volume, value_names = "box", ("min", "max")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        primitive = part.primitive
        if primitive.morph_positions is None:
            return None
        if not part.skin:
            # The first box may be the accessor's or a measured one, so allow for both.
            box = primitive.mesh.bounds.union(primitive.declared_bounds or primitive.mesh.bounds)
            return lambda poses: [Boxes.turned(box.corners(), frame_matrices(poses, part.node))]

        joints, corners = asset.joint_corners(part, in_joint_space=True)

        def place(poses: Poses) -> list[Boxes]:
            posed = transform_points(corners, poses.node_matrices(joints))
            merged = Boxes.around(posed.reshape(len(poses), -1, 3))
            entity = frame_matrices(poses, part.node)
            undone = np.asarray(np.linalg.pinv(entity), np.float64)
            own = Boxes.around(transform_points(merged.corners, undone))
            # The second holds the first, unless the entity is scaled to zero.
            return [Boxes.turned(own.corners, entity), merged]

        return place

    def fixed(self, asset: Asset, part: Part, first: Floats, second: Floats) -> Placement:
        corners = Bounds(first, second).corners()
        return lambda poses: [Boxes.turned(corners, frame_matrices(poses, part.node))]

    def fix(self, asset: Asset, part: Part) -> Fix:
        low, high = outward(asset.swept_box([part], part.node))
        return Fix(
            _WHERE,
            "commands\n    .entity(entity)\n    .remove::<DynamicSkinnedMeshBounds>()\n"
            "    .insert((\n"
            f"        Aabb::from_min_max(Vec3::new({listed(low)}), Vec3::new({listed(high)})),\n"
            "        NoAutoAabb,\n    ));",
            {"min": low, "max": high},
            space=asset.labels.space(part.node),
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        code = "commands.entity(entity).insert(NoFrustumCulling);"
        return Fix(f"{COLLAPSES} {_WHERE}", code, {"min": None, "max": None})
