"""One step of the world: every unit follows its order, then the dead fall and the fog moves."""

from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.sim.bodies import finish_order, is_alive, is_known, remove, slot_of, verb_of
from alphastar.sim.combat import can_hit, choose_target, engage, is_armed, recover
from alphastar.sim.construction import go_and_build, raise_building
from alphastar.sim.mining import aim_at, gather
from alphastar.sim.movement import approach, separate
from alphastar.sim.queues import work_queue
from alphastar.sim.roster import Verb
from alphastar.sim.state import NOBODY
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.vision import VISION_LOOPS, update_vision

_ATTACK_POINT, _MOVE_POINT = FUNCTIONS["Attack_pt"], FUNCTIONS["Move_pt"]


@kernel
def _track_target(game: Record, body: Record, verb: int) -> None:
    """Follow the order's unit while the side knows of it; after that, go to where it was last seen."""
    order = body.orders[0]
    target = game.bodies[slot_of(order.target_tag)]
    if is_known(game, body.owner, order.target_tag):
        aim_at(order, target)
    elif body.victim != NOBODY and not is_alive(game, order.target_tag):
        finish_order(body)
    else:
        order.function, order.target_tag = _ATTACK_POINT if verb == Verb.ATTACK else _MOVE_POINT, 0


@kernel
def _find_fight(game: Record, body: Record, verb: int) -> int:
    """The slot of the unit to fight this tick, or NOBODY."""
    rule = UNIT_RULES[body.type]
    if verb == Verb.MOVE or not is_armed(body.type) or (rule.kind == Kind.WORKER and verb != Verb.ATTACK):
        return NOBODY
    if verb == Verb.ATTACK and body.orders[0].target_tag:
        tag = body.orders[0].target_tag
        return slot_of(tag) if is_alive(game, tag) and can_hit(body, game.bodies[slot_of(tag)]) else NOBODY
    return choose_target(game, body, rule.speed > 0 and verb != Verb.HOLD)


@kernel
def _move_or_fight(game: Record, body: Record) -> None:
    if body.order_count and body.orders[0].target_tag:
        _track_target(game, body, verb_of(body))
    verb, order = verb_of(body), body.orders[0]
    target = _find_fight(game, body, verb)
    if target != NOBODY:
        engage(game, body, game.bodies[target])
        if body.victim == NOBODY and UNIT_RULES[body.type].speed == 0 and body.order_count:
            finish_order(body)
        return
    if body.victim != NOBODY:
        body.victim, body.replan_at = NOBODY, 0
    if verb in (Verb.MOVE.value, Verb.ATTACK.value):
        has_arrived = approach(game, body, order.x, order.y, order.slack)
        if has_arrived and (UNIT_RULES[body.type].speed == 0 or not order.target_tag):
            finish_order(body)


@kernel
def _act(game: Record, body: Record) -> None:
    verb = verb_of(body)
    if not body.finished:
        raise_building(game, body)
    elif UNIT_RULES[body.type].needs_power and not body.powered:
        body.victim = NOBODY
    elif verb == Verb.GATHER:
        gather(game, body)
    elif verb == Verb.BUILD:
        go_and_build(game, body)
    elif verb == Verb.PRODUCE:
        work_queue(game, body)
    else:
        _move_or_fight(game, body)


@kernel
def tick(game: Record) -> None:
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive:
            _act(game, game.bodies[slot])
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and body.health <= 0:
            remove(game, body)
        elif body.alive:
            recover(game, body)
    separate(game)
    if game.stale:
        take_stock(game)
    if game.loop % VISION_LOOPS == 0:
        update_vision(game)
