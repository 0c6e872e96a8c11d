"""Raising buildings: a Probe starts one, an SCV stays with it, and a Drone becomes it."""

from alphastar.game import bitmap
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import ADD_ON_OFFSET, UNIT_RULES, Kind
from alphastar.game.situation import GATHER
from alphastar.game.vocabulary import RACES
from alphastar.sim.bodies import leave_unfinished, remove, spawn, transform
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.mining import least_busy_mineral
from alphastar.sim.movement import approach
from alphastar.sim.order_queue import aim_at, finish_order, interrupt, pay
from alphastar.sim.roster import FAST_WARP_LOOPS, FOUNDATION_HEALTH, SLOW_WARP_LOOPS
from alphastar.sim.sites import can_place
from alphastar.sim.state import NOBODY, TICK_LOOPS
from alphastar.sim.stocktaking import has_power
from alphastar.sim.tags import body_of, is_alive, slot_of
from alphastar.sim.traits import STRUCTURE, TERRAN

ZERG = RACES.index("Zerg")


@kernel
def rally_to_minerals(game: Record, hall: Record) -> None:
    patch = least_busy_mineral(game, hall.x, hall.y)
    if patch != NOBODY:
        hall.worker_rally.function = GATHER
        aim_at(hall.worker_rally, game.bodies[patch], hall.owner)


@kernel
def needs_builder(building: Record) -> bool:
    rule = rule_of(building)
    return building.traits & TERRAN > 0 and not (
        building.finished or rule.is_add_on or rule.kind == Kind.SPAWN
    )


@kernel
def _lay_foundation(game: Record, builder: Record, is_there: bool) -> None:
    """Give the first order its site, or else its money back and an end."""
    order, slot = builder.orders[0], NOBODY
    if is_there and can_place(game, builder.owner, order.product, order, is_there):
        slot = spawn(game, order.product, builder.owner, order.x, order.y)
    if slot == NOBODY:
        pay(game.sides[builder.owner].player, order.product, -1.0)
        finish_order(builder)
        return
    building = game.bodies[slot]
    order.site_tag = building.tag
    leave_unfinished(building)
    if rule_of(building).kind == Kind.GAS:
        building.geyser = slot_of(order.target_tag)
    elif rule_of(building).kind == Kind.TOWN_HALL:
        rally_to_minerals(game, building)
    if rule_of(builder).race == ZERG and not builder.traits & STRUCTURE:
        remove(game, builder)
    elif not builder.traits & TERRAN:
        finish_order(builder)


@kernel
def _stay_with_site(game: Record, builder: Record, is_there: bool) -> None:
    tag = builder.orders[0].site_tag
    building = body_of(game, tag)
    if is_alive(game, tag) and not building.finished:
        building.tended_at = game.loop if is_there else building.tended_at
        return
    finish_order(builder)
    if is_alive(game, tag) and building.geyser != NOBODY and builder.order_count == 0:
        aim_at(interrupt(builder, GATHER), building, builder.owner)


@kernel
def go_and_build(game: Record, builder: Record) -> None:
    order = builder.orders[0]
    rule = UNIT_RULES[order.product]
    if rule.is_add_on:
        order.x, order.y = builder.x + ADD_ON_OFFSET[0], builder.y + ADD_ON_OFFSET[1]
        is_there = rule_of(builder).takes_add_on
    elif builder.speed == 0:  # A Nydus Network, which reaches wherever its side can see.
        is_there = bitmap.is_set(game.sides[builder.owner].visible, int(order.x), int(order.y))
    elif approach(game, builder, order.x, order.y, rule.footprint_width / 2 + 1):
        is_there = distance(builder.x, builder.y, order.x, order.y) <= rule.footprint_width + 1.5
    elif order.site_tag:
        is_there = False
    else:
        return
    if order.site_tag:
        _stay_with_site(game, builder, is_there)
    else:
        _lay_foundation(game, builder, is_there)


@kernel
def grow(game: Record, body: Record) -> None:
    """One tick of a building's construction, or of a unit's warping in."""
    if needs_builder(body) and game.loop - body.tended_at > TICK_LOOPS:
        return
    is_warping = not body.traits & STRUCTURE and body.build_loops in (FAST_WARP_LOOPS, SLOW_WARP_LOOPS)
    if is_warping and not has_power(game, body.owner, body.x, body.y):
        pay(game.sides[body.owner].player, body.type, -1.0)
        remove(game, body)
        return
    growth = (1 - FOUNDATION_HEALTH) * TICK_LOOPS / body.build_loops
    body.health = min(body.health + growth * body.health_max, body.health_max)
    body.shields = min(body.shields + growth * body.shields_max, body.shields_max)
    body.progress += TICK_LOOPS
    if body.progress >= body.build_loops:
        body.finished, body.progress = True, 0
        body.dirty = game.stale = True
        if body.expires_at:
            body.expires_at += body.build_loops
        if figures_of(body).matures_into:
            transform(game, body, figures_of(body).matures_into)
