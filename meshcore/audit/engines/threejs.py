"""three.js 0.188: one sphere per primitive, in the mesh's own space, computed once."""

import math
from dataclasses import replace

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit import stretch
from meshcore.audit.asset import Asset, union
from meshcore.audit.engines.engine import (
    COLLAPSES,
    Engine,
    Values,
    divided,
    string_literal,
    with_parts,
)
from meshcore.audit.results import Fix
from meshcore.audit.rounding import Grid, listed
from meshcore.audit.volumes import Placement, riding_sphere
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import Model
from meshcore.parts.part import Part, Primitive
from meshcore.proof.skinning import Skinner

_CLASS_FLAGS = {"triangles": "isMesh", "lines": "isLine", "points": "isPoints"}
_WHERE = "Run this once, after `const gltf = await loader.loadAsync(url)`."
_LOOKAHEAD = 256


class ThreeJs(Engine):
    name, title = "threejs", "three.js"
    rule = "One sphere per primitive, computed once and never refreshed."
    assumes = "three.js 0.188 and GLTFLoader's defaults; the model is first drawn in its rest pose."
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
            center, radius = _grown_sphere(asset.rest_points(part, part.node))
            return riding_sphere(center, radius, part.node, _longest_axes_if_invertible)
        center, radius = _geometry_sphere(part.primitive)
        if part.copies is not None:
            center, radius = _instances_sphere(center, radius, part.copies)
        return riding_sphere(center, radius, part.node, _longest_axes)

    def target(self, asset: Asset, part: Part) -> str:
        has_own_sphere = part.skin or part.copies is not None
        return asset.labels.part(part) if has_own_sphere else asset.geometry_labels[part.primitive]

    def fixed(self, asset: Asset, part: Part, first: Floats, second: Floats) -> Placement:
        scaling = _longest_axes_if_invertible if part.skin else _longest_axes
        return riding_sphere(first, float(second), part.node, scaling)

    def fix(self, asset: Asset, part: Part) -> Fix:
        if part.skin or part.copies is not None:
            target, grid = "mesh", Grid(asset.swept_box([part], part.node))
            center, radius = asset.swept_sphere(part, part.node)
            radius *= _shear_factor(asset, part.node)
        else:
            target, (grid, center, radius) = "mesh.geometry", _shared_sphere(asset, part)
        point, (radius,) = grid.nearest(center), grid.above(np.array([radius]))
        sphere = f"new THREE.Sphere(new THREE.Vector3({listed(point)}), {radius!r})"
        code = _script(asset, part, f"{target}.boundingSphere = {sphere};")
        values: Values = {"center": point, "radius": radius}
        return Fix(_WHERE, code, values, space=asset.labels.space(part.node))

    def never_cull(self, asset: Asset, part: Part) -> Fix:
        code = _script(asset, part, "mesh.frustumCulled = false;")
        return Fix(f"{COLLAPSES} {_WHERE}", code, {"center": None, "radius": None})


def _script(asset: Asset, part: Part, statement: str) -> str:
    """The loader renames nodes, so go by index. A node's own meshes come before its children's."""
    topology = part.primitive.mesh.topology
    alike = [each for each in asset.mesh_parts(part) if each.primitive.mesh.topology == topology]
    lookup = f'getObjectsByProperty("{_CLASS_FLAGS[topology]}", true)[{alike.index(part)}]'
    return (
        f"{{ // {string_literal(part.name)}\n"
        f'  const node = await gltf.parser.getDependency("node", {part.node});\n'
        f"  const mesh = node.{lookup};\n"
        f"  {statement}\n}}"
    )


def _shared_sphere(asset: Asset, part: Part) -> tuple[Grid, Floats, float]:
    """Nodes with the same vertices may share one geometry, so its sphere must suit them all."""
    vertices = part.primitive.mesh.vertices
    users = [
        skinner if each.copies is None else Skinner(replace(each, copies=None))
        for each, skinner in zip(asset.model.parts, asset.model.skinners, strict=True)
        if not each.skin and np.array_equal(each.primitive.mesh.vertices, vertices)
    ]
    box = union([asset.proofs.boxes([user], user.part.node)[0] for user in users])
    center = np.array(Grid(box).nearest(box.center))
    radii = [
        asset.proofs.radii([user], user.part.node, center[None])[0]
        * _shear_factor(asset, user.part.node)
        for user in users
    ]
    return Grid(box), center, max(radii)


def _longest_axes(linear: Floats) -> Floats:
    return np.asarray(np.linalg.norm(linear, axis=-1).max(axis=-1))


def _longest_axes_if_invertible(linear: Floats) -> Floats:
    """Skinning goes through the inverse of the mesh's matrix. Without one, nothing is drawn."""
    return np.where(np.linalg.det(linear) == 0, np.nan, _longest_axes(linear))


def _shear_factor(asset: Asset, node: int) -> float:
    """How much more than its longest axis a node's matrix can stretch: at most the root of 3."""
    linear = stretch.fixed_linear_part(asset.rest, node)
    if linear is not None and linear.any():
        return float(np.linalg.norm(linear, 2) / _longest_axes(linear))
    return min(math.sqrt(3), stretch.inherited_unevenness(asset.model, node))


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
