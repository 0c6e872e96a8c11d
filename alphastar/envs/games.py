"""Games in which the caller plays one side or both, a fixed number of loops at a time."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Bool, Float, Int

from alphastar.envs.settings import EnvSettings
from alphastar.envs.spaces import Arrays, Codec, Masks
from alphastar.errors import UsageError, suggest
from alphastar.game.controller import Decisions
from alphastar.game.engine import Computer
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import RACES
from alphastar.scripting.view import View
from alphastar.training.games.arena import Arena, Entrant, Outcome
from alphastar.training.games.fixtures import Conditions, take_side, training_seed
from alphastar.training.games.players import Player, PlayerLike, load_player, teacher_of
from alphastar.training.games.usher import usher
from alphastar.training.games.venue import Venue
from alphastar.training.run.config import GameConfig, Sc2Config
from league.results import DRAW
from replays.format import SUFFIX, write_replay

if TYPE_CHECKING:
    from alphastar.model.agent import Agent

SEATS = ("player_0", "player_1")


@dataclass(frozen=True, eq=False)
class Endings:
    """For each game, what a step came to."""

    rewards: Float[np.ndarray, " G"]
    """The first seat's: 1 for a win and -1 for a loss."""
    terminated: Bool[np.ndarray, " G"]
    truncated: Bool[np.ndarray, " G"]


def _conditions(settings: EnvSettings, players: list[Player]) -> Conditions:
    conditions = Conditions.for_players(players, Venue.named(settings.engine, Sc2Config()), settings.map)
    conditions.check_players(*players)
    if settings.minutes is None:
        return conditions
    if conditions.scenario(conditions.maps[0]):
        raise UsageError("A scenario has its own time limit. Leave out minutes.")
    return replace(conditions, time_limit_loops=GameConfig(minutes=settings.minutes).time_limit_loops)


def _races(conditions: Conditions, wanted: tuple[str | None, str | None], side: int) -> tuple[str, str]:
    """Of the two seats. In a scenario, the first has `side`."""
    scenario = conditions.scenario(conditions.maps[0])
    usual = (scenario.races[side], scenario.races[1 - side]) if scenario else ("Protoss", "Protoss")
    first, second = (str(race or default).title() for race, default in zip(wanted, usual, strict=True))
    if first not in RACES[1:]:
        raise UsageError(f"There is no race {first!r}.{suggest(first, RACES[1:])}")
    if second not in RACES[1:] and not (second == "Random" and conditions.venue.install):
        raise UsageError(f"There is no race {second!r}.{suggest(second, RACES[1:])}")
    if scenario and (first, second) != usual:
        raise UsageError(
            f"Side {side} of {conditions.maps[0]} is {usual[0]} against {usual[1]}, "
            f"not {first} against {second}."
        )
    conditions.check_races((first, second))
    return first, second


