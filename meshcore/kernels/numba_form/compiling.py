"""The options that every kernel is compiled with, and short names for their argument types."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import DTypeLike

_Function = TypeVar("_Function", bound=Callable[..., Any])

_compile: Any = numba.njit
INT: Any = numba.intp
FLOAT: Any = numba.float64


def reads(dtype: DTypeLike, dimensions: int = 1) -> Any:
    """A C-contiguous array that a kernel only reads. A writable one is accepted too."""
    return writes(dtype, dimensions).copy(readonly=True)


def writes(dtype: DTypeLike, dimensions: int = 1) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")


def kernel(*signatures: tuple[Any, ...]) -> Callable[[_Function], _Function]:
    """Compile at once, for these argument types and no others, so that no later call can stall."""
    return _compile(list(signatures), cache=True, error_model="numpy")  # type: ignore[no-any-return]


def step(function: _Function) -> _Function:
    """A part of a kernel, which is compiled into it and cannot be called from Python."""
    inlined = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return _compile(error_model="numpy", **inlined)(function)  # type: ignore[no-any-return]
