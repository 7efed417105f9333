"""Measuring how far posed vertices leave an engine's bounds, clip by clip.

Every distance is that of a real vertex in a real pose, so none is a false alarm. So that few are
missed, the poses are dense enough that no vertex strays far between two of them, wherever it could
be at its farthest outside.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.audit.asset import Asset
from meshcore.audit.results import Escape, Outline
from meshcore.audit.sampling import SampledClip, sampled_clips
from meshcore.audit.volumes import Placement, PoseBatch
from meshcore.parts.part import Part
from meshcore.proof.search import MAX_POSES

_CURVE_POINTS = 64
# A time in whole milliseconds is reported in place of the worst, if it has this share of it.
_SHARE_OF_WORST = 0.998
# Parts share the poses around their peaks, so each is measured at the others' peaks too.
_PARTS_AT_ONCE = 32


class Escapes:
    """`limit` is the least overshoot that counts, and `accuracy` how far a vertex may stray."""

    def __init__(
        self, asset: Asset, placements: Mapping[Part, Placement], limit: float, accuracy: float
    ) -> None:
        self._asset, self._placements = asset, placements
        self._limit, self._accuracy = limit, accuracy
        #: The escapes of each part that has any, worst first.
        self.found: dict[Part, list[Escape]] = {}
        self._clips: dict[tuple[Part, int | None], SampledClip] = {}
        self._last_pose: tuple[SampledClip, float, PoseBatch] | None = None
        for sampled in sampled_clips(asset, placements, accuracy):
            self._scan(sampled)
        for escapes in self.found.values():
            # Of clips that are equally bad but for rounding, the rest pose and then the first lead.
            escapes.sort(key=lambda escape: -float(f"{escape.overshoot:.6g}"))

    def outline(self, part: Part, escape: Escape) -> Outline:
        """The engine's bounds at the moment of one of a part's escapes."""
        sampled, last = self._clips[part, escape.clip], self._last_pose
        if not last or last[0] is not sampled or last[1] != escape.time:
            last = self._last_pose = sampled, escape.time, sampled.poses(np.array([escape.time]))
        volumes = last[2].volumes(self._placements[part])
        reading = self._volume_overshoots(part, last[2]).argmin() if len(volumes) > 1 else 0
        return volumes[int(reading)].outline(0)

    def _scan(self, sampled: SampledClip) -> None:
        times, overshoots = self._sweep(sampled)
        is_near = overshoots.max(axis=1) > max(self._limit - self._accuracy, 0.0)
        parts = [part for part, keep in zip(sampled.parts, is_near, strict=True) if keep]
        if not parts:
            return
        overshoots = np.maximum(overshoots[is_near], 0.0)

        clip = sampled.clip
        name = None if clip is None else self._asset.model.clips[clip].name
        peaks = overshoots.argmax(axis=1)
        for row, closer, fine in self._near_peaks(sampled, parts, times, peaks):
            part, coarse = parts[row], overshoots[row]
            is_round = fine.max() >= _SHARE_OF_WORST * coarse.max() and fine.max() > self._limit
            when, values = (closer, fine) if is_round else (times, coarse)
            if (overshoot := float(values.max())) > self._limit:
                escape = Escape(
                    clip, name, float(when[values.argmax()]), overshoot, _curve(times, coarse)
                )
                self.found.setdefault(part, []).append(escape)
                self._clips[part, clip] = sampled

    def _sweep(self, sampled: SampledClip) -> tuple[Floats, Floats]:
        """Ascending times, and (parts, times) overshoots. Gaps that may hide a peak are filled."""
        times, gaps = sampled.times, sampled.gaps
        overshoots = self._overshoots(sampled, sampled.parts, times)
        while gaps and len(times) < len(sampled.times) + MAX_POSES:
            at_ends = overshoots[:, times.searchsorted(gaps.intervals)].max(axis=1)
            to_beat = np.maximum(overshoots.max(axis=1, keepdims=True), self._limit)
            # Twice, because the engine's bounds move with the joints, and may stray as well.
            is_open = ~(at_ends + 2 * gaps.strays <= to_beat)
            added, gaps = sampled.fill(gaps.intervals[:, is_open.any(axis=0)])
            times, order = np.unique(np.append(times, added), return_index=True)
            more = self._overshoots(sampled, sampled.parts, added)
            overshoots = np.hstack((overshoots, more))[:, order]
        return times, overshoots

    def _near_peaks(
        self, sampled: SampledClip, parts: Sequence[Part], times: Floats, peaks: Ints
    ) -> Iterator[tuple[int, Floats, Floats]]:
        """Each part's index, whole milliseconds around its peak, and its overshoots at those."""
        by_peak = peaks.argsort(kind="stable").tolist()
        for first in range(0, len(parts), _PARTS_AT_ONCE):
            rows = by_peak[first : first + _PARTS_AT_ONCE]
            own = np.unique(peaks[rows])
            around = times[np.clip((own - 1, own, own + 1), 0, len(times) - 1)]
            closer = np.append(np.linspace(around[:2], around[1:], 4), around[1:] - 0.001)
            closer = np.unique(np.clip(closer.round(3), 0, times[-1]))
            overshoots = self._overshoots(sampled, [parts[row] for row in rows], closer)
            yield from zip(rows, repeat(closer), overshoots)

    def _overshoots(self, sampled: SampledClip, parts: Sequence[Part], times: Floats) -> Floats:
        """(parts, times)."""
        result = np.empty((len(parts), len(times)))
        for columns, poses in sampled.batches(times):
            for row, part in enumerate(parts):
                result[row, columns] = self._volume_overshoots(part, poses).min(axis=0)
        return result

    def _volume_overshoots(self, part: Part, poses: PoseBatch) -> Floats:
        """(volumes, N), negative if inside. A volume that is NaN counts as holding the mesh."""
        volumes = poses.volumes(self._placements[part])
        result = np.full((len(volumes), len(poses)), -np.inf)
        for points in poses.points(self._asset.drawn(part)):
            np.fmax(result, [volume.overshoots(points) for volume in volumes], out=result)
        return result


def _curve(times: Floats, overshoots: Floats) -> tuple[tuple[float, float], ...]:
    """Thinned to both ends and the highest point of each of a few equal spans."""
    spans = (times * (_CURVE_POINTS / (times[-1] or 1.0))).astype(int)
    order = np.lexsort((-overshoots, spans))
    kept = np.union1d(order[np.unique(spans[order], return_index=True)[1]], (0, len(times) - 1))
    return tuple(zip(times[kept].tolist(), overshoots[kept].tolist(), strict=True))
