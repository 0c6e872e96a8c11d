"""A client of the SC2 API that a ladder accepts: binary frames only, where pysc2 sends text frames."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from google.protobuf.message import DecodeError
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from alphastar.protocol import Message, messages
from alphastar.sc2.process import EngineFault, Refusal

REPLY_DEADLINE_S = 600.0
"""Long, since a reply may wait for the opponent to join, or for a person to end a pause."""

_CONNECT_DEADLINE_S = 60.0
_RETRY_S = 0.25


class Connection:
    """Has the methods of pysc2's controller that a Participant calls. They raise EngineFault.

    A real-time game cannot be stepped, so there `step` makes the next observation wait for its loop.
    """

    def __init__(self, socket: ClientConnection, realtime: bool) -> None:
        self._socket, self._realtime = socket, realtime
        self._seen_loop = self._wanted_loop = 0
        self.status_ended = False

    def ask(self, **request: Any) -> Message:
        """Send a `Request` with this one field, and return the same field of its `Response`."""
        (kind,) = request
        try:
            self._socket.send(messages().Request(**request).SerializeToString())
            response = messages().Response.FromString(self._socket.recv(REPLY_DEADLINE_S, decode=False))
        except (OSError, WebSocketException, DecodeError) as error:
            raise EngineFault(f"{kind}: {str(error) or type(error).__name__}") from error
        self.status_ended = response.status == messages().ended
        if not response.HasField(kind):  # Beside a reply, `error` holds mere warnings.
            raise Refusal(f"{kind}: {'; '.join(response.error)}")
        reply = getattr(response, kind)
        if "error" in reply.DESCRIPTOR.fields_by_name and reply.HasField("error"):
            raise Refusal(f"{kind}: {reply.Error.Name(reply.error)} {getattr(reply, 'error_details', '')}")
        return reply

    def join_game(self, request: Message) -> Message:
        return self.ask(join_game=request)

    def game_info(self) -> Message:
        return self.ask(game_info={})

    def actions(self, request: Message) -> Message:
        return self.ask(action=request)

    def step(self, loops: int) -> Message:
        if not self._realtime:
            return self.ask(step={"count": loops})
        self._wanted_loop = self._seen_loop + loops
        return messages().ResponseStep()

    def observe(self) -> Message:
        reply = self.ask(observation={"game_loop": self._wanted_loop} if self._wanted_loop else {})
        self._seen_loop, self._wanted_loop = reply.observation.game_loop, 0
        return reply


@contextmanager
def connected(host: str, port: int, realtime: bool) -> Iterator[Connection]:
    """Tries for a while: the engine may still be starting, or letting go of its last client."""
    url = f"ws://{f'[{host}]' if ':' in host else host}:{port}/sc2api"
    deadline = time.monotonic() + _CONNECT_DEADLINE_S
    with ExitStack() as cleanup:
        while True:
            try:
                # AI Arena's proxy takes a websocket ping for a breach of the protocol.
                socket = cleanup.enter_context(
                    connect(
                        url, max_size=None, ping_interval=None, compression=None, proxy=None, close_timeout=1
                    )
                )
                break
            except (OSError, WebSocketException) as error:
                if time.monotonic() > deadline:
                    raise EngineFault(f"no game answers at {url}: {error}") from error
                time.sleep(_RETRY_S)
        yield Connection(socket, realtime)
