"""The switches that can be crossed while the viewpoint stays within a range, side by side."""

import numpy as np

from meshcore.arrays import Ints
from meshcore.kernels.levels import Levels
from meshcore.kernels.switches import Watched, follow_switches
from renderer.levels.members import Members
from renderer.levels.ranges import Range
from renderer.levels.sieve import Sieve
from renderer.levels.switches import Switches, are_beyond
from renderer.levels.viewpoint import Viewpoint


class Watch:
    """Each entry is one switch of one object. `choices` are by slot."""

    def __init__(
        self, members: Members, switches: Switches, entries: Ints, within: Range, choices: Levels
    ) -> None:
        """For one or more `entries` of a survey."""
        numbers, places = members.split(entries)
        slots = members.tree.members.take(places)
        boxes = members.index.boxes(slots)
        edges = switches.edges_of(numbers, members.kinds.take(places))
        is_beyond = are_beyond(choices.take(slots), switches.thresholds.take(numbers))
        # It is 0 for a switch that the object's kind lacks, and once it has left the tree.
        worths = switches.worths.take(numbers) * np.isfinite(edges[:, 1])

        self._sieve = sieve = Sieve(boxes, edges, is_beyond, within)
        self._watched = Watched(sieve.rows, sieve.limits, edges, boxes, is_beyond, slots, worths)
        self._entries, self._was_beyond = entries, is_beyond.copy()
        self._tree, self._left_count = members.tree, members.tree.left_count
        self._is_by_size = switches.is_by_size
        self._last_view: object = None

    def crossed(self) -> Ints:
        """The survey's entries that have ended up on the other side of their switch."""
        return self._entries.compress(self._watched.is_beyond != self._was_beyond)

    def follow(self, viewpoint: Viewpoint, choices: Levels) -> None:
        """Update `choices` for a viewpoint that is within range."""
        lens = viewpoint.lens if self._is_by_size else None
        view = lens if lens and lens.standoff else (lens, viewpoint.place)
        if view == self._last_view:
            return
        self._last_view, watched = view, self._watched
        if self._left_count != self._tree.left_count:
            self._left_count = self._tree.left_count
            watched.worths[self._tree.places(watched.slots) < 0] = 0
        weights, threshold = self._sieve.weights(viewpoint)
        follow_switches(watched, weights, threshold, viewpoint.eye, lens, choices)
