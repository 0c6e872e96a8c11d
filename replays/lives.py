"""Every unit of a real replay from birth to death, as its tracker events tell it."""

from dataclasses import dataclass, field
from itertools import accumulate

from replays.summary import MAX_LOOPS
from replays.tracker import Event, Fields, decode_events, is_hallucination

_SLOT_SHIFT = 18


@dataclass
class Life:
    """One unit, from the loop on which it appears."""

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
    owner: int = 0
    is_hallucination: bool = False
    sightings: list[tuple[int, int, int]] = field(default_factory=list)
    """The loop and tile of each later place that the file gives: in fights, and at death."""

    def form_at(self, loop: int) -> str:
        return next((name for since, name in reversed(self.forms) if since <= loop), self.name)

    def is_ready(self, loop: int) -> bool:
        return self.finished is not None and self.finished <= loop


@dataclass
class History:
    """Players are numbered from 1. Statistics and upgrades come after their loop and player."""

    lives: list[Life] = field(default_factory=list)
    stats: list[tuple[int, int, Fields]] = field(default_factory=list)
    upgrades: list[tuple[int, int, str]] = field(default_factory=list)
    users: dict[int, int] = field(default_factory=dict)
    """Each player's number in the game events."""
    last_loop: int = 0


def follow(events: bytes, last_loop: int = MAX_LOOPS) -> History:
    """From the bytes of `replay.tracker.events`."""
    history = History()
    by_slot: dict[int, Life] = {}
    for loop, event, fields in decode_events(events):
        if loop > last_loop:
            break
        history.last_loop, life = loop, by_slot.get(fields[0])
        match event:
            case Event.PLAYER_SETUP:
                history.users[fields[0]] = fields[2]
            case Event.PLAYER_STATS:
                history.stats.append((loop, fields[0], fields[1]))
            case Event.UPGRADE if loop > 0:
                history.upgrades.append((loop, fields[0], fields[1].decode()))
            case Event.UNIT_BORN | Event.UNIT_INIT:
                by_slot[fields[0]] = _born(loop, event, fields)
                history.lives.append(by_slot[fields[0]])
            case Event.UNIT_DONE if life:
                life.finished = loop
            case Event.UNIT_TYPE_CHANGE if life:
                life.forms.append((loop, fields[2].decode()))
            case Event.UNIT_DIED if life:
                life.died, life.killer = loop, fields[2]
                life.sightings.append((loop, fields[3], fields[4]))
                del by_slot[fields[0]]
            case Event.UNIT_POSITIONS:
                steps, xs, ys = (fields[1][place::3] for place in range(3))
                for offset, x, y in zip(accumulate(steps), xs, ys, strict=True):
                    if life := by_slot.get(fields[0] + offset):
                        life.sightings.append((loop, x, y))
    return history


def _born(loop: int, event: int, fields: Fields) -> Life:
    return Life(
        _tag(fields, 0),
        fields[2].decode(),
        loop,
        tile=(fields[5], fields[6]),
        finished=loop if event == Event.UNIT_BORN else None,
        maker=_tag(fields, 7),
        owner=fields[3],
        is_hallucination=is_hallucination(fields),
    )


def _tag(fields: Fields, place: int) -> int:
    """As commands name a unit, from its slot and the count of that slot's uses."""
    return (fields.get(place) or 0) << _SLOT_SHIFT | (fields.get(place + 1) or 0)
