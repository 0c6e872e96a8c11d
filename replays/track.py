"""The quantised state of a game through time, and its layout on disk.

Frame after frame is the order in which a track is recorded and watched. On disk it lies unit after unit,
one column a field, as differences from the row before: whatever did not change becomes a run of zeros.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from replays.checks import member, require, require_array

POSITION_SCALE = 8
NEUTRAL_OWNER = 2

FRAME = np.dtype(
    [
        ("loop", "<i4"),
        ("unit_count", "<i4"),
        ("minerals", "<i4", (2,)),
        ("vespene", "<i4", (2,)),
        ("supply_used", "<i2", (2,)),
        ("supply_cap", "<i2", (2,)),
    ]
)

TRACK_UNIT = np.dtype(
    [
        ("id", "<u4"),  # stable through the unit's life
        ("type", "<u2"),  # index into the replay's unit types
        ("owner", "u1"),  # side 0, side 1 or NEUTRAL_OWNER
        ("x", "<u2"),  # in 1 / POSITION_SCALE tiles
        ("y", "<u2"),
        ("health", "u1"),  # 255 is full, as for shields and progress
        ("shields", "u1"),
        ("progress", "u1"),
        ("seen_by", "u1"),  # bit 0 for side 0, bit 1 for side 1
        ("target", "<u4"),  # id of the unit that it is shooting, else 0
    ]
)

# One unit's presence in consecutive frames. A unit that drops out of the track and returns has several.
_SPAN = np.dtype([("id", "<u4"), ("first_frame", "<u4"), ("frame_count", "<u4")])
_COLUMNS = tuple(name for name in TRACK_UNIT.names or () if name != "id")


@dataclass(frozen=True, eq=False)
class Track:
    """`frames` is FRAME [T]. `units` is TRACK_UNIT [sum of unit_count], frame after frame."""

    frames: np.ndarray
    units: np.ndarray


def check_track(track: Track, unit_type_count: int) -> None:
    """Raise ValueError unless every count and index in the track can be used as it stands."""
    require_array("frames", track.frames, FRAME)
    require_array("units", track.units, TRACK_UNIT)
    loops, counts = track.frames["loop"], track.frames["unit_count"]
    require(np.all(loops[1:] >= loops[:-1]), "the frames go back in time")
    require(
        np.all(counts >= 0) and counts.sum() == len(track.units),
        "the frames' unit counts do not add up to the units",
    )
    require(np.all(track.units["type"] < unit_type_count), "a unit has a type that is not listed")
    require(np.all(track.units["owner"] <= NEUTRAL_OWNER), "a unit has an unknown owner")


def pack_track(track: Track) -> dict[str, np.ndarray]:
    """The arrays that go on disk."""
    by_unit = _stable_order(track.units["id"])
    units = track.units.take(by_unit)
    frame = np.repeat(np.arange(len(track.frames), dtype=np.uint32), track.frames["unit_count"]).take(by_unit)

    starts_span = np.ones(len(units), bool)
    starts_span[1:] = (units["id"][1:] != units["id"][:-1]) | (frame[1:] != frame[:-1] + 1)
    starts = np.flatnonzero(starts_span)
    spans = np.empty(len(starts), _SPAN)
    spans["id"] = units["id"][starts]
    spans["first_frame"] = frame[starts]
    spans["frame_count"] = np.diff(starts, append=len(units))

    # Unsigned differences wrap around, and the sum that undoes them wraps back.
    columns = {f"unit_{name}": np.diff(units[name], prepend=TRACK_UNIT[name].type(0)) for name in _COLUMNS}
    return {"frames": track.frames, "spans": spans, **columns}


def unpack_track(arrays: Mapping[str, np.ndarray]) -> Track:
    """Undo `pack_track`, with each frame's units in order of id. Raises ValueError if the arrays disagree."""
    frames, spans = member(arrays, "frames"), member(arrays, "spans")
    require_array("frames", frames, FRAME)
    require_array("spans", spans, _SPAN)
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
    first_rows = np.cumsum(lengths) - lengths
    frame = np.arange(len(units)) + np.repeat(spans["first_frame"] - first_rows, lengths)
    require(
        np.array_equal(np.bincount(frame, minlength=len(frames)), frames["unit_count"]),
        "the frames' unit counts disagree with the units",
    )
    return Track(frames, units.take(_stable_order(frame)))


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of 32-bit keys. A plain sort of (key, row) pairs is vectorised, so much faster."""
    pairs = keys.astype(np.uint64) << np.uint64(32)
    pairs |= np.arange(len(keys), dtype=np.uint64)
    pairs.sort()
    return pairs.astype(np.uint32)
