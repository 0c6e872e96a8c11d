"""Imitation data: one file a game, holding exact observations and the actions taken on them.

Nearly all of a game's bytes are its scenes: the units, effects and planes of each step. They stay compressed
in blocks, in memory as on disk.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import zstandard
from jaxtyping import Int, UInt8

from alphastar.errors import OtherRelease, UsageError
from alphastar.game import bitmap
from alphastar.game.action import ACTION
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import CHANGING_PLANES, EFFECT, MAP, MAX_EFFECTS, MAX_UNITS, PLAYER, UNIT
from alphastar.game.statistic import STATISTIC
from alphastar.game.vocabulary import VOCABULARY_HASH
from alphastar.learning.soundness import game_is_sound, scenes_are_sound
from replays.archive import read_archive, write_archive
from replays.folders import find_files, without_copies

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
_LAYOUT: dict[str, tuple[np.dtype, int]] = {
    name: (np.dtype(dtype), 1)
    for name, dtype in (
        ("steps", STEP),
        ("actions", ACTION),
        ("maps", MAP),
        ("goals", STATISTIC),
        ("scores", "f8"),
        ("blocks", "u1"),
        ("block_starts", "i8"),
    )
}
"""Each array's type and number of dimensions."""


def find_datasets(folders: Iterable[Path]) -> list[Path]:
    """The dataset files under these folders. Of a game that is there twice, the first."""
    paths = []
    for folder in folders:
        if not (found := find_files(folder, SUFFIX)):
            raise UsageError(f"{folder} holds no dataset. Give the --out folder of `replays decode`.")
        paths += found
    return without_copies(paths)


def _damaged(source: object) -> UsageError:
    return UsageError(f"{source} is damaged: its arrays do not fit together. Decode its replay again.")


def _plane_shape(maps: np.ndarray) -> tuple[int, int, int]:
    return len(CHANGING_PLANES), int(maps["height"].max()), -(-int(maps["width"].max()) // 64)


@dataclass(frozen=True, eq=False)
class Block:
    units: np.ndarray
    effects: np.ndarray
    planes: Int[np.ndarray, "T planes H words"]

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
        if filled != len(content) or not scenes_are_sound(steps, scenes.units, scenes.effects, maps):
            raise ValueError("the block does not fit its steps")
        return scenes


@dataclass(frozen=True, eq=False)
class PackedScenes:
    """A zstd frame for each BLOCK_STEPS steps, end to end. No block stays expanded between reads."""

    blocks: UInt8[np.ndarray, " L"]
    block_starts: Int[np.ndarray, " K+1"]

    def restore(self, game: "Demonstration", chosen: Int[np.ndarray, " B"], observations: np.ndarray) -> None:
        blocks, places = np.divmod(chosen, BLOCK_STEPS)
        for block in np.unique(blocks).tolist():
            steps, rows = game.steps[block * BLOCK_STEPS :][:BLOCK_STEPS], np.flatnonzero(blocks == block)
            packed = self.blocks[self.block_starts[block] : self.block_starts[block + 1]]
            try:
                scenes = Block.unpack(packed, steps, game.maps)
            except (ValueError, zstandard.ZstdError) as error:
                raise _damaged(game.source) from error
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
    source: str = "A dataset"
    """Its file, for messages."""

    def save(self, path: Path, engine: str, rules_hash: str) -> None:
        header = {"engine": engine, "rules_hash": rules_hash, "vocabulary": VOCABULARY_HASH}
        arrays = {name: array for name, array in (vars(self) | vars(self.scenes)).items() if name in _LAYOUT}
        write_archive(path, KIND, VERSION, header, arrays, level=1)

    @classmethod
    def load(cls, path: Path) -> "Demonstration":
        """Refuses any value that would take a kernel out of bounds. Scenes are checked as they are read."""
        header, arrays = read_archive(path, KIND, VERSION)
        if header.get("vocabulary") != VOCABULARY_HASH:
            raise OtherRelease(
                f"{path} is from an alphastar with other units or functions. Decode its replay again."
            )
        if {name: (array.dtype, array.ndim) for name, array in arrays.items()} != _LAYOUT:
            raise _damaged(path)
        # The file does not say that its records are aligned, and Numba asks.
        arrays = {name: array.view(_LAYOUT[name][0]) for name, array in arrays.items()}
        scenes = PackedScenes(arrays.pop("blocks"), arrays.pop("block_starts"))
        game = cls(**arrays, scenes=scenes, source=str(path))
        if not (
            len(scenes.block_starts) == -(-len(game.steps) // BLOCK_STEPS) + 1
            and game_is_sound(game.steps, game.actions, game.maps, game.goals, game.scores)
        ):
            raise _damaged(path)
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
