"""Many games at once on any engine, between any controllers."""

import math
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from alphastar.game.commands import to_commands
from alphastar.game.controller import SEAT, Controller, Decisions
from alphastar.game.engine import Engine, GameSetup
from alphastar.game.rate_limit import RateLimit
from alphastar.game.statistic import Statistic, note_progress
from alphastar.game.vocabulary import NO_OP
from alphastar.learning.tally import TALLY, by_name, count_made
from alphastar.training.games.incidents import Incidents
from alphastar.training.games.recording import DecisionLog, assemble_replay, log_decisions
from alphastar.training.workers.cancellation import check_cancelled
from replays.format import Replay

_NOT_WAITING = -1
_NOBODY = id(None)


@dataclass(frozen=True)
class Entrant:
    name: str
    controller: Controller | None
    """None for the engine's own AI, or for the caller, who must `act` for its `awaited` sides."""
    goal: Statistic


@dataclass(frozen=True)
class Outcome:
    game: int
    setup: GameSetup
    names: tuple[str, str]
    score: float  # For the first side; NaN if the engine lost the game.
    loops: int
    goals: tuple[Statistic, Statistic]
    built: tuple[Statistic, Statistic]
    replay: Replay | None
    made: tuple[dict[str, int], dict[str, int]]


class Arena:
    """Each step serves the one controller whose sides have waited longest, so that its batch is large."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        sides = len(engine.observations)
        self.seats = np.zeros(sides, SEAT)
        self.tallies = np.zeros(sides, TALLY)
        self._rate_limit = RateLimit(sides)
        self._games: dict[int, tuple[GameSetup, tuple[Entrant, Entrant]]] = {}
        self._logs: dict[int, DecisionLog] = {}
        self._controller_ids = np.zeros(sides, np.int64)
        self._waited = np.full(sides, _NOT_WAITING)
        self._lost_games = 0

    def __len__(self) -> int:
        """How many games are in play."""
        return len(self._games)

    def start(
        self, game: int, setup: GameSetup, entrants: tuple[Entrant, Entrant], record: bool = False
    ) -> None:
        """Begin a game in a slot, abandoning any game that is in it."""
        self.engine.start(game, setup, record)
        self._games[game] = setup, entrants
        self._logs.pop(game, None)
        if record:
            self._logs[game] = DecisionLog()
        sides = np.array([2 * game, 2 * game + 1])
        self._rate_limit.reset(sides)
        self._waited[sides] = _NOT_WAITING
        for side, entrant in zip(sides.tolist(), entrants, strict=True):
            self.seats[side], self.tallies[side] = np.zeros((), SEAT), np.zeros((), TALLY)
            self.seats["goal"][side] = entrant.goal.to_record()
            self._controller_ids[side] = id(entrant.controller)
            if entrant.controller is not None:
                entrant.controller.begin(side, self.seats[side])

    def step(self) -> list[Outcome]:
        """Make one batch of decisions. Returns the games that ended, whose slots are then free."""
        check_cancelled()
        due, ended = self.engine.run()
        observed = np.concatenate([due, 2 * ended, 2 * ended + 1])
        note_progress(self.engine.observations, observed, self.seats)
        count_made(self.engine.observations, observed, self.tallies)
        self._waited[due] = 0
        waiting = np.flatnonzero((self._waited != _NOT_WAITING) & (self._controller_ids != _NOBODY))
        if len(waiting):
            self._waited[waiting] += 1
            self._serve(self._longest_waiting(waiting))
        scores = self.engine.scores(ended)
        return [
            self._finish(game, score) for game, score in zip(ended.tolist(), scores.tolist(), strict=True)
        ]

    def take_incidents(self) -> Incidents:
        """Those since the last call."""
        incidents = Incidents(self._lost_games, self.engine.unknown_ids.copy())
        self._lost_games = 0
        self.engine.unknown_ids.clear()
        return incidents

    def awaited(self) -> Int[np.ndarray, " B"]:
        """The due sides that have no controller."""
        return ((self._waited != _NOT_WAITING) & (self._controller_ids == _NOBODY)).nonzero()[0]

    def _longest_waiting(self, waiting: Int[np.ndarray, " W"]) -> Int[np.ndarray, " B"]:
        controllers = self._controller_ids[waiting]
        if (controllers == controllers[0]).all():
            return waiting
        # A group goes by its first member, since ids would break ties differently from run to run.
        _, firsts, groups = np.unique(controllers, return_index=True, return_inverse=True)
        groups = firsts[groups]
        return waiting[groups == np.bincount(groups, self._waited[waiting]).argmax()]

    def _serve(self, sides: Int[np.ndarray, " B"]) -> None:
        game, owner = divmod(int(sides[0]), 2)
        controller = self._games[game][1][owner].controller
        assert controller is not None
        self.act(sides, controller.decide(self.engine.observations, self.seats, sides))

    def act(self, sides: Int[np.ndarray, " B"], decisions: Decisions) -> None:
        """Carry out due sides' decisions, and put those sides to sleep."""
        observations = self.engine.observations
        commands = to_commands(observations, sides, decisions.actions)
        loops = observations["loop"][sides]
        delays = self._rate_limit.delays(
            sides, loops, commands["function"] != NO_OP, decisions.actions["delay"]
        )
        if self._logs:
            log_decisions(self._logs, sides, loops, commands, delays, decisions)
        self.engine.issue(sides, commands)
        self.engine.sleep(sides, delays)
        self.seats["last_function"][sides], self.seats["last_delay"][sides] = commands["function"], delays
        self._waited[sides] = _NOT_WAITING

    def _finish(self, game: int, score: float) -> Outcome:
        setup, (first, second) = self._games.pop(game)
        names, seats = (first.name, second.name), self.seats[2 * game : 2 * game + 2]
        log, replay = self._logs.pop(game, None), None
        if math.isnan(score):
            self._lost_games += 1
        elif log is not None:
            replay = assemble_replay(self.engine, game, setup, names, score, seats, log)
        one, other = (Statistic.from_record(record) for record in seats["progress"]["statistic"])
        loops = int(self.engine.observations["loop"][2 * game])
        made = by_name(self.tallies["made"][2 * game]), by_name(self.tallies["made"][2 * game + 1])
        return Outcome(
            game, setup, names, score, loops, (first.goal, second.goal), (one, other), replay, made
        )
