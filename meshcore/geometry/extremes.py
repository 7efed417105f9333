"""Per-axis minima and maxima of (N, 3) points."""

from meshcore.kernels.points import copy_with_extremes, extremes

__all__ = ["copy_with_extremes", "extremes"]
