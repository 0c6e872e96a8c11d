"""Process-wide settings for speed. Programs call these; importing the package changes nothing."""

import ctypes
import gc
import os
import platform
import time

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_NEVER = -1
_TRIM_PERIOD_S = 15


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Faulting in fresh pages for every tensor can halve a learner's speed."""
    # Torch keeps compiled convolutions for the last 1,024 shapes, and our batches seldom repeat a size.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((_M_TRIM_THRESHOLD, _NEVER), (_M_MMAP_MAX, 0), (_M_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(setting, value)


def release_freed_memory() -> None:
    """Hand it back after all, when a stage is over."""
    gc.collect()
    _trim_heap()


class HeapTrimmer:
    """For a loop that runs for hours, in which freed blocks would pile up between the kept ones."""

    def __init__(self) -> None:
        self._trimmed_at = time.monotonic()

    def trim_if_due(self) -> None:
        if time.monotonic() - self._trimmed_at >= _TRIM_PERIOD_S:
            _trim_heap()
            self._trimmed_at = time.monotonic()


def _trim_heap() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
