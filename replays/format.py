"""Our replay: a track that can always be watched, and all that an engine needs to play the game again."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

from replays.archive import read_archive, write_archive
from replays.checks import member, require, require_array
from replays.errors import ReplayError
from replays.summary import ReplaySummary
from replays.track import Track, check_track, pack_track, unpack_track

SUFFIX = ".asreplay"
KIND = "replay"
VERSION = 1

DECISION = np.dtype(
    [
        ("loop", "<i4"),
        ("side", "u1"),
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

THOUGHT = np.dtype([("win_probability", "<f4")])  # NaN for a bot


@dataclass(frozen=True)
class UnitType:
    """What it takes to draw a unit. The radius is in tiles."""

    name: str
    radius: float
    is_structure: bool
    is_flying: bool


@dataclass(frozen=True, eq=False)
class Terrain:
    """`height` is uint8 [H, W]; `pathable` and `buildable` are bool [H, W]."""

    height: np.ndarray
    pathable: np.ndarray
    buildable: np.ndarray


@dataclass(frozen=True, eq=False)
class Replay:
    """One two-player game.

    `setup` is JSON: whatever the engine needs, besides the seed, to start the same game. `decisions` is
    DECISION [N], `decision_tags` is int64 [sum of tag_count], decision after decision, and `thoughts` is
    THOUGHT [N].
    """

    summary: ReplaySummary
    engine: str
    rules_hash: str
    seed: int
    setup: dict[str, Any]
    unit_types: tuple[UnitType, ...]
    terrain: Terrain
    track: Track
    decisions: np.ndarray
    decision_tags: np.ndarray
    thoughts: np.ndarray | None = None


@dataclass(frozen=True)
class _Header:
    """The fields of a Replay that are stored as JSON."""

    summary: ReplaySummary
    engine: str
    rules_hash: str
    seed: int
    setup: dict[str, Any]
    unit_types: tuple[UnitType, ...]


_HEADER_SCHEMA = pydantic.TypeAdapter(_Header)


def write_replay(path: str | Path, replay: Replay) -> None:
    """Write atomically. Arrays that `read_replay` would refuse raise ValueError, and nothing is written."""
    _check_replay(replay)
    header = _Header(
        replay.summary, replay.engine, replay.rules_hash, replay.seed, replay.setup, replay.unit_types
    )
    arrays = {
        **vars(replay.terrain),
        **pack_track(replay.track),
        "decisions": replay.decisions,
        "decision_tags": replay.decision_tags,
    }
    if replay.thoughts is not None:
        arrays["thoughts"] = replay.thoughts
    write_archive(path, KIND, VERSION, asdict(header), arrays)


def read_replay(path: str | Path) -> Replay:
    """Read and check a replay. Each frame's units come back in order of id."""
    header, arrays = read_archive(path, KIND, VERSION)
    try:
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
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise ReplayError(f"{path} is damaged: header field `{field}`: {first['msg']}.") from error
    except ValueError as error:
        raise ReplayError(f"{path} is damaged: {error}.") from error
    return replay


def _check_replay(replay: Replay) -> None:
    require(len(replay.summary.players) == 2, "the summary does not list two players")
    check_track(replay.track, len(replay.unit_types))

    terrain = replay.terrain
    require_array("height", terrain.height, np.uint8, ndim=2)
    require_array("pathable", terrain.pathable, np.bool_, ndim=2)
    require_array("buildable", terrain.buildable, np.bool_, ndim=2)
    require(
        terrain.height.shape == terrain.pathable.shape == terrain.buildable.shape,
        "the terrain's grids differ in size",
    )

    require_array("decisions", replay.decisions, DECISION)
    require_array("decision_tags", replay.decision_tags, np.int64)
    require(np.all(replay.decisions["side"] <= 1), "a decision belongs to neither side")
    tag_counts = replay.decisions["tag_count"]
    require(
        np.all(tag_counts >= 0) and tag_counts.sum() == len(replay.decision_tags),
        "the decisions' tag counts do not add up to the tags",
    )
    if replay.thoughts is not None:
        require_array("thoughts", replay.thoughts, THOUGHT)
        require(len(replay.thoughts) == len(replay.decisions), "there is not one thought for each decision")
