"""Creating and joining a game, on one process against Blizzard's AI or on two."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import portpicker

from alphastar.errors import UsageError, suggest
from alphastar.game.engine import GameSetup
from alphastar.protocol import Message, messages
from alphastar.sc2.computer import check_computer
from alphastar.sc2.install import Install
from alphastar.sc2.participant import Participant, join_request
from alphastar.sc2.process import GameProcess, Refusal, interface_options

Value = TypeVar("Value")

_RACES = ("Terran", "Zerg", "Protoss", "Random")


@dataclass(frozen=True)
class MapFile:
    path: str
    """Relative to the Maps folder, since a saved replay names its map by this."""
    data: bytes

    @classmethod
    def load(cls, install: Install, name: str) -> "MapFile":
        path = install.find_map(name)
        return cls(path.relative_to(install.maps_folder).as_posix(), path.read_bytes())


def check_players(setup: GameSetup) -> None:
    for race in setup.races:
        if race not in _RACES:
            raise UsageError(f"There is no race {race!r}.{suggest(race, _RACES)}")
    if setup.computer:
        check_computer(setup.computer)


def together(processes: Sequence[GameProcess], call: Callable[[int], Value]) -> list[Value]:
    """`call(owner)` for all processes at once, since in a two-agent game each waits for the other."""
    values: dict[int, Value] = {}
    errors: list[Exception] = []

    def attempt(owner: int) -> None:
        try:
            values[owner] = call(owner)
        except Exception as error:
            errors.append(error)
            for process in processes:  # Or the other would sit out its deadline.
                process.kill()

    guests = [
        threading.Thread(target=attempt, args=(owner,), daemon=True) for owner in range(1, len(processes))
    ]
    for guest in guests:
        guest.start()
    attempt(0)
    for guest in guests:
        guest.join()
    if errors:
        raise errors[0]
    return [values[owner] for owner in range(len(processes))]


def host(processes: Sequence[GameProcess], setup: GameSetup, map_file: MapFile) -> list[Participant]:
    """Begin a game. The first process hosts it."""
    try:
        _create(processes, setup, map_file)
    except Refusal as refusal:
        raise UsageError(f"The engine will not create a game on {map_file.path}: {refusal}") from refusal
    ports = [portpicker.pick_unused_port() for _ in range(0 if setup.computer else 4)]
    try:
        return together(
            processes, lambda owner: Participant(processes[owner].controller, _join(setup, owner, ports))
        )
    finally:
        for port in ports:
            portpicker.return_port(port)


def _create(processes: Sequence[GameProcess], setup: GameSetup, map_file: MapFile) -> None:
    request = messages().RequestCreateGame(random_seed=setup.seed % 2**32, realtime=False)
    request.local_map.map_path = map_file.path
    request.player_setup.add(type="Participant")
    if setup.computer:
        request.local_map.map_data = map_file.data
        request.player_setup.add(
            type="Computer",
            race=setup.races[1],
            difficulty=setup.computer.difficulty,
            ai_build=setup.computer.build,
        )
    else:
        request.player_setup.add(type="Participant")
        for process in processes:  # In turn: on Windows they write to one folder.
            process.controller.save_map(map_file.path, map_file.data)
    processes[0].controller.create_game(request)


def _join(setup: GameSetup, owner: int, ports: Sequence[int]) -> Message:
    return join_request(setup.races[owner], f"alphastar-{owner + 1}", interface_options(), ports)
