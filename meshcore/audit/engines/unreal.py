"""Unreal: the Skeletal Mesh asset's box, which follows the root bone's translation only.

Two things are unverified: which node's translation that is, and whether import bakes node
transforms into the box. A finding must leave the box whichever node it follows, and the fix holds
under every reading of both.
"""

from dataclasses import replace

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, union
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, listed
from meshcore.audit.volumes import Boxes, Placement, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.poses import Poses
from meshcore.parts.part import Influences, Part, Skin
from meshcore.proof.skinning import Skinner

_TO_UNREAL_AXES = [0, 2, 1]
_CENTIMETRES = 100.0


class Unreal(Engine):
    name, title = "unreal", "Unreal"
    rule = "The Skeletal Mesh's imported box, moved but not turned by the root bone."
    assumes = (
        "UE4-era behaviour (UE5 is unverified); meshes on one skeleton imported as one Skeletal "
        "Mesh, with node transforms baked in; no physics asset in use, or fixed bounds turned on."
    )
    caveat = "With a physics asset, Unreal bounds its bodies instead, which a glTF cannot predict."
    influence_counts = (None, 8, 4)
    volume = "box extension"
    value_names = ("positive_bounds_extension", "negative_bounds_extension")

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        if not part.skin and part.primitive.morph_positions is None:
            return None
        return self.fixed(asset, part, np.zeros(3), np.zeros(3))

    def fixed(self, asset: Asset, part: Part, first: Floats, second: Floats) -> Placement:
        above, below = (each[_TO_UNREAL_AXES] / _CENTIMETRES for each in (first, second))
        if not part.skin:
            box = _stored_box(asset.mesh_parts(part))
            return riding_box(Bounds(box.min - below, box.max + above), part.node)
        box = asset.rest_box(_skeletal_mesh(asset, part), None)
        corners = Bounds(box.min - below, box.max + above).corners()
        anchors = _anchors(asset, part.skin)
        origins = asset.rest.batch.node_matrices(anchors)[0, :, 3, :3]

        def place(poses: Poses) -> list[Boxes]:
            shifts = poses.node_matrices(anchors)[:, :, 3, :3] - origins
            shifts = np.concatenate((np.zeros((len(poses), 1, 3)), shifts), axis=1)
            return [Boxes(corners + shift[:, None]) for shift in shifts.swapaxes(0, 1)]

        return place

    def target(self, asset: Asset, part: Part) -> str:
        if not part.skin:
            return asset.labels.node(part.node)
        top = asset.top_joint(part.skin)
        return "the skeleton" if top is None else f"the skeleton of {asset.labels.node(top)}"

    def fix(self, asset: Asset, part: Part) -> Fix:
        if part.skin:
            parts = _skeletal_mesh(asset, part)
            followed = _swept_about(asset, parts, _anchors(asset, part.skin))
            swept = asset.swept_box(parts, None).union(followed)
            cases = [(swept, asset.rest_box(parts, None)), (swept, _stored_box(parts))]
        else:
            parts, matrix = asset.mesh_parts(part), asset.rest.node_matrix(part.node)
            swept = asset.swept_box(parts, part.node)
            points = np.concatenate([each.primitive.mesh.vertices for each in parts], dtype=float)
            baked = Bounds.from_vertices(transform_points(points, matrix))
            cases = [(swept, _stored_box(parts)), (swept.transformed(matrix), baked)]
        needed = np.max([(held.max - box.max, box.min - held.min) for held, box in cases], axis=0)
        grid = Grid(Bounds(swept.min * _CENTIMETRES, swept.max * _CENTIMETRES))
        positive, negative = map(grid.above, needed.clip(0)[:, _TO_UNREAL_AXES] * _CENTIMETRES)
        return Fix(
            "On the Skeletal Mesh asset, set these (X, Y, Z, in centimetres). On the component, "
            "turn on Component Use Fixed Skel Bounds, or a physics asset will override them.",
            f"Positive Bounds Extension: {listed(positive)}\n"
            f"Negative Bounds Extension: {listed(negative)}",
            {"positive_bounds_extension": positive, "negative_bounds_extension": negative},
            space=asset.labels.space(None if part.skin else part.node),
        )


def _skeletal_mesh(asset: Asset, part: Part) -> list[Part]:
    """The skinned parts under the same top joint as this one."""
    assert part.skin
    top = asset.top_joint(part.skin)
    return [each for each in asset.model.parts if each.skin and asset.top_joint(each.skin) == top]


def _stored_box(parts: list[Part]) -> Bounds:
    return union([part.primitive.mesh.bounds for part in parts])


def _anchors(asset: Asset, skin: Skin) -> list[int]:
    """The nodes that import may make the root bone, of those that a clip can move."""
    rig = asset.model.rig
    chain = rig.ancestry(int(skin.joints[np.argmin(rig.depths[skin.joints])]))[::-1]
    is_animated = [node in asset.proofs.animated for node in chain]
    return chain[is_animated.index(True) :] if any(is_animated) else []


def _swept_about(asset: Asset, parts: list[Part], anchors: list[int]) -> Bounds:
    """The proven box of the parts, less the movement from rest of any one of the anchors."""
    cases = [(p, weights, node) for p in parts for weights in asset.weights(p) for node in anchors]
    boxes = asset.proofs.boxes([Skinner(*_less_anchor(*case)) for case in cases], None)
    origins = asset.rest.batch.node_matrices([node for *_, node in cases])[0, :, 3, :3]
    return union([Bounds(b.min + to, b.max + to) for b, to in zip(boxes, origins, strict=True)])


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
