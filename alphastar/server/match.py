"""One game of the built-in engine, driven by commands that are stamped with their loops."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from alphastar.game.action import Result
from alphastar.game.controller import SEAT, Decisions
from alphastar.game.jit import Record
from alphastar.game.rules import CASTS
from alphastar.game.statistic import note_progress
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.server.abilities import FORMS, specific_ability
from alphastar.server.computer import ComputerPlayer
from alphastar.server.lobby import Lobby
from alphastar.server.sites import SiteWatch
from alphastar.sim.engine import Sim
from alphastar.sim.stepping import TRACK_LOOPS
from alphastar.training.games.recording import DecisionLog, log_decisions

MOVE_CAMERA = FUNCTIONS["raw_move_camera"]
_BOTH_SIDES = np.arange(2)


@dataclass(frozen=True, eq=False)
class Deed:
    """A command that has reached the game."""

    loop: int
    side: int
    command: Record
    ability: int


@dataclass(frozen=True)
class Mishap:
    """A command's failure, after it was accepted."""

    side: int
    tag: int
    ability: int
    result: int


def _issue(sim: Sim, side: int, commands: np.ndarray) -> Int[np.ndarray, " B"]:
    results = sim.issue(np.full(len(commands), side), commands)
    # The engine has no camera, so a move of it is only recorded.
    return np.where(commands["function"] == MOVE_CAMERA, Result.SUCCESS, results)


class Match:
    """A command stamped t is carried out as the game leaves loop t, and so first shows at t + 1."""

    def __init__(self, lobby: Lobby) -> None:
        self.lobby, self.sim, self._trial = lobby, Sim(1), Sim(1)
        self.seats, self.log = np.zeros(2, SEAT), DecisionLog()
        self.score: float | None = None
        """For the first side, once the game is over."""
        self._events: list[Deed | Mishap] = []
        self._computers: list[ComputerPlayer] = []
        self._scheduled: defaultdict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)
        self.sim.start(0, lobby.setup, record=True)
        self._run()

    @property
    def game(self) -> Record:
        return self.sim.games[0]

    @property
    def loop(self) -> int:
        return int(self.sim.games["loop"][0])

    def seat_computers(self) -> None:
        rng = np.random.default_rng(self.lobby.seed if self.lobby.is_seeded else None)
        self._computers = [
            ComputerPlayer(player.computer, self.lobby.races[side], side, self.seats, rng)
            for side, player in enumerate(self.lobby.players)
            if player.computer is not None
        ]

    def schedule(self, loop: int, side: int, commands: np.ndarray) -> None:
        if len(commands):
            self._scheduled[loop].append((side, commands))

    def try_out(self, side: int, commands: np.ndarray) -> Int[np.ndarray, " B"]:
        """The Results that these commands would have, after the side's scheduled ones. Nothing changes."""
        np.copyto(self._trial.games.view(np.uint8), self.sim.games.view(np.uint8))
        for loop in sorted(self._scheduled):
            for owner, earlier in self._scheduled[loop]:
                if owner == side:
                    _issue(self._trial, side, earlier)
        return _issue(self._trial, side, commands)

    def advance(self, until: int) -> None:
        while self.score is None and self.loop < until:
            for computer in self._computers:
                if computer.wake <= self.loop:
                    self.schedule(self.loop, computer.side, computer.decide(self.sim.observations))
            self._carry_out()
            self.sim.sleep(_BOTH_SIDES, np.full(2, self._next_stop(until) - self.loop))
            self._run()

    def take_events(self, side: int) -> list[Deed | Mishap]:
        """The side's events since the last call. A process has one viewer, so the others are dropped."""
        events, self._events = self._events, []
        return [event for event in events if event.side == side]

    def _next_stop(self, until: int) -> int:
        loop = self.loop
        # A long step still looks in now and then, to note the build orders.
        stops = (until, loop + TRACK_LOOPS, *(computer.wake for computer in self._computers))
        return next((stop for stop in range(loop + 1, min(stops)) if stop in self._scheduled), min(stops))

    def _carry_out(self) -> None:
        loop = self.loop
        # By side, so that the two processes of a game agree whichever heard first.
        for side, commands in sorted(self._scheduled.pop(loop, ()), key=lambda entry: entry[0]):
            abilities = [self._ability_of(side, command) for command in commands]
            results = _issue(self.sim, side, commands).tolist()
            for command, ability, result in zip(commands, abilities, results, strict=True):
                self._events.append(Deed(loop, side, command, ability))
                if result != Result.SUCCESS:
                    self._events.append(Mishap(side, int(command["tags"][0]), ability, result))
            zeros = np.zeros(len(commands), np.int64)
            log_decisions({0: self.log}, zeros + side, zeros + loop, commands, zeros, Decisions(commands))

    def _ability_of(self, side: int, command: Record) -> int:
        """The id that it has for the first of its units that has the function."""
        bodies, function = self.game["bodies"], int(command["function"])
        types = bodies["type"][(command["tags"][: command["count"], None] == bodies["tag"]).argmax(1)]
        user = next(iter(types[CASTS[function, types]]), 0)
        return specific_ability(function, user, self.game["sides"]["player"][side])

    def _run(self) -> None:
        sites = SiteWatch(self.game)
        _, ended = self.sim.run()
        self._events += [
            Mishap(site.side, site.tag, int(FORMS[site.function, user]), Result.CANT_BUILD_LOCATION_INVALID)
            for site, user in sites.failures()
        ]
        note_progress(self.sim.observations, _BOTH_SIDES, self.seats)
        if len(ended):
            self.score = float(self.sim.scores(ended)[0])
