"""How far a model's morph weights go."""

import numpy as np

from meshcore.model.model import Model


def morph_weight_range(model: Model) -> tuple[float, float]:
    """A range that holds 0, and every weight at rest and at every instant of every clip."""
    weights = [np.array([0.0, *(weight for node in model.nodes for weight in node.weights)])]
    for track in (t for clip in model.clips for t in clip.tracks if t.channel == "weights"):
        if track.interpolation != "CUBICSPLINE":
            weights.append(track.values)
            continue
        # A cubic stays between its Bezier control points.
        arriving, values, leaving = track.values.swapaxes(0, 1)
        thirds = np.diff(track.times)[:, None] / 3
        weights += [values, values[:-1] + leaving[:-1] * thirds, values[1:] - arriving[1:] * thirds]
    every = np.concatenate([each.ravel() for each in weights])
    return float(every.min()), float(every.max())
