"""Some parts playing one clip, seen from one frame: where they are, and how far they can stray."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry.rounding import CPU_ROUNDING
from meshcore.proof import sweeps
from meshcore.proof.chains import Chains
from meshcore.proof.skinning import Skinner
from meshcore.proof.timeline import Timeline

if TYPE_CHECKING:
    from meshcore.model.model import Model

_MOST_POSES = 256
_MOST_STATE_VALUES = 1_000_000


class Motion:
    """`clip` is a clip index, or negative for the rest pose. Parts are numbered as `skinners`."""

    def __init__(
        self, model: Model, clip: int, skinners: Sequence[Skinner], frame: int | None = None
    ) -> None:
        self._model, self.skinners = model, skinners
        rig = model.rig
        self._chains = Chains(rig, {n for each in skinners for n in each.nodes.tolist()}, frame)
        self._entries = [self._chains.entries(skinner.nodes) for skinner in skinners]
        self._weight_rows = [
            rig.rows(skinner.part.node, "weights")[: skinner.reaches.shape[1] - 1]
            for skinner in skinners
        ]
        #: How many poses to ask for at once, to keep memory bounded.
        self.batch_size = int(np.clip(_MOST_STATE_VALUES // max(len(rig.rest), 1), 8, _MOST_POSES))
        self._play(clip)

    def playing(self, clip: int) -> Motion:
        """The same parts and frame in another clip, without laying them out again."""
        other = copy(self)
        other._play(clip)
        return other

    def _play(self, clip: int) -> None:
        model, skinners, rig, self._clip = self._model, self.skinners, self._model.rig, clip
        links, owners = set(self._chains.links), {skinner.part.node for skinner in skinners}
        tracks = [
            track
            for track in (model.clips[clip].tracks if clip >= 0 else ())
            if track.node in (owners if track.channel == "weights" else links)
        ]
        self.timeline = Timeline(tracks, float(model.durations[clip]), rig)
        morphed = {track.node for track in self.timeline.tracks if track.channel == "weights"}
        moved = self._chains.moved_by(
            {track.node for track in self.timeline.tracks if track.channel != "weights"}
        )
        #: Whether each part can change at all, in the frame.
        self.moves = np.array(
            [
                skinner.part.node in morphed or moved[entries].any()
                for skinner, entries in zip(skinners, self._entries, strict=True)
            ],
            bool,
        )

    def state(self, times: Floats) -> Floats:
        return self._model.poses(self._clip, times).state

    def matrices(self, state: Floats) -> Floats:
        return self._chains.matrices(state)

    def points(self, part: int, state: Floats, matrices: Floats, poses: Ints) -> Iterator[Floats]:
        """A part's vertices in some of a state's poses, as (poses, 3, some) arrays."""
        return self.skinners[part].points(
            matrices[self._entries[part][:, None], poses],
            state[self._weight_rows[part][:, None], poses],
        )

    def strays(
        self, parts: Iterable[int], intervals: Floats, first: Floats, last: Floats
    ) -> tuple[Floats, Floats]:
        """Each (parts, I): how far any vertex can be from its chord, and from its computed place.

        `first` and `last` are the states at the ends of `intervals`. Unknown is infinity, and
        the rows of other than `parts` are zero.
        """
        bends = self.timeline.bends(intervals)
        linear, moves = self._chains.sweeps(first, last, bends).swapaxes(0, 1)
        result = np.zeros((3, len(self.skinners), intervals.shape[1]))
        for part in parts:
            skinner, rows, entries = (
                self.skinners[part],
                self._weight_rows[part],
                self._entries[part],
            )
            local = skinner.reaches[:, 1:] @ sweeps.of_numbers(first[rows], last[rows], bends[rows])
            local[0] += skinner.reaches[:, :1]
            placed = sweeps.product(local, linear[:, entries]) + moves[:, entries]
            result[:, part] = skinner.gain * placed.max(axis=1, initial=0.0)
        result[np.isnan(result)] = np.inf
        return result[sweeps.BEND], result[0] * (CPU_ROUNDING * (self._chains.depth + 2))
