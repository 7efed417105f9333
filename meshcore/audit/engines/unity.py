"""Unity with glTFast 6.8: one fixed box per skinned renderer, riding on its root bone."""

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.engines.engine import COLLAPSES, Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, listed
from meshcore.audit.volumes import Placement, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.parts.part import Part

_TO_UNITY_AXES = (-1, 1, 1)


class Unity(Engine):
    name, title = "unity", "Unity"
    rule = "One fixed box per Skinned Mesh Renderer, which moves with its root bone."
    assumes = (
        "glTFast 6.8; Update When Offscreen turned off; a box that fits the rest pose; "
        "Skin Weights of 4 Bones or Unlimited."
    )
    caveat = (
        "Safe as imported: glTFast turns Update When Offscreen on. "
        "This vanishes if you turn it off, as you would for speed."
    )
    influence_counts = (4, None)
    volume, value_names = "box", ("center", "extent")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        if not part.skin and part.primitive.morph_positions is None:
            return None
        frame = _root_bone(asset, part)
        return riding_box(asset.rest_box(asset.mesh_parts(part), frame), frame)

    def target(self, asset: Asset, part: Part) -> str:
        return asset.labels.node(part.node)

    def fixed(self, asset: Asset, part: Part, first: Floats, second: Floats) -> Placement:
        center = first * _TO_UNITY_AXES
        return riding_box(Bounds(center - second, center + second), _root_bone(asset, part))

    def fix(self, asset: Asset, part: Part) -> Fix:
        box = asset.swept_box(asset.mesh_parts(part), _root_bone(asset, part))
        grid = Grid(box)
        middle = np.array(grid.nearest(box.center))
        extent = grid.above(np.maximum(box.max - middle, middle - box.min))
        center, size = grid.nearest(middle * _TO_UNITY_AXES), grid.nearest(2 * np.array(extent))
        return Fix(
            f"On the Skinned Mesh Renderer, set Bounds to Center ({listed(center)}) and "
            f"Extent ({listed(extent)}). Or from a script, which takes the full size:",
            "renderer.localBounds = new Bounds(\n"
            f"    new Vector3({listed(center, 'f')}), new Vector3({listed(size, 'f')}));",
            {"center": center, "extent": extent},
            space=asset.labels.space(_root_bone(asset, part)),
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        return Fix(
            f"{COLLAPSES} Leave Update When Offscreen on.",
            "renderer.updateWhenOffscreen = true;",
            {"center": None, "extent": None},
        )


def _root_bone(asset: Asset, part: Part) -> int:
    """The skin's named skeleton, else its joints' common ancestor, else the renderer's own node."""
    skin = next((each.skin for each in asset.mesh_parts(part) if each.skin), None)
    if skin is None:
        return part.node
    root = asset.top_joint(skin) if skin.skeleton is None else skin.skeleton
    return part.node if root is None else root
