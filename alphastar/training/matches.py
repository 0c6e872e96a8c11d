"""Playing a list of games between any players."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from alphastar.bots.teacher import Teacher
from alphastar.game.controller import Controller
from alphastar.game.engine import GameSetup
from alphastar.game.statistic import Statistic
from alphastar.model.actor import Actor
from alphastar.model.agent import Agent
from alphastar.sim.engine import Sim
from alphastar.sim.maps import map_size
from alphastar.training.arena import Arena, Entrant, Outcome
from alphastar.training.config import GameConfig
from alphastar.training.crew import Crew
from alphastar.training.goals import default_goals, project_all
from alphastar.training.players import Bot, Player
from league.results import GameResult
from replays.format import SUFFIX, write_replay

_GAMES_PER_JOB = 200
_SEED_RANGE = 1 << 31


def training_seed(rng: np.random.Generator) -> int:
    """Training takes its maps from the upper half of the seeds, and evaluation from the lower."""
    return _SEED_RANGE + int(rng.integers(_SEED_RANGE))


@dataclass(frozen=True)
class Conditions:
    """What both sides of a series share."""

    maps: tuple[str, ...]
    time_limit_loops: int
    goals: tuple[Statistic, ...]

    def __post_init__(self) -> None:
        for name in self.maps:
            map_size(name)

    @classmethod
    def for_players(cls, players: Sequence[Player]) -> "Conditions":
        """Those that the first agent among them was trained under, or else the defaults."""
        if card := next((player.card for player in players if player.card), None):
            return cls(card.maps, card.time_limit_loops, card.goals)
        game = GameConfig()
        return cls(
            game.maps,
            game.time_limit_loops,
            project_all(default_goals(game.race).statistics, Sim.supported)[0],
        )

    def draw_setup(self, seed: int, rng: np.random.Generator) -> GameSetup:
        return GameSetup(seed, self.maps[rng.integers(len(self.maps))], self.time_limit_loops)

    def draw_goal(self, rng: np.random.Generator) -> Statistic:
        return self.goals[rng.integers(len(self.goals))]


@dataclass(frozen=True)
class Side:
    name: str
    member: Bot | Path
    goal: Statistic


@dataclass(frozen=True)
class Fixture:
    setup: GameSetup
    sides: tuple[Side, Side]
    is_swapped: bool = False
    """The series' first player has the second start."""
    replay_path: Path | None = None


@dataclass(frozen=True)
class Played:
    fixture: Fixture
    outcome: Outcome

    @property
    def result(self) -> GameResult:
        """From the side of the series' first player."""
        (first, second), score = self.outcome.names, self.outcome.score
        if self.fixture.is_swapped:
            first, second, score = second, first, 1 - score
        return GameResult(first, second, score, self.fixture.setup.seed, self.outcome.loops, evaluation=True)


def _take_side(player: Player, dealt: Statistic, rng: np.random.Generator) -> Side:
    member = player.members[rng.choice(len(player.members), p=np.divide(player.shares, sum(player.shares)))]
    return Side(player.name, member, member.goal or dealt if isinstance(member, Bot) else dealt)


def series(
    first: Player, second: Player, games: int, conditions: Conditions, rng: np.random.Generator
) -> list[Fixture]:
    """Each map is played twice. The starts keep their z, and the players swap starts."""
    fixtures = []
    for game in range(games):
        if game % 2 == 0:
            setup = conditions.draw_setup(int(rng.integers(_SEED_RANGE)), rng)
            goals = conditions.draw_goal(rng), conditions.draw_goal(rng)
        one, other = (second, first) if game % 2 else (first, second)
        sides = _take_side(one, goals[0], rng), _take_side(other, goals[1], rng)
        fixtures.append(
            Fixture(replace(setup, races=(one.race, other.race)), sides, is_swapped=game % 2 == 1)
        )
    return fixtures


@dataclass(frozen=True)
class Job:
    fixtures: Sequence[Fixture]
    temperature: float = 1.0


def play_job(job: Job) -> list[Played]:
    """Play all the games at once. They follow from the job alone, whatever worker takes it."""
    fixtures = job.fixtures
    arena = Arena(Sim(len(fixtures)))
    rng = np.random.default_rng([fixture.setup.seed for fixture in fixtures])
    is_recorded = any(fixture.replay_path for fixture in fixtures)

    @cache
    def controller(member: float | Path) -> Controller:
        if isinstance(member, Path):
            return Actor(
                Agent.load(member), arena.engine, int(rng.integers(_SEED_RANGE)), job.temperature, is_recorded
            )
        return Teacher(2 * len(fixtures), arena.engine.supported, rng, stray_rate=member)

    def enter(side: Side) -> Entrant:
        return Entrant(
            side.name,
            controller(side.member.stray_rate if isinstance(side.member, Bot) else side.member),
            side.goal,
        )

    for game, fixture in enumerate(fixtures):
        arena.start(
            game,
            fixture.setup,
            (enter(fixture.sides[0]), enter(fixture.sides[1])),
            fixture.replay_path is not None,
        )
    played = []
    while len(arena):
        for outcome in arena.step():
            fixture = fixtures[outcome.game]
            if fixture.replay_path and outcome.replay:
                write_replay(fixture.replay_path, outcome.replay)
            played.append(Played(fixture, replace(outcome, replay=None)))
    return played


def split_evenly(fixtures: Sequence[Fixture], most: int) -> list[Sequence[Fixture]]:
    """Into an even number of parts, so that two cores finish together. The parts do not depend on the cores."""
    parts = 2 * -(-len(fixtures) // (2 * most))
    edges = np.linspace(0, len(fixtures), parts + 1).astype(int)
    return [fixtures[first:end] for first, end in pairwise(edges) if end > first]


def play(crew: Crew, fixtures: Sequence[Fixture], temperature: float = 1.0) -> Iterator[list[Played]]:
    """Batches of finished games."""
    return crew.map(play_job, (Job(part, temperature) for part in split_evenly(fixtures, _GAMES_PER_JOB)))


def saving_replays(fixtures: Iterable[Fixture], folder: Path) -> list[Fixture]:
    """The same games, each to be saved under a name that no file in the folder has."""
    numbers = (
        int(path.name.split("-")[0])
        for path in folder.glob(f"[0-9]*-*{SUFFIX}")
        if path.name.split("-")[0].isdecimal()
    )
    named = []
    for number, fixture in enumerate(fixtures, max(numbers, default=0) + 1):
        names = "-vs-".join(
            re.sub(r"[^\w-]+", "_", re.split("[:/]", side.name)[-1])[:40] for side in fixture.sides
        )
        named.append(replace(fixture, replay_path=folder / f"{number:04d}-{names}{SUFFIX}"))
    return named
