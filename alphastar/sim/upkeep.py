"""What time does to a unit: regeneration, statuses running out, broods, and death."""

from alphastar.game.jit import Record, float64, inlined, kernel
from alphastar.game.rules import LOOPS_PER_DATA_SECOND, PRODUCTS
from alphastar.sim import stats
from alphastar.sim.births import release
from alphastar.sim.bodies import remove
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.harm import wound
from alphastar.sim.order_queue import pay, verb_of
from alphastar.sim.pulses import schedule
from alphastar.sim.roster import SHIELD_DELAY_LOOPS, SHIELD_PER_LOOP, Verb
from alphastar.sim.state import MAX_STATUSES, NOBODY, TICK_LOOPS
from alphastar.sim.statuses import end_status, status_at
from alphastar.sim.tags import is_alive
from alphastar.sim.traits import HALLUCINATED, STRUCTURE, TETHERED

_TICK_SECONDS = TICK_LOOPS / LOOPS_PER_DATA_SECOND


@kernel
def _breed(game: Record, body: Record) -> None:
    figures, player = figures_of(body), game.sides[body.owner].player
    if player.minerals < PRODUCTS[figures.brood].minerals:
        return
    body.progress += TICK_LOOPS * (1 + body.stats[stats.WORK])
    if body.progress >= figures.brood_loops and release(game, body, figures.brood) != NOBODY:
        body.progress -= figures.brood_loops
        pay(player, figures.brood, 1.0)


@kernel
def _keep_up(game: Record, body: Record, is_resting: bool) -> None:
    if body.stats[stats.BURN] and not body.indoors:
        wound(game, body, float64(body.stats[stats.BURN]) * _TICK_SECONDS, False)
    if body.finished and body.health > 0:
        rate = body.stats[stats.HEALTH_RATE] + body.stats[stats.REST_RATE] * is_resting
        body.health = min(body.health + rate * _TICK_SECONDS, body.health_max)
        energy = body.energy + body.stats[stats.ENERGY_RATE] * _TICK_SECONDS
        body.energy = min(max(energy, 0), rule_of(body).energy)
        body.ready_at[0] -= int(TICK_LOOPS * body.stats[stats.WORK])
        if body.brood_count < figures_of(body).brood_limit:
            _breed(game, body)
    for place in range(MAX_STATUSES):
        if body.statuses[place]:
            is_spent = body.energy == 0 and status_at(body, place).stats[stats.ENERGY_RATE] < 0
            if game.loop >= body.status_ends[place] or is_spent:
                end_status(game, body, place)
    if 0 < body.expires_at <= game.loop:
        body.health = 0


@kernel
def _die(game: Record, body: Record) -> None:
    is_spent = body.traits & HALLUCINATED or (body.traits & TETHERED and not is_alive(game, body.parent_tag))
    if body.finished and not is_spent and not body.carrier_tag:
        schedule(game, figures_of(body).on_death, body, body.parent_tag, body.x, body.y)
    if verb_of(body) == Verb.PRODUCE and not body.traits & STRUCTURE:
        body.order_count = 0  # What a cocoon held is lost with it.
    remove(game, body)


@inlined
def pass_time(game: Record, body: Record) -> None:
    is_resting = game.loop - body.last_hit >= SHIELD_DELAY_LOOPS
    body.cooldown = body.cooldown - TICK_LOOPS if body.cooldown > 0 else 0.0
    if is_resting and body.finished:
        body.shields = min(body.shields + SHIELD_PER_LOOP * TICK_LOOPS, body.shields_max)
    if body.needs_upkeep:
        _keep_up(game, body, is_resting)
    if body.health <= 0:
        _die(game, body)
