"""The ladder's launch contract: the flags that a bot is started with, and the ports that it joins on."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

from alphastar.addresses import LOOPBACK
from alphastar.protocol import Message
from alphastar.sc2.participant import join_request

PORT_OFFSETS = (2, 3, 4, 5)
"""From the start port: the server's game and base ports, then the client's."""


@dataclass(frozen=True)
class Invitation:
    """Where one player is to join a game that somebody else has created."""

    game_port: int
    start_port: int | None
    """None against the built-in AI."""
    host: str = LOOPBACK
    realtime: bool = False

    @classmethod
    def from_flags(cls, flags: Sequence[str]) -> "Invitation":
        """Ladders add flags of their own, which are ignored."""
        parser = argparse.ArgumentParser(description="Join a ladder game.", allow_abbrev=False)
        parser.add_argument("--GamePort", type=int, required=True)
        parser.add_argument("--StartPort", type=int)
        parser.add_argument("--LadderServer", default=LOOPBACK)
        parser.add_argument("--RealTime", action="store_true")
        given, _ = parser.parse_known_args(flags)
        return cls(given.GamePort, given.StartPort, given.LadderServer, given.RealTime)

    def to_flags(self) -> list[str]:
        flags = ["--GamePort", str(self.game_port), "--LadderServer", self.host]
        if self.start_port is not None:
            flags += ["--StartPort", str(self.start_port)]
        return [*flags, "--RealTime"] if self.realtime else flags

    def join_request(self, race: str, name: str, options: Message) -> Message:
        ports = [] if self.start_port is None else [self.start_port + offset for offset in PORT_OFFSETS]
        return join_request(race, name, options, ports)
