"""Sampling, blending, posing and bounding many characters of one rig."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore.arrays import Floats, Ints, frozen
from meshcore.kernels.forms import kernels
from meshcore.kernels.numpy_form.blending import blend_into
from meshcore.kernels.numpy_form.bounding import morphed_boxes
from meshcore.kernels.rig_tables import BOXES, MATRICES, NOTHING, STATE, Request, RigTables

__all__ = ["Batch", "Poser", "blend_into", "morphed_boxes"]

_LARGEST_SMALL_BATCH = 8
_NO_CLIPS, _NO_TIMES, _NO_LAYERS = np.empty(0, np.intp), np.empty(0), np.empty((0, 4, 0))


class Batch:
    """N poses. Each result is read-only, is computed when first asked for, and may be strided.

    No column's result depends on the other columns, to the last bit.
    """

    __slots__ = ("_known", "_layout", "_request", "count")

    def __init__(self, layout: Any, request: Request) -> None:
        self._layout, self._request, self.count = layout, request, request.size
        self._known: tuple[int, Any] = NOTHING, None

    def state(self) -> Floats:
        """(channels, N). Quaternions are not of unit length."""
        return self._results(STATE)[: self._layout.ends[STATE]]

    def matrices(self) -> Floats:
        """(nodes, 4, 3, N), by position: into model space, less the constant last column."""
        _, first, stop, _ = self._layout.ends
        return self._results(MATRICES)[first:stop].reshape((stop - first) // 12, 4, 3, self.count)

    def part_boxes(self) -> Floats:
        """(parts, 6, N) box rows."""
        rows = self._results(BOXES)[self._layout.ends[MATRICES] : -6]
        return rows.reshape(len(rows) // 6, 6, self.count)

    def box(self) -> Floats:
        """(6, N): the box around the parts, or NaN if there are none."""
        return self._results(BOXES)[-6:]

    def palette(self, positions: Ints, offsets: Floats) -> Floats:
        """(N, K, 4, 3): each of (K, 4, 4) `offsets`, followed by the matrix at its position."""
        return frozen(self._layout.palette(self._results(MATRICES), positions, offsets))

    def take(self, columns: Ints | slice) -> Batch:
        """The poses in these columns, with whatever has been computed for them."""
        if not isinstance(columns, slice):
            columns = np.arange(self.count)[columns]  # a mask, too
        taken, (done, results) = Batch(self._layout, self._request.take(columns)), self._known
        if done != NOTHING:
            taken._known = done, frozen(self._layout.take(results, columns))
        return taken

    def _results(self, stage: int) -> Floats:
        done, results = self._known
        if done < stage:
            results = self._layout.run(self._request, done, results, stage)
            self._known = stage, results
        return results  # type: ignore[no-any-return]


class Poser:
    """One rig's tables, laid out for whichever form asks for them. Inputs are copied."""

    def __init__(self, tables: RigTables) -> None:
        self._tables = tables
        self._layouts: dict[Any, Any] = {}

    def from_clips(
        self, clips: Ints | int, times: Floats, layers: Sequence[Sequence[ArrayLike]] = ()
    ) -> Batch:
        """(N,) clips and times, then each layer's (N,) clips, times, weights and branches."""
        own_times, own_clips = np.array(times, np.float64), np.array(clips, np.intp)
        if own_clips.shape != own_times.shape:
            own_clips = np.full(own_times.shape, own_clips)
        stacked = _stacked(layers, len(own_times)) if layers else _NO_LAYERS
        return self._start(Request(len(own_times), None, own_clips, own_times, stacked, None))

    def from_states(
        self,
        state: Floats,
        layers: Sequence[Sequence[ArrayLike]] = (),
        pinned: tuple[Ints, Floats] | None = None,
    ) -> Batch:
        """As `from_clips`, but starting from (channels, N) states. See `Request.pinned`."""
        own, channels = np.array(state, np.float64, order="C"), len(self._tables.skeleton.rest)
        if own.ndim != 2 or len(own) != channels:
            raise ValueError(f"states must have shape ({channels}, N), not {own.shape}")
        count = own.shape[1]
        if pinned:
            matrices = np.broadcast_to(pinned[1], (len(pinned[0]), 4, 3, count))
            pinned = pinned[0].copy(), matrices.copy()
        stacked = _stacked(layers, count) if layers else _NO_LAYERS
        return self._start(Request(count, own, _NO_CLIPS, _NO_TIMES, stacked, pinned))

    def _start(self, request: Request) -> Batch:
        if request.size > _LARGEST_SMALL_BATCH:
            _keep_freed_memory()
        form = kernels("rigs")
        layout = self._layouts.get(form)
        if layout is None:
            layout = self._layouts[form] = form.Layout(self._tables)
        return Batch(layout, request)


@cache
def _keep_freed_memory() -> None:
    """Stop glibc from handing a crowd's arrays back to the system after every frame.

    Faulting them in again takes several times as long as posing. glibc keeps up to twice the
    largest block that it has seen freed (M_MMAP_THRESHOLD in `man mallopt`), so free a large one.
    """
    np.empty(30 << 20, np.uint8)


def _stacked(layers: Sequence[Sequence[ArrayLike]], count: int) -> Floats:
    stacked = np.empty((len(layers), 4, count))
    for index, (clips, times, weights, under) in enumerate(layers):
        stacked[index, 0], stacked[index, 1] = clips, times
        stacked[index, 2], stacked[index, 3] = weights, under
    return stacked
