"""Per-axis minima and maxima of (N, 3) points at close to memory speed.

`points.min(axis=0)` runs NumPy's inner loop three values at a time. Folding the points into wide
rows first lets it use whole vector registers. NaN and infinity carry through to the result, so
checking that replaces a pass of `isfinite`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FOLD = 512  # points per wide row


def extremes(points: NDArray[Any]) -> NDArray[Any]:
    """(2, 3): the minimum and maximum of one or more points."""
    folded = len(points) // _FOLD * _FOLD
    if folded >= 8 * _FOLD:
        rows = points[:folded].reshape(-1, _FOLD * 3)
        lows, highs = np.minimum.reduce(rows), np.maximum.reduce(rows)
        points = np.concatenate((lows.reshape(-1, 3), highs.reshape(-1, 3), points[folded:]))
    axes = points.T.copy()
    return np.array((np.minimum.reduce(axes, 1), np.maximum.reduce(axes, 1)))


def chunk_extremes(points: NDArray[Any], chunk_size: int) -> NDArray[Any]:
    """(2, 3, chunks): `extremes` of each run of `chunk_size` points, a multiple of 512."""
    whole, left_over = divmod(len(points), chunk_size)
    result = np.empty((2, 3, whole + bool(left_over)), points.dtype)
    if whole:
        rows = points[: whole * chunk_size].reshape(whole, -1, _FOLD * 3)
        for side, reduce in zip(result, (np.minimum.reduce, np.maximum.reduce), strict=True):
            axes = reduce(rows, 1).reshape(whole, _FOLD, 3).transpose(2, 0, 1).copy()
            reduce(axes, 2, out=side[:, :whole])
    if left_over:
        result[..., whole] = extremes(points[whole * chunk_size :])
    return result
