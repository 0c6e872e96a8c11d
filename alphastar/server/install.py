"""An `SC2PATH` whose game binary is the built-in engine."""

import shlex
import sys
from pathlib import Path

from alphastar.errors import UsageError
from alphastar.sc2.install import SERVED_HEADER, Install
from alphastar.server.map_files import STOCK_MAPS, SUFFIX, MapFile
from alphastar.server.version import BASE_BUILD
from alphastar.sim.maps.library import FOLDER_VARIABLE, imported_maps, library_folder, read_map
from replays.files import write_atomically

BINARY = Path("Versions", f"Base{BASE_BUILD}", "SC2_x64")

_IMPORTED = "Imported"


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
    variables = f"OPENBLAS_NUM_THREADS=1 {FOLDER_VARIABLE}={shlex.quote(str(library_folder()))}"
    return SERVED_HEADER + f"export {variables}\nexec {command}\n".encode()


def _map_files() -> dict[Path, MapFile]:
    """By their places under Maps. Clients find a map by its file's stem, so no two share one."""
    stock = {Path("Sim", f"{map_file.name}{SUFFIX}"): map_file for map_file in STOCK_MAPS}
    return stock | {
        Path(_IMPORTED, f"{name}{SUFFIX}"): MapFile(name=read_map(path).title or name, map=name)
        for name, path in imported_maps().items()
        if name.lower() not in (place.stem.lower() for place in stock)
    }


def write_install(folder: Path) -> list[str]:
    """Write or refresh a served install, compile the engine, and return the names of the maps."""
    from alphastar.server.warm_up import warm_up  # Not needed by those who only ask what an install is.

    _check_free(folder)
    map_files = _map_files()
    write_atomically(folder / BINARY, _launcher())
    (folder / BINARY).chmod(0o755)
    (folder / "Replays").mkdir(exist_ok=True)
    for place, map_file in map_files.items():
        write_atomically(folder / "Maps" / place, f"{map_file.model_dump_json()}\n".encode())
    for path in (folder / "Maps" / _IMPORTED).glob(f"*{SUFFIX}"):
        is_ours = path.read_bytes().endswith(f'"map":"{path.stem}"}}\n'.encode())
        if is_ours and Path(_IMPORTED, path.name) not in map_files:
            path.unlink()
    warm_up()
    return [place.stem for place in map_files]
