"""The quantised state of a game through time, and its layout on disk.

Frame after frame is the order in which a track is recorded. On disk it lies unit after unit, one column a
field, as differences from the row before: whatever did not change becomes a run of zeros.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

import numpy as np

from replays.checks import member, require, require_array, within_a_game

POSITION_SCALE = 8
NEUTRAL_OWNER = 2


class Flag(IntEnum):
    """The bits of a unit's `flags`."""

    FLYING = 1
    BURROWED = 2
    CLOAKED = 4
    HALLUCINATED = 8
    UNPLACED = 16  # It counts for its side, but is inside something, or the source does not say where it is.
    SURVIVES = 32  # If it is absent from the next frame, that is not because it died.


FRAME = np.dtype(
    [
        ("loop", "<i4"),
        ("unit_count", "<i4"),
        ("minerals", "<i4", (2,)),
        ("vespene", "<i4", (2,)),
        ("collected_minerals", "<i4", (2,)),  # since the game began
        ("collected_vespene", "<i4", (2,)),
        ("supply_used", "<i2", (2,)),
        ("supply_cap", "<i2", (2,)),
    ]
)

TRACK_UNIT = np.dtype(
    [
        ("id", "<u4"),  # stable through the unit's life, whatever it morphs into
        ("type", "<u2"),  # index into the replay's unit types
        ("owner", "u1"),  # side 0, side 1 or NEUTRAL_OWNER
        ("x", "<u2"),  # in 1 / POSITION_SCALE tiles
        ("y", "<u2"),
        ("health", "u1"),  # 255 is full, as for shields and both kinds of progress
        ("shields", "u1"),
        ("energy", "u1"),  # in the game's points
        ("progress", "u1"),  # of its own construction
        ("making", "<u2"),  # index into the replay's unit types and then its upgrades, or 0 for nothing
        ("making_progress", "u1"),
        ("flags", "u1"),
        ("seen_by", "u1"),  # bit 0 for side 0, bit 1 for side 1
        ("target", "<u4"),  # id of the unit that it is shooting, else 0
    ]
)

TRACK_EFFECT = np.dtype(
    [
        ("frame", "<u4"),
        ("type", "u1"),  # index into the replay's effect types
        ("owner", "u1"),
        ("x", "<u2"),  # in 1 / POSITION_SCALE tiles, as is the radius
        ("y", "<u2"),
        ("radius", "<u2"),
    ]
)

CREEP_CHANGE = np.dtype([("frame", "<u4"), ("x", "u1"), ("y", "u1")])
"""A tile gains creep in this frame, or loses it if it had it."""

TAG = np.dtype([("tag", "<i8"), ("id", "<u4")])
"""Commands name a unit by the engine's tag. One unit may have several."""

SPAN = np.dtype([("id", "<u4"), ("first_frame", "<u4"), ("frame_count", "<u4")])
"""One unit's presence in consecutive frames. A unit that drops out of the track and returns has several."""

_COLUMNS = tuple(name for name in TRACK_UNIT.names or () if name != "id")
_PLAIN_PARTS = {"frames": FRAME, "effects": TRACK_EFFECT, "creep": CREEP_CHANGE, "tags": TAG}


@dataclass(frozen=True, eq=False)
class Track:
    """`frames` is FRAME [T]. `units` is TRACK_UNIT [sum of unit_count], frame after frame.

    `effects` and `creep` are in order of frame.
    """

    frames: np.ndarray
    units: np.ndarray
    effects: np.ndarray = field(default_factory=partial(np.zeros, 0, TRACK_EFFECT))
    creep: np.ndarray = field(default_factory=partial(np.zeros, 0, CREEP_CHANGE))
    tags: np.ndarray = field(default_factory=partial(np.zeros, 0, TAG))


