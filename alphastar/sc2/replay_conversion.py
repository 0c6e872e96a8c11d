"""A whole `.SC2Replay` on its engine: for a track of both sides, or for a person at its window."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import zstandard
from jaxtyping import Int

from alphastar.game.jit import Record
from alphastar.game.observation import OBSERVATION
from alphastar.sc2.ids import Ids
from alphastar.sc2.install import Install
from alphastar.sc2.process import EngineFault, GameProcess
from alphastar.sc2.replay_commands import plan_steps
from alphastar.sc2.replay_viewing import Viewing
from alphastar.sc2.tracking import FRAME_LOOPS, Tracker
from replays.track import Track

_POLL_S = 0.5


@dataclass(frozen=True, eq=False)
class Conversion:
    """`commands` holds each side's loops, and the COMMAND that it gave at each."""

    track: Track
    map: Record
    commands: list[tuple[Int[np.ndarray, " T"], np.ndarray]]


def _looks(viewing: Viewing, loops: Int[np.ndarray, " T"], ids: Ids) -> Iterator[np.ndarray]:
    observation = np.zeros(1, OBSERVATION)
    return (observation for _ in viewing.observe_at(loops, ids, observation[0]))


def convert(install: Install, replay: bytes, process: GameProcess) -> Conversion:
    """The engine shows one side's view at a time. So the first side's is kept, packed, until the second's."""
    viewings = [Viewing(process, install, replay, player_id) for player_id in (1, 2)]
    commands = []
    for viewing in viewings:
        actions, end_loop, ids = viewing.collect_actions()
        commands.append(plan_steps(actions, end_loop, ids))
    loops, tracker = np.append(np.arange(0, end_loop, FRAME_LOOPS), end_loop), Tracker()
    kept = [zstandard.compress(look.tobytes(), 1) for look in _looks(viewings[0], loops, ids)]
    for loop, first, second in zip(loops.tolist(), kept, _looks(viewings[1], loops, ids), strict=False):
        observations = np.frombuffer(zstandard.decompress(first) + second.tobytes(), OBSERVATION)
        tracker.take_frame(loop, observations)
    return Conversion(tracker.track(), observations["map"][0], commands)


class Screening(Viewing):
    def play_in_real_time(self) -> None:
        """Until the replay ends, or its window is closed."""
        self._request.realtime = self._request.disable_fog = True
        self._controller.start_replay(self._request)
        with suppress(EngineFault):
            while not self.is_over:
                time.sleep(_POLL_S)
                self._observe_after(0)
