"""One game on the real engine, from its first observation to its result."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alphastar.game.engine import GameSetup
from alphastar.game.observation import OBSERVATION
from alphastar.protocol import Message
from alphastar.sc2.hosting import MapFile, host, together
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer
from alphastar.sc2.process import EngineFault, GameProcess
from alphastar.sc2.tracking import FRAME_LOOPS, Tracker

MOST_LOOPS = 524_000
"""The engine itself stops at 2**19 loops, with no result."""


class Game:
    """Its methods block, and raise EngineFault. An owner is 0 or 1: a side within this game."""

    def __init__(
        self, processes: Sequence[GameProcess], setup: GameSetup, map_file: MapFile, record: bool
    ) -> None:
        self._processes = processes
        self._time_limit = min(setup.time_limit_loops, MOST_LOOPS)
        self._participants = host(processes, setup, map_file)
        self.owners = range(len(processes))
        self.ids = Ids(processes[0].controller.data_raw())
        self.observations = np.zeros(2, OBSERVATION)
        self._observers = [
            Observer(participant.game_info, self.ids, self.observations[owner])
            for owner, participant in enumerate(self._participants)
        ]
        self.tracker = Tracker() if record else None
        self.command_results: Counter[int] = Counter()
        self.native_replay: bytes | None = None
        self.score: float | None = None
        self.loop = 0
        self.wakes = [0 for _ in self.owners]
        self._look(0)

    @property
    def due(self) -> list[int]:
        return [owner for owner in self.owners if self.score is None and self.wakes[owner] <= self.loop]

    def advance(self, actions: Sequence[Sequence[Message]]) -> None:
        """Send each owner's actions, then play on until an owner wakes or the game ends."""
        for participant, own in zip(self._participants, actions, strict=False):
            if own:
                self.command_results.update(participant.act(own))
        while self.score is None and not self.due:
            until = min(*self.wakes, self._time_limit)
            if self.tracker:
                until = min(until, (self.loop // FRAME_LOOPS + 1) * FRAME_LOOPS)
            if not self._is_over():
                self._step(until - self.loop)
            self._look(until)

    def _is_over(self) -> bool:
        return any(participant.is_over for participant in self._participants)

    def _step(self, loops: int) -> None:
        together(self._processes, lambda owner: self._participants[owner].step(loops))

    def _look(self, loop: int) -> None:
        """Observe whoever needs it, now that the engine was asked to reach `loop`."""
        is_frame = self.tracker is not None and loop % FRAME_LOOPS == 0
        seen = [owner for owner in self.owners if is_frame or self.wakes[owner] <= loop]
        self._observe(seen)
        is_last = self._is_over() or loop >= self._time_limit
        if is_last:
            self._observe([owner for owner in self.owners if owner not in seen])
        # A game may end short of `loop`, and its last observation may be an old one over again.
        latest = int(self.observations["loop"].max())
        self.loop = max(self.loop, latest) if self._is_over() else max(loop, latest)
        if self.tracker and (is_frame or is_last):
            self.tracker.take_frame(self.loop, self.observations[: len(self.owners)])
        if is_last:
            self.observations["loop"][: len(self.owners)] = self.loop
            self.score = self._judge()

    def _observe(self, owners: Sequence[int]) -> None:
        for owner in owners:
            self._observers[owner].read(self._participants[owner].observe())

    def _judge(self) -> float:
        for owner, participant in enumerate(self._participants):
            if participant.score is not None:
                return 1 - participant.score if owner else participant.score
        if self._is_over():
            raise EngineFault("the game ended with no result")
        return 0.5
