"""Commands that cost money: buildings, add-ons, units, morphs and research."""

from alphastar.game.action import Result
from alphastar.game.census import TECH_LAB, has_add_on
from alphastar.game.geometry import distance, on_grid
from alphastar.game.jit import Record, kernel
from alphastar.game.production import check_product, next_product
from alphastar.game.rules import ADD_ON_OFFSET, FUNCTION_RULES, UNIT_RULES
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT
from alphastar.sim.births import rally_for
from alphastar.sim.bodies import transform
from alphastar.sim.figures import FIGURES, rule_of
from alphastar.sim.order_queue import clear_orders, interrupt, pay
from alphastar.sim.orders import enqueue
from alphastar.sim.queues import is_recruit, start_orders
from alphastar.sim.roster import VERBS, Verb
from alphastar.sim.sites import can_place
from alphastar.sim.stocktaking import add_on_for
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import FLYING, SILENCED, STRUCTURE
from alphastar.sim.warping import warp_in

_LIFT, _LAND = FUNCTIONS["Lift_quick"], FUNCTIONS["Land_pt"]


@kernel
def can_make(body: Record, function: int) -> bool:
    rule = FUNCTION_RULES[function]
    is_blocked = body.order_count > 0 and FUNCTION_RULES[body.orders[0].function].is_exclusive
    is_blocked |= body.cargo_used > 0 and not body.traits & STRUCTURE
    if is_blocked or body.traits & SILENCED or (VERBS[function] == Verb.ATTACH and body.add_on_type):
        return False
    needs_lab = rule.makes[0] < UNIT_COUNT and UNIT_RULES[rule.makes[0]].needs_tech_lab
    return not needs_lab or has_add_on(body, TECH_LAB)


@kernel
def _order_add_on(game: Record, body: Record, order: Record) -> Result:
    """Where the building stands, or at the order's point after it has flown there."""
    is_flying, host_type = body.traits & FLYING > 0, rule_of(body).counts_as[0] or body.type
    x, y = on_grid(host_type, order.x or body.x, order.y or body.y)
    moves = is_flying or distance(body.x, body.y, x, y) > 0
    order.x, order.y = x, y
    if moves and not can_place(game, body.owner, host_type, order, False):
        return Result.CANT_BUILD_LOCATION_INVALID
    order.x, order.y = x + ADD_ON_OFFSET[0], y + ADD_ON_OFFSET[1]
    if not can_place(game, body.owner, order.product, order, False):
        return Result.CANT_BUILD_LOCATION_INVALID
    enqueue(game, body, order, False)
    if moves:
        landing = interrupt(body, _LAND)
        landing.x, landing.y = x, y
        if not is_flying:
            interrupt(body, _LIFT)
    return Result.SUCCESS


@kernel
def _spin_cocoon(game: Record, body: Record, product: int) -> None:
    clear_orders(game, body)
    if is_alive(game, body.parent_tag) and body_of(game, body.parent_tag).traits & STRUCTURE:
        body.rally = rally_for(body_of(game, body.parent_tag), product)
    transform(game, body, FIGURES[product].cocoon)


@kernel
def _place_order(game: Record, body: Record, order: Record, queued: bool) -> Result:
    verb = VERBS[order.function]
    if verb == Verb.ATTACH:
        return _order_add_on(game, body, order)
    if verb == Verb.WARP:
        return Result.SUCCESS if warp_in(game, body, order) else Result.CANT_BUILD_LOCATION_INVALID
    if verb == Verb.BUILD:
        order.x, order.y = on_grid(order.product, order.x, order.y)
        if not can_place(game, body.owner, order.product, order, False):
            return Result.CANT_BUILD_LOCATION_INVALID
        return enqueue(game, body, order, queued)
    if not body.traits & STRUCTURE:
        _spin_cocoon(game, body, order.product)
    result = enqueue(game, body, order, True)
    start_orders(game, body)
    return result


@kernel
def purchase(game: Record, body: Record, order: Record, queued: bool) -> Result:
    side, player = game.sides[body.owner], game.sides[body.owner].player
    is_add_on = VERBS[order.function] == Verb.ATTACH
    order.product = add_on_for(body, order.function) if is_add_on else next_product(order.function, player)
    if game.fight.is_on and not is_recruit(game, order.product) and game.fight.recruits.any():
        return Result.NOT_SUPPORTED
    result = check_product(order.product, player, side.tech)
    if result == Result.SUCCESS:
        result = _place_order(game, body, order, queued)
    if result == Result.SUCCESS:
        pay(player, order.product, 1.0)
        game.stale = True
        if is_recruit(game, order.product):
            player.minerals = player.vespene = 0
    return result
