"""Two engines with a game created between them, left for two clients to join as they would on a ladder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import portpicker

from alphastar.addresses import LAST_PORT
from alphastar.live.contract import PORT_OFFSETS, Invitation
from alphastar.protocol import messages
from alphastar.sc2.hosting import MapFile
from alphastar.sc2.install import Install
from alphastar.sc2.process import GameProcess


@dataclass(frozen=True)
class Lobby:
    """The host's engine and invitation, then the guest's."""

    processes: tuple[GameProcess, ...]
    invitations: tuple[Invitation, ...]


def _free_start_port() -> int:
    while True:
        start = portpicker.pick_unused_port()
        portpicker.return_port(start)
        ports = [start + offset for offset in PORT_OFFSETS]
        if all(port <= LAST_PORT and portpicker.is_port_free(port) for port in ports):
            return start


@contextmanager
def open_lobby(install: Install, map_name: str, realtime: bool, for_person: bool = False) -> Iterator[Lobby]:
    """Raises EngineFault. Both engines are killed on the way out. A person's is the guest, full screen."""
    map_file = MapFile.load(install, map_name)
    create = messages().RequestCreateGame(
        local_map={"map_path": map_file.path}, player_setup=[{"type": "Participant"}] * 2, realtime=realtime
    )
    with ExitStack() as cleanup:
        engines = tuple(
            cleanup.enter_context(GameProcess(install, full_screen=full)) for full in (False, for_person)
        )
        for engine in engines:
            engine.controller.save_map(map_file.path, map_file.data)
        engines[0].controller.create_game(create)
        for engine in engines:
            engine.controller.close()  # An engine takes one client at a time.
        start_port = _free_start_port()
        yield Lobby(engines, tuple(Invitation(one.port, start_port, realtime=realtime) for one in engines))
