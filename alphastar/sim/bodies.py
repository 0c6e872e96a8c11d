"""Units coming into the world and leaving it, and their order queues."""

import numpy as np

from alphastar.game.geometry import footprint
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.sim.roster import GAS_HARVEST_LOOPS, MINERAL_HARVEST_LOOPS, VERBS, Verb
from alphastar.sim.state import BODY, MAX_SLOTS, NEUTRAL, NOBODY, STRUCTURE

# A tag is laid out as the real game's: a marker bit, the slot, and a number that tells its tenants apart.
_TAG_MARKER = 1 << 32
_SLOT_SHIFT = 18
SERIAL_MASK = (1 << _SLOT_SHIFT) - 1

_BLANK = np.zeros(1, BODY)


@kernel
def slot_of(tag: int) -> int:
    return (tag >> _SLOT_SHIFT) & (MAX_SLOTS - 1)


@kernel
def is_alive(game: Record, tag: int) -> bool:
    body = game.bodies[slot_of(tag)]
    return body.tag == tag and body.alive


@kernel
def is_known(game: Record, owner: int, tag: int) -> bool:
    """Whether the side sees this unit or has a snapshot of it, which may outlive it."""
    body = game.bodies[slot_of(tag)]
    return body.tag == tag and (body.seen_by | body.remembered_by) >> owner & 1 == 1


@kernel
def _block_footprint(game: Record, body: Record, blocked: bool) -> None:
    left, bottom, right, top = footprint(body.type, body.x, body.y)
    for y in range(bottom, top):
        for tile in range(y * game.map.width + left, y * game.map.width + right):
            game.obstacles[tile] = game.obstacles[tile] & ~STRUCTURE | STRUCTURE * blocked
    game.flow.goals[:] = NOBODY


@kernel
def spawn(game: Record, unit_type: int, owner: int, x: float, y: float) -> int:
    """The new unit's slot, or NOBODY if the world is full."""
    slot = game.neutral_slots
    while slot < game.used_slots and (game.bodies[slot].alive or game.bodies[slot].remembered_by):
        slot += 1
    if slot == MAX_SLOTS:
        return NOBODY
    game.used_slots = max(game.used_slots, slot + 1)
    game.births += 1
    game.stale = True
    game.bodies[slot] = _BLANK[0]
    body, rule = game.bodies[slot], UNIT_RULES[unit_type]
    body.tag = _TAG_MARKER | slot << _SLOT_SHIFT | game.births & SERIAL_MASK
    body.type, body.owner, body.x, body.y = unit_type, owner, x, y
    body.alive = body.finished = True
    body.health, body.shields = rule.health, rule.shields
    body.victim = body.geyser = NOBODY
    if owner != NEUTRAL:
        body.seen_by = 1 << owner
    if rule.footprint_width:
        _block_footprint(game, body, body.alive)
    return slot


@kernel
def remove(game: Record, body: Record) -> None:
    if body.owner != NEUTRAL:
        clear_orders(game, body)
    body.alive = False
    body.remembered_by &= ~body.seen_by
    body.seen_by = 0
    game.stale = True
    if UNIT_RULES[body.type].footprint_width and body.geyser == NOBODY:
        _block_footprint(game, body, body.alive)


@kernel
def pay(player: Record, product: int, share: float) -> None:
    """A negative share is a refund."""
    player.minerals -= round(share * PRODUCTS[product].minerals)
    player.vespene -= round(share * PRODUCTS[product].gas)


@kernel
def verb_of(body: Record) -> int:
    return VERBS[body.orders[0].function] if body.order_count else Verb.NONE.value


@kernel
def _begin_afresh(body: Record) -> None:
    body.started = body.indoors = False
    body.replan_at = 0
    body.harvested_at = 0
    if body.finished:
        body.progress = 0


@kernel
def finish_order(body: Record) -> None:
    body.order_count -= 1
    for place in range(body.order_count):
        body.orders[place] = body.orders[place + 1]
    _begin_afresh(body)


@kernel
def harvest_loops(resource: Record) -> float:
    return MINERAL_HARVEST_LOOPS if resource.geyser == NOBODY else GAS_HARVEST_LOOPS


@kernel
def leave_line(game: Record, worker: Record) -> None:
    """Give a worker's turn at a resource to those behind it, or repeated orders would book it for ever."""
    tag, turn_ends = worker.orders[0].target_tag, worker.harvested_at
    if turn_ends <= game.loop or not is_alive(game, tag):
        return
    resource = game.bodies[slot_of(tag)]
    freed = min(turn_ends - game.loop, harvest_loops(resource))
    resource.busy_until -= freed
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        if other.harvested_at > turn_ends and other.orders[0].target_tag == tag:
            other.harvested_at -= freed


@kernel
def drop_last_order(game: Record, body: Record) -> None:
    body.order_count -= 1
    product = body.orders[body.order_count].product
    if product:
        pay(game.sides[body.owner].player, product, -1.0)
        game.stale = True
    if body.order_count == 0:
        leave_line(game, body)
        _begin_afresh(body)


@kernel
def clear_orders(game: Record, body: Record) -> None:
    while body.order_count:
        drop_last_order(game, body)


@kernel
def append_order(body: Record, order: Record) -> None:
    body.orders[body.order_count] = order
    body.order_count += 1
