"""One agent's end of a game in progress, and the several ways in which the engine says that it is over."""

from collections.abc import Callable, Sequence
from typing import Any

from alphastar.protocol import RESULT_SCORES, Message, messages
from alphastar.sc2.process import EngineFault

_ASKS_FOR_RESULTS = 3


def join_request(race: str, name: str, options: Message, ports: Sequence[int]) -> Message:
    """`ports` are the server's game and base ports, then the client's; or none, against Blizzard's AI."""
    request = messages().RequestJoinGame(race=race, player_name=name, options=options)
    if ports:
        request.shared_port = 0
        request.server_ports.game_port, request.server_ports.base_port = ports[:2]
        request.client_ports.add(game_port=ports[2], base_port=ports[3])
    return request


def unless_over(call: Callable[[Message], Message | None], request: Message) -> Message | None:
    """None if the request fails because the game has ended, though the last status said otherwise."""
    try:
        return call(request)  # None where pysc2 knows the error's wording.
    except EngineFault as fault:
        if "game has already ended" not in str(fault).lower():
            raise
        return None


class Participant:
    def __init__(self, controller: Any, join: Message) -> None:
        """Joins the game, which waits for any other agent to join too. `controller` is like pysc2's."""
        self._controller = controller
        self._player_id = self._controller.join_game(join).player_id
        self.game_info = self._controller.game_info()
        self.is_over = False
        self.score: float | None = None

    def act(self, actions: Sequence[Message]) -> Sequence[int]:
        """The engine's Result for each, unless the game is over."""
        reply = self._unless_over(self._controller.actions, messages().RequestAction(actions=actions))
        return reply.result if reply is not None else ()

    def step(self, loops: int) -> None:
        self._unless_over(self._controller.step, loops)

    def observe(self) -> Message:
        """For the empty shell that may end a game, pysc2 gives the observation before it again."""
        # The status may turn to `ended` an observation before there are results.
        for _ in range(_ASKS_FOR_RESULTS):
            reply = self._controller.observe()
            self.is_over |= self._controller.status_ended or bool(reply.player_result)
            if reply.player_result or not self.is_over:
                break
        self.score = self._own_score(reply.player_result)
        return reply.observation

    def _unless_over(self, call: Callable[[Message], Message | None], request: Message) -> Message | None:
        reply = unless_over(call, request)
        self.is_over |= reply is None or self._controller.status_ended
        return reply

    def _own_score(self, results: Sequence[Message]) -> float | None:
        for entry in results:
            if entry.player_id == self._player_id:
                return RESULT_SCORES.get(messages().Result.Name(entry.result))
        return None
