"""A client's place in a match: what it may do, and what moves the game on."""

import asyncio
import time
from dataclasses import dataclass

import numpy as np

from alphastar.game.action import COMMAND, Result
from alphastar.game.rules import LOOPS_PER_SECOND
from alphastar.protocol import Message
from alphastar.server.actions import to_commands
from alphastar.server.match import Match
from alphastar.server.peer import Peer, Turn
from alphastar.server.view import View

_MOST_LAG_S = 1.0  # A real-time game that falls further behind than this does not make the time up.


@dataclass(frozen=True)
class Ending:
    """Where a replay stops, which a surrender or an early save puts before the engine's own end."""

    loop: int
    score: float


class Play:
    def __init__(
        self,
        match: Match,
        side: int,
        options: Message,
        peer: Peer | None = None,
        ending: Ending | None = None,
    ) -> None:
        self.match, self.side, self.peer, self.ending = match, side, peer, ending
        self.view = View(match, side, options)
        # With two agents, a command takes a loop to reach the other process.
        self._latency = 1 if peer else 0
        self._horizon = self._peer_horizon = 0
        self._unsent_commands = bytearray()
        self._unsent_chat: list[str] = []
        self._moved = asyncio.Condition()
        self._clock = asyncio.create_task(self._keep_time()) if match.lobby.realtime else None

    @property
    def is_over(self) -> bool:
        return self.match.score is not None

    def act(self, actions: Message) -> list[int]:
        """Each `Action`'s immediate result. Those that succeed are scheduled."""
        results, batches = [], []
        for action in actions:
            if action.HasField("action_chat"):
                self._say(action.action_chat.message)
            result, batch = to_commands(action, self.view.observation["player"])
            results.append(int(result))
            batches.append(batch)
        commands = np.concatenate([np.zeros(0, COMMAND), *batches], dtype=COMMAND)
        if len(commands):
            tried = self.match.try_out(self.side, commands)
            owners = np.repeat(np.arange(len(batches)), [len(batch) for batch in batches])
            for owner in np.unique(owners).tolist():
                results[owner] = int(tried[owners == owner].min())  # Success, if any part had it.
            self._commit(commands[tried == Result.SUCCESS])
        return results

    async def step(self, count: int) -> None:
        """With two agents, this waits until the other has stepped as far."""
        start, self._horizon = self._horizon, self._horizon + count
        if self.peer:
            await self._send_turn(self.peer, start)
        while not self.is_over and self.match.loop < self._horizon:
            if self.peer:
                await self._follow(self.peer)
            elif self.ending:
                self._replay(self.ending)
            else:
                self.match.advance(self._horizon)

    async def wait_for(self, loop: int) -> None:
        """In real time, until the game has reached this loop or is over."""
        if self._clock:
            async with self._moved:
                await self._moved.wait_for(lambda: self.is_over or self.match.loop >= loop)

    async def leave(self) -> None:
        if self._clock:
            self._clock.cancel()
        if self.peer:
            await self.peer.close()

    def _say(self, text: str) -> None:
        self.view.hear(self.side, text)
        if self.peer:
            self._unsent_chat.append(text)

    def _commit(self, commands: np.ndarray) -> None:
        self.match.schedule(self._horizon + self._latency, self.side, commands)
        if self.peer:
            self._unsent_commands += commands.tobytes()

    async def _send_turn(self, peer: Peer, start: int) -> None:
        commands, chat = bytes(self._unsent_commands), tuple(self._unsent_chat)
        self._unsent_commands.clear()
        self._unsent_chat.clear()
        await peer.send(Turn(loop=start + self._latency, until=self._horizon, commands=commands, chat=chat))

    async def _follow(self, peer: Peer) -> None:
        if self.match.loop == self._peer_horizon:
            if (turn := await peer.receive()) is None:
                self.match.score = float(self.side == 0)  # To leave is to surrender.
                return
            self._peer_horizon = turn.until
            self.match.schedule(turn.loop, 1 - self.side, np.frombuffer(bytearray(turn.commands), COMMAND))
            for text in turn.chat:
                self.view.hear(1 - self.side, text)
        self.match.advance(min(self._horizon, self._peer_horizon))

    def _replay(self, ending: Ending) -> None:
        self.match.advance(min(self._horizon, ending.loop))
        if self.match.loop >= ending.loop:
            self.match.score = ending.score

    async def _keep_time(self) -> None:
        due_s = time.monotonic()
        while not self.is_over:
            due_s = max(due_s + 1 / LOOPS_PER_SECOND, time.monotonic() - _MOST_LAG_S)
            await asyncio.sleep(due_s - time.monotonic())
            await self.step(1)
            async with self._moved:
                self._moved.notify_all()
