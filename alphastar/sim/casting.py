"""Using abilities, on an order or unasked."""

from alphastar.game.abilities import ABILITIES, ability_index, check_ability
from alphastar.game.action import Result
from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.sim import stats
from alphastar.sim.bodies import remove, transform
from alphastar.sim.figures import figures_of
from alphastar.sim.movement import approach
from alphastar.sim.order_queue import aim_at, drop_unfit_orders, finish_order, interrupt, verb_of
from alphastar.sim.pulses import schedule
from alphastar.sim.roster import Verb
from alphastar.sim.sites import can_place
from alphastar.sim.spellbook import WORKINGS
from alphastar.sim.state import NEUTRAL, NOBODY, TICK_LOOPS
from alphastar.sim.tags import body_of
from alphastar.sim.traits import HARMLESS, INVULNERABLE, ONE_AT_A_TIME, SILENCED, STRUCTURE, STUNNED, matches

AUTOCAST_LOOPS = 8
_SEARCH_BEYOND_RANGE = 3.0  # For those that repeat, such as healing.


@kernel
def ability_at(index: int) -> Record:
    return ABILITIES[index]


@kernel
def _stock(game: Record, owner: int, unit_type: int) -> int:
    for slot in range(game.neutral_slots, game.used_slots):
        if (
            game.bodies[slot].alive
            and game.bodies[slot].type == unit_type
            and game.bodies[slot].owner == owner
        ):
            return slot
    return NOBODY


@kernel
def check_caster(game: Record, body: Record, index: int) -> Result:
    side, ability = game.sides[body.owner], ability_at(index)
    is_fit = ability.range > 0 or matches(body, WORKINGS[index].targets, body.owner, game.loop)
    if body.traits & (SILENCED | STUNNED) or not is_fit:
        return Result.ERROR
    if ability.spends and _stock(game, body.owner, ability.spends) == NOBODY:
        return Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    result = check_ability(ability, body.energy, side.player, side.tech)
    if result == Result.SUCCESS and ability.cooldown and game.loop < body.ready_at[ability.timer]:
        return Result.COOLDOWN
    return Result.NOT_ENOUGH_LIFE if result == Result.SUCCESS and body.health <= ability.health else result


@kernel
def is_fit_target(game: Record, body: Record, index: int, target: Record) -> bool:
    wanted = WORKINGS[index].targets
    if target.owner == NEUTRAL:  # Whether it is still there may be hidden, so it is not asked.
        return wanted.needed > 0 and matches(target, wanted, body.owner, game.loop)
    is_exposed = target.alive and target.finished | (target.owner != body.owner) and not target.indoors
    is_noticed = target.seen_by >> body.owner & 1 or ability_at(index).senses
    if not (is_exposed and is_noticed) or target.traits & INVULNERABLE:
        return False
    is_allowed = target.tag != body.tag or ability_at(index).cooldown == 0  # Nothing heals itself.
    if not (is_allowed and matches(target, wanted, body.owner, game.loop)):
        return False
    # A spell that was cast in this tick has not left its mark yet.
    for place in range(game.pulse_count if wanted.barred & ONE_AT_A_TIME else 0):
        if game.pulses[place].step == WORKINGS[index].spell and game.pulses[place].target_tag == target.tag:
            return False
    return True


@kernel
def reach_for(game: Record, body: Record, ability: Record, target_tag: int) -> float:
    radius = body_of(game, target_tag).radius if target_tag else 0.0
    return ability.range + body.stats[stats.SPELL_RANGE] + body.radius + radius


@kernel
def use_ability(game: Record, body: Record, index: int, target_tag: int, x: float, y: float) -> None:
    ability = ability_at(index)
    body.energy -= ability.energy
    body.health -= ability.health
    if ability.cooldown:
        body.ready_at[ability.timer] = game.loop + ability.cooldown / (1 + body.stats[stats.RECHARGE])
    if ability.spends:
        remove(game, game.bodies[_stock(game, body.owner, ability.spends)])
    if ability.becomes:
        body.anchor_x, body.anchor_y = x, y
        if ability.places:
            body.x, body.y = x, y
        transform(game, body, ability.becomes)
        drop_unfit_orders(game, body)
    schedule(game, WORKINGS[index].spell, body, target_tag, x, y)


@kernel
def go_and_cast(game: Record, body: Record) -> None:
    order = body.orders[0]
    index = int64(ability_index(order.function, body.type))
    ability, tag = ability_at(index), order.target_tag
    target = body_of(game, tag)
    if ability.repeats and game.loop < body.ready_at[ability.timer]:
        return
    if index == 0 or (tag and not (target.tag == tag and is_fit_target(game, body, index, target))):
        finish_order(body)
        return
    if tag:
        aim_at(order, target, body.owner)
    reach = reach_for(game, body, ability, tag)
    if ability.range and order.progress == 0 and not approach(game, body, order.x, order.y, reach):
        return
    is_in_range = (
        not ability.range or order.progress or distance(body.x, body.y, order.x, order.y) <= reach + 1
    )
    order.progress += TICK_LOOPS * (1 + body.stats[stats.QUICKNESS])
    if is_in_range and order.progress < ability.windup:
        return
    result = check_caster(game, body, index) if is_in_range else Result.ERROR
    has_site = not ability.places or can_place(game, body.owner, ability.places, order, True)
    if result == Result.SUCCESS and has_site:
        use_ability(game, body, index, tag, order.x, order.y)
    order.progress = 0
    if not (ability.repeats and result == Result.SUCCESS):
        finish_order(body)


@kernel
def _nearest_fit_target(game: Record, body: Record, index: int) -> int:
    ability = ability_at(index)
    chosen, least = (
        NOBODY,
        ability.range + body.radius + _SEARCH_BEYOND_RANGE * (ability.repeats and body.speed > 0),
    )
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        gap = between(body, other) - other.radius
        is_worthy = other.traits & (HARMLESS | STRUCTURE) != HARMLESS  # Larvae and eggs are not.
        if gap <= least and is_worthy and is_fit_target(game, body, index, other):
            chosen, least = slot, gap
    return chosen


@kernel
def autocast(game: Record, body: Record) -> None:
    """An ability that takes time becomes the unit's first order; any other leaves its orders alone."""
    index, verb = int64(figures_of(body).autocast), verb_of(body)
    ability = ability_at(index)
    is_lasting = ability.windup > 0 or ability.repeats
    is_free = verb in (Verb.NONE.value, Verb.ATTACK.value, Verb.PATROL.value, Verb.HOLD.value)
    if not (is_free or (verb == Verb.MOVE and not is_lasting and not ability.range)):
        return
    if check_caster(game, body, index) != Result.SUCCESS:
        return
    slot = _nearest_fit_target(game, body, index) if ability.range else NOBODY
    if ability.range and slot == NOBODY:
        return
    target = game.bodies[slot] if ability.range else body
    if not is_lasting:
        use_ability(game, body, index, target.tag, target.x, target.y)
    elif ability.range:
        aim_at(interrupt(body, ability.function), target, body.owner)
    else:
        interrupt(body, ability.function)
