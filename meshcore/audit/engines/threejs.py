"""three.js 0.188: one sphere per primitive, in the mesh's own space, computed once."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset, NoFiniteBoundsError, cached_on_asset, union
from meshcore.audit.engines.engine import (
    COLLAPSES,
    Engine,
    Values,
    audited_as_gltf,
    divided,
    string_literal,
    with_parts,
)
from meshcore.audit.first_frames import FirstFrames
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, commas
from meshcore.audit.volumes import Placement, riding_sphere
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import Model
from meshcore.parts.part import Part, Primitive
from meshcore.proof.skinning import Skinner

_CLASS_FLAGS = {"triangles": "isMesh", "lines": "isLine", "points": "isPoints"}
_WHERE = "Run this once, after `const gltf = await loader.loadAsync(url)`. Later clones keep it."
_LOOKAHEAD = 256


class ThreeJs(Engine):
    name, title = "threejs", "three.js"
    rule = "One sphere per primitive, measured once: if skinned, in the first pose that is drawn."
    assumes = "three.js 0.188 and GLTFLoader's defaults; first drawn at rest or as a clip starts."
    fbx_warning = audited_as_gltf(title)
    was_run = fix_finds_mesh = True
    influence_counts = (4,)
    volume, value_names = "sphere", ("center", "radius")

    def imported(self, model: Model) -> Model:
        """Points and lines are neither skinned nor instanced, and instances are not morphed."""
        not_solid = {p.node for p in model.parts if p.primitive.mesh.topology != "triangles"}

        def built(part: Part) -> Part:
            if part.skin and part.primitive.mesh.topology != "triangles":
                return replace(part, skin=None)
            if part.copies is not None and part.node in not_solid:
                return replace(part, copies=None)
            if part.copies is not None and part.primitive.morph_positions is not None:
                return replace(part, primitive=replace(part.primitive, morph_positions=None))
            return part

        return with_parts(model, [built(part) for part in model.parts])

    def normalized(self, weights: Floats) -> Floats:
        return divided(weights, np.abs(weights).sum(axis=1))

    def placement(self, asset: Asset, part: Part) -> Placement:
        if part.skin:
            center, radius = _grown_sphere(asset.points(part, part.node))
            return riding_sphere(center, radius, part.node, _longest_axes_if_invertible)
        center, radius = _geometry_sphere(part.primitive)
        if part.copies is not None:
            center, radius = _instances_sphere(center, radius, part.copies)
        return riding_sphere(center, radius, part.node, _longest_axes)

    def first_frames(
        self, asset: Asset, part: Part, clips: Sequence[int] | None = None
    ) -> FirstFrames | None:
        if not part.skin:
            return None
        # Of the clips that start from the same pose, the first stands for all.
        spheres: dict[int, tuple[Floats, float]] = {}
        seen: set[bytes] = set()
        for clip in (None, *(asset.proofs.excerpts.of(part).clips if clips is None else clips)):
            with suppress(NoFiniteBoundsError):
                points = asset.points(part, part.node, clip)
                digest = hashlib.sha256(points.astype(np.float32).tobytes()).digest()
                if clip is not None and digest not in seen:
                    spheres[clip] = _grown_sphere(points)
                seen.add(digest)
        if not spheres:
            return None
        centers, radii = map(np.array, zip(*spheres.values(), strict=True))
        return FirstFrames(tuple(spheres), centers, radii, part.node, _longest_axes_if_invertible)

    def target(self, asset: Asset, part: Part) -> str:
        has_own_sphere = part.skin or part.copies is not None
        return (
            asset.labels.part(part) if has_own_sphere else _geometry_labels(asset)[part.primitive]
        )

    def placement_with_fix(
        self, asset: Asset, part: Part, first: Floats, second: Floats
    ) -> Placement:
        scaling = _longest_axes_if_invertible if part.skin else _longest_axes
        return riding_sphere(first, float(second), part.node, scaling)

    def fix(self, asset: Asset, part: Part) -> Fix:
        if part.skin or part.copies is not None:
            target, grid = "mesh", Grid(asset.swept_box([part], part.node))
            center, radius = asset.swept_sphere(part, part.node)
            radius *= _shear_factor(asset, part.node)
        else:
            target, (grid, center, radius) = "mesh.geometry", _shared_sphere(asset, _digest(part))
        point, (radius,) = grid.nearest(center), grid.above(np.array([radius]))
        sphere = f"new THREE.Sphere(new THREE.Vector3({commas(point)}), {radius!r})"
        code = _script(asset, part, f"{target}.boundingSphere = {sphere};")
        values: Values = {"center": point, "radius": radius}
        return Fix(_WHERE, code, values, space=asset.labels.space(part.node))

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        code = _script(asset, part, "mesh.frustumCulled = false;")
        return Fix(f"{COLLAPSES} {_WHERE}", code, {"center": None, "radius": None})


def _script(asset: Asset, part: Part, statement: str) -> str:
    """The loader renames nodes, and optimisers renumber them, so go by the name in the file.

    A node's own meshes come before its children's.
    """
    flag = _CLASS_FLAGS[part.primitive.mesh.topology]
    index = str(part.node)
    if name := asset.labels.unique_name(part.node):
        index = f"gltf.parser.json.nodes.findIndex((n) => n.name === {string_literal(name)})"
    return (
        f"{{ // {string_literal(part.name)}\n"
        f"  const index = {index};\n"
        '  const node = await gltf.parser.getDependency("node", index);\n'
        f'  const mesh = node.getObjectsByProperty("{flag}", true)[{_ranks(asset)[part]}];\n'
        f"  {statement}\n}}"
    )


@cached_on_asset
def _ranks(asset: Asset) -> dict[Part, int]:
    """Each part's place among those of its topology on its node."""
    counters: defaultdict[tuple[int, str], Iterator[int]] = defaultdict(count)
    return {p: next(counters[p.node, p.primitive.mesh.topology]) for p in asset.model.parts}


