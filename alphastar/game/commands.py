"""Between Actions and Commands, above both engines."""

import numpy as np
from jaxtyping import Int

from alphastar.game.abilities import ABILITIES, ability_index
from alphastar.game.action import ACTION, COMMAND, HEADS, MAX_SELECTED, USES_HEAD
from alphastar.game.jit import Record, entry_kernel, kernel, scratch
from alphastar.game.placement import SURVEY, snap, survey_ground
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.game.vocabulary import FUNCTIONS, NO_OP

_SELECTED = HEADS.index("selected")
_NEEDS_SITE = np.array([row["aim"] in ("ground", "base", "power", "creep") for row in FUNCTIONS.rows])


@kernel
def _copy_common(source: Record, destination: Record) -> None:
    destination.function, destination.count = source.function, source.count
    destination.queued, destination.repeat = source.queued, max(source.repeat, 1)
    destination.x, destination.y = source.x, source.y


@kernel
def _to_command(observation: Record, action: Record, survey: Record, command: Record) -> None:
    rule = FUNCTION_RULES[action.function]
    if action.function == NO_OP or (USES_HEAD[action.function, _SELECTED] and action.count == 0):
        return
    x, y = float(action.x), float(action.y)
    ability = ABILITIES[ability_index(action.function, observation.units[action.selected[0]].type)]
    placed = rule.makes[0] if _NEEDS_SITE[action.function] and rule.makes[0] else ability.places
    if placed:
        survey_ground(observation, survey)
        found, x, y = snap(observation, survey, placed, x, y)
        if not found:
            return
    _copy_common(action, command)
    for place in range(action.count):
        command.tags[place] = observation.units[action.selected[place]].tag
    if rule.target == Target.UNIT:
        command.target_tag = observation.units[action.target].tag
    elif rule.target == Target.POINT or rule.target == Target.CAMERA:
        left, bottom, right, top = observation.map.playable
        command.x, command.y = min(max(x, left + 0.5), right - 0.5), min(max(y, bottom + 0.5), top - 0.5)


@entry_kernel
def _to_commands(
    observations: np.ndarray, sides: Int[np.ndarray, " B"], actions: np.ndarray, survey: Record
) -> np.ndarray:
    commands = np.zeros(len(sides), COMMAND)
    for row in range(len(sides)):
        _to_command(observations[sides[row]], actions[row], survey, commands[row])
    return commands


def to_commands(observations: np.ndarray, sides: Int[np.ndarray, " B"], actions: np.ndarray) -> np.ndarray:
    """COMMAND records for the sides' ACTION records. With no units or no site, an action is a no-op."""
    return _to_commands(observations, sides, actions, scratch(SURVEY))


@kernel
def _find(observation: Record, tag: int) -> int:
    for index in range(observation.unit_count):
        if observation.units[index].tag == tag:
            return index
    return -1


@kernel
def _to_action(observation: Record, command: Record, action: Record) -> bool:
    _copy_common(command, action)
    action.count = 0
    for place in range(min(command.count, MAX_SELECTED)):
        index = _find(observation, command.tags[place])
        if index >= 0:
            action.selected[action.count] = index
            action.count += 1
    if FUNCTION_RULES[command.function].target == Target.UNIT:
        action.target = _find(observation, command.target_tag)
    return action.target >= 0 and (action.count > 0 or not USES_HEAD[command.function, _SELECTED])


@entry_kernel
def to_actions(observations: np.ndarray, sides: Int[np.ndarray, " B"], commands: np.ndarray) -> np.ndarray:
    """The actions, less their delays, that give these commands. One with its units out of view is a no-op."""
    actions = np.zeros(len(sides) + 1, ACTION)
    for row in range(len(sides)):
        if not _to_action(observations[sides[row]], commands[row], actions[row]):
            actions[row] = actions[-1]
    return actions[:-1]
