"""Circles of tiles, for sight and creep. Each reaches no ground that is higher than its own level.

A CANVAS gathers them, one plane for each level. Its rows lie side by side, so LLVM paints many at once.
"""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.jit import Record, kernel, leaf, unsigned
from alphastar.sim.state import CLIFF_LEVELS, MOST_RADIUS

_OFFSETS = np.arange(-MOST_RADIUS, MOST_RADIUS + 1)
_COVERS = np.hypot(_OFFSETS[:, None], _OFFSETS) <= np.arange(MOST_RADIUS + 1)[:, None, None] + 0.5
_ROWS = (_COVERS.astype(np.int64) << np.arange(len(_OFFSETS))).sum(2)
"""[radius, row]: each circle's tiles as bits, round a centre at row and bit MOST_RADIUS."""


@leaf
def paint_circle(game: Record, canvas: Record, level: int, x: float, y: float, radius: int) -> None:
    column, planes = int(x), canvas.planes
    for word in range(max(column - radius, 0) >> 6, (min(column + radius, game.map.width - 1) >> 6) + 1):
        shift = column - MOST_RADIUS - 64 * word
        down, up = max(-shift, 0), max(shift, 0)
        for row in range(MOST_RADIUS - radius, MOST_RADIUS + radius + 1):
            bits = _ROWS[unsigned(radius), unsigned(row)] >> down << up
            planes[unsigned(level), unsigned(word), unsigned(int(y) + row)] |= bits


@kernel
def take_circles(game: Record, canvas: Record, tiles: bitmap.Bitmap) -> None:
    """Set `tiles` to those that were reached, and `canvas.sky` to the whole circles. The planes are wiped."""
    for word in range((game.map.width + 63) >> 6):
        for y in range(game.map.height):
            reached = whole = 0
            for level in range(CLIFF_LEVELS):
                bits = canvas.planes[level, word, y + MOST_RADIUS]
                canvas.planes[level, word, y + MOST_RADIUS] = 0
                reached, whole = reached | bits & game.no_higher_than[level, y, word], whole | bits
            tiles[y, word], canvas.sky[y, word] = reached, whole
