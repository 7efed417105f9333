"""Unreal 4 and 5: the Skeletal Mesh asset's box, which follows the root bone's translation only.

Two things are unverified: which node's translation that is, and whether import bakes node
transforms into the box. A finding must leave the box whichever node it follows, and the fix holds
under every reading of both.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, cached_on_asset, union
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, commas
from meshcore.audit.volumes import Boxes, Placement, PoseBatch, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.parts.part import Influences, Part, Skin
from meshcore.proof.skinning import Skinner

_TO_UNREAL_AXES = [0, 2, 1]
_CENTIMETRES = 100.0


class Unreal(Engine):
    name, title = "unreal", "Unreal"
    rule = "The Skeletal Mesh's imported box, moved but not turned by the root bone."
    assumes = (
        "no physics asset, or Component Use Fixed Skel Bounds on; meshes on one skeleton imported "
        "as one Skeletal Mesh, with node transforms baked in."
    )
    caveat = (
        "The default import creates a physics asset and culls by its bodies, which no model file "
        "can predict. The fix turns that off."
    )
    influence_counts = (None, 8, 4)
    volume = "box extension"
    value_names = ("positive_bounds_extension", "negative_bounds_extension")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        if not part.skin and part.primitive.morph_positions is None:
            return None
        return self.placement_with_fix(asset, part, np.zeros(3), np.zeros(3))

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        above, below = (each[_TO_UNREAL_AXES] / _CENTIMETRES for each in (first, second))
        if not part.skin:
            box = _stored_node_box(asset, part.node)
            return riding_box(Bounds(box.min - below, box.max + above), part.node)
        box = _imported_box(asset, asset.top_joint(part.skin))
        return _following(asset, part.skin, Bounds(box.min - below, box.max + above))

    def target(self, asset: Asset, part: Part) -> str:
        if not part.skin:
            return asset.labels.node(part.node)
        top = asset.top_joint(part.skin)
        return "the skeleton" if top is None else f"the skeleton of {asset.labels.node(top)}"

    def fix(self, asset: Asset, part: Part) -> Fix:
        if part.skin:
            top = asset.top_joint(part.skin)
            parts = _skeletal_meshes(asset)[top]
            swept = asset.swept_box(parts, None).union(_swept_about_anchors(asset, parts))
            cases = [(swept, _imported_box(asset, top)), (swept, _stored_box(parts))]
        else:
            parts, matrix = asset.mesh_parts(part.node), asset.rest.node_matrix(part.node)
            swept = asset.swept_box(parts, part.node)
            points = np.concatenate([each.primitive.mesh.vertices for each in parts], dtype=float)
            baked = Bounds.from_vertices(transform_points(points, matrix))
            cases = [(swept, _stored_box(parts)), (swept.transformed(matrix), baked)]
        needed = np.max([(held.max - box.max, box.min - held.min) for held, box in cases], axis=0)
        grid = Grid(Bounds(swept.min * _CENTIMETRES, swept.max * _CENTIMETRES))
        positive, negative = map(grid.above, needed.clip(0)[:, _TO_UNREAL_AXES] * _CENTIMETRES)
        return Fix(
            "On the Skeletal Mesh asset, set these (X, Y, Z, in centimetres). On every component "
            "that uses it, turn on Component Use Fixed Skel Bounds, or a physics asset will "
            "override them. To keep the physics asset's bounds, raise Bounds Scale instead.",
            f"Positive Bounds Extension: {commas(positive)}\n"
            f"Negative Bounds Extension: {commas(negative)}",
            {"positive_bounds_extension": positive, "negative_bounds_extension": negative},
            space=asset.labels.space(None if part.skin else part.node),
        )


@cached_on_asset
def _skeletal_meshes(asset: Asset) -> dict[int | None, list[Part]]:
    """The skinned parts under each top joint."""
    meshes = defaultdict(list)
    for part in asset.model.parts:
        if part.skin:
            meshes[asset.top_joint(part.skin)].append(part)
    return meshes


@cached_on_asset
def _imported_box(asset: Asset, top_joint: int | None) -> Bounds:
    return asset.rest_box(_skeletal_meshes(asset)[top_joint], None)


@cached_on_asset
def _stored_node_box(asset: Asset, node: int) -> Bounds:
    return _stored_box(asset.mesh_parts(node))


def _stored_box(parts: list[Part]) -> Bounds:
    return union(part.primitive.mesh.bounds for part in parts)


@cached_on_asset
def _following(asset: Asset, skin: Skin, box: Bounds) -> Placement:
    """The box where it is, and moved with each of the skin's anchors."""
    anchors, corners = _anchors(asset, skin), box.corners()
    origins = asset.rest.batch.node_matrices(anchors)[0, :, 3, :3]

    def place(poses: PoseBatch) -> list[Boxes]:
        shifts = poses.node_matrices(anchors)[:, :, 3, :3] - origins
        shifts = np.concatenate((np.zeros((len(poses), 1, 3)), shifts), axis=1)
        return [Boxes(corners + shift[:, None]) for shift in shifts.swapaxes(0, 1)]

    return place


@cached_on_asset
def _anchors(asset: Asset, skin: Skin) -> list[int]:
    """The nodes that import may make the root bone, of those that a clip can move."""
    rig = asset.model.rig
    chain = rig.ancestry(int(skin.joints[np.argmin(rig.depths[skin.joints])]))[::-1]
    is_animated = [node in asset.proofs.animated for node in chain]
    return chain[is_animated.index(True) :] if any(is_animated) else []


def _swept_about_anchors(asset: Asset, parts: list[Part]) -> Bounds:
    """The proven box of the parts, less the movement from rest of any one of their anchors."""
    cases = [
        (part, weights, node)
        for part in parts
        if part.skin
        for weights in asset.weights(part)
        for node in _anchors(asset, part.skin)
    ]
    boxes = asset.proofs.boxes([Skinner(*_less_anchor(*case)) for case in cases], None)
    origins = asset.rest.batch.node_matrices([node for *_, node in cases])[0, :, 3, :3]
    return union(Bounds(b.min + to, b.max + to) for b, to in zip(boxes, origins, strict=True))


def _less_anchor(part: Part, weights: Floats | None, anchor: int) -> tuple[Part, Floats]:
    """One more influence, of weight -1, whose bind matrix takes every vertex to the anchor."""
    assert part.skin
    assert part.influences
    own, one_more = part.influences, ((0, 0), (0, 1))
    binds = np.concatenate((part.skin.inverse_binds, [np.diag((0.0, 0.0, 0.0, 1.0))]))
    joints = np.pad(own.joints, one_more, constant_values=len(part.skin.joints))
    influences = Influences.normalized(joints, np.pad(own.stored_weights, one_more))
    primitive = replace(part.primitive, influences=influences)
    extended = replace(
        part, primitive=primitive, skin=Skin(np.append(part.skin.joints, anchor), binds)
    )
    return extended, np.pad(
        own.weights if weights is None else weights, one_more, constant_values=-1
    )
