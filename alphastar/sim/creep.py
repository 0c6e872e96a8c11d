"""Creep spreads from its sources over ground no higher than they stand on, and goes with them."""

from alphastar.game import bitmap
from alphastar.game.jit import Record, int64, kernel
from alphastar.sim import stats
from alphastar.sim.circles import paint_circle, take_circles
from alphastar.sim.pathing import tile_at
from alphastar.sim.roster import CREEP_PER_LOOP

CREEP_LOOPS = 32


@kernel
def spread_creep(game: Record) -> None:
    canvas = game.canvases[0]
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and body.finished and body.stats[stats.CREEP]:
            grown = max(body.creep_reach, body.radius + 1) + CREEP_PER_LOOP * CREEP_LOOPS
            body.creep_reach = min(grown, body.stats[stats.CREEP])
            level = int64(game.levels[tile_at(game, body.x, body.y)])
            paint_circle(game, canvas, level, body.x, body.y, int64(body.creep_reach))
    take_circles(game, canvas, game.creep)
    for y in range(game.map.height):
        for word in range(bitmap.WORDS_PER_ROW):
            game.creep[y, word] &= game.map.pathable[y, word]
