"""Poses of every clip, dense enough that no vertex strays far between two of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.excerpts import Excerpt, input_nodes
from meshcore.audit.volumes import PoseBatch
from meshcore.model.model import REST
from meshcore.parts.part import Part
from meshcore.proof.motion import Motion
from meshcore.proof.search import MAX_POSES, can_split, split
from meshcore.proof.timeline import Timeline

#: How far a vertex may stray between two poses, as a share of the rest diagonal.
ACCURACY = 0.002

_FEWEST_POSES = 25


@dataclass(frozen=True)
class SampledClip:
    """One clip, or with a `clip` of None the rest pose, and the parts that it can affect."""

    clip: int | None
    parts: Sequence[Part]
    times: Floats
    _excerpt: Excerpt
    _index: int
    _batch_size: int

    def poses(self, times: Floats) -> PoseBatch:
        return PoseBatch(self._excerpt.model.poses(self._index, times), self._excerpt.numbers)

    def batches(self, times: Floats) -> Iterator[tuple[slice, PoseBatch]]:
        """The poses at `times`, few enough at once to keep memory bounded."""
        for first in range(0, len(times), self._batch_size):
            columns = slice(first, first + self._batch_size)
            yield columns, self.poses(times[columns])


def sampled_clips(asset: Asset, parts: Iterable[Part], accuracy: float) -> Iterator[SampledClip]:
    """Each part comes at rest first, and then in each clip that drives it or its bounds."""
    groups: defaultdict[Excerpt, list[Part]] = defaultdict(list)
    for part in parts:
        groups[asset.proofs.excerpts.of(part)].append(part)
    for excerpt, members in groups.items():
        yield from _sampled_excerpt(asset, excerpt, members, accuracy)


def _sampled_excerpt(
    asset: Asset, excerpt: Excerpt, parts: Sequence[Part], accuracy: float
) -> Iterator[SampledClip]:
    whole, model, numbers = asset.model, excerpt.model, excerpt.numbers
    rest = excerpt.motion([asset.drawn(part) for part in parts])
    yield SampledClip(None, parts, np.zeros(1), excerpt, REST, rest.batch_size)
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
            motion = rest.playing(index)
            tracks = (track for track in clip.tracks if track.node in carriers)
            even = np.linspace(0, clip.duration, _FEWEST_POSES)
            keys = Timeline(tracks, clip.duration, model.rig).times
            times = np.unique(np.concatenate([even, keys, *_dense_times(motion, rows, accuracy)]))
            moved = [parts[row] for row in rows]
            yield SampledClip(excerpt.clips[index], moved, times, excerpt, index, rest.batch_size)


def _dense_times(motion: Motion, parts: Sequence[int], accuracy: float) -> Iterator[Floats]:
    """The keys, both sides of every jump, and more wherever vertices may stray too far."""
    yield motion.timeline.times
    pending, added = motion.timeline.intervals(), 0
    while pending.size and added < MAX_POSES:
        coarse = []
        for first in range(0, pending.shape[1], motion.batch_size):
            batch = pending[:, first : first + motion.batch_size]
            strays, _ = motion.strays(parts, batch, *map(motion.state, batch))
            coarse.append(batch[:, (strays.max(axis=0) > accuracy) & can_split(batch)])
        pending = split(np.concatenate(coarse, axis=1))
        yield pending[0]
        added += pending.shape[1]
