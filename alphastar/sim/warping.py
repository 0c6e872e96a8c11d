"""Protoss units that take shape in the open: those warped in, and Archons."""

from alphastar.game import bitmap
from alphastar.game.abilities import ABILITIES, ability_index
from alphastar.game.geometry import between, powers
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import Kind
from alphastar.game.vocabulary import UNITS
from alphastar.sim.bodies import leave_unfinished, remove, spawn
from alphastar.sim.figures import rule_of
from alphastar.sim.movement import approach
from alphastar.sim.order_queue import finish_order, verb_of
from alphastar.sim.pathing import tile_at
from alphastar.sim.roster import FAST_WARP_LOOPS, SLOW_WARP_LOOPS, Verb
from alphastar.sim.state import NOBODY
from alphastar.sim.tags import body_of, is_alive
from alphastar.sim.traits import FLYING

_ARCHON, _WARP_GATE = UNITS["Archon"], UNITS["WarpGate"]
_MERGING_REACH = 1.0


@kernel
def _is_fast(game: Record, source: Record) -> bool:
    """A Warp Prism is, and a pylon whose field touches a Nexus or a Warp Gate."""
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        is_anchor = other.type == _WARP_GATE or rule_of(other).kind == Kind.TOWN_HALL
        is_near = between(source, other) <= rule_of(source).power + other.radius
        if is_anchor and is_near and other.alive and other.finished and other.owner == source.owner:
            return True
    return source.traits & FLYING > 0


@kernel
def _warp_loops(game: Record, owner: int, order: Record) -> int:
    """0 where nothing can warp in."""
    side, loops = game.sides[owner], 0
    if game.obstacles[tile_at(game, order.x, order.y)]:
        return 0
    for place in range(side.source_count * bitmap.is_set(side.visible, int(order.x), int(order.y))):
        source = game.bodies[side.sources[place]]
        if loops != FAST_WARP_LOOPS and powers(game.map, source, order.x, order.y):
            loops = FAST_WARP_LOOPS if _is_fast(game, source) else SLOW_WARP_LOOPS
    return loops


@kernel
def warp_in(game: Record, gate: Record, order: Record) -> bool:
    loops = _warp_loops(game, gate.owner, order)
    slot = spawn(game, order.product, gate.owner, order.x, order.y) if loops else NOBODY
    if slot != NOBODY:
        leave_unfinished(game.bodies[slot])
        game.bodies[slot].build_loops = loops
        gate.ready_at[0] = game.loop + ABILITIES[ability_index(order.function, gate.type)].cooldown
    return slot != NOBODY


@kernel
def go_and_merge(game: Record, body: Record) -> None:
    tag = body.orders[0].target_tag
    partner = body_of(game, tag)
    if not is_alive(game, tag) or verb_of(partner) != Verb.MERGE or partner.orders[0].target_tag != body.tag:
        finish_order(body)
    elif approach(game, body, partner.x, partner.y, _MERGING_REACH):
        x, y = (body.x + partner.x) / 2, (body.y + partner.y) / 2
        is_near = between(body, partner) <= 2 * _MERGING_REACH and not partner.indoors
        slot = spawn(game, _ARCHON, body.owner, x, y) if is_near else NOBODY
        if slot == NOBODY:
            finish_order(body)
            return
        archon = game.bodies[slot]
        leave_unfinished(archon)
        archon.health, archon.shields = archon.health_max, archon.shields_max
        remove(game, body)
        remove(game, partner)
