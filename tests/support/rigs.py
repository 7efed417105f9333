"""Small models built in memory: hand-made ones with known answers, and random ones."""

import numpy as np

from meshcore import Bounds, DynamicMesh, Model, compose
from meshcore.animation.clip import Clip, Track
from meshcore.animation.rig import Node
from meshcore.parts.part import Influences, Part, Primitive, Skin

CUBE = Bounds([-0.5] * 3, [0.5] * 3).corners()
CUBE_INDICES = np.array(
    [[0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6], [0, 4, 6], [0, 6, 2],
     [1, 3, 7], [1, 7, 5], [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3]]
)  # fmt: skip


def cube_mesh(**options):
    return DynamicMesh(CUBE, CUBE_INDICES, **options)


def turn(axis, degrees):
    """An XYZW quaternion."""
    half = np.radians(degrees) / 2
    return np.append(np.sin(half) * np.asarray(axis) / np.linalg.norm(axis), np.cos(half))


def track(node, channel, times, values, interpolation="LINEAR"):
    return Track(node, channel, interpolation, np.array(times, float), np.array(values, float))


def clip(name, *tracks):
    return Clip(name, float(max(each.times[-1] for each in tracks)), tracks)


def primitive(vertices=CUBE, indices=CUBE_INDICES, joints=None, weights=None, targets=None, **rest):
    """`joints`, `weights` and each of `targets` give one row per vertex, or one for them all."""
    count = len(vertices)
    influences = None
    if joints is not None:
        shape = (count, np.shape(joints)[-1])
        influences = Influences.normalized(
            np.broadcast_to(joints, shape), np.broadcast_to(weights, shape).astype(np.float32)
        )
    if targets is not None:
        targets = np.array([np.broadcast_to(each, (count, 3)) for each in targets], np.float32)
    mesh = DynamicMesh(vertices, indices).active
    return Primitive(mesh, influences=influences, morph_positions=targets, **rest)


def skin(*joints):
    return Skin(np.array(joints), np.tile(np.eye(4), (len(joints), 1, 1)))


def skinned_cube(*clips, targets=None):
    """A cube on node 0, skinned wholly to node 1, "joint"."""
    weights = [0.0] * (0 if targets is None else len(targets))
    nodes = [Node("cube", weights=weights), Node("joint")]
    part = Part("cube", 0, primitive(joints=[0], weights=[1], targets=targets), skin=skin(1))
    return Model("skinned cube", nodes, [part], clips)


def random_model(seed, joint_count=6, vertex_count=30, target_count=3):
    """A hostile rig: sparse keys, fast turns, overshooting splines, mirrors, shear and morphs.

    It has a skinned and morphed part, a rigid and morphed one, an instanced one, and two clips.
    """
    rng = np.random.default_rng(seed)

    def scales(*shape):
        return rng.uniform(0.5, 1.6, (*shape, 3)) * rng.choice([1, 1, 1, 1, -1], (*shape, 3))

    def some_primitive(**rest):
        vertices = rng.normal(size=(vertex_count, 3))
        return primitive(vertices, rng.integers(vertex_count, size=(vertex_count, 3)), **rest)

    def some_track(node, channel, width):
        interpolation = str(rng.choice(["STEP", "LINEAR", "LINEAR", "CUBICSPLINE"]))
        times = np.sort(rng.uniform(0, 2, rng.integers(1, 5)))
        shape = (len(times), 3) if interpolation == "CUBICSPLINE" else (len(times),)
        values = scales(*shape) if channel == "scale" else rng.normal(size=(*shape, width))
        return track(node, channel, times, values, interpolation)

    # Parents come later in the list than their children, so file order is not depth order.
    last = joint_count - 1
    nodes = [
        Node(
            f"joint {index}",
            parent=None
            if index == last
            else int(rng.integers(index + 1, min(index + 3, last + 1))),
            translation=rng.normal(size=3),
            rotation=rng.normal(size=4),
            scale=scales(),
            shear=np.eye(3) + rng.normal(0, 0.3, (3, 3)) if rng.random() < 0.15 else None,
        )
        for index in range(joint_count)
    ]
    nodes.append(Node("body", translation=(9, 9, 9), weights=rng.normal(size=target_count)))
    nodes.append(Node("prop", parent=0, weights=rng.normal(size=target_count)))
    nodes.append(Node("pebbles", parent=last))
    body, prop, pebbles = range(joint_count, joint_count + 3)

    def some_targets():
        return rng.normal(0, 0.5, (target_count, vertex_count, 3)) if target_count else None

    def some_matrices(count):
        return compose(rng.normal(size=(count, 3)), rng.normal(size=(count, 4)), scales(count))

    joints = rng.integers(joint_count, size=(vertex_count, 6))
    weights = rng.random((vertex_count, 6)) * (rng.random((vertex_count, 6)) < 0.5)
    skinned = some_primitive(joints=joints, weights=weights, targets=some_targets())
    parts = [
        Part("body", body, skinned, skin=Skin(np.arange(joint_count), some_matrices(joint_count))),
        Part("prop", prop, some_primitive(targets=some_targets()), mesh_index=1),
        Part("pebbles", pebbles, some_primitive(), mesh_index=2, copies=some_matrices(3)),
    ]
    clips = []
    for name in ("first", "second"):
        tracks = [some_track(0, "rotation", 4)]
        for node in range(1, joint_count):
            for channel, width in (("translation", 3), ("rotation", 4), ("scale", 3)):
                if rng.random() < 0.6:
                    tracks.append(some_track(node, channel, width))
        if target_count:
            tracks += [some_track(node, "weights", target_count) for node in (body, prop)]
        clips.append(clip(name, *tracks))
    return Model(f"random rig {seed}", nodes, parts, clips)
