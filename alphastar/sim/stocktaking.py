"""All that follows from which units exist: supply, tech, power, and where each resource is delivered."""

from alphastar.game.geometry import between, powers
from alphastar.game.jit import Record, kernel
from alphastar.game.production import reset_tech, unlock
from alphastar.game.rules import MAX_SUPPLY, PRODUCTS, PYLON, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNIT_COUNT
from alphastar.sim.state import NOBODY


@kernel
def has_power(game: Record, owner: int, x: float, y: float) -> bool:
    for slot in range(game.neutral_slots, game.used_slots):
        pylon = game.bodies[slot]
        is_source = pylon.type == PYLON and pylon.alive and pylon.finished and pylon.owner == owner
        if is_source and powers(game.map, pylon, x, y):
            return True
    return False


@kernel
def take_supply(player: Record, unit_type: int) -> None:
    player.supply_used += PRODUCTS[unit_type].supply


@kernel
def _count(game: Record, body: Record) -> None:
    side, rule = game.sides[body.owner], UNIT_RULES[body.type]
    side.buildings += rule.is_structure
    side.town_halls += rule.kind == Kind.TOWN_HALL
    body.powered = rule.needs_power and has_power(game, body.owner, body.x, body.y)
    if not body.finished:
        return
    unlock(side.tech, body.type)
    take_supply(side.player, body.type)
    side.player.supply_cap = min(side.player.supply_cap + rule.provides, MAX_SUPPLY)
    if rule.kind == Kind.WORKER:
        side.player.supply_workers += rule.supply
    else:
        side.player.supply_army += rule.supply
    for place in range(body.order_count):
        product = body.orders[place].product
        if product >= UNIT_COUNT:
            side.tech.researching[product - UNIT_COUNT] = True
        elif place == 0 and body.started:
            take_supply(side.player, product)


@kernel
def _offer_town_hall(game: Record, hall_slot: int) -> None:
    hall = game.bodies[hall_slot]
    for slot in range(game.neutral_slots):
        resource = game.bodies[slot]
        nearest = resource.town_hall[hall.owner]
        if nearest == NOBODY or between(hall, resource) < between(game.bodies[nearest], resource):
            resource.town_hall[hall.owner] = hall_slot


@kernel
def take_stock(game: Record) -> None:
    game.stale = False
    for owner in range(2):
        side, player = game.sides[owner], game.sides[owner].player
        side.buildings = side.town_halls = 0
        player.supply_used = player.supply_cap = player.supply_workers = player.supply_army = 0
        reset_tech(side.tech)
        for slot in range(game.neutral_slots):
            game.bodies[slot].town_hall[owner] = NOBODY
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive:
            _count(game, body)
            if body.finished and UNIT_RULES[body.type].kind == Kind.TOWN_HALL:
                _offer_town_hall(game, slot)
