"""What one side sees, as plain Python values."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from jaxtyping import Bool

from alphastar.errors import UsageError, suggest
from alphastar.game import bitmap
from alphastar.game.jit import Record
from alphastar.game.observation import CHANGING_PLANES, OBSERVATION, Alliance, Display
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.game.vocabulary import RACES, UNITS, UPGRADES
from alphastar.scripting.legality import assess
from alphastar.scripting.units import KINDS, Point, Unit, read_units

ONLY_SIDE = np.zeros(1, np.int64)

_MAP_PLANES = ("pathable", "buildable")
_SELECTORS = frozenset((*UNITS.names, *KINDS))


def check_name(name: str, what: str, known: Collection[str]) -> str:
    if name not in known:
        raise UsageError(f"There is no {what} {name!r}.{suggest(str(name), known)}")
    return name


class Sight:
    """It holds a copy of one side's observation, so nothing in it is behind the fog, or changes later."""

    def __init__(self, observations: np.ndarray, side: int, supported: Bool[np.ndarray, " F"]) -> None:
        self.batch = observations[side : side + 1].view(np.uint8).copy().view(OBSERVATION)
        """`raw`, as an array of one."""
        self.raw: Record = self.batch[0]
        """The whole OBSERVATION record."""
        self._supported, self._records = supported, self.raw["units"][: self.raw["unit_count"]]
        player = self.raw["player"]
        self.loop = int(self.raw["loop"])
        self.seconds = self.loop / LOOPS_PER_SECOND
        self.minerals, self.vespene = int(player["minerals"]), int(player["vespene"])
        self.supply_used, self.supply_cap = float(player["supply_used"]), float(player["supply_cap"])
        self.supply_left = self.supply_cap - self.supply_used
        self.race, self.enemy_race = RACES[player["race"]], RACES[player["enemy_race"]]

    @property
    def start(self) -> Point:
        return Point(*self.raw["map"]["start"].tolist())

    @property
    def enemy_start(self) -> Point:
        return Point(*self.raw["map"]["enemy_start"].tolist())

    @property
    def bases(self) -> list[Point]:
        """Where town halls belong."""
        game_map = self.raw["map"]
        return [Point(*base) for base in game_map["bases"][: game_map["base_count"]].tolist()]

    @property
    def upgrades(self) -> set[str]:
        return {UPGRADES.names[index] for index in np.flatnonzero(self.raw["player"]["upgrades"])}

    def own(self, *names: str) -> list[Unit]:
        """Those of any of these types or kinds, such as "Zealot" or "worker"; with no names, all."""
        return _named(self._own, names)

    def enemies(self, *names: str) -> list[Unit]:
        """Those in sight, and buildings as they were last seen."""
        return _named(self._enemies, names)

    def neutral(self, *names: str) -> list[Unit]:
        return _named(self._neutral, names)

    def count(self, unit_type: str) -> int:
        """Finished ones, in any form: a Lair counts as a Hatchery too."""
        return int(self._census["in_any_form"][UNITS[check_name(unit_type, "unit type", UNITS.names)]])

    def pending(self, unit_type: str) -> int:
        """Those that are ordered, queued or under construction."""
        return int(self._census["pending"][UNITS[check_name(unit_type, "unit type", UNITS.names)]])

    def plane(self, name: str) -> np.ndarray:
        """The map's tiles as [y, x]: elevation, pathable, buildable, visible, explored or creep."""
        check_name(name, "plane", ("elevation", *_MAP_PLANES, *CHANGING_PLANES))
        game_map = self.raw["map"]
        width, height = int(game_map["width"]), int(game_map["height"])
        if name == "elevation":
            return game_map[name][:height, :width]
        return bitmap.unpack((game_map if name in _MAP_PLANES else self.raw)[name], width, height)

    @cached_property
    def _own(self) -> list[Unit]:
        return self._allied(Alliance.SELF)

    @cached_property
    def _enemies(self) -> list[Unit]:
        return self._allied(Alliance.ENEMY)

    @cached_property
    def _neutral(self) -> list[Unit]:
        return self._allied(Alliance.NEUTRAL)

    def _allied(self, alliance: Alliance) -> list[Unit]:
        records = self._records
        is_real = records["display"] != Display.PLACEHOLDER.value
        return read_units(records.take(np.flatnonzero((records["alliance"] == alliance.value) & is_real)))

    @cached_property
    def _stock(self) -> tuple[Record, Bool[np.ndarray, " F"]]:
        censuses, legal = assess(self.batch, ONLY_SIDE, self._supported)
        return censuses[0], legal[0]

    @property
    def _census(self) -> Record:
        return self._stock[0]


def _named(units: list[Unit], names: tuple[str, ...]) -> list[Unit]:
    for name in names:
        check_name(name, "unit type or kind", _SELECTORS)
    return [unit for unit in units if not names or unit.type in names or unit.kind in names]
