"""How unevenly nodes can scale. Engines that cull by a sphere misjudge its radius when they do."""

import math

import numpy as np

from meshcore.animation import curves
from meshcore.arrays import Floats
from meshcore.audit.excerpts import TrackIndex
from meshcore.model.pose import Pose


class Stretch:
    def __init__(self, rest: Pose, tracks: TrackIndex) -> None:
        self._rest, self._model, self._tracks = rest, rest.model, tracks
        self._unevenness: dict[int, float] = {}
        self._turned_or_scaled = {
            node
            for node, entries in tracks.items()
            if any(track.channel in ("rotation", "scale") for *_, track in entries)
        }

    def fixed_linear_part(self, node: int) -> Floats | None:
        """(3, 3): the node's matrix into model space, unless a clip turns or scales it."""
        if self._turned_or_scaled.isdisjoint(self._model.rig.ancestry(node)):
            return self._rest.node_matrix(node)[:3, :3]
        return None

    def inherited_unevenness(self, node: int) -> float:
        """The most, in any clip, that shear and a node's ancestors stretch one way over another."""
        chain = self._model.rig.ancestry(node)
        shears = [shear for link in chain if (shear := self._model.nodes[link].shear) is not None]
        ratios = [float(np.linalg.cond(shear)) for shear in shears]
        return math.prod(ratios + [self.unevenness(link) for link in chain[1:]])

    def unevenness(self, node: int) -> float:
        """The most that a node's largest scale is a multiple of its smallest, in any pose.

        Scales of one sign pattern and at most a given ratio form a convex cone, so a curve keeps to
        the ratio of its control points.
        """
        if node not in self._unevenness:
            hulls = [np.array(self._model.nodes[node].scale, np.float64).reshape(1, 3, 1)]
            tracks = (track for *_, track in self._tracks.get(node, ()))
            hulls += [curves.control_points(track) for track in tracks if track.channel == "scale"]
            self._unevenness[node] = max(_ratio(hull) for hull in hulls)
        return self._unevenness[node]


def _ratio(hulls: Floats) -> float:
    """`hulls` is (control points, 3, pieces)."""
    hulls = hulls.compress(np.ptp(hulls, axis=1).any(axis=0), axis=2)
    largest, smallest = np.abs(hulls).max(axis=1), np.abs(hulls).min(axis=1)
    changes_sign = (hulls.min(axis=0) < 0) & (hulls.max(axis=0) > 0)
    if changes_sign.any() or ((smallest == 0) & (largest > 0)).any():
        return math.inf
    return float((largest[largest > 0] / smallest[largest > 0]).max(initial=1.0))
