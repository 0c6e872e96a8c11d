"""A real-time game between a pilot and a person, or a program that is launched apart."""

import logging
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from alphastar.errors import UsageError
from alphastar.live.client import Client, GameReport
from alphastar.live.connection import Connection, connected
from alphastar.live.contract import Invitation
from alphastar.live.lobby import open_lobby
from alphastar.protocol import messages
from alphastar.sc2.hosting import together
from alphastar.sc2.install import Install
from alphastar.sc2.participant import Participant
from alphastar.sc2.process import EngineFault
from replays.files import write_atomically

_WATCH_LOOPS = 22
_FAREWELL_S = 5.0  # For a program to ask for its result, before its engine is killed.

_log = logging.getLogger(__name__)


def check_window(install: Install) -> None:
    """Raises UsageError if a person would have nothing to play in."""
    if install.is_served or sys.platform == "linux":
        raise UsageError(
            f"The game at {install.root} has no window. A person needs the retail client, on Windows or "
            "macOS. To play against a bot here, add --host."
        )


@dataclass(frozen=True)
class Exhibition:
    install: Install
    map: str
    time_limit_loops: int | None = None
    replay_path: Path | None = None

    def against_person(self, client: Client, race: str) -> GameReport:
        with open_lobby(self.install, self.map, realtime=True, for_person=True) as lobby:
            own, other = lobby.invitations
            report, _ = together(
                lobby.processes, lambda owner: _seat_person(other, race) if owner else self._play(client, own)
            )
        assert report is not None
        return report

    def against_program(self, client: Client, invite: Callable[[Invitation], None]) -> GameReport:
        """`invite` is told where the opponent is to join, once the game awaits it."""
        with open_lobby(self.install, self.map, realtime=True) as lobby:
            own, other = lobby.invitations
            invite(other)
            report = self._play(client, own)
            time.sleep(_FAREWELL_S)
        return report

    def _play(self, client: Client, invitation: Invitation) -> GameReport:
        client.await_rehearsal()  # Once both have joined, the clock waits for nobody.
        with connected(invitation.host, invitation.game_port, realtime=True) as connection:
            report = client.play(connection, invitation, self.time_limit_loops)
            if self.replay_path:
                _save_replay(connection, self.replay_path)
            with suppress(EngineFault):
                connection.ask(leave_game={})
        return report


def _save_replay(connection: Connection, path: Path) -> None:
    try:
        write_atomically(path, connection.ask(save_replay={}).data)
    except (EngineFault, OSError) as error:  # The game's result stands.
        _log.warning("The replay could not be saved: %s", error)


def _seat_person(invitation: Invitation, race: str) -> None:
    """Join on the person's behalf, and watch for the game's end."""
    request = invitation.join_request(race, "Human", messages().InterfaceOptions(score=True))
    with connected(invitation.host, invitation.game_port, realtime=True) as connection:
        side = Participant(connection, request)
        with suppress(EngineFault):  # To close the window is to surrender.
            while not side.is_over:
                side.step(_WATCH_LOOPS)
                side.observe()
