"""Whether a dataset's values are ones that a game can give. Kernels index by them, and check no bounds."""

import numpy as np
from jaxtyping import Float

from alphastar.game.action import HEADS, MAX_SELECTED, USES_HEAD
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import MAX_BASES, MAX_EFFECTS, MAX_UNITS
from alphastar.game.rules import FUNCTION_RULES, QUEUE_LENGTH, UNIT_RULES, Kind
from alphastar.game.vocabulary import BUFFS, FUNCTION_COUNT, RACES, UNIT_COUNT, UNITS

_BUFF_COUNT, _RACE_COUNT = len(BUFFS), len(RACES)
# What these are making is looked up among the unit types, and so cannot be an upgrade.
_MAKES_UNITS_ONLY = (UNIT_RULES["kind"] == Kind.WORKER) | (np.arange(UNIT_COUNT) == UNITS["Egg"])
_IS_RESEARCH = FUNCTION_RULES["makes"][:, 0] >= UNIT_COUNT
_SELECTED, _TARGET = HEADS.index("selected"), HEADS.index("target")


@kernel
def _is_on(game_map: Record, x: float, y: float) -> bool:
    return 0 <= x < game_map.width and 0 <= y < game_map.height


@kernel
def _all_below(indices: np.ndarray, count: int, end: int) -> bool:
    for place in range(count):
        if not 0 <= indices[place] < end:
            return False
    return True


@kernel
def _map_is_sound(game_map: Record) -> bool:
    left, bottom, right, top = game_map.playable
    if not (0 <= left < right <= game_map.width and 0 <= bottom < top <= game_map.height):
        return False
    if not (0 <= game_map.base_count <= MAX_BASES and _is_on(game_map, game_map.start[0], game_map.start[1])):
        return False
    for base in range(game_map.base_count):
        if not _is_on(game_map, game_map.bases[base, 0], game_map.bases[base, 1]):
            return False
    return True


@kernel
def _step_is_sound(step: Record) -> bool:
    return (
        step.side <= 1
        and 0 <= step.unit_count <= MAX_UNITS
        and 0 <= step.effect_count <= MAX_EFFECTS
        and max(step.player.race, step.player.enemy_race) < _RACE_COUNT
    )


@kernel
def _action_is_sound(action: Record, unit_count: int) -> bool:
    if not (0 <= action.function < FUNCTION_COUNT and 0 <= action.count <= MAX_SELECTED):
        return False
    selects = action.count > 0 and _all_below(action.selected, action.count, unit_count)
    return (
        action.delay >= 0
        and np.isfinite(action.x + action.y)
        and (selects or not USES_HEAD[action.function, _SELECTED])
        and (0 <= action.target < unit_count or not USES_HEAD[action.function, _TARGET])
    )


@entry_kernel
def game_is_sound(
    steps: np.ndarray,
    actions: np.ndarray,
    maps: np.ndarray,
    goals: np.ndarray,
    scores: Float[np.ndarray, " 2"],
) -> bool:
    if len(steps) != len(actions) or not len(maps) == len(goals) == len(scores) == 2:
        return False
    for side in range(2):
        order = goals[side].order
        if not (0 <= scores[side] <= 1 and _all_below(order, len(order), UNIT_COUNT)):
            return False
        if not (0 <= maps[side].width <= MAX_MAP_SIDE and 0 <= maps[side].height <= MAX_MAP_SIDE):
            return False
    has_map = _map_is_sound(maps[0]), _map_is_sound(maps[1])  # A side with no steps may have none.
    for index in range(len(steps)):
        step = steps[index]
        if not (
            _step_is_sound(step) and has_map[step.side] and _action_is_sound(actions[index], step.unit_count)
        ):
            return False
    return True


@kernel
def _unit_is_sound(unit: Record, game_map: Record) -> bool:
    return (
        0 <= unit.type < UNIT_COUNT
        and 0 <= unit.add_on_type < UNIT_COUNT
        and unit.order_count <= QUEUE_LENGTH
        and _all_below(unit.orders, QUEUE_LENGTH, FUNCTION_COUNT)
        and not (unit.order_count and _MAKES_UNITS_ONLY[unit.type] and _IS_RESEARCH[unit.orders[0]])
        and _all_below(unit.buffs, len(unit.buffs), _BUFF_COUNT)
        and _is_on(game_map, unit.x, unit.y)
    )


@entry_kernel
def scenes_are_sound(steps: np.ndarray, units: np.ndarray, effects: np.ndarray, maps: np.ndarray) -> bool:
    """Of one block, whose steps have passed `game_is_sound` and whose counts add up to these rows."""
    first_unit = first_effect = 0
    for step in steps:
        if step.first_unit != first_unit or step.first_effect != first_effect:
            return False
        for index in range(first_unit, first_unit + step.unit_count):
            if not _unit_is_sound(units[index], maps[step.side]):
                return False
        for index in range(first_effect, first_effect + step.effect_count):
            if not _is_on(maps[step.side], effects[index].x, effects[index].y):
                return False
        first_unit, first_effect = first_unit + step.unit_count, first_effect + step.effect_count
    return True
