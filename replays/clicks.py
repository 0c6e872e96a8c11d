"""The commands in a real replay's game events, each with the units that were selected for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from sc2reader import readers
from sc2reader.decoders import BitPackedDecoder

from replays.errors import ReplayError

# Unlike tracker events, these are packed differently from one build to another.
_READER_SINCE_BUILD = {
    80669: readers.GameEventsReader_80669,
    65895: readers.GameEventsReader_65895,
    64469: readers.GameEventsReader_64469,
    38996: readers.GameEventsReader_38996,
}
_SELECTION = 10  # It is kept as the group after the ten control groups.
_QUEUED = 2
_POINTS_PER_TILE = 4096


class UnknownEvent(ReplayError):
    """Such as an agent's command through the API. The events after it cannot be found."""


class _Event(IntEnum):
    COMMAND = 27
    SELECTION = 28
    CONTROL_GROUP = 29
    REPEAT = 103
    NEW_POINT = 104
    NEW_TARGET = 105


class _Update(IntEnum):
    SET = 0
    ADD = 1
    RECALL = 2
    CLEAR = 3
    SET_AND_STEAL = 4
    ADD_AND_STEAL = 5


@dataclass(frozen=True)
class Click:
    """One command. The game may have refused it."""

    loop: int = 0
    units: tuple[int, ...] = ()
    ability: int = 0
    """0 for a right click. Other numbers differ between builds, and all of one build menu share one."""
    point: tuple[float, float] | None = None
    target: int | None = None
    """None for the ground. A unit under the fog has a tag that is not its own, but its own point."""
    queued: bool = False


def read_clicks(events: bytes, base_build: int, last_loop: int) -> dict[int, list[Click]]:
    """By user, from the bytes of `replay.game.events` of Legacy of the Void."""
    clicks: dict[int, list[Click]] = defaultdict(list)
    groups: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    latest: dict[int, Click] = defaultdict(Click)
    for loop, user, event, fields in _decode(events, base_build, last_loop):
        match event:
            case _Event.SELECTION:
                group = fields["control_group_index"]
                kept = _without(groups[user][group], *fields["remove_mask"])
                groups[user][group] = sorted({*kept, *fields["add_unit_tags"]})
            case _Event.CONTROL_GROUP:
                _update_group(groups[user], fields)
            case _Event.COMMAND:
                ability = fields["ability"]["ability_link"] if fields["ability"] else 0
                click = Click(ability=ability, queued=bool(fields["flags"] & _QUEUED))
                latest[user] = _aimed(click, fields["data"][1])
            case _Event.NEW_POINT | _Event.NEW_TARGET:
                latest[user] = _aimed(latest[user], fields["data"][1])
        if event in (_Event.COMMAND, _Event.REPEAT):
            clicks[user].append(replace(latest[user], loop=loop, units=tuple(groups[user][_SELECTION])))
    return clicks


def _aimed(click: Click, aim: dict[str, Any] | None) -> Click:
    if not aim or "point" not in aim:
        return click
    point = aim["point"]["x"] / _POINTS_PER_TILE, aim["point"]["y"] / _POINTS_PER_TILE
    return replace(click, point=point, target=aim.get("unit_tag"))


def _without(tags: list[int], form: str, mask: Any) -> list[int]:
    """A mask counts places in the order of the tags."""
    if form == "None":
        return tags
    places = {place for place, is_set in enumerate(mask) if is_set} if form == "Mask" else set(mask)
    return [tag for place, tag in enumerate(tags) if (place in places) == (form == "ZeroIndices")]


def _update_group(groups: dict[int, list[int]], fields: dict[str, Any]) -> None:
    group, update = fields["control_group_index"], fields["control_group_update"]
    kept, selected = _without(groups[group], *fields["remove_mask"]), groups[_SELECTION]
    if update in (_Update.SET_AND_STEAL, _Update.ADD_AND_STEAL):
        for other in range(_SELECTION):
            groups[other] = [tag for tag in groups[other] if tag not in selected]
    match update:
        case _Update.SET | _Update.SET_AND_STEAL:
            groups[group] = selected
        case _Update.ADD | _Update.ADD_AND_STEAL:
            groups[group] = sorted({*kept, *selected})
        case _Update.RECALL:
            groups[_SELECTION] = kept
        case _Update.CLEAR:
            groups[group] = []


def _decode(events: bytes, base_build: int, last_loop: int) -> Iterator[tuple[int, int, int, Any]]:
    """With sc2reader's parsers but not its loop, which cannot stop early."""
    reader = next(reader for build, reader in _READER_SINCE_BUILD.items() if base_build >= build)()
    decoder, loop = BitPackedDecoder(events), 0
    while not decoder.done() and (loop := loop + decoder.read_frames()) <= last_loop:
        user, event = decoder.read_bits(5), decoder.read_bits(7)
        if event not in reader.EVENT_DISPATCH:
            raise UnknownEvent(f"The replay has a game event of unknown kind {event} at loop {loop}.")
        yield loop, user, event, reader.EVENT_DISPATCH[event][1](decoder)
        decoder.byte_align()
