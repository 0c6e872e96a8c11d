"""Circles of tiles, for sight and creep."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.jit import Record, kernel

_RADII = np.arange(16)
_HALF_CHORDS = np.sqrt(np.maximum((_RADII[:, None] + 0.5) ** 2 - _RADII**2, 0)).astype(np.int64)


@kernel
def paint_circle(
    game: Record, tiles: bitmap.Bitmap, within: bitmap.Bitmap, x: float, y: float, radius: int
) -> None:
    column, centre = int(x), int(y)
    for row in range(max(centre - radius, 0), min(centre + radius + 1, game.map.height)):
        half = _HALF_CHORDS[radius, abs(row - centre)]
        left, right = max(column - half, 0), min(column + half + 1, game.map.width)
        for word in range(left >> 6, (right + 63) >> 6):
            tiles[row, word] |= bitmap.span(word, left, right) & within[row, word]
