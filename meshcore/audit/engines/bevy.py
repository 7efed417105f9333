"""Bevy from 0.19: per-joint boxes each frame for skins, and one box for the rest. No morphs."""

from collections.abc import Iterator

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.coverage import untested_mesh
from meshcore.audit.engines.bone_boxes import bone_corners, box_in_frame, posed_corners
from meshcore.audit.engines.engine import COLLAPSES, OPTIMISER_EXTENSIONS, Engine, audited_as_gltf
from meshcore.audit.results import Fix, UntestedMesh
from meshcore.audit.rounding import commas, outward
from meshcore.audit.volumes import Boxes, Placement, PoseBatch
from meshcore.geometry.bounds import Bounds
from meshcore.model.model import Model
from meshcore.parts.part import Part

_WHERE = "Apply this to the primitive's entity, in every copy of the scene that you spawn."
# Weights stored in 8 bits can be this far from a sum of 1.
_WEIGHT_SUM_TOLERANCE = 0.01


class Bevy(Engine):
    name, title = "bevy", "Bevy"
    rule = "One box per joint each frame, or one box for a rigid primitive. Morphs are not covered."
    assumes = (
        "Bevy 0.19 or later and its glTF defaults. Up to 0.18, a skin keeps its bind-pose box."
    )
    fbx_warning = audited_as_gltf(title)
    refused_extensions = OPTIMISER_EXTENSIONS
    influence_counts = (4,)
    volume, value_names = "box", ("min", "max")

    def untested(self, model: Model) -> Iterator[UntestedMesh]:
        for part, total in _misweighted(model):
            reason = f"has vertices whose first four weights add up to {total:.2g}, not 1"
            yield untested_mesh(part, reason, self.name)

    def warnings(self, model: Model) -> Iterator[str]:
        yield from super().warnings(model)
        if parts := [part for part, _ in _misweighted(model)]:
            others = f" and {len(parts) - 1} more" if len(parts) > 1 else ""
            yield (
                f"Bevy reads four weights and does not rescale them, so it moves vertices of "
                f"{parts[0].name!r}{others} toward or away from the world's origin, where no "
                "bounds can follow. Limit each vertex to four influences that add up to 1."
            )

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        primitive = part.primitive
        if primitive.morph_positions is None:
            return None
        if not part.influences:
            # The first box may be the accessor's or a measured one, so allow for both.
            box = primitive.mesh.bounds.union(primitive.declared_bounds or primitive.mesh.bounds)
            return self.placement_with_fix(asset, part, box.min, box.max)

        joints, corners = bone_corners(part, self.readings(part.influences)[0] > 0)

        def place(poses: PoseBatch) -> list[Boxes]:
            merged = Boxes.around(posed_corners(poses, joints, corners))
            entity = poses.frame_matrices(part.node)
            # The first holds the second, unless the entity is scaled to zero.
            return [Boxes.turned(box_in_frame(merged.corners, entity), entity), merged]

        return place

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        corners = Bounds(first, second).corners()
        return lambda poses: [Boxes.turned(corners, poses.frame_matrices(part.node))]

    def fix(self, asset: Asset, part: Part) -> Fix:
        low, high = outward(asset.swept_box([part], part.node))
        components, removal = "NoAutoAabb", ""
        if part.skin:
            components = "{DynamicSkinnedMeshBounds, NoAutoAabb}"
            removal = ".remove::<DynamicSkinnedMeshBounds>()"
        return Fix(
            _WHERE,
            "use bevy::camera::primitives::Aabb;\n"
            f"use bevy::camera::visibility::{components};\n"
            f"commands.entity(entity){removal}.insert((\n"
            f"    Aabb::from_min_max(Vec3::new({commas(low)}), Vec3::new({commas(high)})),\n"
            "    NoAutoAabb,\n));",
            {"min": low, "max": high},
            space=asset.labels.space(part.node),
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        code = (
            "use bevy::camera::visibility::NoFrustumCulling;\n"
            "commands.entity(entity).insert(NoFrustumCulling);"
        )
        return Fix(f"{COLLAPSES} {_WHERE}", code, {"min": None, "max": None})


def _misweighted(model: Model) -> Iterator[tuple[Part, float]]:
    """The parts with a vertex whose first four weights do not add up to 1, and the worst sum.

    Bevy skins in world space, so how far such a vertex moves depends on where the model stands.
    """
    for part in model.parts:
        if part.influences:
            sums = part.influences.stored_weights[:, :4].sum(axis=1)
            worst = float(sums[np.abs(sums - 1).argmax()])
            if abs(worst - 1) > _WEIGHT_SUM_TOLERANCE:
                yield part, worst
