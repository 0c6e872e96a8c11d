"""The server's `.SC2Map` files: a little JSON that names a generated map."""

from pathlib import Path

import pydantic

from alphastar.sc2.ids import Message
from alphastar.server.refusals import Failure
from alphastar.settings import Settings
from alphastar.sim.maps import MAP_SIZES, map_size

SUFFIX = ".SC2Map"
_MOST_BYTES = 4096


class MapFile(Settings):
    name: str
    map: str

    @pydantic.field_validator("map")
    @classmethod
    def _exists(cls, name: str) -> str:
        map_size(name)
        return name


STOCK_MAPS = tuple(MapFile(name=f"Sim{size.title()}", map=size) for size in MAP_SIZES)


def parse_map(content: bytes) -> MapFile:
    try:
        return MapFile.model_validate_json(content)
    except pydantic.ValidationError as error:
        raise Failure(
            "InvalidMapData",
            f"This engine plays only generated maps, like {STOCK_MAPS[0].model_dump_json()}.",
        ) from error


class MapShelf:
    """The maps of an install, and those that clients have sent."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "Maps"
        self._saved: dict[str, MapFile] = {}

    def paths(self) -> list[str]:
        return sorted(path.relative_to(self._folder).as_posix() for path in self._folder.rglob(f"*{SUFFIX}"))

    def save(self, path: str, content: bytes) -> None:
        """Kept in memory, so that no request writes a file."""
        self._saved[path] = parse_map(content)

    def find(self, local_map: Message) -> MapFile:
        if local_map.map_data:
            return parse_map(local_map.map_data)
        if local_map.map_path in self._saved:
            return self._saved[local_map.map_path]
        try:
            with (self._folder / local_map.map_path).open("rb") as file:
                return parse_map(file.read(_MOST_BYTES))
        except (OSError, ValueError) as error:
            raise Failure(
                "InvalidMapPath",
                f"There is no map {local_map.map_path!r}. Choose from: {', '.join(self.paths())}.",
            ) from error
