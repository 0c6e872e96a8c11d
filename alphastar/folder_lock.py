"""One process at a time in a run's or a study's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from alphastar.errors import UsageError


@contextmanager
def locked(folder: Path, activity: str) -> Iterator[None]:
    """`activity` tells a second process what the first is doing, such as "training"."""
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout as error:
        raise UsageError(f"Another process is {activity} in {folder}. Wait for it, or stop it.") from error
    try:
        yield
    finally:
        lock.release()
