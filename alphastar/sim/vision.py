"""The fog: what each side sees now, what it detects, and which buildings it remembers."""

from alphastar.game import bitmap
from alphastar.game.geometry import between, footprint
from alphastar.game.jit import Record, int64, kernel, leaf
from alphastar.game.rules import Kind
from alphastar.sim.circles import paint_circle, take_circles
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.pathing import tile_at
from alphastar.sim.pulses import step_of
from alphastar.sim.spellbook import Effect
from alphastar.sim.state import CLIFF_LEVELS, NEUTRAL
from alphastar.sim.traits import AIR, BURROWED, CLOAKED, FLYING, REVEALED, WATCHED

VISION_LOOPS = 8
SHIMMER, BLIP = 0b01, 0b100
"""Bits of `glimpsed_by` for the first side. The second side's are one higher."""

_FOUNDATION_SIGHT = 4
_TOP_LEVEL = CLIFF_LEVELS - 1


@kernel
def _light_up(game: Record) -> None:
    """From the ground, higher ground stays dark, but not the sky above it."""
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and not body.indoors:
            sight = int(rule_of(body).sight) if body.finished else _FOUNDATION_SIGHT
            level = _TOP_LEVEL if body.traits & AIR else game.levels[tile_at(game, body.x, body.y)]
            paint_circle(game, game.canvases[body.owner], int64(level), body.x, body.y, sight)
    for index in range(game.pulse_count):
        pulse = game.pulses[index]
        if step_of(pulse).effect == Effect.SIGHT:
            canvas = game.canvases[pulse.owner]
            paint_circle(game, canvas, int64(_TOP_LEVEL), pulse.x, pulse.y, int64(pulse.radius))
    for owner in range(2):
        take_circles(game, game.canvases[owner], game.sides[owner].visible)


@leaf
def _shows_footprint(side: Record, thing: Record) -> bool:
    left, bottom, right, top = footprint(thing.type, thing.x, thing.y)
    return bitmap.count(side.visible, left, bottom, right, top) > 0


@leaf
def _is_in_sight(game: Record, owner: int, body: Record) -> bool:
    if rule_of(body).footprint_width:
        return _shows_footprint(game.sides[owner], body)
    if body.traits & FLYING:
        return bitmap.is_set(game.canvases[owner].sky, int(body.x), int(body.y))
    return bitmap.is_set(game.sides[owner].visible, int(body.x), int(body.y))


@kernel
def _is_watched(game: Record, side: Record, body: Record, by_radar: bool) -> bool:
    for place in range(side.watcher_count):
        watcher = game.bodies[side.watchers[place]]
        reach = figures_of(watcher).radar if by_radar else rule_of(watcher).detection
        is_working = watcher.powered or not rule_of(watcher).needs_power
        if reach and is_working and between(watcher, body) <= reach + body.radius:
            return True
    return False


@kernel
def build_progress(body: Record) -> float:
    return 1.0 if body.finished else body.progress / body.build_loops


@kernel
def remember(body: Record, owner: int) -> None:
    memory = body.memories[owner]
    memory.type, memory.x, memory.y, memory.progress = body.type, body.x, body.y, build_progress(body)
    body.remembered_by |= 1 << owner


@kernel
def _look_at(game: Record, owner: int, slot: int) -> None:
    side, body, bit = game.sides[owner], game.bodies[slot], 1 << owner
    rule = rule_of(body)
    is_out = body.alive and not body.carrier_tag
    in_sight = is_out and (_is_in_sight(game, owner, body) or body.traits & WATCHED > 0)
    is_veiled = body.traits & (CLOAKED | BURROWED) > 0 and not body.traits & REVEALED
    is_seen = in_sight and (not is_veiled or _is_watched(game, side, body, False))
    body.seen_by = body.seen_by & ~bit | bit * is_seen
    body.glimpsed_by &= ~((SHIMMER | BLIP) << owner)
    if body.alive and not (is_seen or body.traits & BURROWED or rule.footprint_width):
        body.glimpsed_by |= (SHIMMER if in_sight else BLIP * _is_watched(game, side, body, True)) << owner
    # As in the real game, a side with no town hall has its buildings revealed.
    is_revealed = body.alive and body.owner != NEUTRAL and game.sides[body.owner].town_halls == 0
    is_landmark = rule.footprint_width > 0 if not is_revealed else rule.is_structure
    if is_landmark and rule.kind != Kind.SPAWN and (in_sight or is_revealed):
        remember(body, owner)
    elif body.remembered_by & bit and (is_seen or _shows_memory(side, body.memories[owner])):
        body.remembered_by &= ~bit
    if is_seen and body.owner != NEUTRAL:
        side.targets[side.target_count] = slot
        side.target_count += 1


@kernel
def _shows_memory(side: Record, memory: Record) -> bool:
    return _shows_footprint(side, memory) or bitmap.is_set(side.visible, int(memory.x), int(memory.y))


@leaf
def _look_at_resource(side: Record, owner: int, resource: Record) -> None:
    """`_look_at`, for one that is still there: it never moves, hides or changes."""
    is_seen = _shows_footprint(side, resource)
    resource.seen_by = resource.seen_by & ~(1 << owner) | is_seen << owner


@kernel
def update_vision(game: Record) -> None:
    _light_up(game)
    for owner in range(2):
        side = game.sides[owner]
        side.target_count = 0
        bitmap.overlay(side.visible, side.visible, side.explored, game.map.height)
        if game.has_creep:
            bitmap.overlay(game.creep, side.visible, side.creep, game.map.height)
        for slot in range(game.used_slots):
            body = game.bodies[slot]
            if slot < game.neutral_slots and body.alive:
                _look_at_resource(side, owner, body)
            elif body.owner != owner and (body.alive or body.remembered_by >> owner & 1):
                _look_at(game, owner, slot)
