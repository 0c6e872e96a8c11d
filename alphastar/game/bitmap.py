"""One bit per map tile, so that a row of a sight circle or a footprint is one or two word operations.

Bit `x % 64` of `bitmap[y, x // 64]` is the tile at world (x, y); y points up, as in the real raw grids.
"""

import numpy as np
from jaxtyping import Bool, Int64

from alphastar.game.jit import int64, kernel, leaf, unsigned

MAX_MAP_SIDE = 256
WORDS_PER_ROW = MAX_MAP_SIDE // 64
BITMAP = ("i8", (MAX_MAP_SIDE, WORDS_PER_ROW))

Bitmap = Int64[np.ndarray, "256 4"]


def pack(tiles: Bool[np.ndarray, "H W"]) -> Bitmap:
    rows = np.zeros((MAX_MAP_SIDE, MAX_MAP_SIDE // 8), np.uint8)
    packed = np.packbits(tiles, axis=1, bitorder="little")
    rows[: packed.shape[0], : packed.shape[1]] = packed
    return rows.view("<i8")


def unpack(bitmap: Bitmap, width: int, height: int) -> Bool[np.ndarray, "H W"]:
    return np.unpackbits(bitmap[:height].view(np.uint8), axis=1, count=width, bitorder="little").view(bool)


@leaf
def is_set(bitmap: Bitmap, x: int, y: int) -> bool:
    return (bitmap[y, x >> 6] >> (x & 63)) & 1 == 1


@kernel
def span(word: int, left: int, right: int) -> int:
    """The bits of `word` for tiles left <= x < right, which must overlap it."""
    first, last = max(left - 64 * word, 0), min(right - 1 - 64 * word, 63)
    return (-1 << first) & ~(-2 << last)


@kernel
def fill(bitmap: Bitmap, left: int, bottom: int, right: int, top: int) -> None:
    left, right = max(left, 0), min(right, MAX_MAP_SIDE)
    for word in range(left >> 6, (right + 63) >> 6):
        bits = span(word, left, right)
        for y in range(max(bottom, 0), min(top, MAX_MAP_SIDE)):
            bitmap[y, word] |= bits


@leaf
def count(bitmap: Bitmap, left: int, bottom: int, right: int, top: int) -> int:
    """Set tiles in a rectangle. Tiles off the map are not set."""
    left, right = max(left, 0), min(right, MAX_MAP_SIDE)
    total = 0
    for word in range(left >> 6, (right + 63) >> 6):
        bits = span(word, left, right)
        for y in range(max(bottom, 0), min(top, MAX_MAP_SIDE)):
            total += _population(bitmap[unsigned(y), unsigned(word)] & bits)
    return total


@leaf
def count_cell(bitmap: Bitmap, left: int, bottom: int, size: int) -> int:
    """As `count`, for a square of a grid whose `size` is 1, 2, 4 or 8, so that it lies in one word."""
    word, bits, total = unsigned(left >> 6), ((1 << size) - 1) << (left & 63), 0
    if size == 1:
        return int64(bitmap[unsigned(bottom), word] & bits != 0)
    for y in range(bottom, bottom + size):
        total += _population(bitmap[unsigned(y), word] & bits)
    return total


@kernel
def _population(bits: int) -> int:
    total = 0
    while bits:  # LLVM turns this loop into one instruction.
        bits &= bits - 1
        total += 1
    return total


@kernel
def copy(source: Bitmap, destination: Bitmap, height: int) -> None:
    for word in range(height * WORDS_PER_ROW):
        destination.flat[word] = source.flat[word]


@kernel
def overlay(source: Bitmap, where: Bitmap, destination: Bitmap, height: int) -> None:
    """Copy those tiles that are set in `where`."""
    for word in range(height * WORDS_PER_ROW):
        destination.flat[word] ^= (destination.flat[word] ^ source.flat[word]) & where.flat[word]


@kernel
def clear(bitmap: Bitmap, height: int) -> None:
    for word in range(height * WORDS_PER_ROW):
        bitmap.flat[word] = 0
