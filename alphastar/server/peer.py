"""The link between the two processes of a two-agent game.

As in the real game, each process runs the whole game, and they trade only commands. So either can finish
and save its replay after the other has gone.
"""

import asyncio
from contextlib import suppress
from typing import Any

import pydantic
from websockets.asyncio.client import connect
from websockets.asyncio.connection import Connection
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed, InvalidHandshake, WebSocketException

from alphastar.addresses import LOOPBACK
from alphastar.server.lobby import Lobby, Player
from alphastar.server.refusals import Failure
from alphastar.settings import Settings
from alphastar.sim.roster import RULES_HASH

SOCKET_OPTIONS: dict[str, Any] = {
    "max_size": 64 * 2**20,
    "compression": None,
    "ping_interval": None,  # pysc2 reads only while it awaits a reply, and would miss a keepalive.
    "close_timeout": 0.5,
}
HOST_SIDE, GUEST_SIDE = 0, 1

_JOIN_TIMEOUT_S = 120
_RETRY_S = 0.05


class Turn(Settings):
    """A side's commands for one loop, and its word that it gives no more before it has seen `until`."""

    model_config = pydantic.ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    loop: int
    until: int
    commands: bytes
    chat: tuple[str, ...]


class _Greeting(Settings):
    rules_hash: str
    player: Player
    lobby: Lobby | None = None


class Peer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def send(self, turn: Turn) -> None:
        with suppress(ConnectionClosed):
            await self._connection.send(turn.model_dump_json())

    async def receive(self) -> Turn | None:
        """None once the other side has left and all its turns have been read."""
        try:
            return Turn.model_validate_json(await self._connection.recv())
        except ConnectionClosed:
            return None

    async def close(self) -> None:
        await self._connection.close()


async def _accept(port: int) -> Connection:
    arrivals: asyncio.Queue[Connection] = asyncio.Queue()

    async def hold_open(connection: Connection) -> None:
        arrivals.put_nowait(connection)
        await connection.wait_closed()

    server = await serve(hold_open, LOOPBACK, port, origins=[None], **SOCKET_OPTIONS)
    try:
        return await arrivals.get()
    finally:
        server.close(close_connections=False)


async def _dial(port: int) -> Connection:
    while True:
        try:
            return await connect(f"ws://{LOOPBACK}:{port}", proxy=None, **SOCKET_OPTIONS)
        except (OSError, InvalidHandshake):  # The host has not joined yet.
            await asyncio.sleep(_RETRY_S)


async def _greet(connection: Connection, player: Player, lobby: Lobby | None) -> Lobby:
    await connection.send(_Greeting(rules_hash=RULES_HASH, player=player, lobby=lobby).model_dump_json())
    other = _Greeting.model_validate_json(await connection.recv())
    shared = lobby or other.lobby
    if other.rules_hash != RULES_HASH or shared is None:
        await connection.close()
        raise Failure("ChecksumError", f"The other process has rules {other.rules_hash}, not {RULES_HASH}.")
    try:
        shared.check_map()
    except Failure:
        await connection.close()
        raise
    host, guest = (player, other.player) if lobby else (other.player, player)
    return shared.seating(HOST_SIDE, host).seating(GUEST_SIDE, guest)


async def meet(port: int, player: Player, lobby: Lobby | None) -> tuple[Peer, Lobby]:
    """Wait for the other process, and return the lobby with both players. Only the host brings a lobby."""
    try:
        async with asyncio.timeout(_JOIN_TIMEOUT_S):
            connection = await (_accept(port) if lobby else _dial(port))
            return Peer(connection), await _greet(connection, player, lobby)
    except TimeoutError as error:
        raise Failure("NetworkError", f"Nobody joined on port {port} in {_JOIN_TIMEOUT_S} s.") from error
    except (OSError, WebSocketException, pydantic.ValidationError) as error:
        raise Failure("NetworkError", f"The link on port {port} failed: {error}") from error
