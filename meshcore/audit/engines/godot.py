"""Godot 4: one box per bone, merged at each pose. Morphs and unweighted vertices leave it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from meshcore.animation.rig import Node
from meshcore.arrays import Bools, Floats
from meshcore.audit.asset import Asset, cached_on_asset, union, used_vertices
from meshcore.audit.engines.bone_boxes import bone_corners, box_in_frame, posed_corners
from meshcore.audit.engines.engine import COLLAPSES, OPTIMISER_EXTENSIONS, Engine
from meshcore.audit.engines.godot_skeletons import skeleton_spaces
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, commas, outward
from meshcore.audit.volumes import Boxes, Placement, PoseBatch, riding_box
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.rounding import GODOT_WEIGHT_ROUNDING
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import Model
from meshcore.parts.part import Influences, Part, Primitive, Skin

_LARGEST_MARGIN = 16384.0
_MOST_INFLUENCES = 8
_KEPT = "Copies of a scene that is saved with it keep it."
# A bind matrix that takes every vertex to its joint's origin.
_TO_ORIGIN = np.diag((0.0, 0.0, 0.0, 1.0))


class _WithRemainder(Influences):
    """Godot's weights, and in a last slot what they lack of 1, bound to the skeleton's origin."""


class Godot(Engine):
    name, title = "godot", "Godot"
    rule = "One box per bone, without morphs; with no skin, a box around each morph target alone."
    assumes = (
        "Godot 4.6 and its default import. With the Compatibility renderer, animated copies also "
        "need a mesh each, which the add-on gives them."
    )
    was_run = True
    refused_extensions = OPTIMISER_EXTENSIONS
    influence_counts = (_MOST_INFLUENCES,)
    volume, value_names = "box", ("position", "size")

    def warnings(self, model: Model) -> Iterator[str]:
        skins: dict[Primitive, Skin] = {}
        for part in model.parts:
            if part.skin and skins.setdefault(part.primitive, part.skin) is not part.skin:
                yield (
                    f"The mesh of {part.name!r} is used with several skins. Godot's Compatibility "
                    "renderer culls them all by one's box, unless the add-on is enabled."
                )
                return

    def imported(self, model: Model) -> Model:
        """A vertex whose weights do not add up to 1 is drawn toward its skeleton's origin."""
        model = super().imported(model)
        pulled = {p for p in model.parts if p.influences and _remainders(p.influences).any()}
        if not pulled:
            return model
        spaces, nodes = skeleton_spaces(model), list(model.nodes)
        skins: dict[Skin | None, Skin] = {}
        for skin in dict.fromkeys(
            part.skin for part in model.parts if part in pulled and part.skin
        ):
            binds = np.concatenate((skin.inverse_binds, [_TO_ORIGIN]))
            skins[skin] = Skin(np.append(skin.joints, len(nodes)), binds)
            nodes.append(Node("", spaces[skin]))
        parts = [_with_remainder(part) if part in pulled else part for part in model.parts]
        parts = [replace(p, skin=skins[p.skin]) if p.skin in skins else p for p in parts]
        return Model(model.name, nodes, parts, model.clips, origin=model.origin)

    def readings(self, influences: Influences) -> list[Floats]:
        if isinstance(influences, _WithRemainder):
            return [influences.stored_weights.astype(np.float64)]
        return [_weights(influences)]

    def placement(self, asset: Asset, part: Part) -> Placement | None:
        is_pulled = isinstance(part.influences, _WithRemainder)
        can_escape = is_pulled or part.primitive.morph_positions is not None
        return _own_box(asset, part.node) if can_escape else None

    def target(self, asset: Asset, part: Part) -> str:
        return asset.labels.node(part.node)

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        return riding_box(Bounds(first, first + second), _mesh_space(asset, part.node))

    def fix(self, asset: Asset, part: Part) -> Fix:
        frame = _mesh_space(asset, part.node)
        box = asset.swept_box(asset.mesh_parts(part.node), frame)
        if part.skin:
            kept = 1 - GODOT_WEIGHT_ROUNDING
            box = box.union(Bounds(box.min * kept, box.max * kept))
        position, end = outward(box)
        size = Grid(box).nearest(np.subtract(end, position))
        return Fix(
            f"On the MeshInstance3D, set Custom AABB to position ({commas(position)}) and size "
            f"({commas(size)}). {_KEPT} Or from its script:",
            f"custom_aabb = AABB(Vector3({commas(position)}), Vector3({commas(size)}))",
            {"position": position, "size": size},
            space=asset.labels.space(frame),
        )

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        return Fix(
            f"{COLLAPSES} Give the MeshInstance3D the largest Extra Cull Margin. {_KEPT}",
            f"extra_cull_margin = {_LARGEST_MARGIN!r}",
            {"position": None, "size": None},
        )


