"""Training and research in a building's queue."""

from alphastar.game.geometry import distance
from alphastar.game.jit import Record, float32, kernel
from alphastar.game.production import has_supply_for
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT
from alphastar.sim.bodies import append_order, finish_order, spawn
from alphastar.sim.pathing import nearest_free_point
from alphastar.sim.roster import UPGRADE_EFFECTS
from alphastar.sim.state import NOBODY, TICK_LOOPS
from alphastar.sim.stocktaking import take_supply


@kernel
def try_to_start(game: Record, building: Record) -> None:
    """The first item in a queue waits until there is supply for it."""
    player, product = game.sides[building.owner].player, building.orders[0].product
    if not building.started and has_supply_for(product, player):
        building.started = True
        take_supply(player, product)


@kernel
def grant_upgrade(side: Record, upgrade: int) -> None:
    effect = UPGRADE_EFFECTS[upgrade]
    side.player.upgrades[upgrade] = True
    for unit_type in range(UNIT_COUNT):
        side.bonus[unit_type, effect.stat] += effect.amount * effect.affects[unit_type]


@kernel
def _release_unit(game: Record, building: Record, unit_type: int) -> bool:
    """Put the unit by the wall that faces the rally point, or the middle of the map."""
    rally = building.rally
    to_x = (rally.x if rally.function else game.map.width / 2) - building.x
    to_y = (rally.y if rally.function else game.map.height / 2) - building.y
    share = (UNIT_RULES[building.type].radius + 0.5) / max(distance(to_x, to_y, 0.0, 0.0), 0.1)
    x, y = nearest_free_point(game, building.x + to_x * share, building.y + to_y * share)
    slot = spawn(game, unit_type, building.owner, float32(x), float32(y))
    if slot != NOBODY and rally.function:
        append_order(game.bodies[slot], rally)
    return slot != NOBODY


@kernel
def work_queue(game: Record, building: Record) -> None:
    try_to_start(game, building)
    if not building.started:
        return
    product = building.orders[0].product
    building.progress = min(building.progress + TICK_LOOPS, PRODUCTS[product].loops)
    if building.progress < PRODUCTS[product].loops:
        return
    if product >= UNIT_COUNT:
        grant_upgrade(game.sides[building.owner], product - UNIT_COUNT)
    elif not _release_unit(game, building, product):
        return
    finish_order(building)
    game.stale = True
