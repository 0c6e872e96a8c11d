"""Where a new unit appears, and what it sets out to do."""

from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.sim.bodies import spawn
from alphastar.sim.order_queue import append_order
from alphastar.sim.pathing import nearest_free_point
from alphastar.sim.state import NOBODY

_FAN = 0.25  # Units made one after another appear so far apart, or nothing would push them apart evenly.


@kernel
def point_beside(game: Record, body: Record, rally: Record) -> tuple[float, float]:
    """Free ground by the side of a unit that faces the rally point, or the middle of the map."""
    to_x = (rally.x if rally.function else game.map.width / 2) - body.x
    to_y = (rally.y if rally.function else game.map.height / 2) - body.y
    gap = max(distance(to_x, to_y, 0.0, 0.0), 0.1)
    outward, sideways = (body.radius + 0.5) / gap, _FAN * (game.births % 5 - 2) / gap
    return nearest_free_point(
        game, body.x + to_x * outward + to_y * sideways, body.y + to_y * outward - to_x * sideways
    )


@kernel
def rally_for(maker: Record, unit_type: int) -> Record:
    is_worker = UNIT_RULES[unit_type].kind == Kind.WORKER and maker.worker_rally.function
    return maker.worker_rally if is_worker else maker.rally


@kernel
def release(game: Record, maker: Record, unit_type: int) -> int:
    """The new unit's slot, or NOBODY if the world is full."""
    rally = rally_for(maker, unit_type)
    x, y = point_beside(game, maker, rally)
    slot = spawn(game, unit_type, maker.owner, x, y)
    if slot != NOBODY:
        body = game.bodies[slot]
        body.parent_tag = maker.tag
        if rally.function and (UNIT_RULES[unit_type].kind != Kind.SPAWN or UNIT_RULES[unit_type].provides):
            append_order(body, rally)
    return slot
