"""Rigs small enough for an audit's answers to be derived, and ways to ask about them."""

import numpy as np

from meshcore import Model
from meshcore.animation.rig import Node
from meshcore.audit.inspection import audit_model
from meshcore.parts.part import Part, Skin
from tests.support.rigs import clip, primitive, skinned_cube, track, turn

STILL = (0, 0, 0)
DIAGONAL = np.sqrt(3)


def findings(model, engine, threshold=0.01):
    return audit_model(model, model.name, [engine], threshold).findings


def only_finding(model, engine):
    (finding,) = findings(model, engine)
    return finding


def assert_just_above(values, exact, size):
    """Rounded outward, by no more than the proof's tolerance and the room left for engines."""
    excess = np.subtract(values, exact)
    assert (excess > 0).all()
    assert (excess <= 0.01 * size).all()


def move(node, to):
    return clip("move", track(node, "translation", [0, 1], [STILL, to]))


def limb(*clips, root=None, skeleton=None):
    """A cube skinned to node 2, the child of node 1, its skeleton's root."""
    nodes = [Node("cube"), root or Node("root"), Node("limb", parent=1)]
    joints = Skin(np.array([1, 2]), np.tile(np.eye(4), (2, 1, 1)), skeleton)
    part = Part("cube", 0, primitive(joints=[1], weights=[1]), skin=joints)
    return Model("limb", nodes, [part], clips)


def morphing(weights, *targets, **node):
    """A rigid cube whose weights go from zero to `weights`."""
    rest = [0.0] * len(targets)
    morph = clip("morph", track(0, "weights", [0, 1], [rest, weights]))
    part = Part("cube", 0, primitive(targets=targets))
    return Model("morphing", [Node("cube", weights=rest, **node)], [part], [morph])


def morphing_limb():
    """The target is +5 in x, and the joint is turned a quarter about z: the cube goes to y = 5."""
    turned = track(1, "rotation", [0], [turn((0, 0, 1), 90)])
    return skinned_cube(
        clip("morph", turned, track(0, "weights", [0, 1], [[0], [1]])), targets=[(5, 0, 0)]
    )
