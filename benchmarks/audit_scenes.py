"""Models of any size for the audit's benchmarks. Each has meshes that vanish in every engine."""

import numpy as np

from meshcore import DynamicMesh, Model, compose
from meshcore.animation.clip import Channel, Clip, Track
from meshcore.animation.rig import Node
from meshcore.arrays import Floats, Ints
from meshcore.parts.part import Influences, Part, Primitive, Skin

_KEY_COUNT = 10


def primitives_on_one_skin(count: int) -> Model:
    rng = np.random.default_rng(0)
    nodes, skin = _spine(4)
    nodes.append(Node("body", weights=[0.0]))
    parts = [
        Part(f"body.{n}", 4, _primitive(rng, 30, skin), primitive_index=n, skin=skin)
        for n in range(count)
    ]
    return Model("primitives", nodes, parts, [_clip(rng, "sway", range(4), morphed=4)])


def animated_objects(count: int, *, clip_each: bool = False) -> Model:
    """Props that move and morph, each with its own key times: in one clip, or in one each."""
    rng = np.random.default_rng(0)
    nodes = [
        Node(f"prop {n}", translation=rng.random(3).tolist(), weights=[0.0]) for n in range(count)
    ]
    parts = [Part(node.name, n, _primitive(rng, 30), mesh_index=n) for n, node in enumerate(nodes)]
    clips = [_clip(rng, node.name, range(n, n + 1), morphed=n) for n, node in enumerate(nodes)]
    if not clip_each:
        clips = [Clip("all", 1.0, tuple(track for clip in clips for track in clip.tracks))]
    return Model("objects", nodes, parts, clips)


def chained_joints(count: int, *, bend_each: float | None = None) -> Model:
    """A tail of `count` joints with 12 vertices each. They share one right angle between them.

    With `bend_each`, in radians, every joint bends that far, so that a longer tail coils up.
    """
    rng = np.random.default_rng(0)
    nodes, skin = _spine(count)
    nodes.append(Node("tail", weights=[0.0]))
    part = Part("tail", count, _primitive(rng, 12 * count, skin), skin=skin)
    bend = np.pi / 2 if bend_each is None else bend_each * count
    return Model("joints", nodes, [part], [_clip(rng, "wag", range(count), count, bend)])


def clips_of_one_character(count: int, *, crouches: bool = False) -> Model:
    """One that `crouches` is smaller than at rest in every clip, and starts no two alike."""
    rng = np.random.default_rng(0)
    nodes, skin = _spine(8)
    nodes.append(Node("body", weights=[0.0]))
    part = Part("body", 8, _primitive(rng, 900, skin), skin=skin)
    if crouches:
        sizes = rng.uniform(0.6, 0.9, (count, _KEY_COUNT, 3))
        clips = [Clip(f"clip {n}", 1.0, (_track(rng, 0, "scale", s),)) for n, s in enumerate(sizes)]
    else:
        clips = [_clip(rng, f"clip {n}", range(8), morphed=8) for n in range(count)]
    return Model("clips", nodes, [part], clips)


def _spine(count: int) -> tuple[list[Node], Skin]:
    """Joints in a chain from y = 0 to 1."""
    step = (0.0, 1 / count, 0.0)
    nodes = [Node("joint 0"), *(Node(f"joint {n}", n - 1, step) for n in range(1, count))]
    return nodes, Skin(np.arange(count), compose(-np.outer(np.arange(count), step)))


def _primitive(rng: np.random.Generator, vertex_count: int, skin: Skin | None = None) -> Primitive:
    vertices = rng.uniform((-0.2, 0, -0.2), (0.2, 1, 0.2), (vertex_count, 3))
    influences = None
    if skin:
        nearest: Ints = (vertices[:, 1:2] * len(skin.joints)).astype(np.intp)
        joints = np.minimum(nearest + (0, 1, 0, 0), len(skin.joints) - 1)
        weights = np.tile(np.array([0.75, 0.25, 0, 0], np.float32), (vertex_count, 1))
        influences = Influences.normalized(joints, weights)
    offsets = rng.normal(0, 0.2, (1, vertex_count, 3)).astype(np.float32)
    mesh = DynamicMesh(vertices, np.arange(vertex_count)).active
    return Primitive(mesh, influences=influences, morph_positions=offsets)


def _clip(
    rng: np.random.Generator, name: str, joints: range, morphed: int, bend: float = np.pi / 2
) -> Clip:
    """The joints share a bend of up to `bend` radians, and a morph goes well past a weight of 1."""
    halves = rng.uniform(-1, 1, _KEY_COUNT) * bend / 2 / len(joints)
    turns = np.column_stack((0 * halves, 0 * halves, np.sin(halves), np.cos(halves)))
    weights = _track(rng, morphed, "weights", rng.uniform(0, 4, (_KEY_COUNT, 1)))
    tracks = (Track(joint, "rotation", "LINEAR", weights.times, turns) for joint in joints)
    return Clip(name, 1.0, (*tracks, weights))


def _track(rng: np.random.Generator, node: int, channel: Channel, values: Floats) -> Track:
    return Track(node, channel, "LINEAR", np.sort(rng.random(len(values))), values)
