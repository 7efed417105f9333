"""Babylon.js 9: one box per primitive, measured once, of which only the sphere is tested."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from meshcore.animation.clip import Clip, Track
from meshcore.animation.rig import Node
from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, NoFiniteBoundsError, cached_on_asset
from meshcore.audit.engines.engine import (
    COLLAPSES,
    Engine,
    audited_as_gltf,
    divided,
    string_literal,
)
from meshcore.audit.results import Fix
from meshcore.audit.rounding import commas, outward
from meshcore.audit.volumes import Placement, riding_sphere
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import Model
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Influences, Part, Primitive

_WHERE = (
    "Run this once, after `const { meshes } = await BABYLON.ImportMeshAsync(url, scene)` or on an "
    "AssetContainer's `meshes`. Clones and `instantiateModelsToScene` copies inherit it. After "
    "`createInstance`, run it again on the instance."
)


class Babylon(Engine):
    name, title = "babylon", "Babylon.js"
    rule = "The sphere around one box per primitive, measured once when it loads."
    assumes = "Babylon.js 9, the glTF loader's defaults and the default culling strategy."
    fbx_warning = audited_as_gltf(title)
    was_run = fix_finds_mesh = True
    influence_counts = (8,)
    volume, value_names = "box", ("min", "max")

    def imported(self, model: Model) -> Model:
        """A skinned node loses its transform, even for the nodes beneath it, and splines grow."""
        parents = {node.parent for node in model.nodes}
        joints = {joint for p in model.parts if p.skin for joint in p.skin.joints.tolist()}
        bare = {part.node for part in model.parts if part.skin} & (parents | joints)
        nodes = [
            Node(node.name, node.parent, weights=node.weights) if index in bare else node
            for index, node in enumerate(model.nodes)
        ]
        # Tracks on such a node reach the mesh, and through it a bone, but not the node's children.
        clips = [_played(clip, bare - joints) for clip in model.clips]
        if not bare and all(a.tracks == b.tracks for a, b in zip(clips, model.clips, strict=True)):
            return model
        return Model(model.name, nodes, model.parts, clips, origin=model.origin)

    def readings(self, influences: Influences) -> list[Floats]:
        """Nothing normalises the weights, but the perspective divide has the same effect."""
        stored = influences.stored_weights[:, :8].astype(np.float64)
        return [*super().readings(influences), divided(stored, stored.sum(axis=1))]

    def placement(self, asset: Asset, part: Part) -> Placement:
        frame = _frame(asset, part)
        if part.copies is not None:
            corners = transform_points(part.primitive.mesh.bounds.corners(), part.copies)
            box = Bounds.from_vertices(corners.reshape(-1, 3))
        elif part.skin or not part.primitive.declared_bounds or _is_instance(asset, part):
            box = asset.rest_box([part], frame)
        else:
            box = part.primitive.declared_bounds
        return riding_sphere(box.center, box.diagonal / 2, frame, _radius_factors)

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        box = Bounds(first, second)
        return riding_sphere(box.center, box.diagonal / 2, _frame(asset, part), _radius_factors)

    def fix(self, asset: Asset, part: Part) -> Fix:
        frame = _frame(asset, part)
        box = asset.swept_box([part], frame)
        low, high = outward(box.padded(box.size / 2 * (_stretch_factor(asset, frame) - 1)))
        code = _script(
            asset,
            part,
            f"const min = new BABYLON.Vector3({commas(low)});",
            f"const max = new BABYLON.Vector3({commas(high)});",
            # Without the matrix, a mesh that stands still keeps its bounds at the world's origin.
            "const world = mesh.computeWorldMatrix(true);",
            "mesh.setBoundingInfo(new BABYLON.BoundingInfo(min, max, world));",
        )
        return Fix(_WHERE, code, {"min": low, "max": high}, space=asset.labels.space(frame))

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        code = _script(asset, part, "mesh.alwaysSelectAsActiveMesh = true;")
        return Fix(f"{COLLAPSES} {_WHERE}", code, {"min": None, "max": None})


def _played(clip: Clip, still: set[int]) -> Clip:
    tracks = (t for t in clip.tracks if t.node not in still or t.channel == "weights")
    return replace(clip, tracks=tuple(_padded(track, clip.duration) for track in tracks))


def _padded(track: Track, duration: float) -> Track:
    """End keys are repeated at the ends of the clip, tangents and all, so a spline keeps moving."""
    added = int(track.times[0] > 0), int(track.times[-1] < duration)
    if track.interpolation != "CUBICSPLINE" or not any(added):
        return track
    times = np.pad(track.times, added, constant_values=(0, duration))
    return replace(track, times=times, values=np.pad(track.values, (added, (0, 0), (0, 0)), "edge"))


def _frame(asset: Asset, part: Part) -> int | None:
    """A skinned mesh becomes a sibling of its skeleton's root."""
    if not part.skin:
        return part.node
    root = part.skin.skeleton
    root = asset.top_joint(part.skin) if root is None else root
    return None if root is None else asset.model.nodes[root].parent


