"""The fog: what each side sees now, and which buildings it remembers."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.geometry import footprint
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.sim.pathing import tile_at
from alphastar.sim.state import CLIFF_LEVELS, NEUTRAL

VISION_LOOPS = 8

_FOUNDATION_SIGHT = 4
_MAX_SIGHT = int(UNIT_RULES["sight"].max())
_RADII = np.arange(_MAX_SIGHT + 1)
_HALF_CHORDS = np.sqrt(np.maximum((_RADII[:, None] + 0.5) ** 2 - _RADII**2, 0)).astype(np.int64)


@kernel
def _shine(game: Record, body: Record) -> None:
    """Add one unit's circle. From the ground, higher ground stays dark."""
    side, rule = game.sides[body.owner], UNIT_RULES[body.type]
    sight = int(rule.sight) if body.finished else _FOUNDATION_SIGHT
    looks_down = rule.is_flying or rule.is_tall
    level = CLIFF_LEVELS - 1 if looks_down else game.levels[tile_at(game, body.x, body.y)]
    x, centre = int(body.x), int(body.y)
    for y in range(max(centre - sight, 0), min(centre + sight + 1, game.map.height)):
        half = _HALF_CHORDS[sight, abs(y - centre)]
        left, right = max(x - half, 0), min(x + half + 1, game.map.width)
        for word in range(left >> 6, (right + 63) >> 6):
            bits = bitmap.span(word, left, right)
            side.visible_air[y, word] |= bits
            side.visible[y, word] |= bits & game.no_higher_than[level, y, word]


@kernel
def _is_in_sight(side: Record, body: Record) -> bool:
    rule = UNIT_RULES[body.type]
    if rule.footprint_width:
        left, bottom, right, top = footprint(body.type, body.x, body.y)
        return bitmap.count(side.visible, left, bottom, right, top) > 0
    return bitmap.is_set(side.visible_air if rule.is_flying else side.visible, int(body.x), int(body.y))


@kernel
def build_progress(body: Record) -> float:
    return 1.0 if body.finished else body.progress / PRODUCTS[body.type].loops


@kernel
def _look_at(game: Record, owner: int, slot: int) -> None:
    side, body, bit = game.sides[owner], game.bodies[slot], 1 << owner
    is_fixed = UNIT_RULES[body.type].footprint_width > 0
    in_sight = _is_in_sight(side, body)
    body.seen_by = body.seen_by | bit if in_sight and body.alive else body.seen_by & ~bit
    if not body.alive:
        body.remembered_by &= ~bit if in_sight else -1
        return
    # As in the real game, a side with no town hall has its buildings revealed.
    is_revealed = body.owner != NEUTRAL and game.sides[body.owner].town_halls == 0
    if is_fixed and (in_sight or is_revealed):
        body.remembered_by |= bit
        body.remembered_progress[owner] = build_progress(body)
    if in_sight and body.owner != NEUTRAL:
        side.targets[side.target_count] = slot
        side.target_count += 1


@kernel
def update_vision(game: Record) -> None:
    for owner in range(2):
        bitmap.clear(game.sides[owner].visible, game.map.height)
        bitmap.clear(game.sides[owner].visible_air, game.map.height)
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive:
            _shine(game, game.bodies[slot])
    for owner in range(2):
        side = game.sides[owner]
        side.target_count = 0
        for y in range(game.map.height):
            for word in range(bitmap.WORDS_PER_ROW):
                side.explored[y, word] |= side.visible[y, word]
        for slot in range(game.used_slots):
            body = game.bodies[slot]
            if body.owner != owner and (body.alive or body.remembered_by >> owner & 1):
                _look_at(game, owner, slot)
