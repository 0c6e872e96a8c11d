"""Turning a side's commands into its units' orders."""

import math

import numpy as np
from jaxtyping import Int

from alphastar.game.action import MAX_SELECTED, Result
from alphastar.game.geometry import on_grid
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.production import check_product, next_product
from alphastar.game.rules import CASTS, FUNCTION_RULES, QUEUE_LENGTH, UNIT_RULES, Kind, Target
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, NO_OP
from alphastar.sim.bodies import (
    append_order,
    clear_orders,
    drop_last_order,
    is_alive,
    is_known,
    pay,
    remove,
    slot_of,
)
from alphastar.sim.construction import is_vacant, suits_ground
from alphastar.sim.mining import aim_at
from alphastar.sim.queues import try_to_start
from alphastar.sim.roster import CANCEL_REFUND, VERBS, Verb
from alphastar.sim.state import NEUTRAL, NOBODY
from alphastar.sim.stocktaking import take_stock

_MOVE_POINT, _MOVE_UNIT, _ATTACK_UNIT = FUNCTIONS["Move_pt"], FUNCTIONS["Move_unit"], FUNCTIONS["Attack_unit"]
_CROWD_SPACING = 0.6


@kernel
def _takes_command(game: Record, owner: int, tag: int, function: int) -> bool:
    body = game.bodies[slot_of(tag)]
    if not is_alive(game, tag) or body.owner != owner or not CASTS[function, body.type]:
        return False
    if FUNCTION_RULES[function].makes[0] and UNIT_RULES[body.type].needs_power and not body.powered:
        return False
    return body.finished or VERBS[function] in (Verb.CANCEL.value, Verb.RALLY.value, Verb.SMART.value)


@kernel
def _aim(game: Record, owner: int, command: Record, order: Record) -> bool:
    """Fill the order from the command. False for a target unknown to the side, or a point off the map."""
    order.function, order.product, order.target_tag, order.x, order.y = command.function, 0, 0, 0, 0
    order.slack = _CROWD_SPACING * math.sqrt(max(command.count - 1, 0.1))
    if FUNCTION_RULES[command.function].target == Target.POINT:
        order.x, order.y = command.x, command.y
        return 0 < command.x < game.map.width and 0 < command.y < game.map.height
    if FUNCTION_RULES[command.function].target == Target.UNIT:
        target = game.bodies[slot_of(command.target_tag)]
        aim_at(order, target)
        order.slack += UNIT_RULES[target.type].radius + 1
        return is_known(game, owner, command.target_tag)
    return True


@kernel
def _can_gather(owner: int, target: Record) -> bool:
    kind = UNIT_RULES[target.type].kind
    return kind == Kind.MINERAL or (kind == Kind.GAS and target.owner == owner)


@kernel
def _interpret(game: Record, body: Record, order: Record) -> int:
    """What a right click, or a rally, comes to for this unit or for the units that it makes."""
    if not order.target_tag:
        return _MOVE_POINT
    target, kind = game.bodies[slot_of(order.target_tag)], UNIT_RULES[body.type].kind
    if kind in (Kind.WORKER.value, Kind.TOWN_HALL.value) and _can_gather(body.owner, target):
        return GATHER
    return _ATTACK_UNIT if target.owner == 1 - body.owner else _MOVE_UNIT


@kernel
def _enqueue(game: Record, body: Record, order: Record, queued: bool) -> Result:
    if not queued:
        clear_orders(game, body)
        body.victim = NOBODY
    if body.order_count == QUEUE_LENGTH:
        return Result.QUEUE_IS_FULL
    append_order(body, order)
    return Result.SUCCESS


@kernel
def _cancel(game: Record, body: Record) -> Result:
    if not body.finished:
        pay(game.sides[body.owner].player, body.type, -CANCEL_REFUND)
        remove(game, body)
    elif body.order_count:
        drop_last_order(game, body)
    else:
        return Result.ERROR
    return Result.SUCCESS


@kernel
def _command_unit(game: Record, body: Record, order: Record, function: int, queued: bool) -> Result:
    verb, rule = VERBS[function], UNIT_RULES[body.type]
    if verb == Verb.CANCEL:
        return _cancel(game, body)
    if verb == Verb.STOP:
        clear_orders(game, body)
        return Result.SUCCESS
    is_click = verb in (Verb.SMART.value, Verb.RALLY.value)
    order.function = _interpret(game, body, order) if is_click else function
    if is_click and rule.is_structure and not (rule.ground.attacks and body.finished):
        body.rally = order
        return Result.SUCCESS
    target = game.bodies[slot_of(order.target_tag)]
    if order.function == GATHER and not _can_gather(body.owner, target):
        return Result.CANT_TARGET_THAT_UNIT
    if order.function == _ATTACK_UNIT and (target.owner == NEUTRAL or target.tag == body.tag):
        return Result.CANT_TARGET_THAT_UNIT
    return _enqueue(game, body, order, queued)


@kernel
def _is_fit_site(game: Record, owner: int, order: Record) -> bool:
    order.x, order.y = on_grid(order.product, order.x, order.y)
    return suits_ground(game, owner, order) and is_vacant(game, order, game.sides[owner].visible)


@kernel
def _command_maker(game: Record, body: Record, order: Record, queued: bool) -> Result:
    side, builds = game.sides[body.owner], VERBS[order.function] == Verb.BUILD
    order.product = next_product(order.function, side.player)
    result = check_product(order.product, side.player, side.tech)
    if result != Result.SUCCESS:
        return result
    if builds and not _is_fit_site(game, body.owner, order):
        return Result.CANT_BUILD_LOCATION_INVALID
    result = _enqueue(game, body, order, queued or not builds)
    if result == Result.SUCCESS:
        pay(side.player, order.product, 1.0)
        game.stale = True
        if not builds:
            try_to_start(game, body)
    return result


@kernel
def _issue(game: Record, owner: int, command: Record, order: Record) -> Result:
    function = command.function
    if function == NO_OP:
        return Result.SUCCESS
    if not (game.running and 0 < function < FUNCTION_COUNT) or VERBS[function] == Verb.NONE:
        return Result.NOT_SUPPORTED
    if not _aim(game, owner, command, order):
        return Result.CANT_TARGET_THAT_UNIT
    result, maker = Result.ERROR, NOBODY
    for tag in command.tags[: min(max(command.count, 0), MAX_SELECTED)]:
        if not _takes_command(game, owner, tag, function):
            continue
        body = game.bodies[slot_of(tag)]
        if not FUNCTION_RULES[function].makes[0]:
            outcome = _command_unit(game, body, order, function, command.queued)
            result = result if result == Result.SUCCESS else outcome
        elif maker == NOBODY or body.order_count < game.bodies[maker].order_count:
            maker = slot_of(tag)  # Of several producers, the least busy one takes the order.
    return result if maker == NOBODY else _command_maker(game, game.bodies[maker], order, command.queued)


@entry_kernel
def issue_commands(
    games: np.ndarray, sides: Int[np.ndarray, " B"], commands: np.ndarray, order: Record
) -> Int[np.ndarray, " B"]:
    """Each command's Result; of a repeated command, the first. `order` is scratch space."""
    results = np.empty(len(sides), np.int64)
    for row in range(len(sides)):
        game = games[sides[row] // 2]
        for attempt in range(max(commands[row].repeat, 1)):
            result = _issue(game, sides[row] % 2, commands[row], order)
            if attempt == 0:
                results[row] = result.value
            if game.stale:
                take_stock(game)
    return results
