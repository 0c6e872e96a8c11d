"""Playing one side of a game that somebody else created, stepped or in real time."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from alphastar.live.connection import Connection
from alphastar.live.contract import Invitation
from alphastar.live.pilot import Pilot
from alphastar.protocol import Message
from alphastar.sc2.ids import Ids
from alphastar.sc2.participant import Participant
from alphastar.sc2.process import Refusal, interface_options
from replays.summary import result_of

Value = TypeVar("Value")

NAME = "alphastar"
PATIENCE_S = 1.0
"""A thought that takes longer lets the game go on by a loop. Ladders forfeit a bot that is silent for 30 s,
and give up on an opponent whose step has waited 60 s."""

_SHELL_LOOP = 2**32 - 1  # Of the empty observation that may end a game.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GameReport:
    result: str
    """The pilot's: Win, Tie, Loss, or Undecided if time ran out."""
    game_loops: int
    decisions: int
    failed_decisions: int


class Client:
    """The pilot thinks in a thread of its own, so that the connection is never silent for long.

    It starts to rehearse at once, since a first compile takes about a minute.
    """

    def __init__(self, pilot: Pilot) -> None:
        self._pilot, self._thread = pilot, ThreadPoolExecutor(1)
        self._rehearsal = self._thread.submit(pilot.rehearse)

    def await_rehearsal(self, timeout_s: float | None = None) -> None:
        wait([self._rehearsal], timeout_s)

    def play(
        self, connection: Connection, invitation: Invitation, time_limit_loops: int | None = None
    ) -> GameReport:
        """Join, and play until the game or the time is over. Raises EngineFault."""
        request = invitation.join_request(self._pilot.race, NAME, interface_options())
        self._side, self._loop = Participant(connection, request), 0
        tables = dict.fromkeys(("ability_id", "unit_type_id", "upgrade_id", "buff_id", "effect_id"), True)
        ids = Ids(connection.ask(data=tables))
        self._observe()
        self._think(self._pilot.begin, self._side.game_info, ids)
        decisions = 0
        while not self._side.is_over and (time_limit_loops is None or self._loop < time_limit_loops):
            self._act(self._think(self._pilot.decide, self._observation))
            self._advance(self._pilot.rest(self._loop))
            decisions += 1
        return GameReport(result_of(self._side.score), self._loop, decisions, self._pilot.failures)

    def _think(self, thought: Callable[..., Value], *arguments: object) -> Value:
        future: Future[Value] = self._thread.submit(thought, *arguments)
        while not self._side.is_over and not wait([future], PATIENCE_S).done:
            self._advance(1)
        return future.result()

    def _act(self, actions: list[Message]) -> None:
        if actions and not self._side.is_over:
            try:
                self._side.act(actions)
            except Refusal as refusal:
                _log.warning("The engine refused the action at loop %d: %s", self._loop, refusal)

    def _advance(self, loops: int) -> None:
        if not self._side.is_over:
            self._side.step(loops)
        self._observe()

    def _observe(self) -> None:
        self._observation = self._side.observe()
        if self._observation.game_loop != _SHELL_LOOP:
            self._loop = self._observation.game_loop
