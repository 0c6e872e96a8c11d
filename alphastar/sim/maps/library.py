"""The user's imported maps, and map files wherever they lie."""

import os
import re
from functools import lru_cache
from pathlib import Path

import platformdirs
import pydantic

from alphastar.errors import UsageError
from alphastar.game.scenario import SCENARIOS
from alphastar.sim.maps.captures import capture_files, capture_prefix, read_capture
from alphastar.sim.maps.generated import MAP_SIZES
from alphastar.sim.maps.real import RealMap, unplayable
from replays.files import write_atomically

FOLDER_VARIABLE = "ALPHASTAR_MAPS"
SUFFIX = ".json"

_MOST_BYTES = 2**20
_NAME = re.compile(r"\w[\w-]{0,63}")


def library_folder() -> Path:
    folder = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_data_path("alphastar") / "maps"
    return Path(folder).expanduser().absolute()


def imported_maps() -> dict[str, Path]:
    paths = sorted(library_folder().glob(f"*{SUFFIX}"))
    return {path.stem: path for path in paths if _NAME.fullmatch(path.stem)}


def _imported_path(name: str) -> Path | None:
    return next((path for known, path in imported_maps().items() if known.lower() == name.lower()), None)


def read_map(path: Path) -> RealMap:
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise UsageError(f"{path} is over 1 MiB, which no map is.")
    try:
        return RealMap.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except pydantic.ValidationError as error:
        raise unplayable(path, error) from error


@lru_cache(64)
def _load(path: Path, is_capture: bool, _stamps: tuple[tuple[int, ...], ...]) -> RealMap:
    return read_capture(path).to_map() if is_capture else read_map(path)


def _stamps(*paths: Path) -> tuple[tuple[int, ...], ...]:
    """So that a file is read once for many games, and again when it changes."""
    return tuple((stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, paths))


def find_real_map(name: str) -> RealMap | None:
    """An imported map by its name in any case, or a map file or a capture by its path."""
    path = _imported_path(name) or Path(os.path.expanduser(name))  # noqa: PTH111 - Path's raises for `~nobody`.
    if path.suffix.lower() == ".sc2map":
        raise UsageError(
            f"Only the real game can open {name}. Put it in an install's Maps folder, and run "
            f"`alphastar maps import --from-install {path.stem}`."
        )
    if path.suffix.lower() == SUFFIX and path.is_file():
        return _load(path, False, _stamps(path))
    prefix = capture_prefix(path)
    return _load(prefix, True, _stamps(*capture_files(prefix).values())) if prefix else None


def name_for(stem: str) -> str:
    """A file's stem as a map's name: `(2)Acid Plant LE` gives `AcidPlantLE`."""
    return re.sub(r"^\(\d+\)|[^\w-]", "", stem)


def place_for(name: str, real_map: RealMap, replace: bool) -> Path:
    """Where the map would be kept. Other terrain under the name stays, since replays need it."""
    if not _NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a map. Give --name up to 64 letters, digits, - and _.")
    if name.lower() in (*MAP_SIZES, *SCENARIOS) or re.fullmatch(r"\d+x\d+", name):
        raise UsageError(f"{name!r} names a generated map or a scenario. Choose another with --name.")
    path = _imported_path(name)
    try:
        is_taken = path is not None and not replace and read_map(path).digest != real_map.digest
    except UsageError as error:
        raise UsageError(f"{error} Add --replace to overwrite it.") from error
    if is_taken:
        raise UsageError(
            f"Other terrain is already imported as {name}. Choose another with --name, or add --replace, "
            "after which replays of the old terrain can be watched but not played again."
        )
    return path or library_folder() / f"{name}{SUFFIX}"


def write_map(path: Path, real_map: RealMap) -> None:
    write_atomically(path, f"{real_map.model_dump_json(indent=1)}\n".encode())
