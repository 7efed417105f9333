"""Small files for Godot's skeleton merging, units and weights. Each builder returns a `Gltf`."""

import numpy as np

from benchmarks.fbx_files import Fbx
from meshcore import compose
from tests.engines import hard_cases
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, CUBE_INDICES, turn

FACE_TRAVEL = 0.08


def face(unit=1.0, own_skin=True):
    """A body and a face in metres, on bones that measure in `unit`. A morph moves the face."""
    gltf = Gltf()
    armature = gltf.node(scale=[unit] * 3, rotation=turn((1, 0, 0), 90))
    hip = gltf.node(armature, translation=[0, 0, -1 / unit])
    neck = gltf.node(hip, translation=[0, 0, -0.5 / unit])
    head = gltf.node(neck, translation=[0, 0, -0.15 / unit])
    joints = [hip, neck, head]
    rest = compose([[0, y, 0] for y in (1, 1.5, 1.65)], turn((1, 0, 0), 90), [unit] * 3)
    binds = np.linalg.inv(rest)
    body_skin = gltf.skin(joints, binds)
    bound = {"JOINTS_0": [0, 0, 0, 0], "WEIGHTS_0": [1, 0, 0, 0]}
    gltf.show(gltf.primitive(CUBE * 0.5 + (0, 1, 0), CUBE_INDICES, **bound), skin=body_skin)
    bound["JOINTS_0"] = [0 if own_skin else 2, 0, 0, 0]
    mask = gltf.primitive(CUBE * 0.2 + (0, 1.7, 0), CUBE_INDICES, [(0, 0, FACE_TRAVEL)], **bound)
    node = gltf.show(mask, skin=gltf.skin([head], binds[2:]) if own_skin else body_skin)
    nod = (neck, "rotation", [0, 1, 2], [turn((1, 0, 0), angle) for angle in (0, 0, 40)])
    gltf.animation("speak", (node, "weights", [0, 1, 2], [0, 1, 0]), nod)
    return gltf


def sibling_skeletons():
    gltf = Gltf()
    armature = gltf.node(translation=[1, 2, 3], scale=[2] * 3)
    for x in (-1, 1):
        joint = gltf.node(armature, translation=[x, 0, 0], rotation=turn((0, 0, 1), 30))
        cube = gltf.primitive(targets=[(0, 1, 0)], **hard_cases.ONE_JOINT)
        gltf.animation(None, (gltf.show(cube, skin=gltf.skin([joint])), "weights", [0, 1], [0, 1]))
    return gltf


def a_vertex_without_weight(weights=(0, 0, 0, 0)):
    gltf = Gltf()
    root = gltf.node(gltf.node(translation=[0, 2, 0]))
    joints = [root, gltf.node(root, translation=[3, 0, 0])]
    rows = [weights] + [[0, 1, 0, 0]] * 7
    gltf.show(gltf.primitive(JOINTS_0=[0, 1, 0, 0], WEIGHTS_0=rows), skin=gltf.skin(joints))
    hard_cases.dash(gltf, root, (2, 0, 0))
    return gltf


def an_unused_vertex_where_the_morph_goes():
    gltf = Gltf()
    stray = gltf.primitive(np.vstack((CUBE, [9, 0, 0])), CUBE_INDICES, [(2, 0, 0)] * 2)
    gltf.animation("slide", (gltf.show(stray), "weights", [0, 1], [[0, 0], [1, 1]]))
    return gltf


def a_head_that_a_clip_inflates():
    gltf = face()
    gltf.animation("inflate", (2, "scale", [0, 1], [[1] * 3, [3] * 3]), (5, "weights", [0], [1]))
    return gltf


