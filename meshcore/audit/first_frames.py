"""Bounds that an engine measures from the first pose drawn, which is usually a clip's first frame.

Every clip offers one sphere, which every pose of every clip must be tested against. The spheres of
one mesh lie close together, so one distance per vertex rules out nearly all of those pairs.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.audit.asset import Asset
from meshcore.audit.sampling import SampledClip, sampled_clips
from meshcore.audit.volumes import Placement, PoseBatch, riding_sphere
from meshcore.parts.part import Part

_MOST_PAIRS = 1 << 20


@dataclass(frozen=True)
class FirstFrames:
    """The K spheres that one mesh may be given, in the space of the node `frame`."""

    #: The clip whose first frame gives each.
    clips: tuple[int, ...]
    centers: Floats  # (K, 3)
    radii: Floats  # (K,)
    frame: int
    #: From (N, 3, 3) matrices of `frame` to the factor on the radius.
    scaling: Callable[[Floats], Floats]

    def placement(self, clip: int) -> Placement:
        index = self.clips.index(clip)
        return riding_sphere(self.centers[index], self.radii[index], self.frame, self.scaling)


def worst_first_frames(
    asset: Asset, choices: Mapping[Part, FirstFrames], limit: float, accuracy: float
) -> dict[Part, int]:
    """For each part that may leave one of its spheres by `limit`, the clip that gives the worst.

    A game seldom shows the rest pose, so it counts only for a part that no clip takes outside.
    """
    floor = max(limit - accuracy, 0.0)
    in_clips = {part: _Search(each, floor) for part, each in choices.items()}
    at_rest = {part: _Search(each, floor) for part, each in choices.items()}
    for sampled in sampled_clips(asset, choices, accuracy):
        _scan(asset, sampled, at_rest if sampled.clip is None else in_clips)
    worst = {}
    for part, moving in in_clips.items():
        resting = at_rest[part]
        search = resting if moving.overshoot <= limit < resting.overshoot else moving
        if search.clip is not None:
            worst[part] = search.clip
    return worst


class _Search:
    """The farthest that any vertex seen so far is outside any sphere, if that is above `floor`."""

    def __init__(self, spheres: FirstFrames, floor: float) -> None:
        self._spheres = spheres
        self.overshoot = floor
        self.clip: int | None = None
        self._middle = spheres.centers.mean(axis=0)

    def examine(self, poses: PoseBatch, blocks: Iterable[Floats]) -> None:
        spheres = self._spheres
        matrices = poses.frame_matrices(spheres.frame)
        linear = matrices[:, :3, :3]
        middles = self._middle @ linear + matrices[:, 3, :3]
        # Centres and vertices are both taken from the middle of the centres.
        centers = (spheres.centers - self._middle) @ linear
        radii = np.nan_to_num(spheres.scaling(linear), nan=np.inf)[:, None] * spheres.radii
        apart = np.linalg.norm(centers, axis=2)
        for points in blocks:
            offsets = points - middles[:, :, None]
            squares = np.einsum("niv,niv->nv", offsets, offsets)
            # By the triangle inequality, a vertex nearer the middle than this cannot be worst.
            nearest = self.overshoot + radii - apart
            is_open = np.sqrt(squares.max(axis=1))[:, None] > nearest
            rows, columns = np.flatnonzero(is_open.any(axis=1)), np.flatnonzero(is_open.any(axis=0))
            if not len(rows):
                continue
            is_far = (np.sqrt(squares[rows]) > nearest[rows].min(axis=1, keepdims=True)).any(axis=0)
            step = max(_MOST_PAIRS // (len(columns) * int(is_far.sum())), 1)
            for first in range(0, len(rows), step):
                some = rows[first : first + step]
                pairs = np.ix_(some, columns)
                distances = (-2 * centers[pairs]) @ offsets[some].compress(is_far, axis=2)
                distances += squares[some].compress(is_far, axis=1)[:, None]
                farthest = np.sqrt(np.maximum(distances.max(axis=2) + apart[pairs] ** 2, 0))
                self._note(columns, np.fmax.reduce(farthest - radii[pairs], axis=0))

    def _note(self, columns: Ints, overshoots: Floats) -> None:
        if (worst := float(np.fmax.reduce(overshoots))) > self.overshoot:
            self.overshoot = worst
            self.clip = self._spheres.clips[columns[np.nanargmax(overshoots)]]


def _scan(asset: Asset, sampled: SampledClip, searches: Mapping[Part, _Search]) -> None:
    for _, poses in sampled.batches(sampled.times_without_gaps()):
        for part in sampled.parts:
            searches[part].examine(poses, poses.points(asset.drawn(part)))
