"""Whole-clip boxes to cull by: proven, then padded for a vertex shader's float32 arithmetic."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from meshcore.arrays import Floats, frozen
from meshcore.geometry import boxes
from meshcore.geometry.rounding import posing_rounding
from meshcore.proof.motion import Motion

if TYPE_CHECKING:
    from meshcore.model.model import Model


def clip_culling_boxes(model: Model, clip: int) -> Floats:
    """(parts, 6, 1) box rows in model space that hold each part as a GPU poses it, in a whole clip.

    `clip` is a clip index, or negative for the rest pose. The shader may add up morphs and joints
    in any order, as long as its translations are relative to that of one of the part's bindings.
    """
    rows = np.empty((len(model.parts), 6, 1))
    if not model.parts:
        return frozen(rows)
    motion = Motion(model, clip, model.skinners)
    intervals, step = motion.timeline.intervals(), motion.batch_size
    batches = (intervals[:, first : first + step] for first in range(0, intervals.shape[1], step))
    term_sizes = np.max([motion.term_sizes(batch) for batch in batches], axis=0)
    for index, (part, skinner) in enumerate(zip(model.parts, model.skinners, strict=True)):
        rows[index] = boxes.from_bounds(model.clip_bounds(None if clip < 0 else clip, part=index))
        influence_count = part.influences.weights.shape[1] if part.influences else 0
        share = posing_rounding(skinner.target_count + influence_count)
        rows[index, 3:] += share * term_sizes[index]
    return frozen(rows)
