"""The few switches that can be crossed while the eye stays near an anchor.

They are copied side by side, nearest first, so testing them is one short pass with no gathering.
"""

import math

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.geometry.rounding import WATCHED_LEVEL_ROUNDING
from meshcore.kernels.levels import TOO_SMALL, Lens, Levels, Watched, follow_switches
from renderer.levels.members import Members
from renderer.levels.switches import are_beyond, switches_of
from renderer.levels.viewpoint import Viewpoint
from renderer.storage.slots import NO_SLOTS

# The ball around the anchor is cut into this many shells. Their numbers sort quickly, as bytes.
_SHELLS = 128


class Watch:
    """Each entry is one switch of one object. `choices` are by slot."""

    def __init__(
        self,
        members: Members,
        slots: Ints,
        anchor: Floats,
        reach: float,
        lens: Lens,
        choices: Levels,
    ) -> None:
        """For one or more `slots`, and a `reach` above 0."""
        boxes = members.index.boxes(slots)
        boxes[:3] -= anchor[:, None]
        distances, radii = _lengths(boxes[:3]), _lengths(boxes[3:])
        gaps = _lengths(np.maximum(np.abs(boxes[:3]), boxes[3:]) - boxes[3:])
        zoom = math.inf if lens.standoff else lens.zoom  # an orthographic eye changes no size
        switches = switches_of(members.rules, members.kinds_of(slots), radii, zoom)
        longest = float((distances + radii).max()) + reach
        pad = WATCHED_LEVEL_ROUNDING * longest

        measured = np.where(switches.is_by_size[:, None], distances, gaps)
        past_inward, past_outward = measured - switches.inward, measured - switches.outward
        is_beyond = are_beyond(choices.take(slots), switches.thresholds[:, None])
        can_cross = is_beyond & (past_inward <= reach + pad) & np.isfinite(past_inward)
        can_cross |= ~is_beyond & (past_outward >= -reach - pad)
        entries = np.flatnonzero(can_cross)

        # Nothing happens to an entry until the eye is in the shell of the nearer edge of its band.
        clearances = np.minimum(abs(past_inward.take(entries)), abs(past_outward.take(entries)))
        shells = (np.clip(clearances - pad, 0, reach) / reach * _SHELLS).astype(np.uint8)
        entries = entries.take(shells.argsort(kind="stable"))
        self._counts_by_shell = np.bincount(shells, minlength=_SHELLS + 1).cumsum().tolist()
        self._anchor, self._reach, self._last_shell = anchor, reach, _SHELLS
        self._last_place: list[float] = []

        rows = entries // len(slots)
        objects = entries - rows * len(slots)
        boxes = boxes.take(objects, axis=1)
        boxes[3:] *= ~switches.is_by_size.take(rows)
        # An edge that is out of all reach is brought in, so that its square drowns no other.
        inner = np.minimum(switches.inward.take(entries), 2 * longest) ** 2
        outer = np.minimum(switches.outward.take(entries), 2 * longest) ** 2
        self._entries = Watched(
            boxes,
            middles=(outer + inner) / 2,
            half_bands=(outer - inner) / 2,
            sides=np.empty(len(entries)),
            slots=slots.take(objects),
            steps=np.empty(len(entries), np.uint8),
            tolerance=2 * pad * longest,
        )
        self._thresholds = switches.thresholds.take(rows)
        #: What going beyond its switch adds to a choice, or 0 once the object has left the tree.
        self._worths = np.where(self._thresholds == TOO_SMALL, np.uint8(TOO_SMALL), np.uint8(1))
        self._tree, self._left_count = members.tree, members.tree.left_count
        self.read(choices)

    def read(self, choices: Levels) -> None:
        """Note which side of its switch each entry is on."""
        entries = self._entries
        is_beyond = are_beyond(choices.take(entries.slots), self._thresholds)
        entries.sides[:] = is_beyond * 2.0 - 1
        entries.steps[:] = self._worths - is_beyond * self._worths * 2

    def follow(self, viewpoint: Viewpoint, choices: Levels) -> Ints:
        """Update `choices` for an eye that is within reach.

        Returns the slots that it could not decide. Measure them, and then call `read`.
        """
        if viewpoint.place == self._last_place:
            return NO_SLOTS
        self._last_place, offset = viewpoint.place, viewpoint.eye - self._anchor
        entries = self._entries
        if self._left_count != self._tree.left_count:
            has_left, self._left_count = self._tree.places(entries.slots) < 0, self._tree.left_count
            self._worths[has_left] = entries.steps[has_left] = 0
        shell = int(math.hypot(*offset.tolist()) / self._reach * _SHELLS)
        # An eye that comes back in can undo what it did farther out.
        count, self._last_shell = self._counts_by_shell[max(shell, self._last_shell)], shell
        if len(undecided := follow_switches(entries, count, offset, choices)) == 0:
            return undecided
        return entries.slots.take(undecided[self._worths.take(undecided) > 0])


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    return lengths
