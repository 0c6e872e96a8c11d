"""An `SC2PATH` whose game binary is the built-in engine."""

import shlex
import sys
from pathlib import Path

from alphastar.errors import UsageError
from alphastar.sc2.install import SERVED_HEADER, Install
from alphastar.server.map_files import STOCK_MAPS, SUFFIX
from alphastar.server.version import BASE_BUILD
from replays.files import write_atomically

BINARY = Path("Versions", f"Base{BASE_BUILD}", "SC2_x64")


def _check_free(folder: Path) -> None:
    if not folder.exists() or Install(folder).is_served or (folder.is_dir() and not any(folder.iterdir())):
        return
    found = (
        "a StarCraft II install" if (folder / "Versions").is_dir() else "neither empty nor a served install"
    )
    raise UsageError(f"{folder} is {found}, and is left as it is. Choose a new or empty folder.")


def _launcher() -> bytes:
    # -P keeps the client's working folder off the import path. A client's own -dataDir comes later, and wins.
    command = f'{shlex.quote(sys.executable)} -P -m alphastar.server -dataDir "$(dirname "$0")/../.." "$@"'
    return SERVED_HEADER + f"export OPENBLAS_NUM_THREADS=1\nexec {command}\n".encode()


def write_install(folder: Path) -> list[str]:
    """Write or refresh a served install, compile the engine, and return the names of the maps."""
    from alphastar.server.warm_up import warm_up  # Not needed by those who only ask what an install is.

    _check_free(folder)
    write_atomically(folder / BINARY, _launcher())
    (folder / BINARY).chmod(0o755)
    (folder / "Replays").mkdir(exist_ok=True)
    for map_file in STOCK_MAPS:
        content = f"{map_file.model_dump_json()}\n".encode()
        write_atomically(folder / "Maps" / "Sim" / f"{map_file.name}{SUFFIX}", content)
    warm_up()
    return [map_file.name for map_file in STOCK_MAPS]
