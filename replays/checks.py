"""Checks on a replay's arrays. They raise ValueError; the reader adds the file's name."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from replays.summary import MAX_LOOPS


def require(condition: bool | np.bool_, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def require_array(name: str, array: np.ndarray, dtype: DTypeLike, ndim: int = 1) -> None:
    require(
        array.dtype == dtype and array.ndim == ndim,
        f"`{name}` is {array.ndim}-dimensional {array.dtype}, not {ndim}-dimensional {np.dtype(dtype)}",
    )


def within_a_game(loops: np.ndarray) -> np.bool_:
    return np.all((loops >= 0) & (loops <= MAX_LOOPS))


def member(arrays: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    require(name in arrays, f"`{name}` is missing")
    return arrays[name]
