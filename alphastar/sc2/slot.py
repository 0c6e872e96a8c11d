"""A thread that plays game after game on its own engine processes, and replaces them when they fail."""

import contextlib
import logging
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from queue import SimpleQueue

from alphastar.errors import UsageError
from alphastar.game.engine import GameSetup
from alphastar.protocol import Message
from alphastar.sc2.game import Game
from alphastar.sc2.hosting import MapFile, together
from alphastar.sc2.install import Install
from alphastar.sc2.process import EngineFault, GameProcess, relaunching

_ATTEMPTS_TO_BEGIN = 6
_MOST_LOST_IN_A_ROW = 10
_MEMORY_SHARE_BETWEEN_GAMES = 0.75  # Relaunching early costs no game.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    deadline_s: float
    games_per_launch: int
    memory_bytes: int


@dataclass(eq=False)
class Booking:
    """One game asked of a slot. From when the slot reports it until it is sent back, it is the caller's."""

    index: int
    setup: GameSetup
    map_file: MapFile
    record: bool
    is_abandoned: bool = False


Report = tuple[Booking, Game | Exception]


class Slot:
    """Each `begin` or `advance` returns at once, and later puts one Report on the queue."""

    def __init__(self, install: Install, limits: Limits, reports: SimpleQueue[Report]) -> None:
        self._install, self._limits, self._reports = install, limits, reports
        self.processes: list[GameProcess] = []
        self._games_since_launch = self._lost_in_a_row = 0
        self._is_closed = self._was_alone = False
        self._tasks: SimpleQueue[tuple[Booking, Callable[[], Game]] | None] = SimpleQueue()
        # A daemon, so that a caller who never closes the engine can still exit.
        self._thread = threading.Thread(target=self._work, name="sc2-slot", daemon=True)
        self._thread.start()

    def begin(self, booking: Booking) -> None:
        self._tasks.put((booking, lambda: self._begin(booking)))

    def advance(self, booking: Booking, game: Game, actions: Sequence[Sequence[Message]]) -> None:
        self._tasks.put((booking, lambda: self._advance(game, actions)))

    def stop(self) -> None:
        """Cut short whatever the thread is waiting for."""
        self._is_closed = True
        self._tasks.put(None)
        for process in tuple(self.processes):
            process.kill()

    def join(self) -> None:
        self._thread.join()

    def _work(self) -> None:
        for booking, task in iter(self._tasks.get, None):
            if not (booking.is_abandoned or self._is_closed):
                try:
                    self._reports.put((booking, task()))
                except Exception as error:
                    self._discard_processes()
                    self._reports.put((booking, error))
        self._discard_processes()

    def _begin(self, booking: Booking) -> Game:
        """A fault before the first observation loses nothing, so the game is tried again."""
        count = 1 if booking.setup.computer else 2
        for attempt in range(_ATTEMPTS_TO_BEGIN):
            try:
                with relaunching if attempt else contextlib.nullcontext():
                    self._make_ready(count)
                self._games_since_launch += 1
                self._was_alone = count == 1
                return Game(self.processes[:count], booking.setup, booking.map_file, booking.record)
            except EngineFault as fault:
                self._recover(fault)
                cause = fault
        raise UsageError(
            f"The game at {self._install.root} failed to start {_ATTEMPTS_TO_BEGIN} times in a row "
            f"({cause}). Check the install with `alphastar doctor`."
        )

    def _make_ready(self, count: int) -> None:
        """At least `count` processes, fit to begin a game."""
        is_worn = self._games_since_launch >= self._limits.games_per_launch
        if is_worn or self._memory_share() > _MEMORY_SHARE_BETWEEN_GAMES:
            self._discard_processes()
        playing = [process for process in self.processes if process.controller.status.name != "launched"]
        # `leave_game` is meant for multiplayer. One single-player game is created straight over another.
        if playing and not (self._was_alone and count == 1):
            together(playing, lambda owner: playing[owner].controller.leave())
        while len(self.processes) < count:
            GameProcess(self._install, deadline_s=self._limits.deadline_s, on_spawn=self._adopt)

    def _adopt(self, process: GameProcess) -> None:
        self.processes.append(process)
        if self._is_closed:
            process.kill()

    def _advance(self, game: Game, actions: Sequence[Sequence[Message]]) -> Game:
        try:
            if self._memory_share() > 1:
                raise EngineFault(f"it took more than {self._limits.memory_bytes >> 20} MiB of memory")
            game.advance(actions)
            if game.score is not None:
                self._lost_in_a_row = 0
                if game.tracker:
                    game.native_replay = self.processes[0].controller.save_replay()
        except EngineFault as fault:
            self._recover(fault)
            if game.score is None:  # A result stands even if its replay could not be saved.
                self._lose(game, fault)
        return game

    def _lose(self, game: Game, fault: EngineFault) -> None:
        game.score = math.nan
        self._lost_in_a_row += 1
        if self._lost_in_a_row >= _MOST_LOST_IN_A_ROW:
            raise UsageError(
                f"The game at {self._install.root} failed in {self._lost_in_a_row} games in a row ({fault}). "
                "Check the install with `alphastar doctor`."
            )

    def _recover(self, fault: EngineFault) -> None:
        if self._is_closed:
            raise fault
        _log.warning("Relaunching StarCraft II after a fault: %s", fault)
        self._discard_processes()

    def _memory_share(self) -> float:
        return (
            max((process.memory_bytes() for process in self.processes), default=0) / self._limits.memory_bytes
        )

    def _discard_processes(self) -> None:
        while self.processes:
            self.processes.pop().close()
        self._games_since_launch = 0
