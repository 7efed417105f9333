"""How far clips take morph weights."""

from collections.abc import Iterable

import numpy as np

from meshcore.animation.clip import Clip


def morph_weight_range(clips: Iterable[Clip]) -> tuple[float, float]:
    """A range that holds 0, and every weight at every instant of these clips."""
    weights = [np.zeros(1)]
    for track in (t for clip in clips for t in clip.tracks if t.channel == "weights"):
        if track.interpolation != "CUBICSPLINE":
            weights.append(track.values)
            continue
        # A cubic stays between its Bezier control points.
        arriving, values, leaving = track.values.swapaxes(0, 1)
        thirds = np.diff(track.times)[:, None] / 3
        weights += [values, values[:-1] + leaving[:-1] * thirds, values[1:] - arriving[1:] * thirds]
    every = np.concatenate([each.ravel() for each in weights])
    return float(every.min()), float(every.max())
