"""How far clips take morph weights."""

from collections.abc import Iterable

import numpy as np

from meshcore.animation.clip import Clip
from meshcore.animation.curves import control_points


def morph_weight_range(clips: Iterable[Clip]) -> tuple[float, float]:
    """A range that holds 0, and every weight at every instant of these clips."""
    tracks = (track for clip in clips for track in clip.tracks if track.channel == "weights")
    every = np.concatenate([np.zeros(1), *(control_points(track).ravel() for track in tracks)])
    return float(every.min()), float(every.max())
