"""Characters and clip files with named joints, for the audit's tests."""

from pathlib import Path

from tests.support.gltf import Gltf

HUMAN = ("Hips", "Spine", "Head", "Hand")
DRAGON = ("Hips", "Wing", "Tail", "Claw", "Horn")


def _chain(gltf, names):
    joints = []
    for name in names:
        joints.append(gltf.node(joints[-1] if joints else None, name=name))
    return joints


def _animate(gltf, joints, clips, moved):
    for name, distance in clips.items():
        ends = [[0, 0, 0], [distance, 0, 0]]
        gltf.animation(name, *((joints[index], "translation", [0, 1], ends) for index in moved))


def save(gltf, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return str(gltf.save(Path(path)))


def character(path, skeleton=HUMAN, *, name="body", spare_nodes=0, **clips):
    """A unit cube on the last joint of a chain. Each clip moves the first joint that far along x.

    `spare_nodes` come first in the file, and so renumber all the others.
    """
    gltf = Gltf()
    for index in range(spare_nodes):
        gltf.node(name=f"spare {index}")
    joints = _chain(gltf, skeleton)
    cube = gltf.primitive(JOINTS_0=[len(joints) - 1, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0])
    gltf.show(cube, skin=gltf.skin(joints), name=name)
    _animate(gltf, joints, clips, [0])
    return save(gltf, path)


def clip_file(path, skeleton=HUMAN, *, moved=(0,), **clips):
    """A chain of joints with no mesh. Each clip moves the joints `moved` that far along x."""
    gltf = Gltf()
    _animate(gltf, _chain(gltf, skeleton), clips, moved)
    return save(gltf, path)


def morphing(path, weight=1.0, *, is_skinned=True):
    """A cube with one target that moves it 3 along x, and a clip that takes that to `weight`."""
    gltf = Gltf()
    skinning = {"JOINTS_0": [0, 0, 0, 0], "WEIGHTS_0": [1, 0, 0, 0]} if is_skinned else {}
    skin = {"skin": gltf.skin([gltf.node(name="Hips")])} if is_skinned else {}
    node = gltf.show(gltf.primitive(targets=[[3, 0, 0]], **skinning), name="face", **skin)
    gltf.animation("smile", (node, "weights", [0, 1], [0, weight]))
    return save(gltf, path)
