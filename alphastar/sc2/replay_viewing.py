"""Playing a `.SC2Replay` on an engine, from one player's side."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import PureWindowsPath

import numpy as np
from jaxtyping import Int

from alphastar.errors import UsageError
from alphastar.game.jit import Record
from alphastar.sc2.ids import Ids, Message
from alphastar.sc2.install import Install
from alphastar.sc2.observations import Observer
from alphastar.sc2.process import EngineFault, GameProcess, interface_options
from alphastar.sc2.protocol import messages

_STRIDE_LOOPS = 50


def _local_map(install: Install, replay_info: Message) -> bytes | None:
    """A game played on a local map names it by a path, which may be from any system."""
    if replay_info.local_map_path:
        with suppress(UsageError):  # The engine may find it elsewhere, and refuses if not.
            return install.find_map(PureWindowsPath(replay_info.local_map_path).name).read_bytes()
    return None


class Viewing:
    """Each method plays the replay from its start, and raises EngineFault.

    An action is reported only after its effects show. So one pass learns when the player acted, and a
    second stops just before each of those moments.
    """

    def __init__(self, process: GameProcess, install: Install, replay: bytes, player_id: int) -> None:
        self._controller = process.controller
        self._request = messages().RequestStartReplay(
            replay_data=replay,
            map_data=_local_map(install, self._controller.replay_info(replay)),
            observed_player_id=player_id,
            options=interface_options(),
            disable_fog=False,
        )

    def collect_actions(self) -> tuple[list[Message], int, Ids]:
        """The player's raw actions, the loop at which the replay ends, and the build's ids."""
        self._controller.start_replay(self._request)
        ids, actions, loop = Ids(self._controller.data_raw(ability_id=False)), [], -1
        while True:
            reply = self._controller.observe()
            # A copy, or each action would keep its whole observation alive.
            actions += [deepcopy(action) for action in reply.actions if action.HasField("action_raw")]
            if reply.player_result or self._controller.status_ended:
                return actions, reply.observation.game_loop, ids
            if reply.observation.game_loop <= loop:
                raise EngineFault(f"the replay stands still at loop {loop}")
            loop = reply.observation.game_loop
            self._controller.step(_STRIDE_LOOPS)

    def observe_at(self, loops: Int[np.ndarray, " T"], ids: Ids, observation: Record) -> Iterator[int]:
        """Fill an OBSERVATION at each of these loops in turn, and yield the loop's index."""
        self._controller.start_replay(self._request)
        observer = Observer(self._controller.game_info(), ids, observation)
        for index, gap in enumerate(np.diff(loops, prepend=0).tolist()):
            if gap:
                self._controller.step(gap)
            observer.read(self._controller.observe().observation)
            if observation["loop"] != loops[index]:
                raise EngineFault(f"the replay is at loop {observation['loop']}, not {loops[index]}")
            yield index
