"""Writing a layout's ground into a game."""

import numpy as np
from jaxtyping import Bool, UInt8

from alphastar.game import bitmap
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.sim.maps import Layout
from alphastar.sim.state import CLIFF_LEVELS, TERRAIN

_ELEVATION_PER_LEVEL = 16
_STRAY_SHARE = 0.01  # Real maps have stray tiles far below their lowest ground.


@kernel
def _lay_tile(game: Record, x: int, y: int, rise: int, is_pathable: bool, is_buildable: bool) -> None:
    level, word = min(max(round(rise / _ELEVATION_PER_LEVEL), 0), CLIFF_LEVELS - 1), x >> 6
    game.levels[y * game.map.width + x] = level
    game.obstacles[y * game.map.width + x] = 0 if is_pathable else TERRAIN
    game.map.pathable[y, word] |= is_pathable << (x & 63)
    game.map.buildable[y, word] |= is_buildable << (x & 63)
    for ceiling in range(CLIFF_LEVELS):
        game.no_higher_than[ceiling, y, word] |= (level <= ceiling) << (x & 63)


@entry_kernel
def _lay_tiles(
    game: Record,
    elevation: UInt8[np.ndarray, "H W"],
    pathable: Bool[np.ndarray, "H W"],
    buildable: Bool[np.ndarray, "H W"],
    lowest: int,
) -> None:
    bitmap.clear(game.map.pathable, MAX_MAP_SIDE)
    bitmap.clear(game.map.buildable, MAX_MAP_SIDE)
    for level in range(CLIFF_LEVELS):
        bitmap.clear(game.no_higher_than[level], MAX_MAP_SIDE)
    for y in range(game.map.height):
        for x in range(game.map.width):
            game.map.elevation[y, x] = elevation[y, x]
            _lay_tile(game, x, y, elevation[y, x] - lowest, pathable[y, x], buildable[y, x])


def lay_terrain(game: Record, layout: Layout) -> None:
    game_map, bases = game["map"], layout.bases
    (game_map["height"], game_map["width"]), game_map["playable"] = layout.pathable.shape, layout.playable
    game_map["elevation"] = game_map["bases"] = 0
    game_map["base_count"], game_map["bases"][: len(bases)] = len(bases), bases[np.lexsort(bases.T[::-1])]
    heights = np.sort(layout.elevation[layout.pathable], kind="stable")
    lowest = int(heights[int(_STRAY_SHARE * (len(heights) - 1))])
    # Copies, so that the kernel meets arrays of one kind.
    _lay_tiles(game, layout.elevation.copy(), layout.pathable.copy(), layout.buildable.copy(), lowest)
