"""The character's skeleton, and the weights that tie a surface to it.

Every joint rests unrotated, so its axes are the model's. `.L` is the character's left, +X.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .shapes import Floats, Point, smoothstep, unit

# name: (parent, rest position in model space). Parents come first.
JOINTS: dict[str, tuple[str | None, Point]] = {
    "root": (None, (0, 0, 0)),
    "hips": ("root", (0, 0.58, 0)),
    "spine": ("hips", (0, 0.68, 0)),
    "chest": ("spine", (0, 0.82, 0)),
    "head": ("chest", (0, 1.0, 0)),
    "scarf.1": ("chest", (0.05, 0.97, -0.15)),
    "scarf.2": ("scarf.1", (0.09, 0.86, -0.26)),
    "tail.1": ("hips", (0, 0.56, -0.12)),
    "tail.2": ("tail.1", (0, 0.50, -0.36)),
    "tail.3": ("tail.2", (0, 0.66, -0.58)),
}
for _side, _x in (("L", 1), ("R", -1)):
    JOINTS |= {
        f"ear.{_side}": ("head", (0.16 * _x, 1.38, -0.02)),
        f"arm.{_side}": ("chest", (0.16 * _x, 0.90, 0)),
        f"forearm.{_side}": (f"arm.{_side}", (0.27 * _x, 0.76, 0)),
        f"hand.{_side}": (f"forearm.{_side}", (0.37 * _x, 0.633, 0)),
        f"thigh.{_side}": ("hips", (0.10 * _x, 0.54, 0)),
        f"shin.{_side}": (f"thigh.{_side}", (0.10 * _x, 0.32, 0)),
        f"foot.{_side}": (f"shin.{_side}", (0.10 * _x, 0.10, 0)),
    }

NAMES = list(JOINTS)


def rest_position(joint: str) -> Floats:
    return np.array(JOINTS[joint][1], dtype=np.float64)


def rest_offset(joint: str) -> Floats:
    """Where a joint rests relative to its parent."""
    return rest_position(joint) - rest_position(JOINTS[joint][0] or joint)


def chain_weights(positions: Floats, chain: Sequence[str], blend: float = 0.065) -> Floats:
    """(V, joints) weights that pass from each joint to the next over `blend` metres either side."""
    weights = np.zeros((len(positions), len(NAMES)))
    remaining = np.ones(len(positions))
    for joint, child in pairwise(chain):
        along = (positions - rest_position(child)) @ unit(rest_offset(child))
        passed = smoothstep(-blend, blend, along)
        weights[:, NAMES.index(joint)] = remaining * (1 - passed)
        remaining = remaining * passed
    weights[:, NAMES.index(chain[-1])] = remaining
    return weights
