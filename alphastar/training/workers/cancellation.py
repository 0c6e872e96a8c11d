"""Stopping a worker thread in the middle of a long job, which Python cannot do from outside."""

import threading
from concurrent.futures import CancelledError

_local = threading.local()


def obey(stop: threading.Event) -> None:
    """Make `check_cancelled` raise on this thread once `stop` is set."""
    _local.stop = stop


def check_cancelled() -> None:
    if (stop := getattr(_local, "stop", None)) is not None and stop.is_set():
        raise CancelledError
