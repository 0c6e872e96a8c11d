"""Imitation data: one file a game, holding exact observations and the actions taken on them."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from jaxtyping import Int

from alphastar.errors import UsageError
from alphastar.game import bitmap
from alphastar.game.action import ACTION
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import CHANGING_PLANES, EFFECT, MAP, MAX_EFFECTS, MAX_UNITS, PLAYER, UNIT
from alphastar.game.statistic import STATISTIC
from alphastar.game.vocabulary import VOCABULARY_HASH
from replays.archive import read_archive, write_archive

SUFFIX = ".asdata"
KIND = "dataset"
VERSION = 1

STEP = np.dtype(
    [
        ("loop", "i4"),
        ("first_unit", "i4"),
        ("unit_count", "i4"),
        ("first_effect", "i4"),
        ("effect_count", "i4"),
        ("player", PLAYER),
        ("side", "u1"),
        ("strayed", "?"),
    ],
    align=True,
)
_RECORDS = {
    "steps": STEP,
    "actions": ACTION,
    "units": UNIT,
    "effects": EFFECT,
    "maps": MAP,
    "goals": STATISTIC,
}


@dataclass(frozen=True, eq=False)
class Demonstration:
    """Both sides' decisions in one game, in order of time."""

    steps: np.ndarray
    actions: np.ndarray
    units: np.ndarray
    effects: np.ndarray
    planes: Int[np.ndarray, "T planes H words"]
    maps: np.ndarray
    goals: np.ndarray
    scores: np.ndarray

    def save(self, path: Path, engine: str, rules_hash: str) -> None:
        header = {"engine": engine, "rules_hash": rules_hash, "vocabulary": VOCABULARY_HASH}
        write_archive(path, KIND, VERSION, header, vars(self), level=1)

    @classmethod
    def load(cls, path: Path) -> "Demonstration":
        header, arrays = read_archive(path, KIND, VERSION)
        if header.get("vocabulary") != VOCABULARY_HASH:
            raise UsageError(f"{path} was written by a newer alphastar. Upgrade to read it.")
        damaged = UsageError(f"{path} is damaged: its arrays do not fit together. Decode its replay again.")
        if arrays.keys() != {field.name for field in fields(cls)}:
            raise damaged
        for name, dtype in _RECORDS.items():
            if arrays[name].dtype != dtype:
                raise damaged
            arrays[name] = arrays[name].view(
                dtype
            )  # The file does not say that it is aligned, and Numba asks.
        game, steps = cls(**arrays), arrays["steps"]
        if not (
            len(steps) == len(game.actions) == len(game.planes)
            and (steps["first_unit"] + steps["unit_count"] <= len(game.units)).all()
            and (steps["first_effect"] + steps["effect_count"] <= len(game.effects)).all()
        ):
            raise damaged
        return game

    def restore(self, chosen: Int[np.ndarray, " B"], observations: np.ndarray) -> None:
        """Write the chosen steps into the first OBSERVATION records."""
        _restore(self.steps, self.units, self.effects, self.planes, self.maps, chosen, observations)


class DemonstrationWriter:
    def __init__(self, step_count: int, maps: np.ndarray) -> None:
        height, words = int(maps["height"][0]), -(-int(maps["width"][0]) // 64)
        self.steps, self.actions = np.zeros(step_count, STEP), np.zeros(step_count, ACTION)
        self._units, self._effects = (
            np.empty(step_count * MAX_UNITS, UNIT),
            np.empty(step_count * MAX_EFFECTS, EFFECT),
        )
        self._planes = np.zeros((step_count, len(CHANGING_PLANES), height, words), np.int64)
        self._maps = maps.copy()

    def add(self, index: int, observations: np.ndarray, side: int) -> None:
        """Keep a side's observation as step `index`. Steps are added in order."""
        _keep(observations, side, index, self.steps, self._units, self._effects, self._planes)

    def finish(self, goals: np.ndarray, scores: np.ndarray) -> Demonstration:
        units, effects = (
            self._units[: self.steps["unit_count"].sum()],
            self._effects[: self.steps["effect_count"].sum()],
        )
        return Demonstration(
            self.steps, self.actions, units, effects, self._planes, self._maps, goals, scores
        )


@kernel
def _copy_records(source: np.ndarray, destination: np.ndarray, count: int) -> None:
    for index in range(count):
        destination[index] = source[index]


@kernel
def _copy_grid(source: np.ndarray, destination: np.ndarray, height: int, width: int) -> None:
    for y in range(height):
        for x in range(width):
            destination[y, x] = source[y, x]


@entry_kernel
def _keep(
    observations: np.ndarray,
    side: int,
    index: int,
    steps: np.ndarray,
    units: np.ndarray,
    effects: np.ndarray,
    planes: np.ndarray,
) -> None:
    observation, step = observations[side], steps[index]
    step.loop, step.side, step.player = observation.loop, side, observation.player
    step.unit_count, step.effect_count = observation.unit_count, observation.effect_count
    if index:
        step.first_unit = steps[index - 1].first_unit + steps[index - 1].unit_count
        step.first_effect = steps[index - 1].first_effect + steps[index - 1].effect_count
    _copy_records(observation.units, units[step.first_unit :], step.unit_count)
    _copy_records(observation.effects, effects[step.first_effect :], step.effect_count)
    for place, plane in enumerate((observation.visible, observation.explored, observation.creep)):
        _copy_grid(plane, planes[index, place], planes.shape[2], planes.shape[3])


@kernel
def _restore_map(source: Record, game_map: Record) -> None:
    game_map.width, game_map.height, game_map.base_count = source.width, source.height, source.base_count
    _copy_records(source.playable, game_map.playable, len(source.playable))
    _copy_records(source.start, game_map.start, len(source.start))
    _copy_records(source.enemy_start, game_map.enemy_start, len(source.start))
    _copy_grid(source.bases, game_map.bases, source.base_count, len(source.start))
    _copy_grid(source.elevation, game_map.elevation, source.height, source.width)
    bitmap.copy(source.pathable, game_map.pathable, source.height)
    bitmap.copy(source.buildable, game_map.buildable, source.height)


@entry_kernel
def _restore(
    steps: np.ndarray,
    units: np.ndarray,
    effects: np.ndarray,
    planes: np.ndarray,
    maps: np.ndarray,
    chosen: Int[np.ndarray, " B"],
    observations: np.ndarray,
) -> None:
    for row, index in enumerate(chosen):
        observation, step = observations[row], steps[index]
        observation.loop, observation.player = step.loop, step.player
        observation.unit_count, observation.effect_count = step.unit_count, step.effect_count
        _copy_records(units[step.first_unit :], observation.units, step.unit_count)
        _copy_records(effects[step.first_effect :], observation.effects, step.effect_count)
        _restore_map(maps[step.side], observation.map)
        for place, plane in enumerate((observation.visible, observation.explored, observation.creep)):
            bitmap.clear(plane, observation.map.height)
            _copy_grid(planes[index, place], plane, planes.shape[2], planes.shape[3])
