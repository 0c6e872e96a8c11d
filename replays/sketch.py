"""A `.SC2Replay` as far as it can be watched with no engine: what its tracker events hold, and no more."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from replays.archive import MAX_BYTES
from replays.errors import ReplayError
from replays.files import check_size
from replays.format import DECISION, MAX_MAP_SIDE, Glossary, Replay, Terrain, UnitType
from replays.lives import History, Life, follow
from replays.sc2replay import open_sc2replay, read_sc2replay
from replays.track import FRAME, NEUTRAL_OWNER, POSITION_SCALE, SPAN, TRACK_UNIT, Flag, Track, by_frame
from replays.tracker import LOOPS_PER_MINUTE, NOT_OWN_UNIT, Stat

LACKS = (
    "A .SC2Replay holds no terrain, creep, movement, health, fog or production queues. Units show only where "
    "it places them: at birth, at death, and every 11 seconds of a fight.",
    "With the game installed, `alphastar replays convert` gives the whole game.",
)

_FRAME_LOOPS = 32
_SHOWN_LOOPS = 125  # Round each known position. Those of a fight come 240 loops apart.
_MARGIN_TILES = 8
_FIRST_BUILD_IN_TILES = 27950  # Before it, positions count in fours.
_SUPPLY_SCALE = 4096


def _side(life: Life) -> int:
    return life.owner - 1 if life.owner in (1, 2) else NEUTRAL_OWNER


def _forms(life: Life) -> list[tuple[int, str]]:
    return [(life.loop, life.name), *life.forms]


def _place(rows: np.ndarray, life: Life, loops: np.ndarray, kind: UnitType, tiles_per_step: int) -> None:
    when, xs, ys = np.array([(life.loop, *life.tile), *life.sightings]).T
    if kind.is_structure or _side(life) == NEUTRAL_OWNER:
        # The file rounds down, and the centre of an odd footprint is that of a tile. Minerals are 2 by 1.
        odd_x, odd_y = kind.footprint % 2, 1 if kind.kind == "mineral" else kind.footprint % 2
        x, y = xs[0] * tiles_per_step + odd_x / 2, ys[0] * tiles_per_step + odd_y / 2
    else:
        after = np.minimum(np.searchsorted(when, loops), len(when) - 1)
        before = np.maximum(after - 1, 0)
        nearest = np.where(np.abs(when[after] - loops) < np.abs(when[before] - loops), after, before)
        is_bridged = when[after] - when[before] <= 2 * _SHOWN_LOOPS
        x, y = (
            np.where(is_bridged, np.interp(loops, when, known), known[nearest]) * tiles_per_step + 0.5
            for known in (xs, ys)
        )
        rows["flags"][np.abs(when[nearest] - loops) > _SHOWN_LOOPS] |= Flag.UNPLACED.value
    rows["x"], rows["y"] = (np.clip(axis, 0, MAX_MAP_SIDE - 1) * POSITION_SCALE for axis in (x, y))


def _rows(life: Life, loops: np.ndarray, indices: dict[str, int]) -> np.ndarray:
    """All but the id and the place, at each of the loops that the unit lived through."""
    rows = np.zeros(len(loops), TRACK_UNIT)
    rows["owner"], rows["health"], rows["seen_by"] = _side(life), 255, 3
    # Hatching, merging and running out of time are deaths too, with no enemy behind them.
    was_killed = life.killer == 2 - _side(life)
    rows["flags"] = Flag.HALLUCINATED * life.is_hallucination | Flag.SURVIVES * (not was_killed)
    changes, names = zip(*_forms(life), strict=True)
    rows["type"] = np.array([indices[name] for name in names])[np.searchsorted(changes, loops, "right") - 1]
    # Of a building that was never finished, the file does not say how far it came.
    born = changes[0]
    rows["progress"] = 127 if life.finished is None else np.interp(loops, [born - 1, life.finished], [0, 255])
    return rows


def _frames(loops: np.ndarray, counts: np.ndarray, history: History) -> np.ndarray:
    frames = np.zeros(len(loops), FRAME)
    frames["loop"], frames["unit_count"] = loops, counts
    for side in range(2):
        samples = [
            (loop, *(stats[stat] for stat in Stat))
            for loop, player, stats in history.stats
            if player == side + 1
        ]
        table = np.array(samples or [(0,) * (1 + len(Stat))])
        latest = np.maximum(np.searchsorted(table[:, 0], loops, "right") - 1, 0)
        _, minerals, vespene, mineral_rate, vespene_rate, _, supply_used, supply_cap = table[latest].T
        frames["minerals"][:, side], frames["vespene"][:, side] = minerals, vespene
        frames["supply_used"][:, side] = -(-supply_used // _SUPPLY_SCALE)
        frames["supply_cap"][:, side] = np.minimum(supply_cap // _SUPPLY_SCALE, 200)
        for name, rate in (("collected_minerals", mineral_rate), ("collected_vespene", vespene_rate)):
            frames[name][:, side] = np.cumsum(rate * np.diff(loops, prepend=0)) / LOOPS_PER_MINUTE
    return frames


def _track(path: Path, history: History, types: list[UnitType], last_loop: int, tiles_per_step: int) -> Track:
    loops = np.append(np.arange(0, last_loop, _FRAME_LOOPS), last_loop)
    indices = {one.name: index for index, one in enumerate(types)}
    spans, parts = np.zeros(len(history.lives), SPAN), []
    times = [(life.loop, last_loop + 1 if life.died is None else life.died) for life in history.lives]
    firsts, ends = np.searchsorted(loops, times).T
    spans["id"], spans["first_frame"], spans["frame_count"] = np.arange(len(spans)) + 1, firsts, ends - firsts
    check_size(path, int((ends - firsts).sum()) * TRACK_UNIT.itemsize, MAX_BYTES)
    for number, (life, first, end) in enumerate(zip(history.lives, firsts, ends, strict=True), 1):
        rows = _rows(life, loops[first:end], indices)
        rows["id"] = number
        _place(rows, life, loops[first:end], types[indices[life.name]], tiles_per_step)
        parts.append(rows.tobytes())
    counts, units = by_frame(spans, np.frombuffer(b"".join(parts), TRACK_UNIT), len(loops))
    return Track(_frames(loops, counts, history), units)


def _blank_terrain(units: np.ndarray) -> Terrain:
    rows, columns = (
        slice(max(int(tiles.min()) - _MARGIN_TILES, 0), min(int(tiles.max()) + _MARGIN_TILES, MAX_MAP_SIDE))
        for tiles in (units["y"] // POSITION_SCALE, units["x"] // POSITION_SCALE)
    )
    ground = np.zeros((rows.stop, columns.stop), bool)
    ground[rows, columns] = True
    return Terrain(np.zeros(ground.shape, np.uint8), ground, ground)


def sketch_replay(path: Path, known_types: tuple[UnitType, ...]) -> Replay:
    """Types that are not among those known are drawn plainly, and count for nothing."""
    summary = read_sc2replay(path)
    if len(summary.players) != 2:
        raise ReplayError(f"{path} has {len(summary.players)} players, and the viewer shows 1v1 games.")
    with open_sc2replay(path) as (archive, _):
        history = follow(archive.read_file("replay.tracker.events"))
        history.lives = [life for life in history.lives if not NOT_OWN_UNIT.search(life.name)]
        if not history.lives:
            raise ReplayError(
                f"{path} has no tracker events, so there is nothing to show without the game. "
                "With it installed, run `alphastar replays convert` on the file."
            )
        names = {name for life in history.lives for _, name in _forms(life)}
        types = [*known_types, *map(UnitType, sorted(names - {one.name for one in known_types}))]
        # The header's length has no checksum, and statistics come every few seconds to the end.
        last_loop = int(np.clip(summary.game_loops, history.last_loop, history.last_loop + LOOPS_PER_MINUTE))
        tiles_per_step = 4 if (summary.base_build or 0) < _FIRST_BUILD_IN_TILES else 1
        track = _track(path, history, types, last_loop, tiles_per_step)
        terrain = _blank_terrain(track.units)
    return Replay(
        summary=replace(summary, lacks=(*LACKS, *summary.lacks)),
        engine="tracker",
        rules_hash="",
        seed=0,
        setup={},
        glossary=Glossary(tuple(types)),
        terrain=terrain,
        track=track,
        decisions=np.zeros(0, DECISION),
        decision_tags=np.zeros(0, np.int64),
    )
