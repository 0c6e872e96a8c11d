"""The general effects that every spell is made of."""

from alphastar.game import bitmap
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, float64, kernel
from alphastar.game.rules import PRODUCTS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import FUNCTIONS
from alphastar.sim.births import point_beside, release
from alphastar.sim.bodies import leave_unfinished, remove, spawn
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.harm import wound
from alphastar.sim.movement import put_at
from alphastar.sim.order_queue import aim_at, clear_orders, interrupt, pay, verb_of
from alphastar.sim.pathing import tile_at
from alphastar.sim.pulses import step_of
from alphastar.sim.roster import MOST_LARVAE, REPAIR_PRICE, Verb
from alphastar.sim.spellbook import Effect, Subject
from alphastar.sim.state import MAX_STATUSES, NEUTRAL, NOBODY
from alphastar.sim.statuses import add_status, end_status
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import FLYING, INVULNERABLE, matches

_ATTACK_POINT = FUNCTIONS["Attack_pt"]
_LEAST_REPAIR_LOOPS = 272.0  # A form such as a sieged tank lists only the time that it takes to change into.


@kernel
def _repair(side: Record, body: Record, loops: float) -> None:
    original = rule_of(body).counts_as[0] or body.type
    product, player = PRODUCTS[original], side.player
    share = min(loops / max(product.loops, _LEAST_REPAIR_LOOPS), 1 - body.health / body.health_max)
    minerals = side.debts[0] + REPAIR_PRICE * share * product.minerals
    gas = side.debts[1] + REPAIR_PRICE * share * product.gas
    if minerals <= player.minerals and gas <= player.vespene + 1 * (product.gas == 0):
        player.minerals, player.vespene = player.minerals - int(minerals), player.vespene - int(gas)
        side.debts[0], side.debts[1] = minerals % 1, gas % 1
        body.health = min(body.health + share * body.health_max + 1e-3, body.health_max)


@kernel
def _teleport(game: Record, body: Record, pulse: Record, farthest: float) -> None:
    share = min(farthest / max(distance(body.x, body.y, pulse.x, pulse.y), 0.1), 1.0)
    x, y = body.x + (pulse.x - body.x) * share, body.y + (pulse.y - body.y) * share
    climbs = game.levels[tile_at(game, x, y)] > game.levels[tile_at(game, body.x, body.y)]
    is_blind = body.tag == pulse.caster_tag and not body.traits & FLYING
    if not (climbs and is_blind) or bitmap.is_set(game.sides[body.owner].visible, int(x), int(y)):
        put_at(game, body, x, y)


@kernel
def _apply(game: Record, pulse: Record, step: Record, body: Record) -> None:
    effect, amount = step.effect, float64(step.amount)
    if effect == Effect.DAMAGE:
        body.shields = max(body.shields - step.shield_bonus, 0)
        wound(game, body, (amount + step.bonus * (body.traits & step.against > 0)) * pulse.power, False)
    elif effect == Effect.HEAL:
        body.health = min(body.health + amount, body.health_max)
    elif effect == Effect.RESTORE:
        body.shields = min(body.shields + amount, body.shields_max)
    elif effect == Effect.ENERGY:
        before, body.energy = body.energy, min(max(body.energy + amount, 0), rule_of(body).energy)
        wound(game, body, float64(before - body.energy) * step.bonus, False)
    elif effect == Effect.REPAIR:
        _repair(game.sides[pulse.owner], body, amount)
    elif effect == Effect.STATUS:
        add_status(game, body, step.status)
    elif effect == Effect.CLEAR:
        for place in range(MAX_STATUSES):
            if body.statuses[place] == step.status:
                end_status(game, body, place)
    elif effect == Effect.TELEPORT:
        _teleport(game, body, pulse, amount)
    elif effect == Effect.PULL and body.tag != pulse.caster_tag and body.speed + body.hits > 0:
        caster = body_of(game, pulse.caster_tag)
        if verb_of(body) != Verb.PRODUCE:
            clear_orders(game, body)
        put_at(game, body, *point_beside(game, caster, caster.rally))
    elif effect == Effect.DISMISS:
        pay(game.sides[body.owner].player, body.type, -amount)
        remove(game, body)


