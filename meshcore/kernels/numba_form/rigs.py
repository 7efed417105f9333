"""Packing a rig's tables for the posing kernel, and reading its results."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Ints, set_writeable
from meshcore.kernels.numba_form import posing
from meshcore.kernels.rig_tables import (
    BOXES,
    MATRICES,
    NOTHING,
    STATE,
    ClipCurves,
    Request,
    RigTables,
)

_NO_BOXES = np.empty(0, posing.BOX), np.empty(0)


class Layout:
    """A rig's tables as a few arrays of records, since every argument of a kernel costs time."""

    def __init__(self, tables: RigTables) -> None:
        skeleton = tables.skeleton
        self._tables, self._lock = tables, threading.Lock()
        count = len(skeleton.parents)
        self.ends = tables.result_ends()
        nodes = self._nodes = np.zeros(count, posing.NODE)
        nodes["parent"], nodes["shear"] = skeleton.parents, -1
        nodes["shear"][skeleton.sheared] = len(skeleton.ranks) + 9 * np.arange(len(skeleton.shears))
        nodes["first_rank"], nodes["stop_rank"] = skeleton.branches[:, :-1]
        self._boxes: tuple[NDArray[Any], Floats] = _NO_BOXES

        clips = np.zeros(tables.clip_count + 1, posing.CLIP)
        numbers = np.concatenate((skeleton.ranks, skeleton.shears.ravel()))
        self._number_count = len(numbers)
        # The clips, with the rest pose last; their curves; and the numbers that records point into.
        self._animation: tuple[Any, Any, Any] = clips, np.empty(0, posing.CURVE), numbers

    def run(self, request: Request, done: int, known: Floats, stage: int) -> Floats:
        """The read-only results of `stage`, given those of the stage `done`, in one kernel call.

        In memory they are the transpose of what is returned: each pose's results are together.
        """
        count, state, clips, times, layers, pinned = request
        if stage == BOXES and self._boxes is _NO_BOXES:
            self._add_boxes()
        out, nodes, channels = np.empty((count, self.ends[stage])), self._nodes, self.ends[STATE]
        if done != NOTHING:
            out[:, : len(known)] = known.T
        elif state is not None:
            out[:, :channels] = state.T
        if pinned and done < MATRICES <= stage:
            nodes = nodes.copy()
            nodes["is_pinned"][pinned[0]] = True
            columns = (channels + 12 * pinned[0][:, None] + np.arange(12)).ravel()
            out[:, columns] = pinned[1].reshape(len(columns), count).T
        work: Any = clips, times, layers, out, channels, done, stage
        while (missing := posing.pose(nodes, *self._animation, *self._boxes, *work)) >= 0:
            self._add_clip(missing)
        set_writeable(out, False)
        return out.T

    def palette(self, results: Floats, positions: Ints, offsets: Floats) -> Floats:
        out = np.empty((results.shape[1], len(positions), 4, 3))
        inputs = np.ascontiguousarray(positions, np.intp), np.ascontiguousarray(offsets, np.float64)
        posing.palette(results.T, self.ends[STATE], self.ends[MATRICES], *inputs, out)
        return out

    def take(self, results: Floats, columns: Ints | slice) -> Floats:
        return np.ascontiguousarray(results.T[columns]).T

    def _add_clip(self, index: int) -> None:
        if index == self._tables.clip_count:
            clip = ClipCurves(self._tables.skeleton.rest, [], [])
        else:
            clip = self._tables.clip_curves(index)
        members = sorted(clip.curves, key=lambda curve: curve.timeline)
        # A piece is stored key by key, so that sampling it reads one short run.
        runs = [clip.base, *clip.timelines, *(np.moveaxis(each.pieces, -1, 0) for each in members)]
        with self._lock:
            clips, curves, numbers = self._animation
            starts = np.cumsum([self._number_count, *(run.size for run in runs)]).tolist()
            records = [
                (
                    rows[0],
                    len(rows),
                    posing.ARC if pieces.ndim == 2 else len(pieces),
                    pieces.shape[-1],
                    starts[1 + timeline],
                    start,
                )
                for (rows, timeline, pieces), start in zip(
                    members, starts[1 + len(clip.timelines) : -1], strict=True
                )
            ]
            if starts[-1] > len(numbers):
                numbers = np.concatenate((numbers[: starts[0]], np.empty(starts[-1])))
            np.concatenate([run.ravel() for run in runs], out=numbers[starts[0] : starts[-1]])
            clips = clips.copy()
            clips[index] = True, len(curves), len(curves) + len(records), starts[0]
            curves = np.append(curves, np.array(records, posing.CURVE)).astype(posing.CURVE)
            self._animation, self._number_count = (clips, curves, numbers), starts[-1]

    def _add_boxes(self) -> None:
        table = self._tables.box_table()
        boxes = np.zeros(len(table.positions), posing.BOX)
        boxes["node"] = table.positions
        boxes["is_last"][table.starts[1:] - 1] = True
        for name, values in zip(posing.BOX_FIELDS, table.rest[..., 0].T, strict=True):
            boxes[name] = values
        runs = [np.array([table.part_pad, table.corner_pad])]
        start = len(runs[0])
        for members, first_row, ranges in table.morphs:
            morphed = boxes[members]
            morphed["first_weight"], morphed["target_count"] = first_row, len(ranges)
            morphed["ranges"] = start + 6 * len(ranges) * np.arange(len(morphed))
            runs.append(ranges.transpose(1, 0, 2).ravel())
            start += ranges.size
        self._boxes = boxes, np.concatenate(runs)
