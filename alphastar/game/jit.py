"""Numba decorators.

Kernels take records of structured arrays. Numba passes a record as one pointer, so small functions over
named fields cost no more than one large function.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np

from alphastar.game.kernel_cache import Locator

Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes, Python by subscript."""

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel once for each mix of argument types, so callers cast to the mix already in use.
# To a type checker the results stay plain numbers.
int8, int16, int64 = (cast(Callable[[int], int], width) for width in (np.int8, np.int16, np.int64))
float32, float64 = (cast(Callable[[float], float], width) for width in (np.float32, np.float64))
unsigned = cast(Callable[[int], int], np.uint64)
"""For an index in an inner loop. Numba checks a signed one for counting from the end."""

_LOCATOR = f"{Locator.__module__}.{Locator.__name__}"


def kernel(function: Function) -> Function:
    """Compile a function that other kernels call."""
    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True)


def leaf(function: Function) -> Function:
    """Compile a small kernel on a hot path. LLVM copies it into each caller, whatever it would judge."""
    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, forceinline=True)


def inlined(function: Function) -> Function:
    """Compile a function into its one caller. A kernel is optimised again with all that it calls."""
    return numba.njit(function, error_model="numpy", inline="always")


def entry_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk."""
    previous, numba.config.CACHE_LOCATOR_CLASSES = numba.config.CACHE_LOCATOR_CLASSES, _LOCATOR
    try:
        return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, nogil=True, cache=True)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = previous


def scratch(dtype: np.dtype) -> Record:
    """Working space to pass to a kernel. One made inside would be freed at once: a record owns no memory."""
    return np.zeros(1, dtype)[0]