@cached_on_asset
def _geometry_labels(asset: Asset) -> dict[Primitive, str]:
    """For each primitive, the first in alphabetical order of its plain parts' labels."""
    plain = [part for part in asset.model.parts if not part.skin and part.copies is None]
    plain.sort(key=asset.labels.part, reverse=True)
    return {part.primitive: asset.labels.part(part) for part in plain}


def _digest(part: Part) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(part.primitive.mesh.vertices).data).digest()


@cached_on_asset
def _geometry_users(asset: Asset) -> dict[bytes, list[Part]]:
    users = defaultdict(list)
    for part in asset.model.parts:
        if not part.skin:
            users[_digest(part)].append(part)
    return users


@cached_on_asset
def _shared_sphere(asset: Asset, digest: bytes) -> tuple[Grid, Floats, float]:
    """Nodes with the same vertices may share one geometry, so its sphere must suit them all."""
    by_node = defaultdict(list)
    for part in _geometry_users(asset)[digest]:
        is_plain = part.copies is None
        user = asset.skinners(part)[0] if is_plain else Skinner(replace(part, copies=None))
        by_node[part.node].append(user)
    box = union(box for node, users in by_node.items() for box in asset.proofs.boxes(users, node))
    center = np.array(Grid(box).nearest(box.center))
    radii = [
        max(asset.proofs.radii(users, node, np.tile(center, (len(users), 1))))
        * _shear_factor(asset, node)
        for node, users in by_node.items()
    ]
    return Grid(box), center, max(radii)


def _longest_axes(linear: Floats) -> Floats:
    return np.asarray(np.linalg.norm(linear, axis=-1).max(axis=-1))


def _longest_axes_if_invertible(linear: Floats) -> Floats:
    """Skinning goes through the inverse of the mesh's matrix. Without one, nothing is drawn."""
    return np.where(np.linalg.det(linear) == 0, np.nan, _longest_axes(linear))


@cached_on_asset
def _shear_factor(asset: Asset, node: int) -> float:
    """How much more than its longest axis a node's matrix can stretch: at most the root of 3."""
    linear = asset.stretch.fixed_linear_part(node)
    if linear is not None and linear.any():
        return float(np.linalg.norm(linear, 2) / _longest_axes(linear))
    return min(math.sqrt(3), asset.stretch.inherited_unevenness(node))


def _geometry_sphere(primitive: Primitive) -> tuple[Floats, float]:
    """The accessor's box, padded both ways by the largest target, or else measured."""
    if box := primitive.declared_bounds:
        reaches = [np.abs((b.min, b.max)).max(axis=0) for b in primitive.declared_morph_bounds if b]
        box = box.padded(np.max([np.zeros(3), *reaches], axis=0))
        return box.center, box.diagonal / 2
    vertices, box = primitive.mesh.vertices.astype(np.float64), primitive.mesh.bounds
    targets = [] if primitive.morph_positions is None else list(primitive.morph_positions)
    for offsets in targets:
        box = box.union(Bounds(box.min + offsets.min(axis=0), box.max + offsets.max(axis=0)))
    shapes = (vertices + offsets for offsets in (0.0, *targets))
    return box.center, max(np.linalg.norm(each - box.center, axis=1).max() for each in shapes)


def _grown_sphere(points: Floats) -> tuple[Floats, float]:
    """The sphere that grows just enough for each point in turn. Their order matters."""
    center, radius, start = points[0], 0.0, 1
    while start < len(points):
        distances = np.linalg.norm(points[start : start + _LOOKAHEAD] - center, axis=1)
        outside = np.flatnonzero(distances > radius)
        if len(outside):
            center, radius = _grown(center, radius, points[start + outside[0]])
        start += int(outside[0]) + 1 if len(outside) else _LOOKAHEAD
    return center, radius


def _instances_sphere(center: Floats, radius: float, copies: Floats) -> tuple[Floats, float]:
    centers = transform_points(center[None], copies)[:, 0]
    radii = (radius * _longest_axes(copies[:, :3, :3])).tolist()
    center, radius = centers[0], radii[0]
    for other, reach in zip(centers[1:], radii[1:], strict=True):
        if distance := math.dist(other, center):
            outward = (other - center) * (reach / distance)
            center, radius = _grown(*_grown(center, radius, other + outward), other - outward)
        else:
            radius = max(radius, reach)
    return center, radius


def _grown(center: Floats, radius: float, point: Floats) -> tuple[Floats, float]:
    distance = math.dist(point, center)
    if distance <= radius:
        return center, radius
    growth = (distance - radius) / 2
    return center + (point - center) * (growth / distance), radius + growth
