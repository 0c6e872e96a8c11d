"""The server's `.SC2Map` files: a little JSON that names a generated or an imported map."""

from pathlib import Path

import pydantic

from alphastar.errors import UsageError
from alphastar.protocol import Message
from alphastar.server.refusals import Failure
from alphastar.settings import Settings
from alphastar.sim.maps import find_terrain
from alphastar.sim.maps.generated import MAP_SIZES
from alphastar.sim.maps.real import RealMap

SUFFIX = ".SC2Map"
_MOST_BYTES = 4096


class MapFile(Settings):
    name: str
    map: str


STOCK_MAPS = tuple(MapFile(name=f"Sim{size.title()}", map=size) for size in MAP_SIZES)


def map_digest(name: str) -> str | None:
    """Empty for a generated map, and None for one that cannot be played here."""
    try:
        terrain = find_terrain(name)
    except (UsageError, OSError):
        return None
    return terrain.digest if isinstance(terrain, RealMap) else ""


def parse_map(content: bytes) -> MapFile:
    try:
        map_file = MapFile.model_validate_json(content)
        find_terrain(map_file.map)
    except pydantic.ValidationError as error:
        raise Failure(
            "InvalidMapData",
            f"This engine's maps are JSON, like {STOCK_MAPS[0].model_dump_json()}. For real terrain, run "
            "`alphastar maps import` and then `alphastar serve --install` again.",
        ) from error
    except (UsageError, OSError) as error:
        raise Failure("InvalidMapData", str(error)) from error
    return map_file


class MapShelf:
    """The maps of an install, and those that clients have sent."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "Maps"
        self._saved: dict[str, bytes] = {}

    def paths(self) -> list[str]:
        return sorted(path.relative_to(self._folder).as_posix() for path in self._folder.rglob(f"*{SUFFIX}"))

    def save(self, path: str, content: bytes) -> None:
        """Kept in memory, so that no request writes a file."""
        parse_map(content)
        self._saved[path] = content

    def find(self, local_map: Message) -> MapFile:
        if local_map.map_data:
            return parse_map(local_map.map_data)
        if local_map.map_path in self._saved:
            return parse_map(self._saved[local_map.map_path])
        try:
            with (self._folder / local_map.map_path).open("rb") as file:
                return parse_map(file.read(_MOST_BYTES))
        except (OSError, ValueError) as error:
            raise Failure(
                "InvalidMapPath",
                f"There is no map {local_map.map_path!r}. Choose from: {', '.join(self.paths())}.",
            ) from error