def _weights(influences: Influences) -> Floats:
    """Divided by their sum if that is positive, and then stored as fractions from 0 to 1."""
    stored = influences.stored_weights[:, :_MOST_INFLUENCES].astype(np.float64)
    sums = stored.sum(axis=1, keepdims=True)
    return np.clip(stored / np.where(sums > 0, sums, 1.0), 0.0, 1.0)


def _remainders(influences: Influences) -> Floats:
    """(V,): what each vertex's weights lack of 1, or 0 if that is mere rounding."""
    remainders = 1 - _weights(influences).sum(axis=1)
    return np.where(np.abs(remainders) > GODOT_WEIGHT_ROUNDING, remainders, 0.0)


def _with_remainder(part: Part) -> Part:
    """The remainder goes to one more joint, after those of the part's skin."""
    assert part.skin
    assert part.influences
    skin, weights = part.skin, _weights(part.influences)
    joints = part.influences.joints[:, : weights.shape[1]]
    joints = np.column_stack((joints, np.full(len(joints), len(skin.joints))))
    weights = np.column_stack((weights, _remainders(part.influences)))
    influences = _WithRemainder.normalized(joints, weights.astype(np.float32))
    return replace(part, primitive=replace(part.primitive, influences=influences))


@cached_on_asset
def _skeleton_spaces(asset: Asset) -> dict[Skin, int | None]:
    return skeleton_spaces(asset.model)


def _mesh_space(asset: Asset, node: int) -> int | None:
    """A skinned mesh moves under its Skeleton3D, and loses its own transform."""
    skin = asset.skin_of(node)
    return _skeleton_spaces(asset)[skin] if skin else node


@cached_on_asset
def _own_box(asset: Asset, node: int) -> Placement:
    """One box serves all the primitives of a node. Import drops the vertices that none uses."""
    parts, frame = asset.mesh_parts(node), _mesh_space(asset, node)
    if not asset.skin_of(node):
        return riding_box(union(map(_morphed_box, parts)), frame)
    each_part = [bone_corners(part, _bound(part)) for part in parts if part.skin]
    joints, corners = map(np.concatenate, zip(*each_part, strict=True))
    if not len(joints):
        # With no weight at all, every vertex is at the origin, and so is the box.
        return riding_box(Bounds(np.zeros(3), np.zeros(3)), frame)

    def place(poses: PoseBatch) -> list[Boxes]:
        skeleton = poses.frame_matrices(frame)
        merged = box_in_frame(posed_corners(poses, joints, corners), skeleton)
        return [Boxes.around(transform_points(merged, skeleton))]

    return place


def _bound(part: Part) -> Bools:
    """(V, K): the influences that put a vertex into a bone's box."""
    assert part.influences
    if isinstance(part.influences, _WithRemainder):
        weights = part.influences.stored_weights[:, :-1].astype(np.float64)
    else:
        weights = _weights(part.influences)
    is_used = np.zeros((len(weights), 1), bool)
    is_used[used_vertices(part)] = True
    return (weights > 0) & is_used


def _morphed_box(part: Part) -> Bounds:
    used, targets = used_vertices(part), part.primitive.morph_positions
    vertices = part.primitive.mesh.vertices[used]
    shapes = () if targets is None else (vertices + offsets[used] for offsets in targets)
    return union(map(Bounds.from_vertices, (vertices, *shapes)))
