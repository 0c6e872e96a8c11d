"""A small process that clears away its parent's engines and temporary folders, however the parent dies.

The parent lists them on the warden's standard input, which the system closes even after a SIGKILL. This
file is also the warden's program, so it imports nothing of the package.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil

_DEATH_TIMEOUT_S = 0.5  # Short, since an orphan that nobody reaps never counts as gone.
_lock = threading.Lock()
_warden: subprocess.Popen[bytes] | None = None


def kill_tree(process: psutil.Process) -> None:
    """SIGKILL, which even a stopped process obeys. An install's binary may be a script with children."""
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                member.kill()


def entrust(folder: str, pid: int | None = None) -> None:
    """Have this folder, and this process, outlive the caller's process by moments at most."""
    global _warden
    line = json.dumps([folder, pid]).encode() + b"\n"
    with _lock:
        for _ in range(2):  # The second time with a new warden, if somebody killed the last.
            _warden = _warden or _start_warden()
            assert _warden.stdin
            try:
                _warden.stdin.write(line)
                return
            except OSError:
                _warden = None


def _start_warden() -> subprocess.Popen[bytes]:
    # In a session of its own, Ctrl-C does not reach it.
    warden = subprocess.Popen(
        [sys.executable, "-P", __file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    if hasattr(os, "fork"):
        warden.wait()
    return warden


def _watch() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions.
    # Ray kills the children of an actor that it ends, so the warden must not stay one.
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    wards: dict[str, psutil.Process | None] = {}
    for line in sys.stdin:
        folder, pid = json.loads(line)
        wards = {kept: process for kept, process in wards.items() if Path(kept).exists()}
        with contextlib.suppress(psutil.Error):
            # A psutil.Process knows when its id has passed to a stranger.
            wards[folder] = psutil.Process(pid) if pid else None
    processes = [process for process in wards.values() if process]
    for process in processes:
        kill_tree(process)
    psutil.wait_procs(processes, _DEATH_TIMEOUT_S)
    for folder in wards:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _watch()
