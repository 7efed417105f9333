"""How unevenly nodes can scale. Engines that cull by a sphere misjudge its radius when they do."""

import math

import numpy as np

from meshcore.animation import curves
from meshcore.arrays import Floats
from meshcore.model.model import Model
from meshcore.model.pose import Pose

# From the coefficients of a cubic to its Bezier control points, whose hull holds the curve.
_TO_CONTROL_POINTS = np.array([[3, 0, 0, 0], [3, 1, 0, 0], [3, 2, 1, 0], [3, 3, 3, 3]]) / 3


def fixed_linear_part(rest: Pose, node: int) -> Floats | None:
    """(3, 3): the node's matrix into model space, unless a clip turns or scales it."""
    chain = set(rest.model.rig.ancestry(node))
    for clip in rest.model.clips:
        if any(t.node in chain and t.channel in ("rotation", "scale") for t in clip.tracks):
            return None
    return rest.node_matrix(node)[:3, :3]


def inherited_unevenness(model: Model, node: int) -> float:
    """The most, in any clip, that shear and the node's ancestors stretch one way over another."""
    chain = model.rig.ancestry(node)
    shears = [shear for link in chain if (shear := model.nodes[link].shear) is not None]
    ratios = [float(np.linalg.cond(shear)) for shear in shears]
    return math.prod(ratios + [unevenness(model, link) for link in chain[1:]])


def unevenness(model: Model, node: int) -> float:
    """The most that the node's largest scale is a multiple of its smallest, at rest or in a clip.

    Scales of one sign pattern and at most a given ratio form a convex cone, so a curve keeps to the
    ratio of its control points.
    """
    hulls = [np.array(model.nodes[node].scale, np.float64).reshape(1, 3, 1)]
    for track in (track for clip in model.clips for track in clip.tracks):
        if track.node == node and track.channel == "scale":
            pieces = curves.polynomial_pieces(track)
            if len(pieces) == 4:
                hulls.append(np.tensordot(_TO_CONTROL_POINTS, pieces, axes=1))
            else:
                hulls.append(np.cumsum(pieces, axis=0))
    return max(_ratio(hull) for hull in hulls)


def _ratio(hulls: Floats) -> float:
    """`hulls` is (control points, 3, pieces)."""
    hulls = hulls.compress(np.ptp(hulls, axis=1).any(axis=0), axis=2)
    largest, smallest = np.abs(hulls).max(axis=1), np.abs(hulls).min(axis=1)
    changes_sign = (hulls.min(axis=0) < 0) & (hulls.max(axis=0) > 0)
    if changes_sign.any() or ((smallest == 0) & (largest > 0)).any():
        return math.inf
    return float((largest[largest > 0] / smallest[largest > 0]).max(initial=1.0))
