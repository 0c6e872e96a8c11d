"""A client's actions as commands."""

import numpy as np

from alphastar.game.action import COMMAND, MAX_SELECTED, Result
from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.protocol import Message
from alphastar.sc2.ids import ABILITIES, TARGETS, Ids
from alphastar.server.abilities import LEVELS, specific_ability
from alphastar.server.match import MOVE_CAMERA
from alphastar.sim.roster import SUPPORTED

_IDS = Ids()
_NOTHING = np.zeros(0, COMMAND)


def _signed(tags: list[int]) -> np.ndarray:
    """A tag too large for our records names no unit, and nor does 0."""
    return np.array([tag if tag < 2**63 else 0 for tag in tags], np.int64)


def _camera_move(point: Message) -> np.ndarray:
    commands = np.zeros(1, COMMAND)
    commands["function"], commands["repeat"], commands["x"], commands["y"] = MOVE_CAMERA, 1, point.x, point.y
    return commands


def _unit_commands(raw: Message, function: int) -> np.ndarray:
    """One command for each MAX_SELECTED units. Making something is done once, however many could do it."""
    tags = _signed(list(raw.unit_tags))
    groups = np.split(tags, range(MAX_SELECTED, len(tags), MAX_SELECTED))
    commands = np.zeros(1 if FUNCTION_RULES["makes"][function, 0] else len(groups), COMMAND)
    commands["function"], commands["repeat"] = function, 1
    if FUNCTION_RULES["target"][function] != Target.AUTOCAST:
        commands["queued"], commands["target_tag"] = raw.queue_command, _signed([raw.target_unit_tag])
        commands["x"], commands["y"] = raw.target_world_space_pos.x, raw.target_world_space_pos.y
    for command, group in zip(commands, groups, strict=False):
        command["count"], command["tags"][: len(group)] = len(group), group
    return commands


def to_commands(action: Message, player: Record) -> tuple[Result, np.ndarray]:
    """The COMMAND records of an `Action`, and its result if there are none."""
    kind = action.action_raw.WhichOneof("action")
    if kind == "camera_move":
        return Result.SUCCESS, _camera_move(action.action_raw.camera_move.center_world_space)
    if kind is None:
        return Result.SUCCESS if action.HasField("action_chat") else Result.NOT_SUPPORTED, _NOTHING
    raw = getattr(action.action_raw, kind)
    target = Target.AUTOCAST if kind == "toggle_autocast" else TARGETS[raw.WhichOneof("target")]
    function = _IDS.function(raw.ability_id, target)
    if not SUPPORTED[function]:
        return Result.NOT_SUPPORTED, _NOTHING
    if FUNCTION_RULES["target"][function] != target:
        return Result.ERROR, _NOTHING
    if function in LEVELS and raw.ability_id not in (
        ABILITIES[function],
        specific_ability(function, 0, player),
    ):
        return Result.BUILD_TECH_REQUIREMENTS_NOT_MET, _NOTHING  # Else it would buy another level.
    return Result.SUCCESS, _unit_commands(raw, function)
