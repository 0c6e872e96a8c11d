"""A unit's queue of orders."""

from alphastar.game.jit import Record, kernel
from alphastar.game.rules import CASTS, PRODUCTS, QUEUE_LENGTH
from alphastar.sim.figures import figures_of
from alphastar.sim.roster import GAS_HARVEST_LOOPS, MINERAL_HARVEST_LOOPS, VERBS, Verb
from alphastar.sim.state import NOBODY
from alphastar.sim.tags import body_of, is_alive


@kernel
def pay(player: Record, product: int, share: float) -> None:
    """A negative share is a refund."""
    player.minerals -= round(share * PRODUCTS[product].minerals)
    player.vespene -= round(share * PRODUCTS[product].gas)


@kernel
def verb_of(body: Record) -> int:
    return VERBS[body.orders[0].function] if body.order_count else Verb.NONE.value


@kernel
def reset_order(order: Record, function: int) -> None:
    order.function, order.started = function, False
    order.target_tag = order.site_tag = order.product = 0
    order.x = order.y = order.slack = order.progress = 0


@kernel
def aim_at(order: Record, target: Record, owner: int) -> None:
    """At where the side sees the target, or last saw it."""
    order.target_tag, order.x, order.y = target.tag, target.x, target.y
    if (target.remembered_by & ~target.seen_by) >> owner & 1:
        order.x, order.y = target.memories[owner].x, target.memories[owner].y


@kernel
def _begin_afresh(body: Record) -> None:
    body.replan_at = 0
    if body.harvested_at:
        body.harvested_at, body.indoors = 0, False


@kernel
def remove_order(body: Record, place: int) -> None:
    body.order_count -= 1
    for later in range(place, body.order_count):
        body.orders[later] = body.orders[later + 1]
    _begin_afresh(body)


@kernel
def finish_order(body: Record) -> None:
    remove_order(body, 0)


@kernel
def append_order(body: Record, order: Record) -> None:
    body.orders[body.order_count] = order
    body.order_count += 1


@kernel
def interrupt(body: Record, function: int) -> Record:
    """Put a new order before the rest, and return it. A full queue loses its last."""
    body.order_count = min(body.order_count + 1, QUEUE_LENGTH)
    for place in range(body.order_count - 1, 0, -1):
        body.orders[place] = body.orders[place - 1]
    reset_order(body.orders[0], function)
    _begin_afresh(body)
    return body.orders[0]


@kernel
def harvest_loops(resource: Record) -> float:
    return MINERAL_HARVEST_LOOPS if resource.geyser == NOBODY else GAS_HARVEST_LOOPS


@kernel
def leave_line(game: Record, worker: Record) -> None:
    """Give a worker's turn at a resource to those behind it, or repeated orders would book it for ever."""
    tag, turn_ends = worker.orders[0].target_tag, worker.harvested_at
    if turn_ends <= game.loop or not is_alive(game, tag) or figures_of(worker).load:
        return
    resource = body_of(game, tag)
    freed = min(turn_ends - game.loop, harvest_loops(resource))
    resource.busy_until -= freed
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        if (
            other.harvested_at > turn_ends
            and other.orders[0].target_tag == tag
            and not figures_of(other).load
        ):
            other.harvested_at -= freed


@kernel
def _refund(game: Record, body: Record, order: Record) -> None:
    if order.product and not order.site_tag:
        pay(game.sides[body.owner].player, order.product, -1.0)
        game.stale = True


@kernel
def drop_unfit_orders(game: Record, body: Record) -> None:
    """Those after the first that the unit, in its new form, cannot carry out."""
    for place in range(body.order_count - 1, 0, -1):
        if not CASTS[body.orders[place].function, body.type]:
            _refund(game, body, body.orders[place])
            remove_order(body, place)


@kernel
def drop_last_order(game: Record, body: Record) -> None:
    body.order_count -= 1
    _refund(game, body, body.orders[body.order_count])
    if body.order_count == 0:
        leave_line(game, body)
        _begin_afresh(body)


@kernel
def clear_orders(game: Record, body: Record) -> None:
    while body.order_count:
        drop_last_order(game, body)
