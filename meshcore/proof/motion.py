"""Some parts playing one clip, seen from one frame: where they are, and how far they can stray."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.geometry.rounding import chain_rounding
from meshcore.proof import sweeps
from meshcore.proof.chains import Chains
from meshcore.proof.skinning import Skinner
from meshcore.proof.timeline import Timeline

if TYPE_CHECKING:
    from meshcore.model.model import Model

_MOST_POSES = 256
_MOST_STATE_VALUES = 2_500_000


class Motion:
    """`clip` is a clip index, or negative for the rest pose. Parts are numbered as `skinners`.

    If `model` holds only some nodes of the parts' own model, `numbers` gives their numbers in it.
    """

    def __init__(
        self,
        model: Model,
        clip: int,
        skinners: Sequence[Skinner],
        frame: int | None = None,
        numbers: Mapping[int, int] | None = None,
    ) -> None:
        self._model, self.skinners = model, skinners
        rig, number = model.rig, range(len(model.nodes)) if numbers is None else numbers
        bound = [[number[node] for node in skinner.nodes.tolist()] for skinner in skinners]
        origin = None if frame is None else number[frame]
        self._chains = Chains(rig, {node for nodes in bound for node in nodes}, origin)
        self._entries = [self._chains.entries(nodes) for nodes in bound]
        self._owners = [number[skinner.part.node] for skinner in skinners]
        self._weight_rows = [
            rig.rows(owner, "weights")[: skinner.target_count]
            for skinner, owner in zip(skinners, self._owners, strict=True)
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
        model, rig, self._clip = self._model, self._model.rig, clip
        links, owners = set(self._chains.links), set(self._owners)
        tracks = [
            track
            for track in (model.clips[clip].tracks if clip >= 0 else ())
            if track.node in (owners if track.channel == "weights" else links)
        ]
        self.timeline = Timeline(tracks, float(model.durations[clip]), rig)
        #: Whether the clip has a track, even a constant one, on anything that places the parts.
        self.is_driven = bool(tracks)

    @property
    def moves(self) -> Bools:
        """(parts,): whether each part can change at all, in the frame."""
        tracks = self.timeline.tracks
        morphed = {track.node for track in tracks if track.channel == "weights"}
        moved = self._chains.moved_by({t.node for t in tracks if t.channel != "weights"})
        parts = zip(self._owners, self._entries, strict=True)
        return np.array([owner in morphed or moved[each].any() for owner, each in parts], bool)

    def state(self, times: Floats) -> Floats:
        return self._model.poses(self._clip, times).state

    def matrices(self, state: Floats) -> Floats:
        return self._chains.matrices(state)

    def points(self, part: int, state: Floats, matrices: Floats, poses: Ints) -> Iterator[Floats]:
        """A part's vertices in some of a state's poses, as (poses, 3, some) arrays."""
        return self.skinners[part].points(
            matrices[self._entries[part]][..., poses], state[self._weight_rows[part]][:, poses]
        )

    def vertices(self, part: int, state: Floats, matrices: Floats) -> Floats:
        """(N, V, 3), in the file's order, for a part with no copies."""
        weights = state[self._weight_rows[part]]
        return self.skinners[part].vertices(matrices[self._entries[part]], weights)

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
            skinner, entries = self.skinners[part], self._entries[part]
            rows = self._weight_rows[part]
            local = skinner.reaches[:, 1:] @ sweeps.of_numbers(first[rows], last[rows], bends[rows])
            local[0] += skinner.reaches[:, :1]
            placed = sweeps.product(local, linear[:, entries]) + moves[:, entries]
            result[:, part] = skinner.gain * placed.max(axis=1, initial=0.0)
        result[np.isnan(result)] = np.inf
        return result[sweeps.BEND], chain_rounding(self._chains.depth) * result[sweeps.SIZE]

    def term_sizes(self, intervals: Floats) -> Floats:
        """(parts,): a bound on the terms that a vertex shader adds up, over (2, I) intervals.

        Those are a vertex and its weighted morph offsets under a joint's matrix, and that matrix's
        translation less the translation of any other joint of the part. They can cancel, so they
        may be far larger than the posed part.
        """
        first, last = map(self.state, intervals)
        bends = self.timeline.bends(intervals)
        linear, moves = self._chains.sweeps(first, last, bends).swapaxes(0, 1)
        origins = np.stack([self.matrices(state)[:, 3] for state in (first, last)])
        result = np.empty(len(self.skinners))
        for part, (skinner, entries) in enumerate(zip(self.skinners, self._entries, strict=True)):
            rows = self._weight_rows[part]
            weights = sweeps.of_numbers(first[rows], last[rows], bends[rows])[sweeps.SIZE]
            sizes = skinner.term_sizes
            local = sizes[:, :1] + sizes[:, 1:] @ weights
            result[part] = (local * linear[sweeps.SIZE, entries]).max()
            if len(entries) > 1:
                apart = np.linalg.norm(np.ptp(origins[:, entries], axis=1), axis=1)
                result[part] += apart.max() + 2 * moves[sweeps.BEND, entries].max()
        return result
