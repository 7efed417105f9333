"""From a cull's result to a list of instanced draws, in order. Nothing here needs OpenGL.

The order depends only on the scene and the camera, never on which objects were culled, so culling
cannot change which of two surfaces wins a pixel.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from meshcore import Material, MeshSnapshot
from meshcore.arrays import Bools, Floats, Floats32, Ints
from meshcore.model.poses import Poses
from meshcore.parts.part import Part
from renderer.camera import Camera
from renderer.culling.stage import CullResult
from renderer.scene.assets import MeshAsset
from renderer.scene.posing import pose_block_size
from renderer.scene.recipes import Batch, Recipe
from renderer.scene.slots import grouped
from renderer.scene.world import World

_PLAIN = Material()
_UNDER_VERTEX_COLORS = Material(color=(1, 1, 1, 1))
_CULLED = Material(color=(1.0, 0.06, 0.05), unlit=True)
_NODES_PER_DRAW = 1 << 19  # bounds the memory that posing a huge crowd takes


@dataclass(frozen=True, slots=True)
class Draw:
    """One primitive, for N instances."""

    recipe: Recipe
    mesh: MeshSnapshot
    material: Material
    slots: Ints
    #: (N, 4, 4): into the world, from object space shifted so that the anchor is its origin.
    transforms: Floats
    tints: Floats32
    #: Mirrored instances of a single-sided surface have their winding reversed.
    is_mirrored: bool = False

    # For a part of a model:
    part: Part | None = None
    part_index: int = 0
    #: (poses, texels, 4), laid out as posing.glsl describes.
    pose_texels: Floats32 | None = None
    #: (N, 2): each instance's pose, and which of the part's copies it is.
    poses_and_copies: Ints | None = None

    is_wireframe: bool = False

    def subset(self, chosen: Ints | Bools) -> Draw:
        return replace(
            self,
            slots=self.slots[chosen],
            transforms=self.transforms[chosen],
            tints=self.tints[chosen],
            poses_and_copies=None
            if self.poses_and_copies is None
            else self.poses_and_copies[chosen],
        )


def list_draws(world: World, result: CullResult, camera: Camera) -> tuple[list[Draw], list[Draw]]:
    """Opaque draws, and blended ones from far to near.

    Opaque instances go from near to far, so that the depth test saves shading what they cover.
    """
    opaque, blended = [], []
    for recipe, slots, drawn in _batches(world, result):
        if len(slots) > 1:
            near_to_far = _near_to_far(world.table.transform.places(slots), camera)
            slots, drawn = slots[near_to_far], drawn.take(near_to_far, axis=1)
        for draw in draws_of(world, recipe, slots, drawn, camera):
            if draw.material.alpha_mode == "BLEND":
                far_to_near = draw.subset(np.arange(len(draw.slots))[::-1])
                blended.append((_sort_depth(world, draw, camera), far_to_near))
            else:
                opaque.append(draw)
    return opaque, [draw for _, draw in sorted(blended, key=lambda pair: -pair[0])]


def culled_draws(world: World, result: CullResult, camera: Camera) -> list[Draw]:
    """What the cull left out, apart from what is hidden, as red wireframe."""
    shown, draws = world.index.shown(), list[Draw]()
    is_kept = np.isin(shown, result.slots)
    for recipe_id, columns in grouped(np.arange(len(shown)), world.table.recipe[shown]):
        recipe, slots = world.recipes[recipe_id], shown[columns]
        left_out = ~(result.parts_drawn(recipe, slots) & is_kept[columns])
        wanted = left_out.any(axis=0)
        draws += draws_of(world, recipe, slots[wanted], left_out[:, wanted], camera)
    return [replace(draw, material=_CULLED, is_wireframe=True) for draw in draws]


def draws_of(
    world: World, recipe: Recipe, slots: Ints, drawn: Bools, camera: Camera
) -> Iterator[Draw]:
    """The draws of `slots`, where `drawn` (parts, N) says which parts of each are wanted."""
    size = pose_block_size(recipe, _NODES_PER_DRAW)
    for first in range(0, len(slots), size):
        block = slots[first : first + size]
        transforms = world.draw_transforms(recipe, block, camera)
        tints, material = world.table.tint[block], recipe.look.material
        if isinstance(recipe.asset, MeshAsset):
            mesh = recipe.asset.snapshot
            material = material or (_UNDER_VERTEX_COLORS if "colors" in mesh.streams else _PLAIN)
            yield from _by_winding(Draw(recipe, mesh, material, block, transforms, tints), None)
            continue
        poses = world.poser.poses(recipe, block)
        for index, part in enumerate(recipe.asset.drawable.parts):
            if len(columns := drawn[index, first : first + size].nonzero()[0]):
                mesh, own = part.primitive.mesh, material or part.primitive.material
                draw = Draw(recipe, mesh, own, block, transforms, tints, False, part, index)
                yield from _by_winding(*_posed(draw, part, poses, columns))


def _batches(world: World, result: CullResult) -> Iterator[tuple[Recipe, Ints, Bools]]:
    slots = np.sort(result.slots)
    merged: defaultdict[Batch, list[tuple[Recipe, Ints]]] = defaultdict(list)
    for recipe_id, members in grouped(slots, world.table.recipe[slots]):
        recipe = world.recipes[recipe_id]
        merged[world.recipes.batches[recipe.batch_key]].append((recipe, members))

    for batch in sorted(merged, key=lambda batch: batch.order):
        (recipe, members), *others = groups = merged[batch]
        drawn = np.concatenate([result.parts_drawn(*group) for group in groups], axis=1)
        if others:
            members = np.concatenate([members for _, members in groups])
            order = members.argsort()
            members, drawn = members[order], drawn[:, order]
        yield recipe, members, drawn


def _posed(draw: Draw, part: Part, poses: Poses, columns: Ints) -> tuple[Draw, Floats]:
    """Keep `columns` of a draw and give them their poses. Also returns their inner 3 by 3s."""
    palette, weights = poses.palette(part), poses.morph_weights(part.node)
    pose_numbers = np.zeros(len(columns), np.intp)
    if len(poses) > 1:
        palette, weights, pose_numbers = palette[columns], weights[columns], np.arange(len(columns))
    # The GPU skins relative to an anchor near the part, and the anchor is added back in float64.
    anchors = palette[:, 0, 3]
    active = np.flatnonzero(weights.any(axis=0) & (part.primitive.morph_positions is not None))
    count, bindings = palette.shape[:2]
    texels = np.zeros((count, 1 + 3 * bindings + len(active), 4), np.float32)
    texels[:, 0, :3] = anchors
    matrices = texels[:, 1 : 1 + 3 * bindings].reshape(count, bindings, 3, 4)
    matrices[..., :3] = palette[:, :, :3].swapaxes(2, 3)
    matrices[..., 3] = palette[:, :, 3] - anchors[:, None]
    texels[:, 1 + 3 * bindings :, 0] = active
    texels[:, 1 + 3 * bindings :, 1] = weights[:, active]

    copies = np.tile(np.arange(part.copy_count), len(columns))
    pose_numbers = pose_numbers.repeat(part.copy_count)
    draw = draw.subset(columns.repeat(part.copy_count))
    draw.transforms[:, 3:, :3] += anchors[pose_numbers, None] @ draw.transforms[:, :3, :3]
    pairs = np.stack((pose_numbers, copies), axis=1)
    posed = replace(draw, pose_texels=texels, poses_and_copies=pairs)
    return posed, palette[pose_numbers, copies, :3]


def _by_winding(draw: Draw, inner: Floats | None) -> Iterator[Draw]:
    if draw.material.double_sided or draw.mesh.topology != "triangles":
        yield draw
        return
    is_mirrored = _is_mirrored(draw.transforms)
    if inner is not None:
        is_mirrored ^= _is_mirrored(inner)
    if not is_mirrored.any():
        yield draw
        return
    if not is_mirrored.all():
        yield draw.subset(~is_mirrored)
    yield replace(draw.subset(is_mirrored), is_mirrored=True)


def _is_mirrored(matrices: Floats) -> Bools:
    (a, b, c), (d, e, f), (g, h, i) = matrices[:, :3, :3].transpose(1, 2, 0)
    is_negative: Bools = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
    return is_negative


def _near_to_far(places: Floats, camera: Camera) -> Ints:
    """Ties keep their order, but the sort that promises so is far slower, and seldom needed."""
    depths: Floats = (places * -camera.view[:3, 2:3]).sum(axis=0)
    order = depths.argsort()
    has_ties = not np.diff(depths[order]).all()
    return depths.argsort(kind="stable") if has_ties else order


def _sort_depth(world: World, draw: Draw, camera: Camera) -> float:
    """The depth of the draw's part on the first object of its batch, be that one visible or not."""
    table, asset = world.table, draw.recipe.asset
    recipe_ids = world.recipes.batches[draw.recipe.batch_key].recipe_ids
    members = np.concatenate([world.recipes.members(each) for each in recipe_ids])
    transform = table.transform[int(members[table.is_object[members]].min())]
    if isinstance(asset, MeshAsset):
        center = draw.mesh.bounds.center
    else:
        center = asset.rest.part_boxes[draw.part_index, :3, 0]
    return float((camera.eye - center @ transform[:3, :3] - transform[3, :3]) @ camera.view[:3, 2])
