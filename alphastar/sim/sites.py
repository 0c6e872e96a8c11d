"""Whether a building can stand somewhere."""

from alphastar.game import bitmap
from alphastar.game.geometry import footprint
from alphastar.game.jit import Record, kernel
from alphastar.game.placement import crowds_town_hall, suits_creep
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.sim.figures import rule_of
from alphastar.sim.stocktaking import has_power
from alphastar.sim.tags import body_of, slot_of
from alphastar.sim.traits import WALKABLE


@kernel
def _is_free_geyser(game: Record, order: Record, checked: bitmap.Bitmap) -> bool:
    if rule_of(body_of(game, order.target_tag)).kind != Kind.GEYSER:
        return False
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive and game.bodies[slot].geyser == slot_of(order.target_tag):
            return not bitmap.is_set(checked, int(order.x), int(order.y))
    return True


@kernel
def _is_vacant(game: Record, owner: int, edges: tuple[int, int, int, int], checked: bitmap.Bitmap) -> bool:
    left, bottom, right, top = edges
    for y in range(bottom, top):
        for x in range(left, right):
            if game.obstacles[y * game.map.width + x] and bitmap.is_set(checked, x, y):
                return False
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        if other.alive and other.traits & WALKABLE and other.seen_by >> owner & 1:
            its_left, its_bottom, its_right, its_top = footprint(other.type, other.x, other.y)
            if its_left < right and left < its_right and its_bottom < top and bottom < its_top:
                return False
    return True


@kernel
def can_place(game: Record, owner: int, unit_type: int, order: Record, is_there: bool) -> bool:
    """At the order's point. Until a unit `is_there`, the answer gives away nothing under the fog."""
    side, rule = game.sides[owner], UNIT_RULES[unit_type]
    checked, creep = (game.map.buildable, game.creep) if is_there else (side.visible, side.creep)
    if rule.kind == Kind.GAS:
        return _is_free_geyser(game, order, game.map.pathable if is_there else checked)
    left, bottom, right, top = edges = footprint(unit_type, order.x, order.y)
    if bitmap.count(game.map.buildable, left, bottom, right, top) < (right - left) * (top - bottom):
        return False
    for slot in range(game.neutral_slots if rule.kind == Kind.TOWN_HALL else 0):
        resource = game.bodies[slot]
        if resource.remembered_by >> owner & 1 and crowds_town_hall(resource, order.x, order.y):
            return False
    if rule.needs_power and not has_power(game, owner, order.x, order.y):
        return False
    return suits_creep(creep, unit_type, order.x, order.y) and _is_vacant(game, owner, edges, checked)
