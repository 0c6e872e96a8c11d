"""Fights that begin with their armies in place. A scenario is named where a map would be."""

from functools import cache
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, Field

from alphastar.errors import UsageError, suggest
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import DATA_FOLDER, UNITS, UPGRADES
from alphastar.settings import Settings
from alphastar.text_files import read_toml
from alphastar.validation import explain

SCENARIOS = {path.stem: path for path in sorted((DATA_FOLDER / "scenarios").glob("*.toml"))}
MARGIN = 5
"""Units are placed at least so many tiles from the map's edge."""

_MOST_UNITS = 250
_PLAYABLE = [row["name"] for row in UNITS.rows if row["simulated"] and row["race"]]


def _known_unit(name: str) -> str:
    if name not in _PLAYABLE:
        raise ValueError(f"there is no unit {name!r}.{suggest(name, _PLAYABLE)}")
    return name


def _known_upgrade(name: str) -> str:
    if name not in UPGRADES:
        raise ValueError(f"there is no upgrade {name!r}.{suggest(name, UPGRADES.names)}")
    return name


UnitName = Annotated[str, AfterValidator(_known_unit)]
Count = Annotated[int, Field(ge=1, le=_MOST_UNITS)]
Extent = Annotated[int, Field(ge=24, le=MAX_MAP_SIDE)]


class Squad(Settings):
    unit: UnitName
    count: Count = 1
    at: tuple[float, float]
    """As the first side sees the map. The second side's points are turned by half a turn."""


class Force(Settings):
    squads: tuple[Squad, ...] = Field(min_length=1)
    upgrades: tuple[Annotated[str, AfterValidator(_known_upgrade)], ...] = ()
    minerals: int = Field(0, ge=0, le=1_000_000)
    vespene: int = Field(0, ge=0, le=1_000_000)

    @property
    def race(self) -> str:
        return UNITS.rows[UNITS[self.squads[0].unit]]["race"]

    @property
    def can_fight(self) -> bool:
        return any(UNIT_RULES["kind"][UNITS[squad.unit]] in (Kind.WORKER, Kind.ARMY) for squad in self.squads)


class Scenario(Settings):
    """On open ground. A side loses with its last worker or army unit, and the time limit is a draw."""

    size: tuple[Extent, Extent]
    seconds: float = Field(ge=1, le=7200)
    sides: tuple[Force, ...] = Field(min_length=1, max_length=2)
    """With one, both sides are alike."""
    recruits: dict[UnitName, Count] = Field(default_factory=dict)
    """Training one of these types yields so many at once, and empties the bank."""
    choice_seconds: float = Field(0, ge=0, le=7200)
    """If given, the bank is emptied then, and nobody loses before."""

    @pydantic.model_validator(mode="after")
    def _is_playable(self) -> Self:
        for force in self.sides:
            if sum(squad.count for squad in force.squads) > _MOST_UNITS:
                raise ValueError(f"a side may have {_MOST_UNITS} units at most")
            if not (force.can_fight or self.choice_seconds):
                raise ValueError("a side with no army needs choice_seconds in which to make one")
            for squad in force.squads:
                if not all(
                    MARGIN <= at <= side - MARGIN for at, side in zip(squad.at, self.size, strict=True)
                ):
                    raise ValueError(f"{squad.unit} at {squad.at} is not {MARGIN} tiles inside the map")
                if squad.count > 1 and UNIT_RULES["footprint_width"][UNITS[squad.unit]]:
                    raise ValueError(f"each {squad.unit} needs a place of its own")
        return self

    @property
    def forces(self) -> tuple[Force, Force]:
        return self.sides[0], self.sides[-1]

    @property
    def races(self) -> tuple[str, str]:
        return self.sides[0].race, self.sides[-1].race

    @property
    def time_limit_loops(self) -> int:
        return round(self.seconds * LOOPS_PER_SECOND)

    @property
    def goals(self) -> tuple[Statistic, ...]:
        """The z to deal to its players: one for each choice of recruits."""
        return tuple(Statistic((name,), (name,)) for name in self.recruits) or (Statistic(),)


@cache
def find_scenario(name: str) -> Scenario | None:
    """The built-in scenario or the TOML file of this name. None if the name is of neither kind."""
    path = SCENARIOS.get(name, Path(name))
    if path.suffix.lower() != ".toml":
        return None
    try:
        return Scenario.model_validate(read_toml(path))
    except pydantic.ValidationError as error:
        raise UsageError(f"Bad scenario {path}: {explain(error, Scenario)}") from error
