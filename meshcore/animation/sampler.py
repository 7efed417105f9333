"""Evaluating every track of a clip, at many times, in a handful of array operations."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from meshcore.animation import curves
from meshcore.animation.clip import Clip, Track
from meshcore.animation.rig import Rig, normalize_quaternions
from meshcore.arrays import Floats, Ints


class ClipSampler:
    """A clip prepared for one rig."""

    def __init__(self, clip: Clip, rig: Rig) -> None:
        self._base = rig.rest.copy()
        timelines: dict[bytes, int] = {}
        curves_by_kind: defaultdict[tuple[int, ...], list[_Curve]] = defaultdict(list)
        for track, rows, pieces in _effective_curves(clip, rig):
            if _is_constant(track, pieces):
                self._base[rows, 0] = pieces[:4, 0] if curves.is_arc(track) else pieces[0, ..., 0]
            else:
                timeline = timelines.setdefault(track.times.tobytes(), len(timelines))
                curves_by_kind[pieces.shape[:-1]].append(_Curve(rows, timeline, pieces))
        normalize_quaternions(rig.rotations(self._base))
        self._timelines = _Timelines([np.frombuffer(times) for times in timelines])
        self._groups = [_Group(members) for members in curves_by_kind.values()]

    def sample(self, times: Floats) -> Floats:
        """The rig's state at each of `times`. Quaternions are not of unit length."""
        state = np.repeat(self._base, len(times), axis=1)
        if self._groups:
            keys, fractions = self._timelines.locate(times)
            for group in self._groups:
                state[group.rows] = group.sample(keys, fractions)
        return state


@dataclass(frozen=True)
class _Curve:
    rows: Ints  # of the state
    timeline: int
    pieces: Floats


class _Group:
    """Curves of one kind, with their pieces end to end in one table."""

    def __init__(self, members: list[_Curve]) -> None:
        self.rows = np.stack([curve.rows for curve in members], axis=-1)
        self._timelines = np.array([curve.timeline for curve in members])
        self._pieces = np.concatenate([curve.pieces for curve in members], axis=-1)
        counts = [curve.pieces.shape[-1] for curve in members]
        self._first_pieces = np.cumsum([0, *counts[:-1]])[:, None]

    def sample(self, keys: Ints, fractions: Floats) -> Floats:
        pieces = self._pieces.take(self._first_pieces + keys[self._timelines], axis=-1)
        along = curves.along_arcs if self._pieces.ndim == 2 else curves.along_polynomials
        return along(pieces, fractions[self._timelines])


class _Timelines:
    """The distinct key times of a clip's tracks, searched all at once.

    Times are replaced by their rank among all the clip's keys. Ranks are integers, so each timeline
    can be shifted past the one before without rounding, making one sorted array of them all.
    """

    def __init__(self, timelines: list[Floats]) -> None:
        counts = [len(times) for times in timelines]
        self._times = np.concatenate([np.empty(0), *timelines])
        self._spans = np.concatenate([np.empty(0), *(np.diff(t, append=np.inf) for t in timelines)])
        self._spans[self._spans == 0] = np.inf
        self._distinct = np.unique(self._times)
        shifts = np.arange(len(timelines)) * (len(self._distinct) + 1)
        self._ranks = np.repeat(shifts, counts) + self._distinct.searchsorted(self._times, "right")
        self._shifts = shifts[:, None]
        self._firsts = np.cumsum([0, *counts[:-1]])[:, None]

    def locate(self, times: Floats) -> tuple[Ints, Floats]:
        """Each (timelines, N): the key at or before each time, and the way from it to the next."""
        ranks = self._shifts + self._distinct.searchsorted(times, "right")
        keys = np.maximum(self._ranks.searchsorted(ranks, "right") - 1, self._firsts)
        fractions = np.maximum((times - self._times[keys]) / self._spans[keys], 0.0)
        return keys - self._firsts, fractions


def _effective_curves(clip: Clip, rig: Rig) -> list[tuple[Track, Ints, Floats]]:
    """Each curve's track, state rows and pieces. Of two tracks on the same row, the later wins.

    A track of morph weights becomes one curve per target, so it can be overridden in part.
    """
    found: dict[int, tuple[Track, Ints, Floats]] = {}
    for track in clip.tracks:
        rows = rig.rows(track.node, track.channel)
        pieces = (
            curves.arc_pieces(track) if curves.is_arc(track) else curves.polynomial_pieces(track)
        )
        if track.channel == "weights":
            for column in range(pieces.shape[1]):
                row = rows[track.first_target + column, None]
                found[int(row[0])] = track, row, pieces[:, column, None]
        else:
            found[int(rows[0])] = track, rows, pieces
    return list(found.values())


def _is_constant(track: Track, pieces: Floats) -> bool:
    """Exporters key every channel of every joint, though most of them never change."""
    if curves.is_arc(track):
        return bool((pieces[:4] == pieces[:4, :1]).all())
    return bool((pieces[0] == pieces[0, :, :1]).all() and not pieces[1:].any())
