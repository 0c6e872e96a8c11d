"""A `.SC2Replay` as far as it can be watched with no engine: what its tracker events hold, and no more."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from replays.errors import ReplayError
from replays.format import DECISION, MAX_MAP_SIDE, Glossary, Replay, Terrain, UnitType
from replays.sc2replay import open_sc2replay, read_sc2replay
from replays.track import FRAME, NEUTRAL_OWNER, POSITION_SCALE, SPAN, TRACK_UNIT, Flag, Track, by_frame
from replays.tracker import LOOPS_PER_MINUTE, NOT_OWN_UNIT, Event, Fields, decode_events, is_hallucination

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


@dataclass
class _Life:
    owner: int
    flags: int
    forms: list[tuple[int, str]]
    places: list[tuple[int, int, int]]
    finished: int | None
    ended: int | None = None
    was_killed: bool = False


@dataclass
class _History:
    lives: list[_Life] = field(default_factory=list)
    stats: tuple[list[tuple[int, ...]], ...] = field(default_factory=lambda: ([], []))
    _by_index: dict[int, _Life] = field(default_factory=dict)

    def note(self, loop: int, event: int, fields: Fields) -> None:
        life = self._by_index.get(fields[0])
        match event:
            case Event.PLAYER_STATS if fields[0] in (1, 2):
                self.stats[fields[0] - 1].append(
                    (loop, *(fields[1][place] for place in (0, 1, 2, 3, 29, 30)))
                )
            case Event.UNIT_BORN | Event.UNIT_INIT:
                self._begin(loop, event, fields)
            case Event.UNIT_DONE if life:
                life.finished = loop
            case Event.UNIT_TYPE_CHANGE if life:
                life.forms.append((loop, fields[2].decode()))
            case Event.UNIT_DIED if life:
                # Hatching, merging and running out of time are deaths too, with no enemy behind them.
                life.ended, life.was_killed = loop, fields[2] == 2 - life.owner
                life.places.append((loop, fields[3], fields[4]))
                del self._by_index[fields[0]]
            case Event.UNIT_POSITIONS:
                steps, xs, ys = (fields[1][place::3] for place in range(3))
                for index, x, y in zip((fields[0] + np.cumsum(steps)).tolist(), xs, ys, strict=True):
                    if index in self._by_index:
                        self._by_index[index].places.append((loop, x, y))

    def _begin(self, loop: int, event: int, fields: Fields) -> None:
        name = fields[2].decode()
        self._by_index.pop(fields[0], None)
        if not NOT_OWN_UNIT.search(name):
            life = _Life(
                owner=fields[3] - 1 if fields[3] in (1, 2) else NEUTRAL_OWNER,
                flags=Flag.HALLUCINATED * is_hallucination(fields),
                forms=[(loop, name)],
                places=[(loop, fields[5], fields[6])],
                finished=loop if event == Event.UNIT_BORN else None,
            )
            self.lives.append(life)
            self._by_index[fields[0]] = life


def _place(rows: np.ndarray, life: _Life, loops: np.ndarray, kind: UnitType, tiles_per_step: int) -> None:
    when, xs, ys = np.array(life.places).T
    if kind.is_structure or life.owner == NEUTRAL_OWNER:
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


def _rows(life: _Life, loops: np.ndarray, indices: dict[str, int]) -> np.ndarray:
    """All but the id and the place, at each of the loops that the unit lived through."""
    rows = np.zeros(len(loops), TRACK_UNIT)
    rows["owner"], rows["health"], rows["seen_by"] = life.owner, 255, 3
    rows["flags"] = life.flags | Flag.SURVIVES * (not life.was_killed)
    changes, names = zip(*life.forms, strict=True)
    rows["type"] = np.array([indices[name] for name in names])[np.searchsorted(changes, loops, "right") - 1]
    # Of a building that was never finished, the file does not say how far it came.
    born = changes[0]
    rows["progress"] = 127 if life.finished is None else np.interp(loops, [born - 1, life.finished], [0, 255])
    return rows


def _frames(loops: np.ndarray, counts: np.ndarray, history: _History) -> np.ndarray:
    frames = np.zeros(len(loops), FRAME)
    frames["loop"], frames["unit_count"] = loops, counts
    for side, samples in enumerate(history.stats):
        stats = np.array(samples or [(0,) * 7])
        latest = np.maximum(np.searchsorted(stats[:, 0], loops, "right") - 1, 0)
        _, minerals, vespene, mineral_rate, vespene_rate, supply_used, supply_cap = stats[latest].T
        frames["minerals"][:, side], frames["vespene"][:, side] = minerals, vespene
        frames["supply_used"][:, side] = -(-supply_used // _SUPPLY_SCALE)
        frames["supply_cap"][:, side] = np.minimum(supply_cap // _SUPPLY_SCALE, 200)
        for name, rate in (("collected_minerals", mineral_rate), ("collected_vespene", vespene_rate)):
            frames[name][:, side] = np.cumsum(rate * np.diff(loops, prepend=0)) / LOOPS_PER_MINUTE
    return frames


def _track(history: _History, types: list[UnitType], last_loop: int, tiles_per_step: int) -> Track:
    loops = np.append(np.arange(0, last_loop, _FRAME_LOOPS), last_loop)
    indices = {one.name: index for index, one in enumerate(types)}
    spans, parts = np.zeros(len(history.lives), SPAN), []
    for number, life in enumerate(history.lives):
        first, end = np.searchsorted(
            loops, [life.forms[0][0], last_loop + 1 if life.ended is None else life.ended]
        )
        rows = _rows(life, loops[first:end], indices)
        rows["id"], spans[number] = number + 1, (number + 1, first, end - first)
        _place(rows, life, loops[first:end], types[indices[life.forms[0][1]]], tiles_per_step)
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
    summary, history = read_sc2replay(path), _History()
    if len(summary.players) != 2:
        raise ReplayError(f"{path} has {len(summary.players)} players, and the viewer shows 1v1 games.")
    with open_sc2replay(path) as (archive, _):
        last_loop = 0
        for last_loop, event, fields in decode_events(archive.read_file("replay.tracker.events") or b""):
            history.note(last_loop, event, fields)
        if not history.lives:
            raise ReplayError(
                f"{path} has no tracker events, so there is nothing to show without the game. "
                "With it installed, run `alphastar replays convert` on the file."
            )
        names = {name for life in history.lives for _, name in life.forms} - {one.name for one in known_types}
        types = [*known_types, *map(UnitType, sorted(names))]
        # The header's length has no checksum, and statistics come every few seconds to the end.
        last_loop = max(last_loop, min(summary.game_loops, last_loop + LOOPS_PER_MINUTE))
        track = _track(
            history, types, last_loop, 4 if (summary.base_build or 0) < _FIRST_BUILD_IN_TILES else 1
        )
    return Replay(
        summary=replace(summary, lacks=(*LACKS, *summary.lacks)),
        engine="tracker",
        rules_hash="",
        seed=0,
        setup={},
        glossary=Glossary(tuple(types)),
        terrain=_blank_terrain(track.units),
        track=track,
        decisions=np.zeros(0, DECISION),
        decision_tags=np.zeros(0, np.int64),
    )
