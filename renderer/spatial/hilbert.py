"""Ordering points so that any run of them is compact in space."""

import numpy as np

from meshcore.arrays import Floats, Ints

_BITS = 16
# Halving steps that move bit i of a number to bit 3i.
_SPREAD_STEPS = [
    (2 * run, sum(1 << (bit // run * 3 * run + bit % run) for bit in range(_BITS)))
    for run in (8, 4, 2, 1)
]


def hilbert_order(points: Floats) -> Ints:
    """The order of (3, N) points along a Hilbert curve, which unlike a Z-order never jumps.

    Skilling, "Programming the Hilbert curve", 2004, with each branch turned into a mask.
    """
    # Sized by a sample, less its extremes, so that a few strays do not coarsen the grid for all.
    sample = points[:, :: max(points.shape[1] // 4096, 1)]
    low, high = np.quantile(sample, (0.002, 0.998), axis=1, keepdims=True)
    top = 2**_BITS - 1
    scale = top / max(float((high - low).max()), 1e-30)
    axes = [
        np.clip((row - start) * scale, 0, top).astype(np.uint16)
        for row, start in zip(points, low, strict=True)
    ]

    for bit in range(_BITS - 1, 0, -1):
        lower_bits = np.uint16((1 << bit) - 1)
        for axis in axes:
            inverted = (axis >> bit & 1) * lower_bits
            exchanged = (axes[0] ^ axis) & (lower_bits ^ inverted)
            axes[0] ^= inverted | exchanged
            axis ^= exchanged
    axes[1] ^= axes[0]
    axes[2] ^= axes[1]
    parity = axes[2] >> 1
    for shift in (1, 2, 4, 8):
        parity ^= parity >> shift

    codes = np.zeros(points.shape[1], np.uint64)
    for axis in axes:
        bits = (axis ^ parity).astype(np.uint64)
        for shift, mask in _SPREAD_STEPS:
            bits |= bits << shift
            bits &= mask
        codes = codes << 1 | bits
    return codes.argsort()
