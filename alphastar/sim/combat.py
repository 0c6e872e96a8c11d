"""Orders that move a unit, and the fights on the way."""

from alphastar.game.geometry import between
from alphastar.game.jit import Record, inlined, kernel
from alphastar.game.rules import Kind
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.sim.figures import rule_of
from alphastar.sim.movement import approach
from alphastar.sim.order_queue import aim_at, finish_order, verb_of
from alphastar.sim.roster import Verb
from alphastar.sim.state import NOBODY
from alphastar.sim.tags import body_of, is_alive, is_known, slot_of
from alphastar.sim.targeting import can_hit, choose_target, reach_of
from alphastar.sim.traits import HOLDING_FIRE, STRAFES
from alphastar.sim.weapons import fire_on

_ATTACK_POINT, _MOVE_POINT, _PATROL_POINT = (FUNCTIONS[f"{name}_pt"] for name in ("Attack", "Move", "Patrol"))
_DOCKING_REACH = 1.0


@kernel
def _track_target(game: Record, body: Record, verb: int) -> None:
    """Follow the order's unit while the side knows of it; after that, go to where it was last seen."""
    order = body.orders[0]
    if is_known(game, body.owner, order.target_tag):
        aim_at(order, body_of(game, order.target_tag), body.owner)
    elif body.victim != NOBODY and not is_alive(game, order.target_tag):
        finish_order(body)
    else:
        order.function, order.target_tag = _ATTACK_POINT if verb == Verb.ATTACK else _MOVE_POINT, 0


@kernel
def _find_fight(game: Record, body: Record, verb: int) -> int:
    """The slot of the unit to fight this tick, or NOBODY."""
    tag = body.orders[0].target_tag
    if body.hits == 0 or (rule_of(body).kind == Kind.WORKER and verb != Verb.ATTACK):
        return NOBODY
    if verb == Verb.ATTACK and tag:
        return slot_of(tag) if is_alive(game, tag) and can_hit(body, body_of(game, tag)) else NOBODY
    if body.traits & HOLDING_FIRE or (verb == Verb.MOVE and not body.traits & STRAFES):
        return NOBODY
    may_chase = body.speed > 0 and not body.indoors and verb not in (Verb.HOLD.value, Verb.MOVE.value)
    return choose_target(game, body, may_chase)


@kernel
def _engage(game: Record, body: Record, target: Record) -> None:
    reach = reach_of(body, target)
    if between(body, target) > reach:
        if body.victim != NOBODY:
            body.victim, body.replan_at = NOBODY, 0
        approach(game, body, target.x, target.y, reach)
    if between(body, target) <= reach:
        fire_on(game, body, target)


@kernel
def _arrive(body: Record, verb: int) -> None:
    order = body.orders[0]
    if verb == Verb.PATROL and body.speed:
        order.x, order.y, body.anchor_x, body.anchor_y = body.anchor_x, body.anchor_y, order.x, order.y
        order.function, order.target_tag, body.replan_at = _PATROL_POINT, 0, 0
    elif body.speed == 0 or not order.target_tag:
        finish_order(body)


@inlined
def move_or_fight(game: Record, body: Record) -> None:
    if body.order_count and body.orders[0].target_tag:
        _track_target(game, body, verb_of(body))
    verb, order = verb_of(body), body.orders[0]
    if verb == Verb.PATROL and not order.started:
        order.started, body.anchor_x, body.anchor_y = True, body.x, body.y
    target = _find_fight(game, body, verb)
    if target != NOBODY:
        _engage(game, body, game.bodies[target])
        if body.victim == NOBODY and body.speed == 0 and verb == Verb.ATTACK:
            finish_order(body)
    elif body.victim != NOBODY:
        body.victim, body.replan_at = NOBODY, 0
    is_moving = verb == Verb.MOVE or (target == NOBODY and verb in (Verb.ATTACK.value, Verb.PATROL.value))
    if is_moving and approach(game, body, order.x, order.y, order.slack):
        _arrive(body, verb)


@inlined
def escort(game: Record, body: Record) -> None:
    """Fight what the parent fights, and else rest inside it."""
    parent = body_of(game, body.parent_tag)
    if not is_alive(game, body.parent_tag):
        body.health = 0
    elif parent.victim != NOBODY and can_hit(body, game.bodies[parent.victim]):
        body.indoors = False
        _engage(game, body, game.bodies[parent.victim])
    elif body.indoors or approach(game, body, parent.x, parent.y, _DOCKING_REACH):
        body.indoors, body.victim, body.x, body.y = True, NOBODY, parent.x, parent.y
