"""Imitation data: one file a game, holding exact observations and the actions taken on them.

Nearly all of a game's bytes are its scenes: the units, effects and planes of each step. They stay compressed
in blocks, in memory as on disk.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import zstandard
from jaxtyping import Int, UInt8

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

BLOCK_STEPS = 32

STEP = np.dtype(
    [
        ("loop", "i4"),
        ("first_unit", "i4"),  # In its block.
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
_DAMAGED = "is damaged: its arrays do not fit together. Decode its replay again."


def _plane_shape(maps: np.ndarray) -> tuple[int, int, int]:
    return len(CHANGING_PLANES), int(maps["height"].max()), -(-int(maps["width"].max()) // 64)


@dataclass(frozen=True, eq=False)
class Block:
    units: np.ndarray
    effects: np.ndarray
    planes: Int[np.ndarray, "T planes H words"]

    def fits(self, steps: np.ndarray) -> bool:
        return bool(
            len(steps) == len(self.planes)
            and (steps["first_unit"] + steps["unit_count"] <= len(self.units)).all()
            and (steps["first_effect"] + steps["effect_count"] <= len(self.effects)).all()
        )

    def pack(self) -> bytes:
        # The widest records first, so that each array is aligned where it is unpacked.
        content = b"".join(array.tobytes() for array in (self.planes, self.units, self.effects))
        return zstandard.ZstdCompressor(level=1).compress(content)

    @classmethod
    def unpack(cls, packed: UInt8[np.ndarray, " L"], steps: np.ndarray, maps: np.ndarray) -> "Block":
        """Raises ValueError if the bytes are not the scenes of these steps."""
        shape = len(steps), *_plane_shape(maps)
        ends = np.cumsum(
            [
                np.prod(shape) * np.dtype(np.int64).itemsize,
                steps["unit_count"].sum() * UNIT.itemsize,
                steps["effect_count"].sum() * EFFECT.itemsize,
            ]
        )
        content = np.empty(ends[-1], np.uint8)
        filled = zstandard.ZstdDecompressor().stream_reader(packed.data).readinto(content.data)
        planes, units, effects = np.split(content, ends[:-1])
        scenes = cls(units.view(UNIT), effects.view(EFFECT), planes.view(np.int64).reshape(shape))
        if filled != len(content) or not scenes.fits(steps):
            raise ValueError("the block does not fit its steps")
        return scenes


@dataclass(frozen=True, eq=False)
class PackedScenes:
    """A zstd frame for each BLOCK_STEPS steps, end to end. No block stays expanded between reads."""

    blocks: UInt8[np.ndarray, " L"]
    block_starts: Int[np.ndarray, " K+1"]

    def fits(self, steps: np.ndarray) -> bool:
        return len(self.block_starts) == -(-len(steps) // BLOCK_STEPS) + 1

    def restore(self, game: "Demonstration", chosen: Int[np.ndarray, " B"], observations: np.ndarray) -> None:
        blocks, places = np.divmod(chosen, BLOCK_STEPS)
        for block in np.unique(blocks).tolist():
            steps, rows = game.steps[block * BLOCK_STEPS :][:BLOCK_STEPS], np.flatnonzero(blocks == block)
            packed = self.blocks[self.block_starts[block] : self.block_starts[block + 1]]
            try:
                scenes = Block.unpack(packed, steps, game.maps)
            except (ValueError, zstandard.ZstdError) as error:
                raise UsageError(f"A dataset file {_DAMAGED}") from error
            _restore(
                steps,
                scenes.units,
                scenes.effects,
                scenes.planes,
                game.maps,
                places[rows],
                rows,
                observations,
            )


@dataclass(frozen=True, eq=False)
class Demonstration:
    """The decisions of one game in order of time: both sides', or one side's."""

    steps: np.ndarray
    actions: np.ndarray
    maps: np.ndarray
    goals: np.ndarray
    scores: np.ndarray
    scenes: PackedScenes

    def save(self, path: Path, engine: str, rules_hash: str) -> None:
        header = {"engine": engine, "rules_hash": rules_hash, "vocabulary": VOCABULARY_HASH}
        arrays = {name: array for name, array in vars(self).items() if name != "scenes"}
        write_archive(path, KIND, VERSION, header, arrays | vars(self.scenes), level=1)

    @classmethod
    def load(cls, path: Path) -> "Demonstration":
        header, arrays = read_archive(path, KIND, VERSION)
        if header.get("vocabulary") != VOCABULARY_HASH:
            raise UsageError(f"{path} was written by a newer alphastar. Upgrade to read it.")
        damaged = UsageError(f"{path} {_DAMAGED}")
        for name in arrays.keys() & _RECORDS:
            if arrays[name].dtype != _RECORDS[name]:
                raise damaged
            # The file does not say that it is aligned, and Numba asks.
            arrays[name] = arrays[name].view(_RECORDS[name])
        try:
            scenes = PackedScenes(*(arrays.pop(field.name) for field in fields(PackedScenes)))
            game = cls(**arrays, scenes=scenes)
        except (KeyError, TypeError) as error:
            raise damaged from error
        if len(game.steps) != len(game.actions) or not scenes.fits(game.steps):
            raise damaged
        return game

    def restore(self, chosen: Int[np.ndarray, " B"], observations: np.ndarray) -> None:
        """Write the chosen steps into the first OBSERVATION records."""
        self.scenes.restore(self, chosen, observations)


class DemonstrationWriter:
    """Takes a game's observations in order. The caller fills in `actions` and `steps["strayed"]`."""

    def __init__(self, step_count: int, maps: np.ndarray) -> None:
        self.steps, self.actions = np.zeros(step_count, STEP), np.zeros(step_count, ACTION)
        self._maps = maps.copy()
        self._units = np.zeros(BLOCK_STEPS * MAX_UNITS, UNIT)
        self._effects = np.zeros(BLOCK_STEPS * MAX_EFFECTS, EFFECT)
        self._planes = np.zeros((BLOCK_STEPS, *_plane_shape(maps)), np.int64)
        self._packed: list[bytes] = []

    def add(self, index: int, observations: np.ndarray, side: int) -> None:
        """Keep a side's observation as step `index`. Every step is added, in order."""
        place = index % BLOCK_STEPS
        steps = self.steps[index - place : index + 1]
        _keep(observations, side, place, steps, self._units, self._effects, self._planes)
        if place == BLOCK_STEPS - 1 or index == len(self.steps) - 1:
            self._close_block(steps)

    def _close_block(self, steps: np.ndarray) -> None:
        units, effects = (
            self._units[: steps["unit_count"].sum()],
            self._effects[: steps["effect_count"].sum()],
        )
        self._packed.append(Block(units, effects, self._planes[: len(steps)]).pack())

    def finish(self, goals: np.ndarray, scores: np.ndarray) -> Demonstration:
        starts = np.cumsum([0, *map(len, self._packed)])
        scenes = PackedScenes(np.frombuffer(b"".join(self._packed), np.uint8), starts)
        return Demonstration(self.steps, self.actions, self._maps, goals, scores, scenes)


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
    rows: Int[np.ndarray, " B"],
    observations: np.ndarray,
) -> None:
    for number, index in enumerate(chosen):
        observation, step = observations[rows[number]], steps[index]
        observation.loop, observation.player = step.loop, step.player
        observation.unit_count, observation.effect_count = step.unit_count, step.effect_count
        _copy_records(units[step.first_unit :], observation.units, step.unit_count)
        _copy_records(effects[step.first_effect :], observation.effects, step.effect_count)
        _restore_map(maps[step.side], observation.map)
        for place, plane in enumerate((observation.visible, observation.explored, observation.creep)):
            bitmap.clear(plane, observation.map.height)
            _copy_grid(planes[index, place], plane, planes.shape[2], planes.shape[3])
