"""Drawing up games: the maps, the z and who takes which start."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from alphastar.bots.catalogue import Bot
from alphastar.errors import UsageError
from alphastar.game.engine import Computer, GameSetup
from alphastar.game.scenario import Scenario, find_scenario
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import RACES
from alphastar.sim.engine import Sim
from alphastar.training.games.goals import default_goals, goals_of_race, project_all
from alphastar.training.games.players import Member, Player
from alphastar.training.games.venue import Venue
from alphastar.training.run.config import GameConfig
from replays.format import SUFFIX

_SEED_RANGE = 1 << 31
_SC2_MINUTES = 30


def training_seed(rng: np.random.Generator) -> int:
    """Training takes its maps from the upper half of the seeds, and evaluation from the lower."""
    return _SEED_RANGE + int(rng.integers(_SEED_RANGE))


@dataclass(frozen=True)
class Conditions:
    """What both sides of a series share."""

    maps: tuple[str, ...]
    time_limit_loops: int
    goals: tuple[Statistic, ...]
    """Of any races. Each side is dealt one of its own race."""
    venue: Venue = Venue()  # noqa: RUF009 - frozen.
    deals_z: bool = False
    """To agents too. If not, as on the paper's ladder, each chooses its own strategy."""

    def __post_init__(self) -> None:
        for name in self.maps:
            self.venue.check_map(name)

    @classmethod
    def for_players(
        cls, players: Sequence[Player], venue: Venue, map_name: str | None = None
    ) -> "Conditions":
        """Those that the first agent among them was trained under, or else the defaults."""
        game = GameConfig(minutes=_SC2_MINUTES) if venue.install else GameConfig()
        maps, limit = venue.maps(game.maps), game.time_limit_loops
        card = next((player.card for player in players if player.card), None)
        if card and card.engine == venue.context["engine"]:
            maps, limit = card.maps, card.time_limit_loops
        maps, goals = (map_name,) if map_name else maps, list[Statistic]()
        cards = [player.card for player in players if player.card and not player.card.keeps_goal]
        for race in dict.fromkeys(player.race for player in players if player.race in RACES):
            learnt = next((card.goals for card in cards if card.race == race), None)
            goals += learnt or project_all(default_goals(race, maps).statistics, Sim.supported)[0]
        return cls(maps, limit, tuple(goals), venue)

    @property
    def context(self) -> dict[str, str]:
        """What a run's results are recorded under. No table pools games that differ in any of it."""
        maps = (
            f"{name} ({zlib.crc32(scenario.model_dump_json().encode()):08x})"
            if (scenario := self.scenario(name))
            else name
            for name in self.maps
        )
        return self.venue.context | {"maps": ", ".join(maps), "time_limit_loops": str(self.time_limit_loops)}

    def scenario(self, map_name: str) -> Scenario | None:
        return None if self.venue.install else find_scenario(map_name)

    def check_races(self, races: tuple[str, str]) -> None:
        """Refuse two players that one of the scenarios has no places for."""
        for name in self.maps:
            if (scenario := self.scenario(name)) and sorted(scenario.races) != sorted(races):
                raise UsageError(
                    f"The scenario {name} is {' against '.join(scenario.races)}, and cannot be played "
                    f"{' against '.join(races)}. Choose other players or another map."
                )

    def check_players(self, *players: Player) -> None:
        if self.venue.install is None and any(isinstance(player.members[0], Computer) for player in players):
            raise UsageError("Blizzard's AI plays only in the real game. Add --engine sc2.")

    def draw_setup(
        self, seed: int, rng: np.random.Generator, races: tuple[str, str] = ("Protoss", "Protoss")
    ) -> GameSetup:
        """A scenario has its own races and time limit."""
        name = self.maps[rng.integers(len(self.maps))]
        if scenario := self.scenario(name):
            return GameSetup(seed, name, scenario.time_limit_loops, scenario.races)
        return GameSetup(seed, name, self.time_limit_loops, races)

    def draw_goal(self, rng: np.random.Generator, race: str = "Protoss", map_name: str = "") -> Statistic:
        """A scenario has its own z."""
        scenario = self.scenario(map_name)
        goals = goals_of_race(scenario.goals, race) if scenario else self._goals_by_race.get(race)
        return goals[rng.integers(len(goals))] if goals else Statistic()

    @cached_property
    def _goals_by_race(self) -> dict[str, tuple[Statistic, ...]]:
        return {race: goals_of_race(self.goals, race) for race in RACES}


@dataclass(frozen=True)
class Side:
    name: str
    member: Member
    goal: Statistic


@dataclass(frozen=True)
class Fixture:
    setup: GameSetup
    sides: tuple[Side, Side]
    is_swapped: bool = False
    """The series' first player has the second side."""
    replay_path: Path | None = None


def take_side(player: Player, dealt: Statistic, deals_z: bool, rng: np.random.Generator) -> Side:
    place = player.draw(rng)
    member = player.members[place]
    own = member.goal if isinstance(member, Bot) else player.own_goals.get(place)
    return Side(
        player.name, member, own or (dealt if deals_z or not isinstance(member, Path) else Statistic())
    )


def series(
    first: Player, second: Player, games: int, conditions: Conditions, rng: np.random.Generator
) -> list[Fixture]:
    """Each map is played twice. The players swap starts, and each start keeps its z for each race.

    Blizzard's AI always has the second side; the real game draws the starts by the seed. In a scenario
    between two races, each player keeps its race's side.
    """
    computers = [member for member in (first.members[0], second.members[0]) if isinstance(member, Computer)]
    conditions.check_players(first, second)
    if len(computers) == 2:
        raise UsageError(f"{first.name} cannot play {second.name}: one side must be an agent or a bot.")
    conditions.check_races((first.race, second.race))
    fixtures = []
    for game in range(games):
        if game % 2 == 0 or computers:
            setup = conditions.draw_setup(int(rng.integers(_SEED_RANGE)), rng)
            races = dict.fromkeys((first.race, second.race))
            goals = {
                (race, start): conditions.draw_goal(rng, race, setup.map)
                for race in races
                for start in range(2)
            }
        is_swapped = first.members[0] in computers if computers else game % 2 == 1
        if conditions.scenario(setup.map) and first.race != second.race:
            is_swapped = first.race != setup.races[0]
        one, other = (second, first) if is_swapped else (first, second)
        sides = (
            take_side(one, goals[one.race, 0], conditions.deals_z, rng),
            take_side(other, goals[other.race, 1], conditions.deals_z, rng),
        )
        setup = replace(setup, races=(one.race, other.race), computer=computers[0] if computers else None)
        fixtures.append(Fixture(setup, sides, is_swapped))
    return fixtures


def saving_replays(fixtures: Iterable[Fixture], folder: Path) -> list[Fixture]:
    """The same games, each to be saved under a number that no replay in the folder has."""
    taken = (re.match(r"(\d+)-", path.name) for path in folder.glob(f"*{SUFFIX}"))
    named = []
    for number, fixture in enumerate(
        fixtures, max((int(found[1]) for found in taken if found), default=0) + 1
    ):
        names = (re.sub(r"[^\w-]+", "_", re.split("[:/]", side.name)[-1])[:40] for side in fixture.sides)
        named.append(replace(fixture, replay_path=folder / f"{number:04d}-{'-vs-'.join(names)}{SUFFIX}"))
    return named
