"""How far a moving quantity can stray from the straight line between its two ends.

A *sweep* is a (3, ..., intervals) array of three upper bounds on a quantity over each interval:

- its *size*, the largest norm it has;
- its *step*, the distance between its values at the two ends;
- its *bend*, the largest distance from the point that moves evenly from one end to the other.

Vectors take their length as norm, and matrices the most they stretch any vector. Sweeps add as
their quantities do. Infinity and NaN both mean that nothing is known.
"""

import numpy as np

from meshcore.arrays import Floats

SIZE, BEND = 0, 2

#: No two rotations, and no rotation and mean of two, are further apart than this.
ROTATION_DIAMETER = 2.0


def of_vectors(first: Floats, last: Floats, bends: Floats) -> Floats:
    """From the (3, ...) ends of vectors, and the bend of each component."""
    bend = lengths(bends)
    size = np.maximum(lengths(first), lengths(last)) + bend
    return np.stack((size, lengths(last - first), bend))


def of_numbers(first: Floats, last: Floats, bends: Floats) -> Floats:
    return np.stack((np.maximum(np.abs(first), np.abs(last)) + bends, np.abs(last - first), bends))


def of_reciprocals(first: Floats, last: Floats, bends: Floats) -> Floats:
    """The sweep of 1 / x, from the ends and bend of x. It is unknown if x may reach zero."""
    least = np.maximum(np.minimum(first, last), -np.maximum(first, last)) - bends
    size, step = 1 / np.maximum(least, 0.0), np.abs(last - first)
    return np.stack((size, step * size**2, (bends + step**2 * size / 4) * size**2))


def of_rotations(first: Floats, last: Floats, bends: Floats) -> Floats:
    """From the (4, ...) unit quaternions at the ends of a slerp, or of a curve with this bend.

    A turn at a steady rate through `angle` has a second derivative of norm `angle` squared.
    """
    apart = np.minimum(lengths(last - first), lengths(last + first))
    angle = 4 * np.arcsin(apart / 2)
    bend = np.minimum(np.maximum(angle**2 / 8, bends), ROTATION_DIAMETER)
    return np.stack((np.ones_like(angle), np.minimum(angle, ROTATION_DIAMETER), bend))


def product(a: Floats, b: Floats) -> Floats:
    """The sweep of a matrix product.

    At `u` from 0 to 1, the product of two straight lines is off its own straight line by
    `u (1 - u)` times the product of their steps.
    """
    size, step, bend = a
    result: Floats = size * b
    result[1] += step * b[0]
    result[2] += bend * b[0] + step * b[1] / 4
    return result


def lengths(vectors: Floats) -> Floats:
    """The length of each vector, with components on the first axis."""
    result: Floats = np.sqrt(np.einsum("i...,i...->...", vectors, vectors))
    return result
