"""What a command that costs no money comes to for one unit."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.action import Result
from alphastar.game.geometry import distance, on_grid
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import CASTS, PRODUCTS, QUEUE_LENGTH, Kind
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.sim import stats
from alphastar.sim.bodies import remove, spawn, transform
from alphastar.sim.casting import ability_at, is_fit_target, reach_for, use_ability
from alphastar.sim.construction import ZERG, needs_builder
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.order_queue import (
    aim_at,
    append_order,
    clear_orders,
    drop_last_order,
    interrupt,
    pay,
    verb_of,
)
from alphastar.sim.roster import CANCEL_REFUND, VERBS, Verb
from alphastar.sim.sites import can_place
from alphastar.sim.state import NEUTRAL, NOBODY
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import HALLUCINATED, STRUCTURE
from alphastar.sim.transport import can_board

_MOVE_POINT, _MOVE_UNIT, _ATTACK_UNIT, _LOAD = (
    FUNCTIONS[name] for name in ("Move_pt", "Move_unit", "Attack_unit", "Load_unit")
)
_RALLIES_WORKERS = np.array([name.startswith("Rally_Workers") for name in FUNCTIONS.names])
_GATHERS = CASTS[GATHER].copy()
_SCV, _DRONE, _LARVA = UNITS["SCV"], UNITS["Drone"], UNITS["Larva"]


@kernel
def enqueue(game: Record, body: Record, order: Record, queued: bool) -> Result:
    if not queued:
        clear_orders(game, body)
        body.victim = NOBODY
    if body.order_count == QUEUE_LENGTH:
        return Result.QUEUE_IS_FULL
    append_order(body, order)
    return Result.SUCCESS


@kernel
def _can_gather(body: Record, target: Record) -> bool:
    """For a worker, or for the workers of a town hall."""
    kind = rule_of(target).kind
    is_own_gas = kind == Kind.GAS and target.owner == body.owner and not figures_of(body).load
    return (kind == Kind.MINERAL or is_own_gas) and not body.traits & HALLUCINATED


@kernel
def _is_busy_making(body: Record) -> bool:
    return verb_of(body) in (Verb.PRODUCE.value, Verb.ATTACH.value)


@kernel
def _set_rally(game: Record, body: Record, order: Record, function: int) -> None:
    target, is_hall = body_of(game, order.target_tag), rule_of(body).kind == Kind.TOWN_HALL
    makes_workers = is_hall or (body.order_count > 0 and body.orders[0].product == _DRONE)
    gathers = order.target_tag != 0 and makes_workers and _can_gather(body, target)
    order.function = GATHER if gathers else _MOVE_UNIT if order.target_tag else _MOVE_POINT
    is_for_workers = _RALLIES_WORKERS[function] or gathers or (makes_workers and not figures_of(body).brood)
    if is_for_workers:
        body.worker_rally = order
    else:
        body.rally = order


@kernel
def _interpret_click(game: Record, body: Record, order: Record) -> None:
    """Give the order the function that a right click stands for."""
    target = body_of(game, order.target_tag)
    order.function = _MOVE_UNIT
    if not order.target_tag:
        order.function = _MOVE_POINT
    elif target.owner == 1 - body.owner:
        order.function = _ATTACK_UNIT
    elif body.type == _SCV and target.owner == body.owner and needs_builder(target):
        order.function, order.product, order.site_tag = (
            PRODUCTS[target.type].function,
            target.type,
            target.tag,
        )
        order.target_tag = game.bodies[target.geyser].tag if target.geyser != NOBODY else 0
    elif _GATHERS[body.type] and _can_gather(body, target):
        order.function = GATHER
    elif can_board(body, target) or can_board(target, body):
        order.function = _LOAD
    elif figures_of(body).autocast and ability_at(int64(figures_of(body).autocast)).repeats:
        index = int64(figures_of(body).autocast)
        order.function = (
            ability_at(index).function if is_fit_target(game, body, index, target) else _MOVE_UNIT
        )


@kernel
def _cancel(game: Record, body: Record) -> Result:
    if verb_of(body) == Verb.ATTACH and is_alive(game, body.orders[0].site_tag):
        body = body_of(game, body.orders[0].site_tag)
    rule, is_cocoon = rule_of(body), verb_of(body) == Verb.PRODUCE and not body.traits & STRUCTURE
    source = PRODUCTS[body.orders[0].product if is_cocoon else body.type].maker
    if not body.finished:
        pay(game.sides[body.owner].player, body.type, -CANCEL_REFUND)
        remove(game, body)
        if rule.race == ZERG and source == _DRONE:
            spawn(game, _DRONE, body.owner, body.x, body.y)
    elif body.expires_at or (is_cocoon and source == _LARVA):
        remove(game, body)
    elif body.order_count:
        drop_last_order(game, body)
        if is_cocoon:
            transform(game, body, source)
    else:
        return Result.ERROR
    return Result.SUCCESS


@kernel
def order_cast(game: Record, body: Record, order: Record, index: int, queued: bool) -> Result:
    """An ability that can be used on the spot is, and leaves the unit's orders alone."""
    ability, tag = ability_at(index), order.target_tag
    if tag and not is_fit_target(game, body, index, body_of(game, tag)):
        return Result.CANT_TARGET_THAT_UNIT
    if ability.needs_sight and not bitmap.is_set(game.sides[body.owner].visible, int(order.x), int(order.y)):
        return Result.ERROR
    if ability.places:
        order.x, order.y = on_grid(ability.places, order.x, order.y)
        if not can_place(game, body.owner, ability.places, order, False):
            return Result.CANT_BUILD_LOCATION_INVALID
    is_near = not ability.range or distance(body.x, body.y, order.x, order.y) <= reach_for(
        game, body, ability, tag
    )
    is_instant = not (ability.windup or ability.repeats or ability.places)
    if is_near and is_instant and not (queued and body.speed and body.order_count):
        use_ability(game, body, index, tag, order.x, order.y)
        return Result.SUCCESS
    if _is_busy_making(body) or not (is_near or body.speed):
        return Result.ERROR
    return enqueue(game, body, order, queued)


