"""`run.py` of a ladder zip: python run.py --GamePort P --StartPort S --LadderServer HOST [--RealTime]."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

HOST_LIBRARIES = ("numba", "numpy", "protobuf", "psutil", "pydantic", "scipy", "torch")
SPARES_FOLDER = "spares"
"""Compiled libraries, built for the exporting machine. They serve only where the host has none of its own."""

_OLDEST_PYTHON = (3, 11)
_MODULES = {"protobuf": "google"}


def _check_host() -> None:
    if sys.version_info < _OLDEST_PYTHON:
        sys.exit("This bot needs Python 3.11 or later.")
    if missing := [name for name in HOST_LIBRARIES if not find_spec(_MODULES.get(name, name))]:
        sys.exit(
            f"This bot needs {', '.join(missing)}. Install what is missing on the host, or export the bot "
            "again with --bundle NAME for each."
        )


def _keep_kernels(root: Path) -> None:
    """Only `data/` lasts from game to game."""
    os.environ["XDG_CACHE_HOME"] = str(root / "data" / "cache")
    # Unzipping dates the sources anew, and some releases of Numba would then compile them again.
    for source in (root / "alphastar").rglob("*.py"):
        with suppress(OSError):
            os.utime(source, (1e9, 1e9))


def launch(root: Path) -> int:
    sys.path.append(str(root / SPARES_FOLDER))
    _check_host()
    _keep_kernels(root)
    from alphastar.live.ladder import main

    return main(root, sys.argv[1:])


if __name__ == "__main__":
    sys.exit(launch(Path(__file__).resolve().parent))
