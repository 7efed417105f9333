"""Boxes and spheres proven to hold parts throughout a clip."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from meshcore.arrays import Floats, frozen
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.rounding import FLOAT32_SHARE_OF_TOLERANCE, GPU_ROUNDING
from meshcore.proof.motion import Motion
from meshcore.proof.search import MAX_POSES, search


class ProvenBounds(Bounds):
    """A box that holds every vertex at every instant of one clip. It says nothing of blends.

    Seen from a frame that collapses to zero scale, a part may be infinitely far away. The box is
    then infinite, and so is `slack`.
    """

    __slots__ = ("_slack", "_within_tolerance")

    def __init__(self, corners: Floats, slack: float, within_tolerance: bool) -> None:
        """Use `Model.clip_bounds`."""
        self._corners = frozen(np.array(corners, np.float64))
        self._slack, self._within_tolerance = slack, within_tolerance

    @property
    def slack(self) -> float:
        """No face is further than this from the tightest box that would do."""
        return self._slack

    @property
    def within_tolerance(self) -> bool:
        """False if the search stopped short. The box still holds, but may be looser than asked."""
        return self._within_tolerance

    def __reduce__(self) -> tuple[Any, ...]:
        return ProvenBounds, (np.array(self._corners), self._slack, self._within_tolerance)

    def __repr__(self) -> str:
        verdict = "within" if self._within_tolerance else "NOT within"
        return f"<Proven {super().__repr__()}, slack {self._slack:.3g}, {verdict} tolerance>"


class ClipProof:
    """The proven box of each part of a `Motion`, and of them all."""

    def __init__(self, motion: Motion, tolerance: float, max_poses: int = MAX_POSES) -> None:
        gauge = _BoxGauge()
        maxima = search(motion, gauge, tolerance * (1 - FLOAT32_SHARE_OF_TOLERANCE), max_poses)
        reached = np.where(np.isfinite(maxima.limits), maxima.reached, 0.0)
        spans = gauge.spans(reached)
        room = GPU_ROUNDING * (np.abs(reached).max(axis=1) + spans)
        limits = (
            maxima.limits
            + np.minimum(room, FLOAT32_SHARE_OF_TOLERANCE * tolerance * spans)[:, None]
        )

        self.parts: Sequence[ProvenBounds] = [
            _proven(*row) for row in zip(reached, limits, maxima.converged.tolist(), strict=True)
        ]
        self.whole = ProvenBounds(np.array(([np.inf] * 3, [-np.inf] * 3)), 0.0, True)
        if self.parts:
            reached, limits = reached.max(axis=0), limits.max(axis=0)
            # A loose part that lies deep inside the model does not loosen the model's box.
            is_tight = (limits - reached).max() <= tolerance * gauge.spans(reached[None])[0]
            self.whole = _proven(reached, limits, bool(is_tight or maxima.converged.all()))


def proven_radii(motion: Motion, centers: Floats, tolerance: float) -> Floats:
    """(parts,): radii about (parts, 3) `centers` that hold each part throughout the clip."""
    return search(motion, _SphereGauge(centers), tolerance).limits[:, 0]


def _proven(reached: Floats, limits: Floats, within_tolerance: bool) -> ProvenBounds:
    corners = np.array((-limits[:3], limits[3:]))
    return ProvenBounds(corners, float((limits - reached).max()), within_tolerance)


class _BoxGauge:
    """The faces are -x, -y, -z, x, y and z."""

    face_count = 6

    def read(self, part: int, points: Floats) -> Floats:
        return np.concatenate((-points.min(axis=2), points.max(axis=2)), axis=1)

    def spans(self, readings: Floats) -> Floats:
        return np.asarray(np.linalg.norm(readings[:, :3] + readings[:, 3:], axis=1))


class _SphereGauge:
    face_count = 1

    def __init__(self, centers: Floats) -> None:
        self._centers = centers

    def read(self, part: int, points: Floats) -> Floats:
        return farthest(points, self._centers[part, None])[:, None]

    def spans(self, readings: Floats) -> Floats:
        return readings[:, 0]


def farthest(points: Floats, centers: Floats) -> Floats:
    """(N,): the distance from (N or 1, 3) `centers` to the farthest of (N, 3, V) points."""
    offsets = points - centers[:, :, None]
    return np.asarray(np.sqrt(np.einsum("niv,niv->nv", offsets, offsets).max(axis=1)))
