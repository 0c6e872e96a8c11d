"""A few whole numbers as an Action.

A policy picks them independently, so the units are snapped to the nearest that suit the function.
"""

from enum import IntEnum

import numpy as np
from jaxtyping import Bool, Int

from alphastar.game.action import MAX_SELECTED
from alphastar.game.geometry import between
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.masks import TARGET_NEEDS, can_select
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import NO_OP

PARTS = ("function", "unit", "group", "target", "x", "y", "queued")


class Group(IntEnum):
    """Who goes with the chosen unit."""

    ALONE = 0
    SAME_TYPE = 1
    ALL = 2  # That can, but workers and buildings only with one of their own kind.


@kernel
def _snap(observation: Record, census: Record, function: int, chosen: int, is_target: bool) -> int:
    """The nearest unit to the chosen one that can be the function's target or caster; -1 if none can."""
    units, best, least = observation.units, -1, np.inf
    origin = chosen if chosen < observation.unit_count else 0
    for index in range(observation.unit_count):
        fitness = census.fitness[index]
        if (
            fitness & TARGET_NEEDS[function] != 0
            if is_target
            else can_select(function, units[index].type, fitness)
        ):
            gap = -1.0 if index == origin else between(units[index], units[origin])
            if gap < least:
                best, least = index, gap
    return best


@kernel
def _joins(unit: Record, leader: Record, group: int) -> bool:
    rule, leading = UNIT_RULES[unit.type], UNIT_RULES[leader.type]
    if group != Group.ALL:
        return group == Group.SAME_TYPE and unit.type == leader.type
    return rule.is_structure == leading.is_structure and (rule.kind == Kind.WORKER) == (
        leading.kind == Kind.WORKER
    )


@kernel
def _decode(
    observation: Record,
    census: Record,
    function: int,
    choice: Int[np.ndarray, " 7"],
    side: int,
    action: Record,
) -> None:
    leader = _snap(observation, census, function, choice[1], False)
    if leader < 0:
        return
    action.function, action.queued, action.count, action.selected[0] = function, choice[6] != 0, 1, leader
    for index in range(observation.unit_count):
        unit = observation.units[index]
        is_able = index != leader and can_select(function, unit.type, census.fitness[index])
        if is_able and action.count < MAX_SELECTED and _joins(unit, observation.units[leader], choice[2]):
            action.selected[action.count] = index
            action.count += 1
    if TARGET_NEEDS[function]:
        action.target = _snap(observation, census, function, choice[3], True)
    action.x = (choice[4] + 0.5) * observation.map.width / side
    action.y = (choice[5] + 0.5) * observation.map.height / side


@entry_kernel
def decode(
    observations: np.ndarray,
    sides: Int[np.ndarray, " B"],
    censuses: np.ndarray,
    legal: Bool[np.ndarray, "B F"],
    functions: Int[np.ndarray, " K"],
    choices: Int[np.ndarray, "B 7"],
    resolution: int,
    actions: np.ndarray,
) -> None:
    """`actions` start as zeros, and stay no-ops where the function is not legal."""
    for row in range(len(sides)):
        function = functions[choices[row, 0]]
        if function != NO_OP and legal[row, function]:
            _decode(observations[sides[row]], censuses[row], function, choices[row], resolution, actions[row])
