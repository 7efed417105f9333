"""Array types, and the two rules at every boundary: copy what comes in, freeze what goes out."""

import ctypes
import math
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

#: A cap on lengths and matrix entries that keeps the cull, and float32 copies, from overflowing.
LARGEST = 1e30

#: `array.setflags(write=False)` spends three quarters of its time parsing the keyword.
set_writeable: Any = np.ndarray.setflags

_CACHE_LINE = 64
_Scalar = TypeVar("_Scalar", bound=np.generic)


def frozen(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A view of an array we own that cannot be written, nor made writable again."""
    if isinstance(array.base, np.ndarray):
        set_writeable(array.base, False)
    set_writeable(array, False)
    return array.view()


def as_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """`values` as an integer or float array, uncopied where possible."""
    try:
        array = np.asarray(values)
        if array.dtype == object and all(isinstance(value, Real) for value in array.flat):
            # Python integers too large for any dtype. They only need to stay too large.
            return np.array(np.clip(array, -1e300, 1e300), np.float64)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"{name} must be numbers in rows of equal length") from cause
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} must be real numbers, not {array.dtype.name} values")
    return array


def finite_array(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    """A finite float64 copy of `values`, which must have exactly this shape."""
    array = np.array(as_numbers(values, name), np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    # For a vector or a matrix, a plain sum is the quickest sign that all is well.
    is_fine = array.size <= 16 and math.isfinite(sum(array.ravel().tolist()))
    if not is_fine and not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but is {array.tolist()}")
    return array


def finite_number(value: object, name: str) -> float:
    if isinstance(value, (float, int)) and math.isfinite(value):  # quicker than asking for `Real`
        return float(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def per_axis_lengths(values: ArrayLike, name: str) -> Floats:
    """Three lengths of zero or more, from one number or three."""
    array = as_numbers(values, name)
    lengths = finite_array(np.full(3, array) if array.ndim == 0 else array, name, (3,))
    if (lengths < 0).any():
        raise ValueError(f"{name} may only enlarge the bounds, but {array.tolist()} is negative")
    if lengths.max() > LARGEST:
        raise ValueError(f"{name} must be below {LARGEST:g}, but is {array.tolist()}")
    return frozen(lengths)


def aligned_empty(shape: tuple[int, ...]) -> Floats32:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = 4 * math.prod(shape)
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    return np.ndarray(shape, np.float32, memory, -address % _CACHE_LINE)
