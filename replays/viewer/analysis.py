"""What a track adds up to: each side's forces and income, its deaths and its fights."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from replays.format import Replay, UnitType
from replays.track import NEUTRAL_OWNER, POSITION_SCALE, Flag
from replays.tracker import LOOPS_PER_MINUTE

LOOPS_PER_SECOND = LOOPS_PER_MINUTE / 60

DEATH = np.dtype(
    [
        ("loop", "<i4"),
        ("type", "<u2"),
        ("owner", "u1"),
        ("seen_by", "u1"),
        ("x", "<f4"),
        ("y", "<f4"),
        ("value", "<i4"),
    ]
)

_INCOME_WINDOW_LOOPS = 30 * LOOPS_PER_SECOND
_LULL_LOOPS = 12 * LOOPS_PER_SECOND
_FIGHT_TILES = 20
_LEAST_FIGHT_VALUE = 300
_APPROACH_LOOPS = 90  # Shots come before the first death.


@dataclass(frozen=True)
class Fight:
    """`box` is left, bottom, right and top, in tiles. `losses` is each side's, in minerals plus gas."""

    first_loop: int
    last_loop: int
    box: tuple[float, float, float, float]
    losses: tuple[int, int]


def _loss(unit_type: UnitType) -> int:
    """What is summoned or hatched comes and goes by itself, so its end is no loss. An Overlord's is."""
    return unit_type.value * (unit_type.kind != "spawn" or unit_type.name.startswith("Overlord"))


def _amounts(replay: Replay, units: np.ndarray, amount: Callable[[UnitType], int]) -> np.ndarray:
    """For each unit by its type, and nothing for a hallucination."""
    by_type = np.array([amount(one) for one in replay.glossary.unit_types], np.int32)
    return by_type[units["type"]] * (units["flags"] & Flag.HALLUCINATED.value == 0)


def forces(replay: Replay) -> tuple[np.ndarray, np.ndarray]:
    """The value of each side's finished army, and its number of workers: both int32 [T, 2]."""
    frames, units = replay.track.frames, replay.track.units
    owners = NEUTRAL_OWNER + 1
    cells = np.repeat(np.arange(len(frames)) * owners, frames["unit_count"]) + units["owner"]

    def total(amount: Callable[[UnitType], int]) -> np.ndarray:
        sums = np.bincount(
            cells, _amounts(replay, units, amount) * (units["progress"] == 255), len(frames) * owners
        )
        return sums.reshape(-1, owners)[:, :2].astype(np.int32)

    return total(lambda one: one.value * (one.kind == "army")), total(lambda one: one.kind == "worker")


def income(frames: np.ndarray) -> np.ndarray:
    """Minerals plus gas a minute, over the last half minute: int32 [T, 2]."""
    loops = frames["loop"].astype(np.int64)
    collected = frames["collected_minerals"].astype(np.int64) + frames["collected_vespene"]
    earlier = np.searchsorted(loops, loops - _INCOME_WINDOW_LOOPS)
    minutes = np.maximum(loops - loops[earlier], 1) / (60 * LOOPS_PER_SECOND)
    return np.rint((collected - collected[earlier]) / minutes[:, None]).astype(np.int32)


def deaths(replay: Replay, spans: np.ndarray, units: np.ndarray) -> np.ndarray:
    """DEATH rows in order of time, from the track as `by_unit` gives it. Mined-out patches are no deaths."""
    loops = replay.track.frames["loop"]
    is_last = np.diff(spans["id"].astype(np.int64), append=-1) != 0
    gone_in = spans["first_frame"] + spans["frame_count"]
    last_seen = units[np.cumsum(spans["frame_count"], dtype=np.int64) - 1]
    died = is_last & (gone_in < len(loops)) & (last_seen["flags"] & Flag.SURVIVES.value == 0)
    died &= last_seen["owner"] != NEUTRAL_OWNER
    dead, rows = last_seen[died], np.zeros(died.sum(), DEATH)
    rows["loop"], rows["x"], rows["y"] = (
        loops[gone_in[died]],
        dead["x"] / POSITION_SCALE,
        dead["y"] / POSITION_SCALE,
    )
    for name in ("type", "owner", "seen_by"):
        rows[name] = dead[name]
    rows["value"] = _amounts(replay, dead, _loss)
    return rows[np.argsort(rows["loop"], kind="stable")]


def fights(dead: np.ndarray) -> list[Fight]:
    """A death joins a fight whose latest was shortly before, and near. Small fights are left out."""
    dead = dead[dead["value"] > 0]
    points = dead[["loop", "x", "y"]].tolist()
    groups: list[list[int]] = []
    going_on: list[list[int]] = []
    for index, (loop, x, y) in enumerate(points):
        going_on = [group for group in going_on if loop - points[group[-1]][0] <= _LULL_LOOPS]
        near = (group for group in going_on if math.dist((x, y), points[group[-1]][1:]) <= _FIGHT_TILES)
        if (joined := next(near, None)) is None:
            groups.append(joined := [])
            going_on.append(joined)
        joined.append(index)
    return [_fight(dead[group]) for group in groups if dead["value"][group].sum() >= _LEAST_FIGHT_VALUE]


def _fight(dead: np.ndarray) -> Fight:
    first, second = np.bincount(dead["owner"], dead["value"], 2).astype(int).tolist()
    box = float(dead["x"].min()), float(dead["y"].min()), float(dead["x"].max()), float(dead["y"].max())
    return Fight(max(int(dead["loop"][0]) - _APPROACH_LOOPS, 0), int(dead["loop"][-1]), box, (first, second))
