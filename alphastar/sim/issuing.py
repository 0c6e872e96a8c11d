"""Turning a side's commands into its units' orders: checking the aim, and choosing who acts."""

import math

import numpy as np
from jaxtyping import Int

from alphastar.game.abilities import ability_index
from alphastar.game.action import MAX_SELECTED, Result
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, entry_kernel, inlined, int64, kernel
from alphastar.game.rules import CASTS, FUNCTION_RULES, Target
from alphastar.game.vocabulary import FUNCTION_COUNT, NO_OP
from alphastar.sim.casting import ability_at, check_caster
from alphastar.sim.figures import rule_of
from alphastar.sim.order_queue import aim_at, clear_orders, interrupt, reset_order, verb_of
from alphastar.sim.orders import order_cast, order_unit
from alphastar.sim.purchases import can_make, purchase
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.state import NOBODY
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.tags import body_of, is_alive, is_known, slot_of
from alphastar.sim.traits import ESCORT, FLYING

_CROWD_SPACING = 0.6
_BUSY_PENALTY = 1000.0


@kernel
def _aim(game: Record, owner: int, command: Record, order: Record) -> bool:
    """Fill the order from the command. False for a target unknown to the side, or a point off the map."""
    reset_order(order, command.function)
    order.slack = _CROWD_SPACING * math.sqrt(max(command.count - 1, 0.1))
    if FUNCTION_RULES[command.function].target == Target.POINT:
        order.x, order.y = command.x, command.y
        return 0 < command.x < game.map.width and 0 < command.y < game.map.height
    if FUNCTION_RULES[command.function].target == Target.UNIT:
        target = body_of(game, command.target_tag)
        aim_at(order, target, owner)
        order.slack += target.radius + 1
        return is_known(game, owner, command.target_tag) and not target.carrier_tag
    return True


@kernel
def check_unit(game: Record, body: Record, function: int) -> Result:
    """Whether a living unit could take this function now, whatever its price and its aim."""
    verb, rule = VERBS[function], FUNCTION_RULES[function]
    if not CASTS[function, body.type] or body.carrier_tag or body.traits & ESCORT:
        return Result.ERROR
    if verb in (Verb.CANCEL.value, Verb.RALLY.value, Verb.SMART.value):
        return Result.SUCCESS
    is_unpowered = rule_of(body).needs_power and not body.powered and verb > Verb.STOP
    is_occupied = rule.is_exclusive and body.order_count > 0 and not body.traits & FLYING
    if not body.finished or is_unpowered or (is_occupied and verb != Verb.TOGGLE):
        return Result.ERROR
    if rule.makes[0] and not can_make(body, function):
        return Result.ERROR
    index = int64(ability_index(function, body.type))
    if index:
        return check_caster(game, body, index)
    return Result.ERROR if verb == Verb.CAST else Result.SUCCESS


@kernel
def _unreadiness(body: Record, order: Record) -> float:
    """Of several units for a job that takes one, the least busy maker or the nearest caster does it."""
    if VERBS[order.function] != Verb.CAST:
        return body.order_count
    return distance(body.x, body.y, order.x, order.y) + _BUSY_PENALTY * (verb_of(body) == Verb.CAST)


@kernel
def _pair_up(game: Record, body: Record, partner: Record, function: int) -> None:
    for one, other in ((body, partner), (partner, body)):
        clear_orders(game, one)
        aim_at(interrupt(one, function), other, one.owner)


@inlined
def _give(game: Record, body: Record, command: Record, order: Record) -> Result:
    _aim(game, int64(body.owner), command, order)
    if FUNCTION_RULES[command.function].makes[0]:
        return purchase(game, body, order, command.queued)
    if VERBS[command.function] == Verb.CAST:
        return order_cast(
            game, body, order, int64(ability_index(command.function, body.type)), command.queued
        )
    return order_unit(game, body, order, command.queued)


@inlined
def _issue(game: Record, owner: int, command: Record, order: Record) -> Result:
    function = command.function
    if function == NO_OP:
        return Result.SUCCESS
    if not (game.running and 0 < function < FUNCTION_COUNT) or VERBS[function] == Verb.NONE:
        return Result.NOT_SUPPORTED
    if not _aim(game, owner, command, order):
        return Result.CANT_TARGET_THAT_UNIT
    result, chosen, merges = Result.ERROR, NOBODY, VERBS[function] == Verb.MERGE
    for tag in command.tags[: min(max(command.count, 0), MAX_SELECTED)]:
        body = body_of(game, tag)
        if not is_alive(game, tag) or body.owner != owner:
            continue
        outcome = check_unit(game, body, function)
        is_alone = (
            FUNCTION_RULES[function].makes[0] or ability_at(int64(ability_index(function, body.type))).alone
        )
        if outcome == Result.SUCCESS and merges and chosen not in (NOBODY, slot_of(tag)):
            _pair_up(game, body, game.bodies[chosen], function)
            chosen = NOBODY
        elif outcome == Result.SUCCESS and is_alone:
            if chosen == NOBODY or _unreadiness(body, order) < _unreadiness(game.bodies[chosen], order):
                chosen = slot_of(tag)
            continue
        elif outcome == Result.SUCCESS:
            outcome = _give(game, body, command, order)
        result = result if result == Result.SUCCESS or outcome == Result.ERROR else outcome
    return result if chosen == NOBODY or merges else _give(game, game.bodies[chosen], command, order)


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