def check_track(track: Track, unit_types: int, upgrades: int, effect_types: int) -> None:
    """Raise ValueError unless every count and index in the track fits lists of these lengths."""
    require_array("units", track.units, TRACK_UNIT)
    for name, dtype in _PLAIN_PARTS.items():
        require_array(name, getattr(track, name), dtype)
    loops, counts = track.frames["loop"], track.frames["unit_count"]
    require(np.all(loops[1:] >= loops[:-1]), "the frames go back in time")
    require(within_a_game(loops), "a frame lies outside any game's time")
    require(
        np.all(counts >= 0) and counts.sum() == len(track.units),
        "the frames' unit counts do not add up to the units",
    )
    require(np.all(track.units["type"] < unit_types), "a unit has a type that is not listed")
    require(np.all(track.units["making"] < unit_types + upgrades), "a unit makes what is not listed")
    require(np.all(track.units["owner"] <= NEUTRAL_OWNER), "a unit has an unknown owner")
    require(np.all(track.effects["type"] < effect_types), "an effect has a type that is not listed")
    require(np.all(track.effects["owner"] <= NEUTRAL_OWNER), "an effect has an unknown owner")
    for name in ("effects", "creep"):
        frames = np.append(getattr(track, name)["frame"], len(track.frames) - 1)
        require(np.all(frames[1:] >= frames[:-1]), f"`{name}` is out of order, or outlasts the frames")


def by_unit(track: Track) -> tuple[np.ndarray, np.ndarray]:
    """SPAN rows in order of id and then of time, and the units' rows, span after span."""
    order = _stable_order(track.units["id"])
    units = track.units.take(order)
    frame = np.repeat(np.arange(len(track.frames), dtype=np.uint32), track.frames["unit_count"]).take(order)

    starts_span = np.ones(len(units), bool)
    starts_span[1:] = (units["id"][1:] != units["id"][:-1]) | (frame[1:] != frame[:-1] + 1)
    starts = np.flatnonzero(starts_span)
    spans = np.empty(len(starts), SPAN)
    spans["id"] = units["id"][starts]
    spans["first_frame"] = frame[starts]
    spans["frame_count"] = np.diff(starts, append=len(units))
    return spans, units


def by_frame(spans: np.ndarray, units: np.ndarray, frame_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Undo `by_unit`: each frame's count of units, and the units' rows, frame after frame."""
    lengths = spans["frame_count"].astype(np.int64)
    first_rows = np.cumsum(lengths) - lengths
    frame = np.arange(len(units)) + np.repeat(spans["first_frame"] - first_rows, lengths)
    return np.bincount(frame, minlength=frame_count), units.take(_stable_order(frame))


def differences(units: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each field but the id. Unsigned differences wrap around, and their sum wraps back."""
    return {name: np.diff(units[name], prepend=TRACK_UNIT[name].type(0)) for name in _COLUMNS}


def pack_track(track: Track) -> dict[str, np.ndarray]:
    """The arrays that go on disk."""
    spans, units = by_unit(track)
    columns = {f"unit_{name}": column for name, column in differences(units).items()}
    return {**{name: getattr(track, name) for name in _PLAIN_PARTS}, "spans": spans, **columns}


def unpack_track(arrays: Mapping[str, np.ndarray]) -> Track:
    """Undo `pack_track`, with each frame's units in order of id. Raises ValueError if the arrays disagree."""
    frames, spans = member(arrays, "frames"), member(arrays, "spans")
    require_array("frames", frames, FRAME)
    require_array("spans", spans, SPAN)
    lengths = spans["frame_count"].astype(np.int64)
    require(np.all(spans["first_frame"] + lengths <= len(frames)), "a unit outlasts the frames")
    columns = {name: member(arrays, f"unit_{name}") for name in _COLUMNS}
    for name, column in columns.items():
        require_array(f"unit_{name}", column, TRACK_UNIT[name])
        require(len(column) == lengths.sum(), f"`unit_{name}` does not have one row for each unit")

    units = np.empty(lengths.sum(), TRACK_UNIT)
    units["id"] = np.repeat(spans["id"], lengths)
    for name, column in columns.items():
        units[name] = np.cumsum(column, dtype=column.dtype)
    counts, units = by_frame(spans, units, len(frames))
    require(np.array_equal(counts, frames["unit_count"]), "the frames' unit counts disagree with the units")
    return Track(units=units, **{name: member(arrays, name) for name in _PLAIN_PARTS})


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of 32-bit keys. A plain sort of (key, row) pairs is vectorised, so much faster."""
    pairs = keys.astype(np.uint64) << np.uint64(32)
    pairs |= np.arange(len(keys), dtype=np.uint64)
    pairs.sort()
    return pairs.astype(np.uint32)
