"""Our replay: a track that can always be watched, and all that an engine needs to play the game again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from replays.archive import read_archive, read_header, write_archive
from replays.checks import member, require, require_array, within_a_game
from replays.errors import ReplayError
from replays.summary import MAX_LOOPS, ReplaySummary
from replays.track import Track, check_track, pack_track, unpack_track

SUFFIX = ".asreplay"
KIND = "replay"
VERSION = 2
WEIGHED_FUNCTIONS = 5
MAX_MAP_SIDE = 256

DECISION = np.dtype(
    [
        ("loop", "<i4"),
        ("side", "u1"),
        ("function", "<u2"),  # index into the replay's functions
        ("ability", "<i4"),  # the real game's ability id, or 0 for none
        ("target_kind", "u1"),
        ("queued", "?"),
        ("repeat", "u1"),
        ("delay", "<i2"),
        ("strayed", "?"),  # a deliberate mistake, which must not be imitated
        ("tag_count", "<i2"),  # how many of the replay's `decision_tags` this decision commands
        ("target_tag", "<i8"),
        ("x", "<f4"),
        ("y", "<f4"),
    ]
)

THOUGHT = np.dtype(
    [
        ("win_probability", "<f4"),  # NaN for a bot
        ("functions", "<u2", (WEIGHED_FUNCTIONS,)),  # the one drawn, then the likeliest of the others
        ("chances", "u1", (WEIGHED_FUNCTIONS,)),  # 255 is certain
    ]
)

_Tiles = Annotated[float, pydantic.Field(ge=0, le=MAX_MAP_SIDE)]
_Points = Annotated[int, pydantic.Field(ge=0, le=1_000_000)]


@dataclass(frozen=True)
class UnitType:
    """What it takes to draw a unit and to count it.

    `kind` is worker, army, spawn, town_hall, gas, building, mineral, geyser or scenery. `value` is minerals
    plus gas, and `reach` the range of its longer weapon.
    """

    name: str
    race: str = ""
    kind: str = "scenery"
    radius: _Tiles = 0.5
    footprint: _Tiles = 0
    sight: _Tiles = 0
    reach: _Tiles = 0
    value: _Points = 0
    health: _Points = 0
    shields: _Points = 0
    is_structure: bool = False
    is_flying: bool = False


@dataclass(frozen=True)
class Glossary:
    """What the indices in a replay's arrays stand for, so that it can be watched under any later rules."""

    unit_types: tuple[UnitType, ...]
    upgrades: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    effect_types: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Terrain:
    """`height` is uint8 [H, W]; `pathable` and `buildable` are bool [H, W]."""

    height: np.ndarray
    pathable: np.ndarray
    buildable: np.ndarray


@dataclass(frozen=True, eq=False)
class _Header:
    """The fields of a Replay that are stored as JSON."""

    summary: ReplaySummary
    engine: str
    rules_hash: str
    seed: int
    setup: dict[str, Any]
    glossary: Glossary


@dataclass(frozen=True, eq=False)
class Replay(_Header):
    """One two-player game.

    `setup` is JSON: whatever the engine needs, besides the seed, to start the same game. `decisions` is
    DECISION [N], `decision_tags` is int64 [sum of tag_count], decision after decision, and `thoughts` is
    THOUGHT [N].
    """

    terrain: Terrain
    track: Track
    decisions: np.ndarray
    decision_tags: np.ndarray
    thoughts: np.ndarray | None = None


@dataclass(frozen=True)
class _SummaryAlone:
    summary: ReplaySummary


_HEADER_SCHEMA, _SUMMARY_SCHEMA = pydantic.TypeAdapter(_Header), pydantic.TypeAdapter(_SummaryAlone)


def write_replay(path: str | Path, replay: Replay) -> None:
    """Write atomically. Arrays that `read_replay` would refuse raise ValueError, and nothing is written."""
    _check_replay(replay)
    header = _Header(*(getattr(replay, field.name) for field in fields(_Header)))
    arrays = {
        **vars(replay.terrain),
        **pack_track(replay.track),
        "decisions": replay.decisions,
        "decision_tags": replay.decision_tags,
    }
    if replay.thoughts is not None:
        arrays["thoughts"] = replay.thoughts
    write_archive(path, KIND, VERSION, _HEADER_SCHEMA.dump_python(header, warnings=False), arrays)


def read_replay(path: str | Path) -> Replay:
    """Read and check a replay. Each frame's units come back in order of id."""
    header, arrays = read_archive(path, KIND, VERSION)
    with _blaming(path):
        replay = Replay(
            **vars(_HEADER_SCHEMA.validate_python(header)),
            terrain=Terrain(
                member(arrays, "height"), member(arrays, "pathable"), member(arrays, "buildable")
            ),
            track=unpack_track(arrays),
            decisions=member(arrays, "decisions"),
            decision_tags=member(arrays, "decision_tags"),
            thoughts=arrays.get("thoughts"),
        )
        _check_replay(replay)
    return replay


def read_summary(path: str | Path) -> ReplaySummary:
    """From the start of the file alone, for lists. Damage further on goes unnoticed."""
    header = read_header(path, KIND, VERSION)
    with _blaming(path):
        return _SUMMARY_SCHEMA.validate_python(header).summary


@contextmanager
def _blaming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise ReplayError(f"{path} is damaged: header field `{field}`: {first['msg']}.") from error
    except ValueError as error:
        raise ReplayError(f"{path} is damaged: {error}.") from error


def _check_replay(replay: Replay) -> None:
    require(len(replay.summary.players) == 2, "the summary does not list two players")
    require(0 <= replay.summary.game_loops <= MAX_LOOPS, f"the game is not 0 to {MAX_LOOPS:,} loops long")
    glossary = replay.glossary
    check_track(replay.track, len(glossary.unit_types), len(glossary.upgrades), len(glossary.effect_types))

    terrain = replay.terrain
    require_array("height", terrain.height, np.uint8, ndim=2)
    require_array("pathable", terrain.pathable, np.bool_, ndim=2)
    require_array("buildable", terrain.buildable, np.bool_, ndim=2)
    require(
        terrain.height.shape == terrain.pathable.shape == terrain.buildable.shape,
        "the terrain's grids differ in size",
    )
    require(
        all(0 < side <= MAX_MAP_SIDE for side in terrain.height.shape),
        f"the map is not 1 to {MAX_MAP_SIDE} tiles a side",
    )

    require_array("decisions", replay.decisions, DECISION)
    require_array("decision_tags", replay.decision_tags, np.int64)
    require(np.all(replay.decisions["side"] <= 1), "a decision belongs to neither side")
    require(np.all(replay.decisions["function"] < len(glossary.functions)), "a function is not listed")
    require(within_a_game(replay.decisions["loop"]), "a decision is made outside any game's time")
    require(np.all(replay.decisions["delay"] >= 0), "a decision has a negative delay")
    require(np.isfinite([replay.decisions["x"], replay.decisions["y"]]).all(), "a decision aims at no point")
    tag_counts = replay.decisions["tag_count"]
    require(
        np.all(tag_counts >= 0) and tag_counts.sum() == len(replay.decision_tags),
        "the decisions' tag counts do not add up to the tags",
    )
    if replay.thoughts is not None:
        require_array("thoughts", replay.thoughts, THOUGHT)
        require(len(replay.thoughts) == len(replay.decisions), "there is not one thought for each decision")
        require(np.all(replay.thoughts["functions"] < len(glossary.functions)), "a function is not listed")
