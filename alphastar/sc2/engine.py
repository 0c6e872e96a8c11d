"""Blizzard's binary behind the common interface."""

from collections import Counter
from functools import cache, partial
from queue import SimpleQueue

import numpy as np
from jaxtyping import Float, Int

from alphastar.game.action import Result
from alphastar.game.engine import GameSetup
from alphastar.game.masks import ALL_FUNCTIONS
from alphastar.game.observation import OBSERVATION
from alphastar.protocol import Message
from alphastar.sc2.actions import to_messages
from alphastar.sc2.game import Game
from alphastar.sc2.hosting import MapFile, check_players
from alphastar.sc2.install import Install
from alphastar.sc2.process import DEADLINE_S, load_pysc2
from alphastar.sc2.slot import Booking, Limits, Report, Slot
from replays.track import Track

GAMES_PER_LAUNCH = 10
MEMORY_LIMIT_BYTES = 4 << 30


class Sc2:
    """See `alphastar.game.engine.Engine`. Each game has its own thread, and a process for each agent."""

    name = "sc2"
    supported = ALL_FUNCTIONS

    def __init__(
        self,
        games: int,
        install: Install,
        deadline_s: float = DEADLINE_S,
        games_per_launch: int = GAMES_PER_LAUNCH,
        memory_limit_bytes: int = MEMORY_LIMIT_BYTES,
    ) -> None:
        load_pysc2()
        self.rules_hash = install.rules_hash
        self.observations = np.zeros(2 * games, OBSERVATION)
        self.unknown_ids: Counter[tuple[str, int]] = Counter()
        """How often each (kind, id) that the vocabulary lacks was seen."""
        self.command_results: Counter[int] = Counter()
        """How often the engine gave each Result."""
        self._load_map = cache(partial(MapFile.load, install))
        self._reports: SimpleQueue[Report] = SimpleQueue()
        limits = Limits(deadline_s, games_per_launch, memory_limit_bytes)
        self._slots = [Slot(install, limits, self._reports) for _ in range(games)]
        self._bookings: dict[int, Booking] = {}
        self._games: dict[int, Game] = {}
        self._busy: set[int] = set()  # Games that their threads are working on.
        self._actions: list[list[Message]] = [[] for _ in self.observations]

    def start(self, game: int, setup: GameSetup, record: bool = False) -> None:
        check_players(setup)
        booking = Booking(game, setup, self._load_map(setup.map), record)
        if game in self._bookings:
            self._bookings[game].is_abandoned = True
        self._bookings[game] = booking
        self._games.pop(game, None)
        self._take_actions(game)
        self._busy.add(game)
        self._slots[game].begin(booking)

    def issue(self, sides: Int[np.ndarray, " B"], commands: np.ndarray) -> Int[np.ndarray, " B"]:
        """Commands go out when their game next runs, so here all succeed. See `command_results`."""
        for side, command in zip(sides.tolist(), commands, strict=True):
            self._actions[side] += to_messages(command)
        return np.full(len(sides), Result.SUCCESS)

    def sleep(self, sides: Int[np.ndarray, " B"], delays: Int[np.ndarray, " B"]) -> None:
        for side, delay in zip(sides.tolist(), delays.tolist(), strict=True):
            game = self._games[side // 2]
            game.wakes[side % 2] = game.loop + max(delay, 1)

    def run(self) -> tuple[Int[np.ndarray, " B"], Int[np.ndarray, " G"]]:
        may_wait = not self._resume_games()
        due: list[int] = []
        ended: list[int] = []
        while not self._reports.empty() or (may_wait and self._busy and not due and not ended):
            booking, game = self._reports.get()
            if booking.is_abandoned:
                continue
            self._busy.remove(booking.index)
            if isinstance(game, Exception):
                self._games.pop(booking.index, None)
                raise game
            self._receive(booking.index, game)
            due += [2 * booking.index + owner for owner in game.due]
            if game.score is not None:
                ended.append(booking.index)
        return np.array(sorted(due), np.int64), np.array(sorted(ended), np.int64)

    def scores(self, games: Int[np.ndarray, " G"]) -> Float[np.ndarray, " G"]:
        return np.array([self._games[game].score for game in games.tolist()], float)

    def track(self, game: int) -> Track:
        tracker = self._games[game].tracker
        assert tracker, "The game was not started with `record`."
        return tracker.track()

    def native_replay(self, game: int) -> bytes | None:
        return self._games[game].native_replay

    def pids(self) -> list[int]:
        """Of the engine processes that are running now."""
        return [process.pid for slot in self._slots for process in tuple(slot.processes)]

    def close(self) -> None:
        for slot in self._slots:
            slot.stop()
        for slot in self._slots:
            slot.join()
        self._busy.clear()
        self._games.clear()

    def _resume_games(self) -> bool:
        """Hand each game that waits for no side to its thread. Returns whether any still waits for one."""
        is_any_due = False
        for index, game in self._games.items():
            if index in self._busy or game.score is not None:
                continue
            if game.due:
                is_any_due = True
            else:
                self._busy.add(index)
                self._slots[index].advance(self._bookings[index], game, self._take_actions(index))
        return is_any_due

    def _take_actions(self, game: int) -> list[list[Message]]:
        sides = slice(2 * game, 2 * game + 2)
        taken, self._actions[sides] = self._actions[sides], [[], []]
        return taken

    def _receive(self, index: int, game: Game) -> None:
        is_first_or_last = index not in self._games or game.score is not None
        self._games[index] = game
        for owner in range(2) if is_first_or_last else game.due:
            self.observations[2 * index + owner] = game.observations[owner]
        self.unknown_ids.update(game.ids.unknown)
        self.command_results.update(game.command_results)
        game.ids.unknown.clear()
        game.command_results.clear()
