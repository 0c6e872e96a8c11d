"""Random legal actions: the mistakes that teach a network to recover, and the weakest of opponents."""

import numpy as np
from jaxtyping import Bool, Float

from alphastar.game.action import MAX_SELECTED
from alphastar.game.jit import Record, kernel
from alphastar.game.masks import TARGET_NEEDS, can_select, mark_legal_functions
from alphastar.game.rules import FUNCTION_RULES

DICE = 5
"""Uniform numbers that one random action uses."""


@kernel
def _pick(options: Bool[np.ndarray, " K"], die: float) -> int:
    indices = np.flatnonzero(options)
    return indices[int(die * len(indices))] if len(indices) else 0


@kernel
def act_at_random(
    observation: Record,
    census: Record,
    allowed: Bool[np.ndarray, " F"],
    dice: Float[np.ndarray, " 5"],
    action: Record,
) -> None:
    legal = np.empty_like(allowed)
    mark_legal_functions(observation, census, allowed, legal)
    function = action.function = _pick(legal, dice[0])
    casters, targets = np.zeros(observation.unit_count, np.bool_), np.zeros(observation.unit_count, np.bool_)
    for index in range(observation.unit_count):
        casters[index] = can_select(function, observation.units[index].type, census.fitness[index])
        targets[index] = census.fitness[index] & TARGET_NEEDS[function]
    first = _pick(casters, dice[1])
    most = min(1 + int(dice[2] ** 4 * 12), MAX_SELECTED) if FUNCTION_RULES[function].selects_many else 1
    for index in range(first, observation.unit_count):
        if (
            casters[index]
            and observation.units[index].type == observation.units[first].type
            and action.count < most
        ):
            action.selected[action.count] = index
            action.count += 1
    action.target = _pick(targets, dice[2])
    action.x, action.y = dice[3] * observation.map.width, dice[4] * observation.map.height