@kernel
def _summon_one(game: Record, pulse: Record, step: Record, subject: Record) -> None:
    if step.on == Subject.AREA:
        slot = spawn(game, step.unit, pulse.owner, pulse.x, pulse.y)
    else:
        slot = release(game, subject, step.unit) if subject.brood_count < MOST_LARVAE else NOBODY
        subject.brood_count += 1
    if slot == NOBODY:
        return
    body, target = game.bodies[slot], body_of(game, pulse.target_tag)
    if UNIT_RULES[step.unit].is_structure:
        leave_unfinished(body)
    elif step.on == Subject.AREA and not UNIT_RULES[step.unit].footprint_width:
        put_at(game, body, float64(pulse.x), float64(pulse.y))
    if step.status:
        add_status(game, body, step.status)
    if step.lifetime:
        body.expires_at = game.loop + step.lifetime
    if step.sent:
        order = interrupt(body, _ATTACK_POINT)
        order.x, order.y = pulse.x, pulse.y
    elif figures_of(body).load and pulse.target_tag and rule_of(target).kind == Kind.MINERAL:
        aim_at(interrupt(body, GATHER), target, body.owner)


@kernel
def _is_exposed(game: Record, pulse: Record, step: Record, body: Record) -> bool:
    is_open = body.alive and body.health > 0 and body.owner != NEUTRAL
    if body.tag != pulse.caster_tag or step.on == Subject.AREA:
        is_open &= not (body.indoors or (body.traits & INVULNERABLE and step.effect != Effect.DISMISS))
    return is_open and matches(body, step.hits, pulse.owner, game.loop)


@kernel
def _keeps_hold(game: Record, pulse: Record, step: Record) -> bool:
    """Move the pulse with what it follows. False once it has lost that, or its leash."""
    caster, target = body_of(game, pulse.caster_tag), body_of(game, pulse.target_tag)
    needs_caster = (
        step.leash > 0 or Subject.CASTER.value in (step.follows, step.on) or step.effect == Effect.PULL
    )
    needs_target = Subject.TARGET.value in (step.follows, step.on) or (
        step.leash > 0 and pulse.target_tag > 0
    )
    if (needs_caster and not is_alive(game, pulse.caster_tag)) or (
        needs_target and not is_alive(game, pulse.target_tag)
    ):
        return False
    if step.leash and (caster.carrier_tag or (needs_target and target.carrier_tag)):
        return False
    if step.follows:
        followed = caster if step.follows == Subject.CASTER else target
        pulse.x, pulse.y = followed.x, followed.y
    return not (step.leash and needs_target) or distance(caster.x, caster.y, target.x, target.y) <= step.leash


@kernel
def _beat(game: Record, pulse: Record, step: Record) -> None:
    subject = body_of(game, pulse.caster_tag if step.on == Subject.CASTER else pulse.target_tag)
    if step.effect == Effect.SUMMON:
        for _ in range(int(step.amount)):
            _summon_one(game, pulse, step, subject)
    elif step.on != Subject.AREA:
        if _is_exposed(game, pulse, step, subject):
            _apply(game, pulse, step, subject)
    else:
        spared = pulse.caster_tag if step.follows == Subject.CASTER else 0
        for slot in range(game.neutral_slots, game.used_slots):
            body = game.bodies[slot]
            is_within = distance(body.x, body.y, pulse.x, pulse.y) <= pulse.radius + body.radius
            if is_within and body.tag != spared and _is_exposed(game, pulse, step, body):
                _apply(game, pulse, step, body)


@kernel
def run_pulses(game: Record) -> None:
    kept = 0
    for index in range(game.pulse_count):
        pulse = game.pulses[index]
        step = step_of(pulse)
        if not _keeps_hold(game, pulse, step):
            continue
        if pulse.due <= game.loop:
            _beat(game, pulse, step)
            pulse.due, pulse.left = game.loop + step.period, pulse.left - 1
        if pulse.left:
            game.pulses[kept] = pulse
            kept += 1
    game.pulse_count = kept
