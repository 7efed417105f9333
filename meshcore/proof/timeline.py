"""Where a clip's curves have corners and jumps, and how much they bend in between."""

from collections import defaultdict
from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from meshcore.animation import curves
from meshcore.animation.clip import Track
from meshcore.animation.rig import Rig
from meshcore.arrays import Floats, Ints
from meshcore.geometry.rounding import CPU_ROUNDING
from meshcore.proof.sweeps import ROTATION_DIAMETER, lengths

_changing: WeakKeyDictionary[Track, bool] = WeakKeyDictionary()


class Timeline:
    """Some of a clip's tracks, cut at their keys into intervals on which all are smooth."""

    def __init__(self, tracks: Iterable[Track], duration: float, rig: Rig) -> None:
        #: The tracks whose value ever changes.
        self.tracks = [track for track in tracks if changes(track)]
        jumps = [np.nextafter(_jump_times(track), -np.inf) for track in self.tracks]
        times = np.concatenate([[0.0, duration], *(track.times for track in self.tracks), *jumps])
        #: Both ends of the clip, every key, and the last float64 time before every jump.
        self.times: Floats = np.unique(np.clip(times, 0.0, duration))

        alike: defaultdict[tuple[bytes, bool], list[Track]] = defaultdict(list)
        for track in self.tracks:
            if track.interpolation == "CUBICSPLINE":
                alike[track.times.tobytes(), track.channel == "rotation"].append(track)
        self._splines = [_Splines(group, rig) for group in alike.values()]
        self._row_count = len(rig.rest)

    def intervals(self) -> Floats:
        """(2, I) starts and ends, holding every time in the clip. The first is the instant 0."""
        starts = np.concatenate(([0.0], self.times[:-1]))
        has_inside = np.nextafter(starts, np.inf) < self.times
        return np.stack((np.where(has_inside, starts, self.times), self.times))

    def bends(self, intervals: Floats) -> Floats:
        """(state rows, I): the bend that splines give each row, on parts of `intervals()`.

        All four rows of a rotation hold the bend of its matrix. Where one track overrides another,
        the larger bend holds for both.
        """
        result = np.zeros((self._row_count, intervals.shape[1]))
        for splines in self._splines:
            np.maximum.at(result, splines.rows, splines.bends(intervals))
        return result


class _Splines:
    """Cubic tracks with the same key times: all rotations, or none."""

    def __init__(self, tracks: list[Track], rig: Rig) -> None:
        self._times = tracks[0].times
        self._are_rotations = tracks[0].channel == "rotation"
        pieces = [curves.polynomial_pieces(track) for track in tracks]
        rows = [
            rig.rows(track.node, track.channel)[track.first_target :][: each.shape[1]]
            for track, each in zip(tracks, pieces, strict=True)
        ]
        self.rows: Ints = np.stack(rows, axis=1) if self._are_rotations else np.concatenate(rows)
        self._pieces = np.stack(pieces, 2) if self._are_rotations else np.concatenate(pieces, 1)

    def bends(self, intervals: Floats) -> Floats:
        keys = np.maximum(self._times.searchsorted(intervals[0], "right") - 1, 0)
        spans = np.diff(self._times, append=np.inf)[keys]
        first, last = np.maximum(intervals - self._times[keys], 0) / np.where(spans, spans, np.inf)
        pieces = self._pieces[..., keys]
        # A cubic's second derivative is linear, so it is largest at one end. A curve strays from
        # its chord by at most an eighth of that, with the interval as the unit of time.
        ends = [(2 * pieces[2] + 6 * pieces[3] * u) * (last - first) ** 2 for u in (first, last)]
        if not self._are_rotations:
            return np.asarray(np.abs(ends).max(axis=0) / 8)

        acceleration = np.maximum(*map(lengths, ends))
        start, middle, end = (
            curves.along_polynomials(pieces, u) for u in (first, (first + last) / 2, last)
        )
        speed = lengths(end - start) + acceleration / 2
        noise = CPU_ROUNDING * lengths(np.abs(pieces).sum(axis=0))
        least = lengths(middle) - speed / 2 - noise
        # Normalising divides by the quaternion's length. Near zero any rotation may come out.
        is_clear = least > 0
        least = np.where(is_clear, least, 1.0)
        bends = (2 * acceleration / least + 6 * (speed / least) ** 2) / 8 + 4 * noise / least
        return np.where(is_clear, bends, np.where(last > first, ROTATION_DIAMETER, 0.0))


def changes(track: Track) -> bool:
    """Whether the track has different values at different times. The answer is kept."""
    if (known := _changing.get(track)) is None:
        known = _changing[track] = _has_different_values(track)
    return known


def _has_different_values(track: Track) -> bool:
    if track.interpolation == "CUBICSPLINE" and track.values[:, ::2].any():
        return len(track.times) > 1
    return bool((track.values != track.values[0]).any())


def _jump_times(track: Track) -> Floats:
    if track.interpolation == "STEP":
        return track.times[1:].compress((track.values[1:] != track.values[:-1]).any(axis=1))
    return track.times[1:].compress(track.times[1:] == track.times[:-1])
