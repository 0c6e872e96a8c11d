"""The fog: what each side sees now, what it detects, and which buildings it remembers."""

from alphastar.game import bitmap
from alphastar.game.geometry import between, footprint
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import Kind
from alphastar.sim.circles import paint_circle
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
def _shine(game: Record, body: Record, for_air: bool) -> None:
    """Add one unit's circle. From the ground, higher ground stays dark, but not the sky above it."""
    side, sight = game.sides[body.owner], int(rule_of(body).sight) if body.finished else _FOUNDATION_SIGHT
    level = _TOP_LEVEL if body.traits & AIR or for_air else game.levels[tile_at(game, body.x, body.y)]
    paint_circle(
        game, side.visible_air if for_air else side.visible, game.no_higher_than[level], body.x, body.y, sight
    )


@kernel
def _light_up(game: Record) -> None:
    flies = 0  # One bit per side.
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive and game.bodies[slot].traits & FLYING:
            flies |= 1 << game.bodies[slot].owner
    for owner in range(2):
        bitmap.clear(game.sides[owner].visible, game.map.height)
        bitmap.clear(game.sides[owner].visible_air, game.map.height)
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and not body.indoors:
            for for_air in range(1 + (flies >> (1 - body.owner) & 1)):
                _shine(game, body, for_air == 1)
    for index in range(game.pulse_count):
        pulse = game.pulses[index]
        if step_of(pulse).effect == Effect.SIGHT:
            for tiles in (game.sides[pulse.owner].visible, game.sides[pulse.owner].visible_air):
                paint_circle(
                    game, tiles, game.no_higher_than[_TOP_LEVEL], pulse.x, pulse.y, int64(pulse.radius)
                )


@kernel
def _shows_footprint(side: Record, thing: Record) -> bool:
    left, bottom, right, top = footprint(thing.type, thing.x, thing.y)
    return bitmap.count(side.visible, left, bottom, right, top) > 0


@kernel
def _is_in_sight(side: Record, body: Record) -> bool:
    if rule_of(body).footprint_width:
        return _shows_footprint(side, body)
    return bitmap.is_set(side.visible_air if body.traits & FLYING else side.visible, int(body.x), int(body.y))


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
    in_sight = body.alive and not body.carrier_tag and (_is_in_sight(side, body) or body.traits & WATCHED > 0)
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


@kernel
def update_vision(game: Record) -> None:
    _light_up(game)
    for owner in range(2):
        side = game.sides[owner]
        side.target_count = 0
        for y in range(game.map.height):
            for word in range(bitmap.WORDS_PER_ROW):
                visible = side.visible[y, word]
                side.explored[y, word] |= visible
                if game.has_creep:
                    side.creep[y, word] = side.creep[y, word] & ~visible | game.creep[y, word] & visible
        for slot in range(game.used_slots):
            body = game.bodies[slot]
            if body.owner != owner and (body.alive or body.remembered_by >> owner & 1):
                _look_at(game, owner, slot)
