"""The first minutes of a real replay in full: each unit's life, research, commands and income."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from replays.clicks import Click, read_clicks
from replays.sc2replay import open_sc2replay
from replays.tracker import Event, Fields, decode_events, is_hallucination

NEUTRAL = 0
_SLOT_SHIFT = 18


@dataclass
class Life:
    """One unit, from the loop on which it appears. Hallucinations have none."""

    tag: int
    name: str
    loop: int
    tile: tuple[int, int]
    finished: int | None
    """Its own loop if it was trained, later if it was built or warped in, and None if it never was."""
    maker: int = 0
    forms: list[tuple[int, str]] = field(default_factory=list)
    """The loop and name of each change of type."""
    died: int | None = None
    killer: int | None = None
    """A player: its own if it was cancelled or ran out of time, and None if it became something else."""

    def form_at(self, loop: int) -> str:
        return next((name for since, name in reversed(self.forms) if since <= loop), self.name)

    def is_ready(self, loop: int) -> bool:
        return self.finished is not None and self.finished <= loop


@dataclass
class Conduct:
    """What one player did and had."""

    lives: dict[int, Life] = field(default_factory=dict)
    upgrades: list[tuple[int, str]] = field(default_factory=list)
    clicks: list[Click] = field(default_factory=list)


@dataclass
class Opening:
    """Both are by player number, from 1. What belongs to the map is NEUTRAL's."""

    conduct: dict[int, Conduct] = field(default_factory=lambda: defaultdict(Conduct))
    rates: dict[int, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    """The loop, and the minerals and gas a minute that the game showed then."""


def read_opening(path: Path, last_click: int, last_event: int) -> Opening:
    """Up to these loops, of a replay with tracker events from version 4.0 on."""
    with open_sc2replay(path) as (archive, header):
        clicks = read_clicks(archive.read_file("replay.game.events") or b"", header[1][5], last_click)
        return _follow(archive.read_file("replay.tracker.events"), clicks, last_event)


def _follow(events: bytes, clicks: dict[int, list[Click]], last_loop: int) -> Opening:
    opening = Opening()
    lives: dict[int, Life] = {}
    for loop, event, fields in decode_events(events):
        if loop > last_loop:
            break
        match event:
            case Event.PLAYER_SETUP:
                opening.conduct[fields[0]].clicks = clicks.get(fields[2], [])
            case Event.PLAYER_STATS:
                opening.rates[fields[0]].append((loop, fields[1][2], fields[1][3]))
            case Event.UPGRADE if loop > 0:
                opening.conduct[fields[0]].upgrades.append((loop, fields[1].decode()))
            case Event.UNIT_BORN | Event.UNIT_INIT if not is_hallucination(fields):
                finished = loop if event == Event.UNIT_BORN else None
                tag, tile = _tag(fields, 0), (fields[5], fields[6])
                lives[tag] = Life(tag, fields[2].decode(), loop, tile, finished, maker=_tag(fields, 7))
                opening.conduct[fields[3]].lives[tag] = lives[tag]
            case Event.UNIT_DONE if life := lives.get(_tag(fields, 0)):
                life.finished = loop
            case Event.UNIT_TYPE_CHANGE if life := lives.get(_tag(fields, 0)):
                life.forms.append((loop, fields[2].decode()))
            case Event.UNIT_DIED if life := lives.get(_tag(fields, 0)):
                life.died, life.killer = loop, fields[2]
    return opening


def _tag(fields: Fields, place: int) -> int:
    """As commands name a unit, from its slot and the count of that slot's uses."""
    return (fields.get(place) or 0) << _SLOT_SHIFT | (fields.get(place + 1) or 0)
