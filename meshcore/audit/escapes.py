"""Measuring how far posed vertices leave an engine's bounds, clip by clip.

Every distance is that of a real vertex in a real pose, so none is a false alarm. So that few are
missed, the poses are dense enough that no vertex strays far between two of them.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.asset import Asset
from meshcore.audit.results import Escape, Outline
from meshcore.audit.volumes import Placement
from meshcore.model.model import REST, Model
from meshcore.model.poses import Poses
from meshcore.parts.part import Part
from meshcore.proof.motion import Motion
from meshcore.proof.search import MAX_POSES, can_split, split
from meshcore.proof.timeline import Timeline

#: How far a vertex may stray between two poses, as a share of the rest diagonal.
ACCURACY = 0.002

_FEWEST_POSES = 25
_CURVE_POINTS = 64
# A time in whole milliseconds is reported in place of the worst, if it is nearly as bad.
_NEARLY = 0.998


class Escapes:
    """`limit` is the least overshoot that counts, and `diagonal` that of the model at rest."""

    def __init__(
        self, asset: Asset, placements: Mapping[Part, Placement], limit: float, diagonal: float
    ) -> None:
        self._model, self._placements = asset.model, list(placements.values())
        self._rest = Motion(asset.model, REST, [asset.drawn(part) for part in placements])
        self._limit, self._accuracy = limit, ACCURACY * diagonal
        # A skinned mesh's own node moves none of its vertices, but may move its bounds.
        self._carriers = {n for p in placements if p.skin for n in asset.model.rig.ancestry(p.node)}
        #: For each of `placements`, its escapes, worst first.
        self.found: list[list[Escape]] = [[] for _ in placements]

        self._scan(REST, range(len(placements)))
        inputs = [_inputs(asset.model, part) for part in placements]
        for index, clip in enumerate(asset.model.clips):
            driven = {track.node for track in clip.tracks}
            self._scan(index, [part for part, nodes in enumerate(inputs) if nodes & driven])
        for escapes in self.found:
            # Of clips that are equally bad but for rounding, the rest pose and then the first lead.
            escapes.sort(key=lambda escape: -float(f"{escape.overshoot:.6g}"))

    def outline(self, part: int) -> Outline:
        """The engine's bounds at a part's worst moment."""
        worst = self.found[part][0]
        motion = self._rest if worst.clip is None else self._rest.playing(worst.clip)
        poses = Poses(self._model, motion.state(np.array([worst.time])))
        reading = self._readings(motion, part, poses, motion.matrices(poses.state)).argmin()
        return self._placements[part](poses)[int(reading)].outline(0)

    def _scan(self, clip: int, parts: Sequence[int]) -> None:
        if not parts:
            return
        motion = self._rest.playing(clip)
        times = self._times(motion, parts, clip)
        overshoots = self._overshoots(motion, parts, times)
        is_near = overshoots.max(axis=1) > max(self._limit - self._accuracy, 0.0)
        parts, overshoots = np.compress(is_near, parts).tolist(), overshoots[is_near]
        if not parts:
            return

        peaks = np.unique(overshoots.argmax(axis=1))
        around = times[np.clip((peaks - 1, peaks, peaks + 1), 0, len(times) - 1)]
        closer = np.append(np.linspace(around[:2], around[1:], 4), around[1:] - 0.001)
        closer = np.unique(np.clip(closer.round(3), 0, times[-1]))
        closer_overshoots = self._overshoots(motion, parts, closer)
        for part, coarse, fine in zip(parts, overshoots, closer_overshoots, strict=True):
            is_round = fine.max() >= _NEARLY * coarse.max() and fine.max() > self._limit
            when, values = (closer, fine) if is_round else (times, coarse)
            if (overshoot := float(values.max())) > self._limit:
                index, name = (None, None) if clip == REST else (clip, self._model.clips[clip].name)
                time = float(when[values.argmax()])
                self.found[part].append(Escape(index, name, time, overshoot, _curve(times, coarse)))

    def _times(self, motion: Motion, parts: Sequence[int], clip: int) -> Floats:
        """The keys, both sides of every jump, and more wherever vertices may stray too far."""
        duration = self._model.durations[clip]
        tracks = () if clip == REST else self._model.clips[clip].tracks
        carrying = Timeline(
            (t for t in tracks if t.node in self._carriers), duration, self._model.rig
        )
        found = [np.linspace(0, duration, _FEWEST_POSES), motion.timeline.times, carrying.times]
        pending, added = motion.timeline.intervals(), 0
        while pending.size and added < MAX_POSES:
            coarse = []
            for first in range(0, pending.shape[1], motion.batch_size):
                batch = pending[:, first : first + motion.batch_size]
                strays, _ = motion.strays(parts, batch, *map(motion.state, batch))
                coarse.append(batch[:, (strays.max(axis=0) > self._accuracy) & can_split(batch)])
            pending = split(np.concatenate(coarse, axis=1))
            found.append(pending[0])
            added += pending.shape[1]
        return np.unique(np.concatenate(found))

    def _overshoots(self, motion: Motion, parts: Sequence[int], times: Floats) -> Floats:
        """(parts, times)."""
        result = np.empty((len(parts), len(times)))
        for first in range(0, len(times), motion.batch_size):
            batch = slice(first, first + motion.batch_size)
            poses = Poses(self._model, motion.state(times[batch]))
            matrices = motion.matrices(poses.state)
            for row, part in enumerate(parts):
                result[row, batch] = self._readings(motion, part, poses, matrices).min(axis=0)
        return result

    def _readings(self, motion: Motion, part: int, poses: Poses, matrices: Floats) -> Floats:
        """(volumes, N). Bounds that are NaN, in a collapsed frame, count as no overshoot."""
        volumes = self._placements[part](poses)
        result = np.zeros((len(volumes), len(poses)))
        for points in motion.points(part, poses.state, matrices, np.arange(len(poses))):
            np.fmax(result, [volume.overshoots(points) for volume in volumes], out=result)
        return result


def _inputs(model: Model, part: Part) -> set[int]:
    """The nodes that can move a part or its bounds."""
    nodes: set[int] = set()
    pending = [part.node]
    if part.skin:
        pending += part.skin.joints.tolist()
        pending += [] if part.skin.skeleton is None else [part.skin.skeleton]
    while pending:
        if (node := pending.pop()) not in nodes:
            nodes.add(node)
            if (parent := model.nodes[node].parent) is not None:
                pending.append(parent)
    return nodes


def _curve(times: Floats, overshoots: Floats) -> tuple[tuple[float, float], ...]:
    """Thinned to both ends and the highest point of each of a few equal spans."""
    spans = (times * (_CURVE_POINTS / (times[-1] or 1.0))).astype(int)
    order = np.lexsort((-overshoots, spans))
    kept = np.union1d(order[np.unique(spans[order], return_index=True)[1]], (0, len(times) - 1))
    return tuple(zip(times[kept].tolist(), overshoots[kept].tolist(), strict=True))
