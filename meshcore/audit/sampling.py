"""Poses of every clip, dense enough that no vertex strays far between two of them.

Most clips need a few poses between their keys, which all engines share. One that would need very
many is left with *gaps*, to be filled only where a vertex could be at its farthest outside.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.excerpts import Excerpt, input_nodes
from meshcore.audit.volumes import PoseBatch
from meshcore.parts.part import Part
from meshcore.proof.motion import Motion
from meshcore.proof.search import MAX_POSES, PIECES, can_split, split
from meshcore.proof.timeline import Timeline

#: How far a vertex may stray between two poses, as a share of the rest diagonal.
ACCURACY = 0.002

_FEWEST_POSES = 25
# How many poses may be added between the keys before the rest are left as gaps.
_SHARED_POSES, _SHARED_POSES_PER_KEY = 100, 8


@dataclass(frozen=True)
class Gaps:
    """Intervals of a clip on which a vertex may stray too far from its straight line."""

    intervals: Floats  # (2, I)
    #: (parts, I): how far.
    strays: Floats

    def __bool__(self) -> bool:
        return bool(self.intervals.size)


class SampledClip:
    """One clip, or with a `clip` of None the rest pose, and the parts that it can affect.

    `motion` plays it, and has those parts in its `rows`. The poses include those at `keys`.
    """

    def __init__(
        self,
        excerpt: Excerpt,
        clip: int | None,
        motion: Motion,
        rows: list[int],
        keys: Floats,
        accuracy: float,
    ) -> None:
        self.clip, self.parts = clip, [motion.skinners[row].part for row in rows]
        self._excerpt, self._motion, self._rows, self._accuracy = excerpt, motion, rows, accuracy
        times = [keys, motion.timeline.times]
        self.gaps = self._gaps_in(motion.timeline.intervals())
        spare = max(_SHARED_POSES, _SHARED_POSES_PER_KEY * len(motion.timeline.times))
        while self.gaps and (spare := spare - PIECES * self.gaps.intervals.shape[1]) >= 0:
            added, self.gaps = self.fill(self.gaps.intervals)
            times.append(added)
        self.times: Floats = np.unique(np.concatenate(times))

    def fill(self, intervals: Floats) -> tuple[Floats, Gaps]:
        """The times that cut some gaps into pieces, and those of the pieces that are still gaps."""
        pieces = split(intervals)
        return np.setdiff1d(pieces[0], intervals[0]), self._gaps_in(pieces)

    def times_without_gaps(self) -> Floats:
        times, gaps = [self.times], self.gaps
        while gaps and sum(map(len, times[1:])) < MAX_POSES:
            added, gaps = self.fill(gaps.intervals)
            times.append(added)
        return np.concatenate(times)

    def poses(self, times: Floats) -> PoseBatch:
        excerpt = self._excerpt
        return PoseBatch(excerpt.model.poses(excerpt.clip_index(self.clip), times), excerpt.numbers)

    def batches(self, times: Floats) -> Iterator[tuple[slice, PoseBatch]]:
        """The poses at `times`, few enough at once to keep memory bounded."""
        for first in range(0, len(times), self._motion.batch_size):
            columns = slice(first, first + self._motion.batch_size)
            yield columns, self.poses(times[columns])

    def _gaps_in(self, intervals: Floats) -> Gaps:
        motion, intervals = self._motion, intervals[:, can_split(intervals)]
        strays = np.empty((len(self._rows), intervals.shape[1]))
        for first in range(0, intervals.shape[1], motion.batch_size):
            columns = slice(first, first + motion.batch_size)
            batch = intervals[:, columns]
            every, _ = motion.strays(self._rows, batch, *map(motion.state, batch))
            strays[:, columns] = every[self._rows]
        is_gap = strays.max(axis=0) > self._accuracy
        return Gaps(intervals[:, is_gap], strays[:, is_gap])


def sampled_clips(asset: Asset, parts: Iterable[Part], accuracy: float) -> Iterator[SampledClip]:
    """Each part comes at rest first, and then in each clip that drives it or its bounds."""
    groups: defaultdict[Excerpt, list[Part]] = defaultdict(list)
    for part in parts:
        groups[asset.proofs.excerpts.of(part)].append(part)
    for excerpt, members in groups.items():
        # Engines that skin these parts alike share their times.
        key, known = (accuracy, *map(asset.drawn, members)), asset.proofs.sampled_clips
        if key not in known:
            known[key] = list(_sampled_excerpt(asset, excerpt, members, accuracy))
        yield from known[key]


def _sampled_excerpt(
    asset: Asset, excerpt: Excerpt, parts: Sequence[Part], accuracy: float
) -> Iterator[SampledClip]:
    whole, model, numbers = asset.model, excerpt.model, excerpt.numbers
    rest = excerpt.motion([asset.drawn(part) for part in parts])
    yield SampledClip(excerpt, None, rest, list(range(len(parts))), np.zeros(1), accuracy)
    if not model.clips:
        return

    # A skinned mesh's own node moves none of its vertices, but may move its bounds.
    carriers = {numbers[n] for n in input_nodes(whole, (p.node for p in parts if p.skin), None)}
    inputs = {
        (node, skin): {numbers[each] for each in input_nodes(whole, [node], skin)}
        for node, skin in {(part.node, part.skin) for part in parts}
    }
    for index, clip in enumerate(model.clips):
        driven = {track.node for track in clip.tracks}
        rows = [n for n, p in enumerate(parts) if not driven.isdisjoint(inputs[p.node, p.skin])]
        if rows:
            tracks = (track for track in clip.tracks if track.node in carriers)
            keys = Timeline(tracks, clip.duration, model.rig).times
            keys = np.append(keys, np.linspace(0, clip.duration, _FEWEST_POSES))
            motion = rest.playing(index)
            yield SampledClip(excerpt, excerpt.clips[index], motion, rows, keys, accuracy)
