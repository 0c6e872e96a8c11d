"""A real map from what the game says at its start: a game info and a first observation."""

import gzip
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydantic
from google.protobuf.message import DecodeError
from scipy import ndimage

from alphastar.errors import UsageError
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS
from alphastar.protocol import messages
from alphastar.protocol.grids import read_ground, read_image
from alphastar.sim.maps.layout import reachable_bases, under
from alphastar.sim.maps.real import RESOURCE_NAMES, RealMap, unplayable
from alphastar.sim.maps.rocks import standing_rocks

_MESSAGES = {"game_info": "ResponseGameInfo", "observation": "ResponseObservation", "data": "ResponseData"}
_PART = re.compile(rf"(.+)\.({'|'.join(_MESSAGES)})\.pb(\.gz)?")
_MOST_BYTES = 16 * 2**20
_MOST_UNITS = 4096
_LAST_LOOP = 224  # Later, the grids and the resources are no longer the map's own.
_TOWN_HALLS = frozenset(np.array(UNITS.names)[UNIT_RULES["kind"] == Kind.TOWN_HALL].tolist())

Thing = tuple[str, float, float]


@dataclass(frozen=True)
class Capture:
    """`data` names the unit types. Without it, their ids are taken to be those of 4.10."""

    source: str
    game_info: Any
    observation: Any
    data: Any = None

    def _things(self, alliance: Alliance) -> list[Thing]:
        names = {int(row["id"]): row["name"] for row in UNITS.rows}
        if self.data is not None:
            names = {entry.unit_id: entry.name for entry in self.data.units}
        return sorted(
            (names.get(unit.unit_type) or str(unit.unit_type), unit.pos.x, unit.pos.y)
            for unit in self.observation.raw_data.units
            if unit.alliance == alliance
        )

    @property
    def unknown(self) -> Counter[str]:
        """The neutral types that the vocabulary lacks, by name or else by id."""
        return Counter(name for name, _, _ in self._things(Alliance.NEUTRAL) if name not in UNITS)

    def to_map(self) -> RealMap:
        try:
            return self._survey()
        except pydantic.ValidationError as error:
            raise unplayable(self.source, error) from error
        except (ValueError, IndexError) as error:  # Grids of the wrong length, or points off them.
            raise UsageError(f"{self.source} gives no map: {error}.") from error

    def _check(self) -> None:
        start, raw = self.game_info.start_raw, self.observation.raw_data
        if not (start.start_locations and raw.units):
            raise ValueError("it needs the raw interface, and a start for an opponent")
        if max(start.map_size.x, start.map_size.y) > MAX_MAP_SIDE or len(raw.units) > _MOST_UNITS:
            raise ValueError(f"it is over {MAX_MAP_SIDE} tiles a side, or has over {_MOST_UNITS} units")
        if (loop := self.observation.game_loop) > _LAST_LOOP:
            raise ValueError(f"its observation is of loop {loop}, and not the game's first")
        images = start.pathing_grid, start.placement_grid, start.terrain_height, raw.map_state.visibility
        if any(image.size != start.map_size for image in images):
            raise ValueError("its game info and its observation are of different maps")
        for image in images:
            if 8 * len(image.data) < image.size.x * image.size.y * image.bits_per_pixel:
                raise ValueError("a grid is cut short")
            read_image(image)

    def _starts(self) -> np.ndarray:
        """The game lists all but the player's own."""
        halls = [point for name, *point in self._things(Alliance.SELF) if name in _TOWN_HALLS]
        if len(halls) != 1:
            raise ValueError(f"its player has {len(halls)} town halls, and a game begins with one")
        others = [(point.x, point.y) for point in self.game_info.start_raw.start_locations]
        return np.unique([*halls, *others], axis=0)

    def _survey(self) -> RealMap:
        self._check()
        starts, area = self._starts(), self.game_info.start_raw.playable_area
        pathable, buildable, elevation = read_ground(self.game_info.start_raw)
        height, width = pathable.shape
        left, bottom = max(area.p0.x, 1), max(area.p0.y, 1)
        right, top = min(area.p1.x, width - 1), min(area.p1.y, height - 1)
        pathable[:bottom] = pathable[top:] = pathable[:, :left] = pathable[:, right:] = False

        neutrals = self._things(Alliance.NEUTRAL)
        resources = [thing for thing in neutrals if thing[0] in RESOURCE_NAMES]
        if not resources:
            raise ValueError("it has no minerals")
        types, positions = (
            np.array([UNITS[name] for name, *_ in resources]),
            np.array([at for _, *at in resources]),
        )
        bases = reachable_bases(pathable, buildable, types, positions, starts)
        pathable &= ~standing_rocks(neutrals, pathable, np.concatenate([bases, starts]))
        # A unit sent to a ledge would stay where it is, and one born beside it might be set down there.
        regions, _ = ndimage.label(pathable)
        pathable &= np.isin(regions, under(regions, np.concatenate([starts, positions])))
        return RealMap.from_grids(
            pathable,
            buildable,
            elevation,
            title=self.game_info.map_name,
            playable=(left, bottom, right, top),
            starts=starts.tolist(),
            resources=resources,
        )


def capture_prefix(path: Path) -> Path | None:
    """What the names of a capture's files begin with, from one of them or from that beginning itself."""
    if part := _PART.fullmatch(path.name):
        return path.with_name(part[1])
    return path if path.name and capture_files(path) else None


def capture_files(prefix: Path) -> dict[str, Path]:
    """Those that exist, by what they hold."""
    return {
        kind: path
        for kind in _MESSAGES
        for suffix in ("pb", "pb.gz")
        if (path := prefix.with_name(f"{prefix.name}.{kind}.{suffix}")).is_file()
    }


def _read_message(kind: str, path: Path) -> Any:
    try:
        with path.open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            content = (gzip.GzipFile(fileobj=file) if is_packed else file).read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise UsageError(f"{path} holds over {_MOST_BYTES // 2**20} MiB, which no capture does.")
        return getattr(messages(), _MESSAGES[kind]).FromString(content)
    except (DecodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UsageError(f"{path} is not a whole {_MESSAGES[kind]} message: {error}") from error


def read_capture(prefix: Path) -> Capture:
    files = capture_files(prefix)
    for kind in ("game_info", "observation"):
        if kind not in files:
            raise UsageError(
                f"There is no {prefix}.{kind}.pb.gz. A map needs a game info and an observation."
            )
    parts = {kind: _read_message(kind, path) for kind, path in files.items()}
    return Capture(str(prefix), parts["game_info"], parts["observation"].observation, parts.get("data"))
