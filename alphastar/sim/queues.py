"""Training, research and morphs, in a building's queue or in a cocoon."""

from alphastar.game.census import REACTOR, has_add_on
from alphastar.game.jit import Record, kernel
from alphastar.game.production import has_supply_for
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT
from alphastar.sim import stats
from alphastar.sim.births import release
from alphastar.sim.bodies import remove, transform
from alphastar.sim.order_queue import remove_order
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.state import NOBODY, TICK_LOOPS
from alphastar.sim.traits import STRUCTURE


@kernel
def start_orders(game: Record, maker: Record) -> int:
    """How many of the first orders are being worked on. Each waits until there is supply for it."""
    player = game.sides[maker.owner].player
    lines = min(2 if has_add_on(maker, REACTOR) else 1, maker.order_count)
    for place in range(lines):
        order = maker.orders[place]
        if not order.started:
            if VERBS[order.function] != Verb.PRODUCE or not has_supply_for(order.product, player):
                return place
            order.started = True
            player.supply_used += PRODUCTS[order.product].supply
    return lines


@kernel
def is_recruit(game: Record, product: int) -> bool:
    """Whether a scenario hands this product over at once."""
    return product < UNIT_COUNT and game.fight.recruits[product] > 0


@kernel
def grant_upgrade(game: Record, owner: int, upgrade: int) -> None:
    side = game.sides[owner]
    side.player.upgrades[upgrade] = side.upgraded = game.stale = True


@kernel
def _deliver(game: Record, maker: Record, product: int) -> bool:
    if product >= UNIT_COUNT:
        grant_upgrade(game, maker.owner, product - UNIT_COUNT)
    elif UNIT_RULES[product].is_structure:
        transform(game, maker, product)
    else:
        for made in range(max(game.fight.recruits[product], PRODUCTS[product].batch)):
            if release(game, maker, product) == NOBODY:
                return made > 0
    return True


@kernel
def work_queue(game: Record, maker: Record) -> None:
    for place in range(start_orders(game, maker) - 1, -1, -1):
        order = maker.orders[place]
        product, loops = order.product, PRODUCTS[order.product].loops
        gain = loops if is_recruit(game, product) else TICK_LOOPS * (1 + maker.stats[stats.WORK])
        order.progress = min(order.progress + gain, loops)
        if order.progress >= loops and _deliver(game, maker, product):
            remove_order(maker, place)
            game.stale = True
            if not maker.traits & STRUCTURE:
                remove(game, maker)
