"""Walking, flying, and pushing apart."""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from alphastar.game import bitmap
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, float32, float64, inlined, int64, kernel, leaf, unsigned
from alphastar.game.rules import BASE_RADIUS
from alphastar.sim.figures import figures_of
from alphastar.sim.order_queue import verb_of
from alphastar.sim.pathing import is_clear, nearest_free_point, next_waypoint, tile_at
from alphastar.sim.roster import Verb
from alphastar.sim.state import ANY_OBSTACLE, NOBODY, TERRAIN, TICK_LOOPS
from alphastar.sim.traits import FLYING, PHASING

_REPLAN_LOOPS = 16
_ARRIVAL_MARGIN = 0.01  # A walker stops this far inside its reach, so that rounding cannot leave it outside.
_STRAIGHT = -1.0  # In place of a waypoint: head for the goal itself.
_GROUND_PUSH, _AIR_PUSH = 0.45, 0.05
_BLOCK = 32
_BRACED_PUSH = 0.25  # A unit that is firing or holding gives way this much less.


@kernel
def _shift(game: Record, body: Record, dx: float, dy: float, obstacles: int) -> None:
    """Move by (dx, dy), or slide along whatever is in the way."""
    left, bottom, right, top = game.map.playable
    x = float32(min(max(body.x + dx, left + 0.1), right - 0.1))
    y = float32(min(max(body.y + dy, bottom + 0.1), top - 0.1))
    across_is_free = game.obstacles[tile_at(game, x, body.y)] & obstacles == 0
    along_is_free = game.obstacles[tile_at(game, body.x, y)] & obstacles == 0
    if (across_is_free or along_is_free) and game.obstacles[tile_at(game, x, y)] & obstacles == 0:
        body.x, body.y = x, y
    elif across_is_free and (abs(dx) > abs(dy) or not along_is_free):
        body.x = x
    elif along_is_free:
        body.y = y


@leaf
def step_out_of_buildings(game: Record, body: Record) -> None:
    if game.obstacles[unsigned(tile_at(game, body.x, body.y))]:
        body.x, body.y = nearest_free_point(game, float64(body.x), float64(body.y))


@kernel
def put_at(game: Record, body: Record, x: float, y: float) -> None:
    """Move a unit at once, out of the enemy's sight until the fog next moves."""
    left, bottom, right, top = game.map.playable
    body.x, body.y = min(max(x, left + 0.1), right - 0.1), min(max(y, bottom + 0.1), top - 0.1)
    body.seen_by, body.glimpsed_by, body.replan_at = 1 << body.owner, 0, 0
    if not body.traits & FLYING:
        step_out_of_buildings(game, body)


@kernel
def _plan(game: Record, body: Record, x: float, y: float, reach: float, obstacles: int) -> bool:
    """Choose a waypoint. False if the body is as near as the ground allows."""
    body.replan_at = game.loop + _REPLAN_LOOPS
    body.waypoint_x = _STRAIGHT
    if is_clear(game, body, x, y, reach, obstacles):
        return True
    step_out_of_buildings(game, body)
    can_go_on, waypoint_x, waypoint_y = next_waypoint(game, body, x, y)
    if can_go_on:
        body.waypoint_x, body.waypoint_y = waypoint_x, waypoint_y
    return can_go_on


