"""CPU time that adds up over resumptions, work lost to a kill included."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PERIOD_S = 5


@contextmanager
def metered(ledger: Path) -> Iterator[None]:
    """Append this process's CPU seconds to `ledger` every so often, one number to a line."""
    stop, noted = threading.Event(), time.process_time()

    def note() -> None:
        nonlocal noted
        now = time.process_time()
        with ledger.open("a") as file:
            file.write(f"\n{now - noted:.3f}")
        noted = now

    def keep_noting() -> None:
        while not stop.wait(_PERIOD_S):
            with suppress(OSError):  # The last note, or the work itself, reports a full disk.
                note()

    thread = threading.Thread(target=keep_noting, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        note()


def seconds_in(ledger: Path) -> float:
    """A power cut can leave zero bytes where the last note should be."""
    return round(sum(map(float, ledger.read_text().replace("\0", "").split())), 3)