def _is_instance(asset: Asset, part: Part) -> bool:
    """Every use of a plain mesh but the first is an instance, whose box is measured."""
    return part.primitive.morph_positions is None and part is not _first_uses(asset)[part.primitive]


@cached_on_asset
def _first_uses(asset: Asset) -> dict[Primitive, Part]:
    """Each primitive's first part in a walk down the tree, taking instanced parts last."""
    ancestry, uses = asset.model.rig.ancestry, defaultdict(list)
    for part in asset.model.parts:
        uses[part.primitive].append(part)
    return {
        primitive: min(parts, key=lambda p: (p.copies is not None, ancestry(p.node)[::-1]))
        for primitive, parts in uses.items()
    }


def _radius_factors(linear: Floats) -> Floats:
    """The largest coordinate of the transformed vector (1, 1, 1)."""
    return np.asarray(np.abs(linear.sum(axis=1)).max(axis=1))


@cached_on_asset
def _stretch_factor(asset: Asset, frame: int | None) -> float:
    """How short the engine's radius can fall under uneven scale, however the model is turned."""
    if frame is None:
        return 1.0
    linear = asset.stretch.fixed_linear_part(frame)
    if linear is not None and linear.sum(axis=0).any():
        factor = float(math.sqrt(3) * np.linalg.norm(linear, 2) / np.linalg.norm(linear.sum(0)))
    else:
        own = min(math.sqrt(3), asset.stretch.unevenness(frame))
        factor = own * asset.stretch.inherited_unevenness(frame)
    if not math.isfinite(factor):
        raise NoFiniteBoundsError
    return max(float(factor), 1.0)


def _script(asset: Asset, part: Part, *statements: str) -> str:
    """Names need not be unique, but `meshes` is in the order of the file's nodes.

    A clone measures itself afresh, so the statements are run again on each one.
    """
    names, rank = _names(asset, part), _ranks(asset)[part]
    test = " || ".join(f"m.name === {string_literal(name)}" for name in sorted(names))
    rank += "__root__" in names
    lookup = f"filter((m) => {test})[{rank}]" if rank else f"find((m) => {test})"
    body = "".join(f"  {line}\n" for line in (*statements, "mesh.onClonedObservable.add(fix);"))
    return f"(function fix(mesh) {{\n{body}}})(meshes.{lookup});"


@cached_on_asset
def _ranks(asset: Asset) -> dict[Part, int]:
    """For each part, how many earlier ones may have the same name."""
    earlier: defaultdict[str, list[Part]] = defaultdict(list)
    ranks = {}
    for part in asset.model.parts:
        lists = [earlier[name] for name in _names(asset, part)]
        ranks[part] = len(lists[0]) if len(lists) == 1 else len({p for each in lists for p in each})
        for each in lists:
            each.append(part)
    return ranks


def _names(asset: Asset, part: Part) -> set[str]:
    """What the loader may call a part. Our name for an unnamed node could also be the file's."""
    name = asset.model.nodes[part.node].name
    names = {name, f"node{part.node}"} if name == numbered_name(part.node) else {name}
    if asset.mesh_parts(part.node)[-1].primitive_index == 0:
        return names
    return {f"{name}_primitive{part.primitive_index}" for name in names}
