"""The protocol's state machine: which request may come when, and who answers it."""

from pathlib import Path

from google.protobuf.message import DecodeError

from alphastar.addresses import LAST_PORT
from alphastar.protocol import Message, messages
from alphastar.server import replaying
from alphastar.server.data import write_data
from alphastar.server.game_info import granted_options, write_game_info
from alphastar.server.lobby import Lobby, create_lobby, joining_player
from alphastar.server.map_files import MapShelf
from alphastar.server.match import Match
from alphastar.server.peer import GUEST_SIDE, HOST_SIDE, meet
from alphastar.server.play import Play
from alphastar.server.queries import Oracle
from alphastar.server.refusals import Failure, Refusal
from alphastar.server.version import write_version

api = messages()

_RUNNING = ("in_game", "in_replay")
_BEGUN = (*_RUNNING, "ended")
_ANY = ("launched", "init_game", *_BEGUN)
_STATUSES_OF_REQUEST = {
    **dict.fromkeys(("ping", "quit", "replay_info", "available_maps", "save_map"), _ANY),
    **dict.fromkeys(("create_game", "start_replay"), ("launched", *_BEGUN)),
    **dict.fromkeys(("game_info", "data", "observation", "query", "save_replay", "leave_game"), _BEGUN),
    "join_game": ("launched", "init_game"),
    "restart_game": ("in_game", "ended"),
    "step": _RUNNING,
    "action": ("in_game",),
    "debug": _RUNNING,
    "obs_action": ("in_replay",),
}


class Session:
    """Each request is answered by the method of its name. One that fails changes nothing."""

    def __init__(self, root: Path) -> None:
        self._maps, self._replay_folder = MapShelf(root), root / "Replays"
        self._status = "launched"
        self._lobby: Lobby | None = None
        self._current: Play | None = None

    @property
    def has_quit(self) -> bool:
        return self._status == "quit"

    async def answer(self, serialized: bytes) -> bytes:
        """The `Response` to a `Request`."""
        response = api.Response()
        try:
            await self._dispatch(api.Request.FromString(serialized), response)
        except DecodeError:
            response.error.append("The message is not a Request.")
        except Refusal as refusal:
            response.ClearField("response")
            response.error.append(str(refusal))
        response.status = api.Status.Value(self._status)
        return response.SerializeToString()

    async def _dispatch(self, request: Message, response: Message) -> None:
        if request.HasField("id"):
            response.id = request.id
        kind = request.WhichOneof("request")
        self._check_status(kind)
        reply = getattr(response, kind)
        reply.SetInParent()
        try:
            await getattr(self, f"_{kind}")(getattr(request, kind), reply)
        except Failure as failure:
            reply.error = reply.Error.Value(failure.code)
            if hasattr(reply, "error_details"):
                reply.error_details = str(failure)

    def _check_status(self, kind: str | None) -> None:
        if kind not in _STATUSES_OF_REQUEST:
            raise Refusal(f"This engine does not support {kind}." if kind else "The request is empty.")
        if self._status in _STATUSES_OF_REQUEST[kind]:
            return
        # Clients look for these two sentences.
        if self._status == "ended" and kind in ("step", "action", "debug"):
            raise Refusal("Game has already ended")
        if self._current is None and kind in ("step", "action", "observation"):
            raise Refusal("Not in a game")
        raise Refusal(f"Cannot {kind} while the status is {self._status}.")

    @property
    def _play(self) -> Play:
        assert self._current is not None, "the status has been checked"
        return self._current

    async def _enter(self, status: str, play: Play | None = None, lobby: Lobby | None = None) -> None:
        if self._current is not None:
            await self._current.leave()
        self._status, self._current, self._lobby = status, play, lobby

    async def _play_computer(self, lobby: Lobby, options: Message) -> None:
        lobby.check_map()
        match = Match(lobby)
        match.seat_computers()
        await self._enter("in_game", Play(match, lobby.agent_sides[0], options))

    def _refuse_in_multiplayer(self) -> None:
        if self._current is not None and self._current.peer is not None:
            raise Refusal("Leave the multiplayer game first.")

    def _notice_end(self) -> None:
        """Only in a step or an observation: python-sc2 crashes on an end that it learns of elsewhere."""
        if self._play.is_over:
            self._status = "ended"

    async def _create_game(self, request: Message, reply: Message) -> None:
        self._refuse_in_multiplayer()
        await self._enter("init_game", lobby=create_lobby(request, self._maps))

    async def _join_game(self, request: Message, reply: Message) -> None:
        player, options, lobby = joining_player(request), granted_options(request), self._lobby
        if lobby is not None and len(lobby.agent_sides) == 1:
            await self._play_computer(lobby.seating(lobby.agent_sides[0], player), options)
        elif not 0 < request.server_ports.game_port <= LAST_PORT:
            raise Failure(
                "MissingPorts", "Give the ports of a two-agent game, or create a one-agent game first."
            )
        else:
            peer, shared = await meet(request.server_ports.game_port, player, lobby)
            await self._enter(
                "in_game", Play(Match(shared), HOST_SIDE if lobby else GUEST_SIDE, options, peer)
            )
        reply.player_id = self._play.side + 1

    async def _restart_game(self, request: Message, reply: Message) -> None:
        if self._play.peer or self._play.ending:
            raise Refusal("Only a single-player game can be restarted.")
        await self._play_computer(self._play.match.lobby, self._play.view.options)

    async def _start_replay(self, request: Message, reply: Message) -> None:
        self._refuse_in_multiplayer()
        replay, lobby = replaying.load_replay(request, self._replay_folder)
        await self._enter(
            "in_replay", replaying.start_replay(request, replay, lobby, granted_options(request))
        )

    async def _leave_game(self, request: Message, reply: Message) -> None:
        await self._enter("launched")

    async def _quit(self, request: Message, reply: Message) -> None:
        await self._enter("quit")

    async def _game_info(self, request: Message, reply: Message) -> None:
        play = self._play
        write_game_info(reply, play.match.lobby, play.side, play.view.options, play.view.observation)

    async def _observation(self, request: Message, reply: Message) -> None:
        await self._play.wait_for(request.game_loop)
        self._play.view.write(reply)
        self._notice_end()

    async def _action(self, request: Message, reply: Message) -> None:
        reply.result.extend(self._play.act(request.actions))

    async def _step(self, request: Message, reply: Message) -> None:
        if self._play.match.lobby.realtime:
            raise Refusal("A real-time game cannot be stepped. Ask for an observation at a game_loop.")
        await self._play.step(max(request.count, 1))
        reply.simulation_loop = self._play.match.loop
        self._notice_end()

    async def _data(self, request: Message, reply: Message) -> None:
        write_data(request, reply)

    async def _query(self, request: Message, reply: Message) -> None:
        play = self._play
        Oracle(request, play.view.observation, play.match.game).write(reply)

    async def _save_replay(self, request: Message, reply: Message) -> None:
        reply.data = replaying.save_replay(self._play.match)

    async def _replay_info(self, request: Message, reply: Message) -> None:
        replaying.write_replay_info(reply, *replaying.load_replay(request, self._replay_folder))

    async def _available_maps(self, request: Message, reply: Message) -> None:
        reply.local_map_paths.extend(self._maps.paths())

    async def _save_map(self, request: Message, reply: Message) -> None:
        self._maps.save(request.map_path, request.map_data)

    async def _ping(self, request: Message, reply: Message) -> None:
        write_version(reply)

    async def _debug(self, request: Message, reply: Message) -> None:
        """Accepted, to no effect."""

    _obs_action = _debug
