"""Numba decorators, with a disk cache that notices edits to other files.

Kernels take records of structured arrays. Numba passes a record as one pointer, so small functions over
named fields cost no more than one large function.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import InTreeCacheLocator

Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes, Python by subscript."""

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a kernel once for each mix of argument types, so callers cast to the mix already in use.
# To a type checker the results stay plain numbers.
int8, int16, int64 = (cast(Callable[[int], int], width) for width in (np.int8, np.int16, np.int64))
float32, float64 = (cast(Callable[[float], float], width) for width in (np.float32, np.float64))

_GAME_FOLDER = Path(__file__).parent


def cache_root() -> Path:
    return platformdirs.user_cache_path("alphastar")


@cache
def _cache_folder(package: Path) -> Path:
    """Named after all that a package's kernels can call or freeze: itself, its parents and `game`."""
    digest = hashlib.sha256()
    outer = (folder for folder in package.parents if _GAME_FOLDER.parent in folder.parents)
    for folder in sorted({_GAME_FOLDER, package, *outer}):
        for path in sorted([*folder.glob("*.py"), *folder.glob("data/*.*")]):
            digest.update(path.read_bytes())
    compiler = f"{sys.implementation.cache_tag}-numba-{numba.__version__}"
    return cache_root() / f"{package.name}-{digest.hexdigest()[:16]}" / compiler


class ContentLocator(InTreeCacheLocator):
    """Numba's own goes by a file's path, so each new environment would compile the same code again."""

    def get_cache_path(self) -> str:
        return str(_cache_folder(Path(self._py_file).parent))

    def get_source_stamp(self) -> int:
        return 0  # The folder's name already stands for the source.


def is_compiled(package: str) -> bool:
    """Whether a package beside `game` has left any kernel on disk."""
    return any(_cache_folder(_GAME_FOLDER.with_name(package)).glob("*.nbi"))


def kernel(function: Function) -> Function:
    """Compile a function that other kernels call."""
    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True)


def inlined(function: Function) -> Function:
    """Compile a function into its one caller. A kernel is optimised again with all that it calls."""
    return numba.njit(function, error_model="numpy", inline="always")


def entry_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk."""
    previous = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{ContentLocator.__name__}"
    try:
        return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, nogil=True, cache=True)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = previous


def scratch(dtype: np.dtype) -> Record:
    """Working space to pass to a kernel. One made inside would be freed at once: a record owns no memory."""
    return np.zeros(1, dtype)[0]
