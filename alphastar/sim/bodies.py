"""Units coming into the world, changing form, and leaving it."""

import numpy as np

from alphastar.game.geometry import footprint
from alphastar.game.jit import Record, float32, inlined, int16, int64, kernel
from alphastar.game.rules import PRODUCTS
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.order_queue import clear_orders
from alphastar.sim.roster import FOUNDATION_HEALTH
from alphastar.sim.state import BODY, MAX_SLOTS, NEUTRAL, NOBODY, ONE_FOOTPRINT
from alphastar.sim.tags import make_tag
from alphastar.sim.traits import ESCORT, STOWED, WALKABLE

_BLANK = np.zeros(1, BODY)


@kernel
def _block_footprint(game: Record, body: Record, change: int) -> None:
    if rule_of(body).footprint_width == 0 or figures_of(body).traits & WALKABLE:
        return
    left, bottom, right, top = footprint(body.type, body.x, body.y)
    for y in range(max(bottom, 0), min(top, game.map.height)):
        for x in range(max(left, 0), min(right, game.map.width)):
            game.obstacles[y * game.map.width + x] += change * ONE_FOOTPRINT
    game.flow.goals[:] = NOBODY


@kernel
def _take_form(game: Record, body: Record, unit_type: int) -> None:
    body.type = unit_type
    rule, figures = rule_of(body), figures_of(body)
    body.traits, body.radius, body.victim = figures.traits, rule.radius, NOBODY
    body.health, body.shields = rule.health * body.health, rule.shields * body.shields
    body.health_max, body.shields_max = rule.health, rule.shields
    body.dirty = game.stale = True
    _block_footprint(game, body, int64(1))


@kernel
def _spawn(game: Record, unit_type: int, owner: int, x: float, y: float) -> int:
    slot = game.neutral_slots
    while slot < game.used_slots and (game.bodies[slot].alive or game.bodies[slot].remembered_by):
        slot += 1
    if slot == MAX_SLOTS:
        return NOBODY
    game.used_slots = max(game.used_slots, slot + 1)
    game.births += 1
    game.bodies[slot] = _BLANK[0]
    body = game.bodies[slot]
    body.tag, body.owner, body.home, body.x, body.y = make_tag(slot, game.births), owner, owner, x, y
    body.alive = body.finished = True
    body.health = body.shields = 1
    body.geyser = NOBODY
    if owner != NEUTRAL:
        body.seen_by = 1 << owner
    _take_form(game, body, unit_type)
    figures = figures_of(body)
    body.contents, body.indoors = figures.contents, figures.traits & (ESCORT | STOWED)
    body.autocasts = figures.autocast > 0 and not figures.autocast_starts_off
    body.expires_at = game.loop + figures.lifetime if figures.lifetime else 0
    return slot


@inlined
def spawn(game: Record, unit_type: int, owner: int, x: float, y: float) -> int:
    """The new unit's slot, or NOBODY if the world is full. It can act after the next stocktaking."""
    return _spawn(game, int16(unit_type), int64(owner), float32(x), float32(y))


@kernel
def leave_unfinished(body: Record) -> None:
    body.finished, body.build_loops = False, PRODUCTS[body.type].loops
    body.health *= FOUNDATION_HEALTH
    body.shields *= FOUNDATION_HEALTH


@kernel
def transform(game: Record, body: Record, unit_type: int) -> None:
    """The unit keeps its tag, its orders, and its shares of health and shields."""
    _block_footprint(game, body, int64(-1))
    body.health /= body.health_max
    body.shields /= max(body.shields_max, 1)
    energy_max = rule_of(body).energy
    _take_form(game, body, unit_type)
    if rule_of(body).energy and not energy_max:
        body.energy = rule_of(body).start_energy
    figures = figures_of(body)
    # A Gateway that was asked for must not turn back by itself.
    body.autocasts = figures.autocast > 0 and not rule_of(body).is_structure


@kernel
def remove(game: Record, body: Record) -> None:
    clear_orders(game, body)
    body.alive = False
    body.remembered_by &= ~body.seen_by
    body.seen_by = body.glimpsed_by = 0
    game.stale = True
    _block_footprint(game, body, int64(-1))
