"""Statuses, and working out a unit's traits and stats from its type, its side's upgrades and those."""

from alphastar.game.jit import Record, kernel
from alphastar.game.rules import LOOPS_PER_DATA_SECOND
from alphastar.sim import stats
from alphastar.sim.figures import BASE_STATS, MODIFIERS, figures_of, rule_of
from alphastar.sim.order_queue import clear_orders
from alphastar.sim.pulses import schedule
from alphastar.sim.spellbook import STATUSES
from alphastar.sim.state import MAX_STATUSES, NOBODY
from alphastar.sim.traits import AIR, DISARMED, GROUND, HALLUCINATED, SEIZED


@kernel
def status_at(body: Record, place: int) -> Record:
    return STATUSES[body.statuses[place]]


@kernel
def add_status(game: Record, body: Record, status: int) -> None:
    """One that the unit has begins again. A unit with no room takes no more."""
    chosen = NOBODY
    for place in range(MAX_STATUSES):
        if body.statuses[place] == status or (body.statuses[place] == 0 and chosen == NOBODY):
            chosen = place
    if chosen == NOBODY:
        return
    if body.statuses[chosen] != status:
        body.statuses[chosen], body.dirty, game.stale = status, True, True
    body.status_ends[chosen] = game.loop + status_at(body, chosen).loops


@kernel
def end_status(game: Record, body: Record, place: int) -> None:
    body.statuses[place], body.dirty, game.stale = 0, True, True


@kernel
def _sum_stats(player: Record, body: Record) -> None:
    for stat in range(stats.COUNT):
        body.stats[stat] = BASE_STATS[body.type, stat]
    for index in range(len(MODIFIERS)):
        modifier = MODIFIERS[index]
        if player.upgrades[modifier.upgrade] and modifier.affects[body.type]:
            body.stats[modifier.stat] += modifier.amount
    body.traits, cleared, added = figures_of(body).traits, 0, 0
    for place in range(MAX_STATUSES):
        if body.statuses[place]:
            status = status_at(body, place)
            cleared, added = cleared | status.clears, added | status.sets
            for stat in range(stats.COUNT):
                body.stats[stat] += status.stats[stat]
    body.traits = body.traits & ~cleared | added


@kernel
def _needs_upkeep(body: Record) -> bool:
    is_needed = body.expires_at > 0 or figures_of(body).brood > 0 or rule_of(body).energy > 0
    for place in range(MAX_STATUSES):
        is_needed |= body.statuses[place] > 0
    return is_needed or body.stats[stats.HEALTH_RATE] + body.stats[stats.REST_RATE] > 0


@kernel
def refresh(game: Record, body: Record) -> None:
    _sum_stats(game.sides[body.home].player, body)
    rule, owner = rule_of(body), 1 - body.home if body.traits & SEIZED else body.home
    if owner != body.owner:
        clear_orders(game, body)
        body.owner, body.victim, body.seen_by = owner, NOBODY, 0b11
    health_max = rule.health + body.stats[stats.HEALTH]
    if health_max != body.health_max:
        body.health, body.health_max = body.health / body.health_max * health_max, health_max
    speed = rule.speed + body.stats[stats.SPEED] / LOOPS_PER_DATA_SECOND
    body.speed = speed * max(1 + body.stats[stats.HASTE], 0.1)
    body.hits = GROUND * (rule.ground.attacks > 0) | AIR * (rule.air.attacks > 0)
    body.hits *= body.traits & DISARMED == 0
    body.soaked *= body.stats[stats.BARRIER] > 0
    body.needs_upkeep, body.dirty = _needs_upkeep(body), False
    if body.finished and not body.announced and not body.traits & HALLUCINATED:
        body.announced, body.energy = True, rule.start_energy + body.stats[stats.START_ENERGY]
        schedule(game, figures_of(body).on_birth, body, 0, body.x, body.y)
