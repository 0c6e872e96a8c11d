"""The websocket that clients connect to."""

import asyncio
import re
from contextlib import suppress
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from alphastar.addresses import LOOPBACK
from alphastar.server.peer import SOCKET_OPTIONS
from alphastar.server.session import Session

_PATH = "/sc2api"
# pysc2 names the server as its origin, and python-sc2 names none. This keeps web pages out.
_ORIGINS = (None, re.compile(r"https?://(127\.0\.0\.1|localhost)(:\d+)?"))


def _check_path(connection: ServerConnection, request: Request) -> Response | None:
    return None if request.path == _PATH else connection.respond(HTTPStatus.NOT_FOUND, f"Use {_PATH}.\n")


async def listen(session: Session, port: int) -> None:
    """Serve until a client quits.

    The session outlasts a connection: on a ladder, one client creates the game and another joins it.
    """
    one_at_a_time, has_quit = asyncio.Lock(), asyncio.Event()

    async def converse(connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            while not session.has_quit:
                # pysc2 puts its bytes in text frames, which must not be decoded.
                request = await connection.recv(decode=False)
                async with one_at_a_time:
                    response = await session.answer(request)
                await connection.send(response)
        if session.has_quit:
            has_quit.set()

    async with serve(
        converse, LOOPBACK, port, origins=_ORIGINS, process_request=_check_path, **SOCKET_OPTIONS
    ):
        await has_quit.wait()
