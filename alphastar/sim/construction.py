"""Placing buildings and raising them."""

from alphastar.game import bitmap
from alphastar.game.geometry import distance, footprint
from alphastar.game.jit import Record, kernel
from alphastar.game.placement import crowds_town_hall
from alphastar.game.rules import PRODUCTS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER
from alphastar.sim.bodies import finish_order, pay, slot_of, spawn
from alphastar.sim.mining import aim_at, least_busy_mineral
from alphastar.sim.movement import approach
from alphastar.sim.roster import FOUNDATION_HEALTH
from alphastar.sim.state import NOBODY, TICK_LOOPS
from alphastar.sim.stocktaking import has_power


@kernel
def suits_ground(game: Record, owner: int, order: Record) -> bool:
    """The checks of a site that give away nothing under the fog."""
    rule = UNIT_RULES[order.product]
    if rule.kind == Kind.GAS:
        return UNIT_RULES[game.bodies[slot_of(order.target_tag)].type].kind == Kind.GEYSER
    left, bottom, right, top = footprint(order.product, order.x, order.y)
    if bitmap.count(game.map.buildable, left, bottom, right, top) < (right - left) * (top - bottom):
        return False
    for slot in range(game.neutral_slots if rule.kind == Kind.TOWN_HALL else 0):
        if game.bodies[slot].remembered_by >> owner & 1 and crowds_town_hall(
            game.bodies[slot], order.x, order.y
        ):
            return False
    return not rule.needs_power or has_power(game, owner, order.x, order.y)


@kernel
def is_vacant(game: Record, order: Record, checked: bitmap.Bitmap) -> bool:
    """Whether nothing stands on those of the site's tiles that are in `checked`."""
    if UNIT_RULES[order.product].kind == Kind.GAS:
        if not bitmap.is_set(checked, int(order.x), int(order.y)):
            return True
        for slot in range(game.neutral_slots, game.used_slots):
            if game.bodies[slot].alive and game.bodies[slot].geyser == slot_of(order.target_tag):
                return False
        return True
    left, bottom, right, top = footprint(order.product, order.x, order.y)
    for y in range(bottom, top):
        for x in range(left, right):
            if game.obstacles[y * game.map.width + x] and bitmap.is_set(checked, x, y):
                return False
    return True


@kernel
def rally_to_minerals(game: Record, hall: Record) -> None:
    patch = least_busy_mineral(game, hall.x, hall.y)
    if patch != NOBODY:
        hall.rally.function = GATHER
        aim_at(hall.rally, game.bodies[patch])


@kernel
def _lay_foundation(game: Record, owner: int, order: Record) -> bool:
    if not (suits_ground(game, owner, order) and is_vacant(game, order, game.map.pathable)):
        return False
    slot = spawn(game, order.product, owner, order.x, order.y)
    if slot == NOBODY:
        return False
    building = game.bodies[slot]
    building.finished = False
    building.health *= FOUNDATION_HEALTH
    building.shields *= FOUNDATION_HEALTH
    if UNIT_RULES[building.type].kind == Kind.GAS:
        building.geyser = slot_of(order.target_tag)
    elif UNIT_RULES[building.type].kind == Kind.TOWN_HALL:
        rally_to_minerals(game, building)
    return True


@kernel
def go_and_build(game: Record, worker: Record) -> None:
    order = worker.orders[0]
    width = UNIT_RULES[order.product].footprint_width
    if not approach(game, worker, order.x, order.y, width / 2 + 1):
        return
    is_there = distance(worker.x, worker.y, order.x, order.y) <= width + 1
    if not (is_there and _lay_foundation(game, worker.owner, order)):
        pay(game.sides[worker.owner].player, order.product, -1.0)
    finish_order(worker)


@kernel
def raise_building(game: Record, building: Record) -> None:
    rule, loops = UNIT_RULES[building.type], PRODUCTS[building.type].loops
    growth = (1 - FOUNDATION_HEALTH) * TICK_LOOPS / loops
    building.health = min(building.health + growth * rule.health, rule.health)
    building.shields = min(building.shields + growth * rule.shields, rule.shields)
    building.progress += TICK_LOOPS
    if building.progress >= loops:
        building.finished, building.progress = True, 0
        game.stale = True
