"""Small files that the corpus has no example of. Each returns the engines it vanishes in."""

import numpy as np

from meshcore import compose
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, CUBE_INDICES, turn

BOTH = ("threejs", "babylon")
ONE_JOINT = {"JOINTS_0": [0, 0, 0, 0], "WEIGHTS_0": [1, 0, 0, 0]}
CASES = []


def case(build):
    CASES.append(build)
    return build


def dash(gltf, node, to=(10, 0, 0)):
    gltf.animation("dash", (node, "translation", [0, 1], [[0, 0, 0], to]))


@case
def transforms_on_the_mesh_and_above_the_skeleton(gltf):
    armature = gltf.node(translation=[1, 2, 3], rotation=turn((1, 2, 3), 50), scale=[2, 2, 2])
    joint = gltf.node(armature)
    placed = {"translation": [7, 0, 0], "rotation": turn((0, 1, 0), 30), "scale": [0.01] * 3}
    gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([joint]), **placed)
    dash(gltf, joint)
    return BOTH


@case
def the_mesh_node_moves_away_from_its_joints(gltf):
    joint = gltf.node()
    dash(gltf, gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([joint])), (0.5, 0, 0))
    return ["threejs"]


@case
def the_whole_armature_moves(gltf):
    armature = gltf.node()
    gltf.show(gltf.primitive(**ONE_JOINT), parent=armature, skin=gltf.skin([gltf.node(armature)]))
    dash(gltf, armature)
    return []


@case
def joints_beneath_a_transformed_skinned_node(gltf):
    body = gltf.show(gltf.primitive(**ONE_JOINT), translation=[5, 0, 0], scale=[3, 3, 3])
    joint = gltf.node(body)
    gltf["nodes"][body]["skin"] = gltf.skin([joint])
    dash(gltf, joint)
    return BOTH


@case
def only_the_fifth_influence_moves(gltf):
    root = gltf.node()
    joints = [gltf.node(root) for _ in range(5)]
    first = {"JOINTS_0": [0, 1, 2, 3], "WEIGHTS_0": [0.2] * 4}
    skinned = gltf.primitive(**first, JOINTS_1=[4, 0, 0, 0], WEIGHTS_1=[0.2, 0, 0, 0])
    gltf.show(skinned, skin=gltf.skin(joints))
    dash(gltf, joints[4], (20, 0, 0))
    return ["babylon"]


@case
def weights_that_do_not_add_up(gltf):
    root = gltf.node()
    joints = [root, gltf.node(root)]
    skinned = gltf.primitive(JOINTS_0=[0, 1, 0, 0], WEIGHTS_0=[0.9, 0.8, 0, 0])
    gltf.show(skinned, skin=gltf.skin(joints))
    dash(gltf, joints[1])
    return BOTH


@case
def a_spline_overshoots_between_equal_keys(gltf):
    joint, still = gltf.node(), [0, 0, 0]
    gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([joint]))
    keys = [still, still, [8, 0, 0], [-8, 0, 0], still, still]
    gltf.animation("lunge", (joint, "translation", [0, 1], keys, "CUBICSPLINE"))
    return BOTH


@case
def one_morph_within_its_range(gltf):
    node = gltf.show(gltf.primitive(targets=[(2, 0, 0)]))
    gltf.animation("slide", (node, "weights", [0, 1], [-1, 1]))
    return ["babylon"]


@case
def stacked_morphs_on_nodes_that_share_a_mesh(gltf):
    mesh = gltf.mesh(gltf.primitive(targets=[(2, 0, 0)] * 3))
    right, left, _ = (gltf.node(mesh=mesh, name="twin", translation=[0, y, 0]) for y in range(3))
    gltf.animation(
        "part",
        (right, "weights", [0, 1], [[0] * 3, [1] * 3]),
        (left, "weights", [0, 1], [[0] * 3, [-1] * 3]),
    )
    return BOTH


@case
def wrong_min_and_max_on_a_shared_mesh(gltf):
    positions = gltf.accessor(CUBE + np.array([5, 0, 0]), min=[0, 0, 0], max=[0, 0, 0])
    mesh = gltf.mesh(gltf.primitive(positions, CUBE_INDICES))
    gltf.node(mesh=mesh, translation=[0, 3, 0])
    gltf.node(mesh=mesh, translation=[0, -3, 0])
    return BOTH


@case
def no_min_and_max(gltf):
    node = gltf.show(gltf.primitive(targets=[(2, 0, 0), (0, 1, 0)]))
    for accessor in gltf["accessors"]:
        del accessor["min"], accessor["max"]
    gltf.animation("slide", (node, "weights", [0, 1], [[0, 0], [2, 1]]))
    return BOTH


@case
def a_turn_under_an_uneven_scale(gltf):
    rod = gltf.primitive([[1, -1, 0], [-1, 1, 0], [0, 0, 0.1]])
    gltf.show(rod, parent=gltf.node(scale=[10, 1, 1]), rotation=turn((0, 0, 1), 45))
    return BOTH


@case
def spinning_under_a_changing_uneven_scale(gltf):
    parent = gltf.node()
    node = gltf.show(gltf.primitive([[1, -1, 0], [-1, 1, 0], [0, 0, 0.1]]), parent=parent)
    gltf.animation(
        "wring",
        (parent, "scale", [0, 1], [[1, 1, 1], [4, 1, 1]]),
        (node, "rotation", [0, 1], [turn((0, 0, 1), 0), turn((0, 0, 1), 170)]),
    )
    return BOTH