@kernel
def _check_target(game: Record, body: Record, order: Record) -> bool:
    verb, target = VERBS[order.function], body_of(game, order.target_tag)
    if verb == Verb.GATHER:
        return _can_gather(body, target)
    if verb == Verb.LOAD:
        return can_board(body, target) or can_board(target, body)
    return order.function != _ATTACK_UNIT or (target.owner != NEUTRAL and target.tag != body.tag)


@kernel
def order_unit(game: Record, body: Record, order: Record, queued: bool) -> Result:
    """`order` is this unit's own copy."""
    verb, is_foe = (
        VERBS[order.function],
        order.target_tag and body_of(game, order.target_tag).owner == 1 - body.owner,
    )
    if verb == Verb.CANCEL:
        return _cancel(game, body)
    if verb == Verb.TOGGLE:
        body.autocasts = not body.autocasts and figures_of(body).autocast > 0
        return Result.SUCCESS
    is_stationary = _is_busy_making(body) or (body.traits & STRUCTURE > 0 and body.speed == 0)
    if verb == Verb.RALLY or (verb == Verb.SMART and is_stationary and not (is_foe and body.hits)):
        _set_rally(game, body, order, order.function)
        return Result.SUCCESS
    if _is_busy_making(body) or (verb == Verb.RETURN and not body.carrying):
        return Result.ERROR
    if verb == Verb.STOP:
        clear_orders(game, body)
        return Result.SUCCESS
    if verb == Verb.RETURN:
        order.function, order.target_tag, order.x, order.y = GATHER, body.resource_tag, body.x, body.y
    elif verb == Verb.SMART:
        _interpret_click(game, body, order)
    if verb != Verb.RETURN and not _check_target(game, body, order):
        return Result.CANT_TARGET_THAT_UNIT
    is_at_it = verb_of(body) == Verb.GATHER and body.orders[0].target_tag == order.target_tag
    if order.function == GATHER and is_at_it and not queued:  # To begin again would lose the harvest so far.
        while body.order_count > 1:
            drop_last_order(game, body)
        return Result.SUCCESS
    if order.function == _LOAD and body.stats[stats.CAPACITY] and not queued:
        passenger = body_of(game, order.target_tag)
        clear_orders(game, passenger)
        aim_at(interrupt(passenger, order.function), body, body.owner)
    return enqueue(game, body, order, queued)
