"""Processes for work that Python's lock would hold to one core."""

import signal
from concurrent.futures import Executor

from alphastar.runtime import usable_cores


def process_pool(most: int | None) -> Executor:
    """One a core, up to `most`. They leave Ctrl-C to the program, which then hands out no more work."""
    from concurrent.futures import ProcessPoolExecutor

    count = min(usable_cores(), most or usable_cores())
    return ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