class Games:
    """The caller has the first seat, and the second too if there is no opponent."""

    def __init__(
        self,
        count: int,
        settings: EnvSettings,
        races: tuple[str | None, str | None],
        opponent: Player | None = None,
        side: int = 0,
    ) -> None:
        self._conditions = _conditions(settings, [opponent] if opponent else [])
        self._races, self._opponent, self._side = _races(self._conditions, races, side), opponent, side
        self._folder, self._agents = settings.save_replays, _read_agents(opponent)
        self._arena = Arena(self._conditions.venue.open(count))
        self._engine = self._arena.engine
        held = self._races[: 1 if opponent else 2]
        self.codecs = [Codec(race, self._engine.supported, settings) for race in held]
        self._sides = np.zeros((2, count), np.int64)  # By seat and game.
        self.is_running, self._is_new = np.zeros(count, bool), np.zeros(count, bool)
        self._rng: np.random.Generator | None = None

    @classmethod
    def against(
        cls, count: int, opponent: PlayerLike | None, race: str | None, side: int, options: dict[str, Any]
    ) -> "Games":
        settings = EnvSettings.read(options)
        if side not in (0, 1):
            raise UsageError(f"A scenario's side is 0 or 1, not {side!r}.")
        if opponent is None:
            opponent = teacher_of(_races(_conditions(settings, []), (race, None), side)[1])
        player = load_player(opponent)
        return cls(count, settings, (race, player.race), player, side)

    def reset(self, rng: np.random.Generator) -> None:
        """Begin every game anew. With a new generator, the opponent starts over too."""
        if rng is not self._rng:
            self._rng, self._enter = rng, usher(self._engine, rng, self._agents)
        for game in range(len(self.is_running)):
            self._start(game)
        self._advance()

    def step(self, choices: list[Any], restarts: bool = False) -> Endings:
        """Given each seat's action in every game. With `restarts`, a game that was over begins anew."""
        if self._rng is None or not (restarts or self.is_running.all()):
            raise UsageError("No game is in play. Call reset first.")
        rows = [
            codec.check(given, len(self.is_running))
            for codec, given in zip(self.codecs, choices, strict=True)
        ]
        running = np.flatnonzero(self.is_running)
        for seat, codec in enumerate(self.codecs):
            sides = self._sides[seat, running]
            self._arena.act(
                sides, Decisions(codec.to_actions(self._engine.observations, sides, rows[seat][running]))
            )
        if len(running) < len(self.is_running):
            for game in np.flatnonzero(~self.is_running).tolist():
                self._start(game)
        return self._advance()

    def observe(self, seat: int) -> tuple[Arrays, Masks]:
        return self.codecs[seat].observe(self._engine.observations, self._sides[seat])

    def loops(self) -> Int[np.ndarray, " G"]:
        return self._engine.observations["loop"][self._sides[0]]

    def view(self, seat: int, game: int) -> View:
        return View(self._engine.observations, int(self._sides[seat, game]), self._engine.supported)

    def close(self) -> None:
        self._engine.close()

    def _start(self, game: int) -> None:
        rng, conditions = self._rng, self._conditions
        assert rng is not None
        setup = conditions.draw_setup(training_seed(rng), rng)
        entrants, computer = [Entrant(name, None, Statistic()) for name in SEATS], None
        if self._opponent:
            dealt = conditions.draw_goal(rng, self._races[1], setup.map)
            side = take_side(self._opponent, dealt, conditions.deals_z, rng)
            entrants[1], computer = (
                self._enter(side),
                side.member if isinstance(side.member, Computer) else None,
            )
        first = self._side if conditions.scenario(setup.map) else 0 if computer else int(rng.integers(2))
        setup = replace(setup, races=(self._races[first], self._races[1 - first]), computer=computer)
        self._arena.start(game, setup, (entrants[first], entrants[1 - first]), self._folder is not None)
        self._sides[:, game] = 2 * game + first, 2 * game + 1 - first
        self.is_running[game] = self._is_new[game] = True

    def _advance(self) -> Endings:
        count = len(self.is_running)
        endings = Endings(np.zeros(count), np.zeros(count, bool), np.zeros(count, bool))
        while len(self._arena.awaited()) < len(self.codecs) * len(self._arena):
            for outcome in self._arena.step():
                self._finish(outcome, endings)
        self._is_new[:] = False
        return endings

    def _finish(self, outcome: Outcome, endings: Endings) -> None:
        game, is_lost = outcome.game, math.isnan(outcome.score)
        if is_lost and self._is_new[game]:  # The real game crashed before anything was seen of it.
            self._start(game)
            return
        self.is_running[game] = False
        if is_lost or (outcome.score == DRAW and outcome.loops >= outcome.setup.time_limit_loops):
            endings.truncated[game] = True
        else:
            score = 1 - outcome.score if self._sides[0, game] % 2 else outcome.score
            endings.terminated[game], endings.rewards[game] = True, 2 * score - 1
        if self._folder and outcome.replay:
            name = f"{datetime.now():%Y%m%d-%H%M%S-%f}-{outcome.setup.seed}{SUFFIX}"
            write_replay(self._folder / name, outcome.replay)


def _read_agents(opponent: Player | None) -> dict[Path, "Agent"]:
    """Once, so that the opponent stays the same while its run goes on training."""
    paths = [member for member in (opponent.members if opponent else ()) if isinstance(member, Path)]
    if not paths:
        return {}
    from alphastar.model.agent import Agent  # Games against a bot need no torch.

    return {path: Agent.load(path) for path in paths}
