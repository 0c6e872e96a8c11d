"""One race's spaces, and the way between them and the engine's records."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from jaxtyping import Bool, Int

from alphastar.envs.decoding import PARTS, Group, decode
from alphastar.envs.encoding import PLANES, PLAYER_FEATURES, UNIT_FEATURES, encode
from alphastar.envs.settings import EnvSettings
from alphastar.errors import UsageError, suggest
from alphastar.game.action import ACTION
from alphastar.game.rules import CASTS, UNIT_RULES
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, RACES, UNIT_COUNT, UPGRADE_COUNT
from alphastar.scripting.legality import assess

Arrays: TypeAlias = dict[str, np.ndarray]
Masks: TypeAlias = tuple[np.ndarray, ...]
"""One int8 array for each part of an action, as `MultiDiscrete.sample` takes them."""


class Codec:
    def __init__(self, race: str, supported: Bool[np.ndarray, " F"], settings: EnvSettings) -> None:
        self.race, self.step_loops, self._resolution = race, settings.step_loops, settings.resolution
        own = np.flatnonzero(supported & CASTS[:, UNIT_RULES["race"] == RACES.index(race)].any(1))
        names = ["no_op", *(FUNCTIONS.names[index] for index in own)]
        for name in sorted(set(settings.functions or ()).difference(names)):
            raise UsageError(f"{race} has no function {name!r}.{suggest(name, names)}")
        self.functions = tuple(dict.fromkeys(["no_op", *(settings.functions or names)]))
        self._indices = np.array([FUNCTIONS[name] for name in self.functions])
        self._allowed = np.isin(FUNCTIONS.names, self.functions)
        units, side = settings.max_units, settings.resolution
        self._boxes: dict[str, spaces.Box] = {
            "player": spaces.Box(0, 1, (len(PLAYER_FEATURES),), np.float32),
            "units": spaces.Box(0, 1, (units, len(UNIT_FEATURES)), np.float32),
            "unit_types": spaces.Box(0, UNIT_COUNT - 1, (units,), np.int16),
            "unit_orders": spaces.Box(0, FUNCTION_COUNT - 1, (units,), np.int16),
            "minimap": spaces.Box(0, 255, (len(PLANES), side, side), np.uint8),
        }
        upgrades = spaces.MultiBinary(UPGRADE_COUNT)
        self.observation_space: spaces.Space[Any] = spaces.Dict({**self._boxes, "upgrades": upgrades})
        self._sizes = [len(self.functions), units, len(Group), units, side, side, 2]
        self._free_parts = [np.ones((1, size), np.int8) for size in (len(Group), side, side, 2)]
        self.action_space = spaces.MultiDiscrete(self._sizes)

    def observe(self, observations: np.ndarray, sides: Int[np.ndarray, " B"]) -> tuple[Arrays, Masks]:
        """New arrays, each with a row for every side."""
        count, (censuses, legal) = len(sides), assess(observations, sides, self._allowed)
        arrays = {name: np.zeros((count, *box.shape), box.dtype) for name, box in self._boxes.items()}
        selectable, targetable = np.zeros((2, count, self._sizes[1]), np.int8)
        encode(observations, sides, censuses, selectable=selectable, targetable=targetable, **arrays)
        arrays["upgrades"] = observations["player"]["upgrades"][sides].astype(np.int8)
        groups, xs, ys, queued = (free.repeat(count, 0) for free in self._free_parts)
        functions = legal.take(self._indices, 1).view(np.int8)
        return arrays, (functions, selectable, groups, targetable, xs, ys, queued)

    def to_actions(self, observations: np.ndarray, sides: Int[np.ndarray, " B"], choices: Any) -> np.ndarray:
        """ACTION records, from a row of `check`ed choices for each side."""
        actions = np.zeros(len(sides), ACTION)
        censuses, legal = assess(observations, sides, self._allowed)
        decode(observations, sides, censuses, legal, self._indices, choices, self._resolution, actions)
        actions["delay"] = self.step_loops
        return actions

    def check(self, choices: Any, count: int) -> Int[np.ndarray, "B 7"]:
        """The kernels trust their indices."""
        given = np.asarray(choices)
        if given.shape == (count, len(PARTS)) and given.dtype.kind in "iuf":
            rows = given.astype(np.int64, order="C")
            if ((rows == given) & (rows >= 0) & (rows < self.action_space.nvec)).all():
                return rows
        raise UsageError(
            f"An action is {len(PARTS)} whole numbers ({', '.join(PARTS)}), from 0 to below {self._sizes}. "
            f"Each of {count} games needs one, and this is not so: {given}."
        )


def first_row(arrays: Arrays, masks: Masks) -> tuple[Arrays, Masks]:
    return {name: array[0] for name, array in arrays.items()}, tuple([mask[0] for mask in masks])
