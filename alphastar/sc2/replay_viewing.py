"""Playing a `.SC2Replay` on an engine, from one player's side."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import PureWindowsPath

import numpy as np
from jaxtyping import Int

from alphastar.errors import UsageError
from alphastar.game.jit import Record
from alphastar.game.observation import Alliance, Display
from alphastar.protocol import Message, messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.install import Install
from alphastar.sc2.observations import Observer
from alphastar.sc2.participant import unless_over
from alphastar.sc2.process import EngineFault, GameProcess, Refusal, interface_options

_STRIDE_LOOPS = 50


def _local_map(install: Install, replay_info: Message) -> bytes | None:
    """A game played on a local map names it by a path, which may be from any system."""
    if replay_info.local_map_path:
        with suppress(UsageError):  # The engine may find it elsewhere, and refuses if not.
            return install.find_map(PureWindowsPath(replay_info.local_map_path).name).read_bytes()
    return None


def _raw_actions(reply: Message) -> list[Message]:
    actions = [action for action in reply.actions if action.HasField("action_raw")]
    if not all(action.HasField("game_loop") for action in actions):
        raise Refusal("this build is too old to say at which loop an action was given")
    return list(map(deepcopy, actions))  # Or each would keep its whole observation alive.


class Viewing:
    """Both passes play the replay from its start, and raise EngineFault.

    An action is reported only after its effects show. So one pass learns when the player acted, and a
    second stops just before each of those moments.
    """

    def __init__(self, process: GameProcess, install: Install, replay: bytes, player_id: int) -> None:
        self._controller = process.controller
        self._places: dict[int, tuple[int, float, float]] = {}
        self.is_over = False
        """Whether the latest observation is the pass's last."""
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
        ids, reply = Ids(self._controller.data_raw()), self._observe_after(0)
        if any(unit.alliance == Alliance.ENEMY for unit in reply.observation.raw_data.units):
            raise Refusal("it plays with no fog of war")
        actions = _raw_actions(reply)
        while not self.is_over:
            self._note_places(reply.observation.raw_data.units)
            loop, reply = reply.observation.game_loop, self._observe_after(_STRIDE_LOOPS)
            actions += _raw_actions(reply)
            if reply.observation.game_loop <= loop and not self.is_over:
                raise EngineFault(f"the replay stands still at loop {loop}")
        return actions, reply.observation.game_loop, ids

    def observe_at(self, loops: Int[np.ndarray, " T"], ids: Ids, observation: Record) -> Iterator[int]:
        """Fill an OBSERVATION at each of these loops in turn, and yield the loop's index.

        The first pass may have stridden past the result, so this one may be over before its last loop.
        """
        self._controller.start_replay(self._request)
        observer = Observer(self._controller.game_info(), ids, observation)
        for index, gap in enumerate(np.diff(loops, prepend=0).tolist()):
            observer.read(self._observe_after(gap).observation)
            is_in_last_stride = loops[-1] - loops[index] < _STRIDE_LOOPS
            if not (is_in_last_stride if self.is_over else observation["loop"] == loops[index]):
                raise EngineFault(f"the replay is at loop {observation['loop']}, not {loops[index]}")
            yield index
            if self.is_over:
                return

    def current_tag(self, tag: int, observation: Record) -> int:
        """A snapshot's tag is not the live unit's, and an action may name either. Their place is the same."""
        units = observation["units"][: observation["unit_count"]]
        if tag not in self._places or tag in units["tag"]:
            return tag
        alliance, x, y = self._places[tag]
        twins = units["tag"][(units["alliance"] == alliance) & (units["x"] == x) & (units["y"] == y)]
        return int(twins[0]) if len(twins) else tag

    def _note_places(self, units: Message) -> None:
        for unit in units:
            if unit.alliance == Alliance.NEUTRAL or unit.display_type == Display.SNAPSHOT:
                self._places[unit.tag] = unit.alliance, unit.pos.x, unit.pos.y

    def _observe_after(self, loops: int) -> Message:
        has_ended = loops > 0 and unless_over(self._controller.step, loops) is None
        reply = self._controller.observe()
        self.is_over = has_ended or self._controller.status_ended or bool(reply.player_result)
        return reply