@case
def turned_under_a_scale_that_flattens(gltf):
    parent, rod = gltf.node(), gltf.primitive([[1, -1, 0], [-1, 1, 0], [0, 0, 0.1]])
    gltf.show(rod, parent=parent, rotation=turn((0, 0, 1), 45))
    gltf.animation("flatten", (parent, "scale", [0, 1], [[1, 1, 1], [4, 0, 1]]))
    return BOTH


@case
def instances_with_wrong_min_and_max(gltf):
    positions = gltf.accessor(CUBE * 4, min=[0, 0, 0], max=[0.1, 0.1, 0.1])
    copies = gltf.instancing(TRANSLATION=[[0, 0, 0], [9, 0, 0], [0, 4, 1]], SCALE=[[1, 2, 1]] * 3)
    gltf.show(gltf.primitive(positions, CUBE_INDICES), extensions=copies)
    return ["threejs"]


@case
def hostile_and_repeated_names_on_several_primitives(gltf):
    joint = gltf.node()
    skin = gltf.skin([joint], compose([[0, 1, 0]]))
    for scale in (1, 3):
        primitives = [gltf.primitive(CUBE * scale * n, CUBE_INDICES, **ONE_JOINT) for n in (1, 2)]
        gltf.show(*primitives, skin=skin, name='"); throw 1; //\n\u2028</script>`${x}`\\')
    dash(gltf, joint)
    return BOTH


@case
def morphing_points_and_lines(gltf):
    shapes = [gltf.primitive(CUBE, mode=mode, targets=[(2, 0, 0)] * 2) for mode in (0, 1, 3)]
    gltf.animation("slide", (gltf.show(*shapes), "weights", [0, 1], [[0, 0], [1, 1]]))
    return BOTH


@case
def only_an_unused_vertex_leaves(gltf):
    root = gltf.node()
    joints = [root, gltf.node(root)]
    slots = [[0, 0, 0, 0]] * 8 + [[1, 0, 0, 0]]
    vertices = np.vstack((CUBE, [0, 0, 0]))
    skinned = gltf.primitive(vertices, CUBE_INDICES, JOINTS_0=slots, WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(skinned, skin=gltf.skin(joints))
    dash(gltf, joints[1])
    return []


@case
def the_mesh_node_shrinks_to_nothing(gltf):
    node = gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([gltf.node()]))
    gltf.animation("fade", (node, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]]))
    return ["threejs"]


@case
def wings_that_are_folded_when_first_drawn(gltf):
    wing, folded, spread = gltf.node(), [0.2] * 3, [1] * 3
    gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([wing]))
    gltf.animation("glide", (wing, "scale", [0, 1], [spread, [0.9] * 3]))
    gltf.animation("idle", (wing, "scale", [0, 1], [folded, [0.21] * 3]))
    return ["threejs"]


@case
def first_drawn_off_centre_on_a_stretched_node(gltf):
    root = gltf.node()
    joints, big = [root, gltf.node(root)], CUBE * np.array([[1]] * 4 + [[9]] * 4)
    slots = [[1, 0, 0, 0]] * 4 + [[0, 0, 0, 0]] * 4
    skinned = gltf.primitive(big, CUBE_INDICES, JOINTS_0=slots, WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(skinned, skin=gltf.skin(joints), scale=[2, 2, 2], translation=[3, 0, 0])
    for name, start in (("left", -0.3), ("right", 0.2)):
        keys = [[0.6, 0.6 + start, 0.6], [0.7] * 3]
        gltf.animation(name, (root, "scale", [0, 1], keys))
    return ["threejs"]


def random_file(seed):
    """Sparse keys, fast turns, splines, uneven scales, morphs, and up to eight raw weights."""
    rng, gltf = np.random.default_rng(seed), Gltf()

    def values(path, count):
        if path == "scale":
            return rng.uniform(0.6, 1.5, (count, 3))
        rows = rng.normal(size=(count, {"translation": 3, "rotation": 4, "weights": 2}[path]))
        return rows / np.linalg.norm(rows, axis=1, keepdims=True) if path == "rotation" else rows

    def placed():
        return {path: values(path, 1)[0] for path in ("translation", "rotation", "scale")}

    def shape(**attributes):
        targets = rng.normal(0, 0.5, (2, 24, 3))
        return gltf.primitive(rng.normal(size=(24, 3)), targets=targets, **attributes)

    def channel(node, path):
        times = np.sort(rng.choice(np.arange(1, 200) / 97, rng.integers(2, 5), replace=False))
        kind = str(rng.choice(["STEP", "LINEAR", "LINEAR", "CUBICSPLINE"]))
        keys = values(path, len(times))
        if kind == "CUBICSPLINE":
            keys = np.stack(
                (rng.normal(0, 0.3, keys.shape), keys, rng.normal(0, 0.3, keys.shape)), 1
            )
        return node, path, times, keys, kind

    armature = gltf.node(**placed())
    joints = [gltf.node(armature, **placed())]
    for _ in range(4):
        joints.append(gltf.node(int(rng.choice(joints)), **placed()))
    influences = {}
    for number in range(rng.integers(1, 3)):
        influences[f"JOINTS_{number}"] = rng.integers(5, size=(24, 4))
        influences[f"WEIGHTS_{number}"] = rng.random((24, 4)) ** 3
    binds = compose(values("translation", 5), values("rotation", 5))
    body = gltf.show(
        shape(**influences), parent=armature, skin=gltf.skin(joints, binds), **placed()
    )
    prop = gltf.show(shape(), parent=joints[-1], **placed())
    moving = [(node, path) for node in (armature, *joints) for path in placed()]
    for name in ("first", "second"):
        chosen = [each for each in moving if rng.random() < 0.5]
        chosen += [(body, "weights"), (prop, "weights")]
        gltf.animation(name, *(channel(*each) for each in chosen))
    return gltf
