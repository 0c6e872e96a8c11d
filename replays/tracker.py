"""What each player made, researched and earned, from the tracker events of a real replay."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from typing import Any

from replays.build_order import COUNTED_MORPHS, COUNTED_TYPES
from replays.checks import require
from replays.summary import BUILD_ORDER_LENGTH, MAX_LOOPS, BuildStep, EconomySample, PlayerSummary

LOOPS_PER_MINUTE = 1344
ECONOMY_MINUTES = (1, 2, 3, 4)

_STATS_PERIOD_LOOPS = 160
_LONGEST_FIELD_BITS = 2**16
_WORKERS = frozenset({"Probe", "SCV", "Drone"})
# The game keeps its interface markers and the carriers of some spell effects as units, and it lists a
# disguised Changeling (ChangelingZealot) as a new unit of the player whom it fools.
NOT_OWN_UNIT = re.compile("^Beacon|Dummy$|^Changeling.")
# Decorations are upgrades too. Most are granted on loop 0, but a spray is reported whenever it is used.
_NOT_RESEARCH = re.compile("^(Spray|Reward|GameHeart)|Skin")

# An event's fields, by their number in Blizzard's protocol. sc2reader's event classes would name most of
# them, but they drop the creating ability, which is the only mark of a hallucination.
Fields = dict[int, Any]


class Event(IntEnum):
    PLAYER_STATS = 0
    UNIT_BORN = 1
    UNIT_DIED = 2
    UNIT_TYPE_CHANGE = 4
    UPGRADE = 5
    UNIT_INIT = 6
    UNIT_DONE = 7
    UNIT_POSITIONS = 8
    PLAYER_SETUP = 9


class Stat(IntEnum):
    """The fields of a player's statistics. Rates are per minute, and supply is in 4096ths."""

    MINERALS = 0
    VESPENE = 1
    MINERAL_RATE = 2
    VESPENE_RATE = 3
    WORKERS = 4
    SUPPLY_USED = 29
    SUPPLY_CAP = 30


@dataclass
class _Player:
    starting_workers: int = 0
    build_order: list[BuildStep] = field(default_factory=list)
    units: set[str] = field(default_factory=set)
    upgrades: set[str] = field(default_factory=set)
    stats_by_loop: dict[int, Fields] = field(default_factory=dict)

    def economy(self) -> Iterator[EconomySample]:
        for minute in ECONOMY_MINUTES:
            distances = {loop: abs(loop - minute * LOOPS_PER_MINUTE) for loop in self.stats_by_loop}
            loop = min(distances, key=distances.__getitem__, default=None)
            if loop is not None and distances[loop] <= _STATS_PERIOD_LOOPS // 2:
                stats = self.stats_by_loop[loop]
                yield EconomySample(
                    minute, loop, stats[Stat.WORKERS], stats[Stat.MINERAL_RATE], stats[Stat.VESPENE_RATE]
                )


class Tracker:
    """Follows players 1 and 2 through the bytes of `replay.tracker.events`."""

    def __init__(self, events: bytes) -> None:
        self._players = {1: _Player(), 2: _Player()}
        self._maker_and_type: dict[tuple[int, int], tuple[_Player, str]] = {}
        self._names_creators = False
        for loop, event, fields in decode_events(events):
            match event:
                case Event.UNIT_BORN | Event.UNIT_INIT:
                    self._add_unit(loop, event, fields)
                case Event.UNIT_TYPE_CHANGE:
                    self._change_type(loop, fields)
                case Event.UPGRADE if fields[0] in self._players:
                    name = fields[1].decode()
                    if loop > 0 and not _NOT_RESEARCH.search(name):
                        self._players[fields[0]].upgrades.add(name)
                case Event.PLAYER_STATS if fields[0] in self._players:
                    self._players[fields[0]].stats_by_loop[loop] = fields[1]

    @property
    def may_count_hallucinations(self) -> bool:
        """Whether someone had a Sentry in a game too old to say which ability made a unit."""
        return not self._names_creators and any("Sentry" in player.units for player in self._players.values())

    def complete(self, summary: PlayerSummary, player_id: int) -> PlayerSummary:
        """The summary, with all that the events say about this player."""
        player = self._players[player_id]
        return replace(
            summary,
            starting_workers=player.starting_workers,
            build_order=tuple(player.build_order[:BUILD_ORDER_LENGTH]),
            units=tuple(sorted(name for name in player.units if not NOT_OWN_UNIT.search(name))),
            upgrades=tuple(sorted(player.upgrades)),
            economy=tuple(player.economy()),
        )

    def _add_unit(self, loop: int, event: int, fields: Fields) -> None:
        tag, name = (fields[0], fields[1]), fields[2].decode()
        player = self._players.get(fields[3])
        self._names_creators |= 9 in fields
        if player is None or is_hallucination(fields):
            return
        self._maker_and_type[tag] = player, name
        player.units.add(name)
        if loop == 0:
            player.starting_workers += name in _WORKERS
        elif name in COUNTED_TYPES:
            player.build_order.append(
                BuildStep(loop, name, "started" if event == Event.UNIT_INIT else "finished")
            )

    def _change_type(self, loop: int, fields: Fields) -> None:
        tag, name = (fields[0], fields[1]), fields[2].decode()
        if tag not in self._maker_and_type:
            return
        player, old_name = self._maker_and_type[tag]
        self._maker_and_type[tag] = player, name
        player.units.add(name)
        if (old_name, name) in COUNTED_MORPHS:
            player.build_order.append(BuildStep(loop, name, "finished"))


def is_hallucination(birth: Fields) -> bool:
    return (birth.get(9) or b"").startswith(b"Hallucination")


@cache
def _decoder_class() -> type:
    """sc2reader is imported when needed, since that takes longer than opening one of our own replays."""
    from sc2reader.decoders import BitPackedDecoder

    class Decoder(BitPackedDecoder):
        def read_bits(self, count: int) -> int:
            # It would set memory aside for as many bits as a damaged length asks.
            require(0 <= count <= _LONGEST_FIELD_BITS, "a field is longer than any in a replay")
            return super().read_bits(count)

    return Decoder


def decoder_of(content: bytes) -> Any:
    return _decoder_class()(content)


def decode_events(events: bytes) -> Iterator[tuple[int, int, Fields]]:
    """Each event is three self-describing values: the loops since the last, its kind and its fields."""
    decoder = decoder_of(events)
    loop = 0
    while not decoder.done():
        loop += decoder.read_struct()
        require(0 <= loop <= MAX_LOOPS, "an event lies outside any game's time")
        yield loop, decoder.read_struct(), decoder.read_struct()