@kernel
def _approach(game: Record, body: Record, x: float, y: float, reach: float) -> bool:
    gap, is_flying = distance(body.x, body.y, x, y), body.traits & FLYING > 0
    if gap <= reach or body.speed == 0:
        return True
    stride, obstacles, can_go_on = body.speed * TICK_LOOPS, int64(0), True
    if not is_flying:
        if game.has_creep and bitmap.is_set(game.creep, int(body.x), int(body.y)):
            stride *= figures_of(body).creep_speed
        # Workers in a mineral line slip past everything but cliffs.
        obstacles = TERRAIN if verb_of(body) == Verb.GATHER and gap < BASE_RADIUS else ANY_OBSTACLE
        if game.loop >= body.replan_at:
            can_go_on = _plan(game, body, x, y, reach, obstacles)
    if is_flying or body.waypoint_x == _STRAIGHT:
        share = min(stride, gap - reach + _ARRIVAL_MARGIN) / gap
        _shift(game, body, (x - body.x) * share, (y - body.y) * share, obstacles)
    else:
        to_waypoint = max(distance(body.x, body.y, body.waypoint_x, body.waypoint_y), _ARRIVAL_MARGIN)
        share = min(stride / to_waypoint, 1.0)
        _shift(game, body, (body.waypoint_x - body.x) * share, (body.waypoint_y - body.y) * share, obstacles)
        if to_waypoint < 2 * stride:
            body.replan_at = 0
    return not can_go_on or distance(body.x, body.y, x, y) <= reach


@inlined
def approach(game: Record, body: Record, x: float, y: float, reach: float) -> bool:
    """Go one tick towards (x, y). True once within `reach`, or as near as the ground allows."""
    return _approach(game, body, float64(x), float64(y), float64(reach))


@kernel
def _gather_crowd(game: Record, flying: bool) -> int:
    crowd, count = game.crowd, 0
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        is_solid = body.alive and not (body.indoors or body.traits & PHASING)
        if is_solid and (body.traits & FLYING > 0) == flying and verb_of(body) != Verb.GATHER:
            if not flying:
                step_out_of_buildings(game, body)
            crowd.x[count], crowd.y[count], crowd.radius[count] = body.x, body.y, body.radius
            crowd.slots[count] = slot
            count += 1
    return count


@leaf
def _overlaps(crowd: Record, member: int, first: int) -> int:
    """As bits, which of a block of places overlap the member. With no branch, LLVM tests many at once."""
    x, y, radius, bits = crowd.x[member], crowd.y[member], crowd.radius[member], 0
    for place in range(_BLOCK):
        other = unsigned(first + place)
        dx, dy, contact = x - crowd.x[other], y - crowd.y[other], radius + crowd.radius[other]
        bits |= (dx * dx + dy * dy < contact * contact) << place
    return bits


@kernel
def _push_on(crowd: Record, count: int, member: int) -> tuple[float, float]:
    """The sum of this member's overlaps with the rest, each pointing away from the other."""
    push_x = push_y = 0.0
    x, y, radius = crowd.x[member], crowd.y[member], crowd.radius[member]
    for first in range(0, count, _BLOCK):
        bits = _overlaps(crowd, member, first) & ~(-1 << min(count - first, _BLOCK))
        if first <= member < first + _BLOCK:
            bits &= ~(1 << (member - first))
        while bits:
            other, bits = first + trailing_zeros(bits), bits & (bits - 1)
            dx, dy, contact = x - crowd.x[other], y - crowd.y[other], radius + crowd.radius[other]
            gap = math.sqrt(dx * dx + dy * dy)
            if gap == 0:
                push_x += contact if member > other else -contact
            else:
                push_x += dx * (contact - gap) / gap
                push_y += dy * (contact - gap) / gap
    return push_x, push_y


@kernel
def separate(game: Record) -> None:
    """Push overlapping units apart. All pushes come from the same positions, so order is no edge."""
    for flying in (False, True):
        count = _gather_crowd(game, flying)
        for member in range(count):
            push_x, push_y = _push_on(game.crowd, count, member)
            body = game.bodies[game.crowd.slots[member]]
            if (push_x or push_y) and body.speed:
                share = (_AIR_PUSH if flying else _GROUND_PUSH) / max(1.0, distance(push_x, push_y, 0.0, 0.0))
                if body.victim != NOBODY or verb_of(body) == Verb.HOLD:
                    share *= _BRACED_PUSH
                _shift(game, body, push_x * share, push_y * share, 0 if flying else ANY_OBSTACLE)
