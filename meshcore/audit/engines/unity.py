"""Unity: one fixed box per Skinned Mesh Renderer, riding on its root bone.

glTFast gives a renderer to each group of primitives that share their vertices. UnityGLTF, UniVRM
and Unity's own FBX importer give one to each node. So a finding in a glTF file is for the
primitive's own box, and its fix holds the whole node.
"""

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, cached_on_asset
from meshcore.audit.engines.engine import COLLAPSES, Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, commas
from meshcore.audit.volumes import Placement, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.model.model import Model
from meshcore.parts.part import Part


class Unity(Engine):
    name, title = "unity", "Unity"
    rule = "One fixed box per Skinned Mesh Renderer, which moves with its root bone."
    assumes = (
        "Update When Offscreen off; a box that fits the rest pose, or for FBX the file's own "
        "clips; Skin Weights of 4 Bones or Unlimited."
    )
    caveat = (
        "This vanishes while Update When Offscreen is off, as UnityGLTF, UniVRM and the FBX "
        "importer leave it. glTFast turns it on, which is safe but slow."
    )
    influence_counts = (4, None)
    volume, value_names = "box", ("center", "extent")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        if not part.skin and part.primitive.morph_positions is None:
            return None
        if asset.model.origin.format == "fbx":
            return _fitted_to_own_clips(asset, part.node)
        frame = _root_bone(asset, part.node)
        return riding_box(asset.rest_box([part], frame), frame)

    def target(self, asset: Asset, part: Part) -> str:
        return asset.labels.node(part.node)

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        center = first * _to_unity_axes(asset.model)
        return riding_box(Bounds(center - second, center + second), _root_bone(asset, part.node))

    def fix(self, asset: Asset, part: Part) -> Fix:
        parts, frame = asset.mesh_parts(part.node), _root_bone(asset, part.node)
        box = asset.swept_box(parts, frame)
        grid = Grid(box)
        middle = np.array(grid.nearest(box.center))
        extent = grid.above(np.maximum(box.max - middle, middle - box.min))
        center = grid.nearest(middle * _to_unity_axes(asset.model))
        size = grid.nearest(2 * np.array(extent))
        which = "each Skinned Mesh Renderer of this node" if len(parts) > 1 else "the renderer"
        return Fix(
            f"In the prefab, on {which}, turn Update When Offscreen off and set Bounds to Center "
            f"({commas(center)}) and Extent ({commas(extent)}). Or from a script on each copy, "
            "which takes the full size:",
            "renderer.updateWhenOffscreen = false;\n"
            "renderer.localBounds = new Bounds(\n"
            f"    new Vector3({commas(center, 'f')}), new Vector3({commas(size, 'f')}));",
            {"center": center, "extent": extent},
            space=asset.labels.space(frame),
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        return Fix(
            f"{COLLAPSES} In the prefab, turn Update When Offscreen on.",
            "renderer.updateWhenOffscreen = true;",
            {"center": None, "extent": None},
        )


def _to_unity_axes(model: Model) -> tuple[int, int, int]:
    """Importers negate x, except UniVRM, which negates z for VRM 0.x."""
    return (1, 1, -1) if "VRM" in model.origin.used_extensions else (-1, 1, 1)


@cached_on_asset
def _fitted_to_own_clips(asset: Asset, node: int) -> Placement | None:
    """The FBX importer's box, which only a clip from another file can leave."""
    foreign = asset.model.origin.foreign_clips
    if not foreign:
        return None
    frame, own_count = _root_bone(asset, node), min(clip.index for clip in foreign)
    return riding_box(asset.swept_box(asset.mesh_parts(node), frame, own_count), frame)


def _root_bone(asset: Asset, node: int) -> int:
    """The skin's named skeleton, else its joints' common ancestor, else the renderer's own node."""
    if (skin := asset.skin_of(node)) is None:
        return node
    root = asset.top_joint(skin) if skin.skeleton is None else skin.skeleton
    return node if root is None else root
