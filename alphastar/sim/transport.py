"""Passengers: boarding, riding and leaving."""

from alphastar.game.geometry import between
from alphastar.game.jit import Record, kernel
from alphastar.sim import stats
from alphastar.sim.births import point_beside
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.movement import approach, put_at
from alphastar.sim.order_queue import append_order, clear_orders, finish_order
from alphastar.sim.pathing import tile_at
from alphastar.sim.state import NOBODY, TERRAIN, TICK_LOOPS
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import BURROWED, FLYING, GARRISON, HALLUCINATED, STRUCTURE, STUNNED, TUNNEL, bits

_BOARDING_REACH = 1.0
_UNLOAD_LOOPS = 16
_INFANTRY, _MOST_INFANTRY_SIZE = bits("Biological"), 2


@kernel
def can_board(body: Record, carrier: Record) -> bool:
    size = rule_of(body).cargo_size
    if size == 0 or body.indoors or body.traits & (BURROWED | FLYING | STUNNED) or not body.finished:
        return False
    if carrier.traits & GARRISON and (size > _MOST_INFANTRY_SIZE or not body.traits & _INFANTRY):
        return False
    is_ready = carrier.finished and carrier.owner == body.owner and not carrier.traits & HALLUCINATED
    return is_ready and carrier.cargo_used + size <= carrier.stats[stats.CAPACITY]


@kernel
def go_and_load(game: Record, body: Record) -> None:
    """For a carrier and its passenger alike: each heads for the other."""
    tag = body.orders[0].target_tag
    other = body_of(game, tag)
    carrier, passenger = (body, other) if body.stats[stats.CAPACITY] else (other, body)
    if not (is_alive(game, tag) and can_board(passenger, carrier)):
        finish_order(body)
        return
    reach = _BOARDING_REACH + figures_of(carrier).pickup_range + body.radius + other.radius
    approach(game, body, other.x, other.y, reach)
    if between(body, other) <= reach:
        finish_order(body)
        clear_orders(game, passenger)
        passenger.carrier_tag, passenger.carrier_traits = carrier.tag, carrier.traits
        passenger.indoors, passenger.victim = True, NOBODY
        passenger.x, passenger.y = carrier.x, carrier.y
        carrier.cargo_used += rule_of(passenger).cargo_size


@kernel
def _disembark(game: Record, body: Record, x: float, y: float) -> None:
    body.carrier_tag, body.indoors, body.victim = 0, False, NOBODY
    put_at(game, body, x, y)
    game.stale = True


@kernel
def go_and_unload(game: Record, carrier: Record) -> None:
    """A transport lets one out at a time, and a building one each tick."""
    order = carrier.orders[0]
    if order.x and not order.target_tag and not approach(game, carrier, order.x, order.y, order.slack):
        return
    order.progress -= TICK_LOOPS
    if order.progress > 0:
        return
    is_over_ground = not game.obstacles[tile_at(game, carrier.x, carrier.y)] & TERRAIN
    for slot in range(game.neutral_slots, game.used_slots if is_over_ground else 0):
        body = game.bodies[slot]
        is_aboard = body.carrier_tag == carrier.tag or body.carrier_traits & carrier.traits & TUNNEL
        if body.alive and body.carrier_tag and is_aboard and body.owner == carrier.owner:
            _disembark(game, body, *point_beside(game, carrier, carrier.rally))
            if carrier.traits & STRUCTURE and carrier.rally.function:
                append_order(body, carrier.rally)
            order.progress = 0 if carrier.traits & STRUCTURE else _UNLOAD_LOOPS
            return
    finish_order(carrier)


@kernel
def ride(game: Record, body: Record) -> bool:
    """Whether the passenger may fire. It leaves a fallen bunker, and dies with any other last way out."""
    if is_alive(game, body.carrier_tag):
        carrier = body_of(game, body.carrier_tag)
        body.x, body.y = carrier.x, carrier.y
        return body.carrier_traits & GARRISON > 0
    if body.carrier_traits & GARRISON:
        _disembark(game, body, body.x + 0.0, body.y + 0.0)
        return False
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        if other.alive and other.owner == body.owner and other.traits & body.carrier_traits & TUNNEL:
            body.carrier_tag, game.stale = other.tag, True
            return False
    body.health = 0
    return False
