"""The most that a measure of the vertices reaches in a clip, by splitting time where it matters."""

from collections import deque
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from meshcore.arrays import Bools, Floats
from meshcore.proof.motion import Motion

#: The default work limit: how many poses a search may add between a clip's keys.
MAX_POSES = 20_000

#: Bends shrink with the square of an interval, so each split gains a factor of 16.
PIECES = 4


class Gauge(Protocol):
    """Measures of a point, or *faces*. Each is convex and grows no faster than the point moves."""

    @property
    def face_count(self) -> int: ...

    def read(self, part: int, points: Floats) -> Floats:
        """(N, faces): each face's largest value among (N, 3, V) points."""

    def spans(self, readings: Floats) -> Floats:
        """(parts,): the length that tolerance is a share of, from (parts, faces) readings."""


@dataclass(frozen=True)
class Maxima:
    """Each face's true maximum lies from `reached` to `limits`, both (parts, faces)."""

    reached: Floats
    limits: Floats
    #: (parts,): whether the two are within the tolerance of each other, rounding apart.
    converged: Bools


def search(motion: Motion, gauge: Gauge, tolerance: float, max_poses: int = MAX_POSES) -> Maxima:
    # A frame with no inverse makes infinities and NaN, which end up as an infinite limit.
    with np.errstate(all="ignore"):
        return _Search(motion, gauge, tolerance, max_poses).run()


class _Search:
    def __init__(self, motion: Motion, gauge: Gauge, tolerance: float, max_poses: int) -> None:
        self._motion, self._gauge, self._tolerance = motion, gauge, tolerance
        self._poses_left = max_poses
        self._reached = np.full((len(motion.skinners), gauge.face_count), -np.inf)
        self._limits = self._reached.copy()
        self._rounding = np.zeros(len(motion.skinners))
        #: Batches of (2, I) intervals, and (parts, I) flags for the parts still open on each.
        self._queue: deque[tuple[Floats, Bools]] = deque()

    def run(self) -> Maxima:
        intervals, moves = self._motion.timeline.intervals(), self._motion.moves
        for first in range(0, intervals.shape[1], self._motion.batch_size):
            batch = intervals[:, first : first + self._motion.batch_size]
            self._examine(batch, moves[:, None] | (batch[1] == 0))
        while self._queue:
            self._examine(*self._queue.popleft())
        gaps = (self._limits - self._reached).max(axis=1)
        limits = self._limits + self._rounding[:, None]
        is_finite = np.isfinite(limits).all(axis=1)
        limits[~is_finite] = np.inf
        # The subtraction that gives `gaps` rounds too, so it gets the same allowance.
        return Maxima(self._reached, limits, is_finite & (gaps <= self._allowed() + self._rounding))

    def _allowed(self) -> Floats:
        budget = self._tolerance * self._gauge.spans(self._reached)
        return np.maximum(budget - 2 * self._rounding, self._rounding)

    def _examine(self, intervals: Floats, is_open: Bools) -> None:
        """Settle the intervals that cannot push a face too far, and queue the rest in pieces."""
        times, ends = np.unique(intervals, return_inverse=True)
        ends = ends.reshape(intervals.shape)
        state = self._motion.state(times)
        matrices = self._motion.matrices(state)
        readings = np.full((len(is_open), len(times), self._gauge.face_count), -np.inf)
        parts = np.flatnonzero(is_open.any(axis=1)).tolist()
        for part in parts:
            poses = np.unique(ends[:, is_open[part]])
            blocks = self._motion.points(part, state, matrices, poses)
            each = (self._gauge.read(part, points) for points in blocks)
            readings[part, poses] = reduce(np.maximum, each, readings[part, poses])
        readings[np.isnan(readings)] = np.inf
        np.maximum(self._reached, readings.max(axis=1), out=self._reached)

        first_state, last_state = state[:, ends[0]], state[:, ends[1]]
        strays, rounding = self._motion.strays(parts, intervals, first_state, last_state)
        limits = np.maximum(readings[:, ends[0]], readings[:, ends[1]]) + strays[..., None]
        limits[np.isnan(limits) | np.isinf(rounding)[..., None]] = np.inf
        known = is_open & np.isfinite(rounding)
        np.maximum(self._rounding, rounding.max(axis=1, where=known, initial=0), out=self._rounding)

        excess = (limits - self._reached[:, None]).max(axis=2) / self._allowed()[:, None]
        to_split = (
            is_open & (excess > 1) & np.isfinite(self._limits.max(axis=1, initial=0))[:, None]
        )
        chosen = self._affordable(intervals, np.where(to_split, excess, 0.0).max(axis=0, initial=0))
        to_split &= chosen
        settled = limits.max(axis=1, where=(is_open & ~to_split)[..., None], initial=-np.inf)
        np.maximum(self._limits, settled, out=self._limits)

        pieces = split(intervals[:, chosen])
        flags = np.repeat(to_split[:, chosen], PIECES, axis=1)
        for first in range(0, pieces.shape[1], self._motion.batch_size):
            batch = slice(first, first + self._motion.batch_size)
            self._queue.append((pieces[:, batch], flags[:, batch]))

    def _affordable(self, intervals: Floats, excess: Floats) -> Bools:
        """The intervals to split, worst first, within the work limit and float64's resolution."""
        wanted = np.flatnonzero((excess > 0) & can_split(intervals))
        wanted = wanted[np.argsort(-excess[wanted])][: self._poses_left // (PIECES - 1)]
        self._poses_left -= len(wanted) * (PIECES - 1)
        chosen = np.zeros(len(excess), bool)
        chosen[wanted] = True
        return chosen


def can_split(intervals: Floats) -> Bools:
    wide: Bools = intervals[1] - intervals[0] > PIECES * np.spacing(np.maximum(intervals[1], 1e-9))
    return wide


def split(intervals: Floats) -> Floats:
    """Each of (2, I) intervals in equal pieces, which cover it exactly."""
    cuts = np.linspace(intervals[0], intervals[1], PIECES + 1, axis=1)
    return np.stack((cuts[:, :-1].ravel(), cuts[:, 1:].ravel()))