def random_skins(seed):
    """Three skins on random nodes of one tree, so that some overlap, nest, or stand apart."""
    rng, gltf = np.random.default_rng(seed), Gltf()

    def rotations(count):
        return [turn(rng.normal(size=3), rng.uniform(0, 170)) for _ in range(count)]

    def placed(unit):
        scale = [rng.uniform(0.7, 1.4)] * 3
        return {
            "translation": rng.normal(size=3) / unit,
            "rotation": rotations(1)[0],
            "scale": scale,
        }

    unit = float(rng.choice([0.01, 1, 100]))
    nodes = [gltf.node(scale=[unit] * 3)]
    for _ in range(11):
        nodes.append(gltf.node(int(rng.choice(nodes[-3:])), **placed(unit)))
    channels = [(n, "rotation", [0, 1], rotations(2)) for n in nodes[1:] if rng.random() < 0.4]
    for _ in range(3):
        joints = rng.choice(nodes[1:], rng.integers(1, 4), replace=False).tolist()
        binds = compose(rng.normal(size=(len(joints), 3)) / unit, rotations(len(joints)))
        binds[:, :3] /= unit
        primitives = [
            gltf.primitive(
                rng.normal(size=(12, 3)),
                targets=rng.normal(0, 1.5, (2, 12, 3)),
                JOINTS_0=rng.integers(len(joints), size=(12, 4)),
                WEIGHTS_0=rng.dirichlet([0.3] * 4, 12),
            )
            for _ in range(rng.integers(1, 3))
        ]
        parent = int(rng.choice(nodes))
        node = gltf.show(*primitives, skin=gltf.skin(joints, binds), parent=parent, **placed(unit))
        channels.append((node, "weights", [0, 1], rng.uniform(-1, 1, (2, 2))))
    gltf.animation("move", *channels)
    return gltf


def from_hard_case(build):
    gltf = Gltf()
    build(gltf)
    return gltf


#: Files whose clips Godot plays as they are written, by name.
CASES = {
    "a face on a merged skeleton": face,
    "a rig scaled by 0.01": lambda: face(0.01),
    "a rig scaled by 100": lambda: face(100),
    "one skin, scaled by 100": lambda: face(100, own_skin=False),
    "sibling skeletons": sibling_skeletons,
    "a vertex without weight": a_vertex_without_weight,
    "a negative weight": lambda: a_vertex_without_weight((-0.5, 1, 0.5, 0)),
    "an unused vertex": an_unused_vertex_where_the_morph_goes,
    "a head that a clip inflates": a_head_that_a_clip_inflates,
    "stacked morphs": lambda: from_hard_case(hard_cases.stacked_morphs_on_nodes_that_share_a_mesh),
    "a negative morph weight": lambda: from_hard_case(hard_cases.one_morph_within_its_range),
}
RANDOM = {
    **{f"random rig {seed}": lambda seed=seed: hard_cases.random_file(seed) for seed in range(6)},
    **{f"random skins {seed}": lambda seed=seed: random_skins(seed) for seed in range(24)},
}


def fbx_face(centimetres_per_unit, axes):
    """A skinned cube, "n1x", and a rigid one, "n2x", that blend shapes carry well outside."""
    fbx, unit = Fbx(centimetres_per_unit, axes), 100 / centimetres_per_unit
    armature = fbx.node("armature", rotation=(20, 30, 0), scale=(2, 2, 2))
    hip = fbx.node("hip", armature, translation=(0, unit, 0))
    curves = [(hip, "Lcl Rotation", [0, 1], [[0, 0, 0], [0, 0, 40]])]
    for name in ("n1x", "n2x"):
        node = fbx.node(name, translation=(0, 0, 0) if name == "n1x" else (unit, 0, 0))
        mesh = fbx.mesh([node], CUBE * unit, CUBE_INDICES.tolist())
        if name == "n1x":
            fbx.skin(mesh, [hip], np.ones((8, 1)), compose([[0, unit, 0]]))
        for shape in "ab":
            channel = fbx.blend_channel(mesh, name + shape, {100: (range(8), [[0, 0, unit]] * 8)})
            curves.append((channel, "DeformPercent", [0, 1], [[0], [100]]))
    fbx.stack("clip0", *curves, span=(0, 1))
    return fbx
