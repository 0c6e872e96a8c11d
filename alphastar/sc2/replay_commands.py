"""From the raw actions in a replay to the steps of a demonstration: when to look, and what was then done."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
from jaxtyping import Int

from alphastar.game.action import COMMAND, MAX_DELAY, MAX_REPEAT, MAX_SELECTED
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.protocol import Message
from alphastar.sc2.ids import TARGETS, Ids

_CAMERA, _UNKNOWN = FUNCTIONS["raw_move_camera"], FUNCTIONS["unknown"]


def _unit_command(raw: Message, target: Target, ids: Ids) -> np.ndarray | None:
    command = np.zeros((), COMMAND)
    command["function"] = function = ids.function(raw.ability_id, target)
    takes = FUNCTION_RULES["target"][function]
    # A target that the function does not take can be left out, but one that it needs cannot be made up.
    is_spare_target = takes == Target.NONE and target != Target.AUTOCAST
    if function == _UNKNOWN or not (takes == target or is_spare_target):
        return None
    tags = raw.unit_tags[:MAX_SELECTED]
    command["count"], command["tags"][: len(tags)], command["repeat"] = len(tags), tags, 1
    command["queued"] = target != Target.AUTOCAST and raw.queue_command
    if takes == Target.POINT:
        command["x"], command["y"] = raw.target_world_space_pos.x, raw.target_world_space_pos.y
    elif takes == Target.UNIT:
        command["target_tag"] = raw.target_unit_tag
    return command


def _command(raw: Message, ids: Ids) -> np.ndarray | None:
    """The COMMAND for an `ActionRaw`, with its ability made generic. None if the vocabulary has none."""
    match raw.WhichOneof("action"):
        case "unit_command":
            return _unit_command(raw.unit_command, TARGETS[raw.unit_command.WhichOneof("target")], ids)
        case "toggle_autocast":
            return _unit_command(raw.toggle_autocast, Target.AUTOCAST, ids)
        case "camera_move":
            command, centre = np.zeros((), COMMAND), raw.camera_move.center_world_space
            command["function"], command["x"], command["y"] = _CAMERA, centre.x, centre.y
            return command
    return None


def _one_of_a_loop(commands: Sequence[np.ndarray]) -> np.ndarray:
    """An agent acts once a loop: the first order to units with its repeats, or else the last camera move."""
    orders = [command for command in commands if command["function"] != _CAMERA]
    if not orders:
        return commands[-1]
    first = orders[0]
    if FUNCTION_RULES["target"][first["function"]] == Target.NONE:
        # The game may name another of the selected producers for each repeat.
        first["repeat"] = min(sum(order["function"] == first["function"] for order in orders), MAX_REPEAT)
    return first


def _commands_by_loop(actions: Iterable[Message], ids: Ids) -> Iterator[tuple[int, np.ndarray]]:
    stamp = attrgetter("game_loop")
    for loop, group in groupby(sorted(actions, key=stamp), stamp):
        commands = [command for action in group if (command := _command(action.action_raw, ids)) is not None]
        if commands:
            yield loop, _one_of_a_loop(commands)


def _without_camera_spam(timed: Sequence[tuple[int, np.ndarray]]) -> Iterator[tuple[int, np.ndarray]]:
    for is_camera, run in groupby(timed, lambda entry: entry[1]["function"] == _CAMERA):
        yield from list(run)[-1 if is_camera else 0 :]


def plan_steps(
    actions: Iterable[Message], end_loop: int, ids: Ids
) -> tuple[Int[np.ndarray, " T"], np.ndarray]:
    """The loops to observe, from 0 until before `end_loop`, and the COMMAND given at each.

    An action stamped t first shows at t + 1, so the observation at t is the state before it. No-ops fill
    any gap longer than MAX_DELAY.
    """
    timed = list(_commands_by_loop((action for action in actions if action.game_loop < end_loop), ids))
    given = dict(_without_camera_spam(timed))
    stops = sorted({0, *given})
    gaps = zip(stops, [*stops[1:], end_loop], strict=True)
    loops = np.concatenate([np.arange(first, end, MAX_DELAY) for first, end in gaps])
    commands = np.zeros(len(loops), COMMAND)
    for place, command in zip(np.searchsorted(loops, list(given)), given.values(), strict=True):
        commands[place] = command
    return loops, commands
