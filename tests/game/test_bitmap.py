import numpy as np
import pytest

from alphastar.game import bitmap


def rectangles(rng):
    """Most start or end by a word's edge, or off the map."""
    edges = [-70, -1, 0, 1, 30, 63, 64, 65, 127, 128, 200, 255, 256, 300]
    for _ in range(300):
        (left, right), (bottom, top) = np.sort(rng.choice(edges, (2, 2))).tolist()
        yield (left, bottom, right, top), np.s_[max(bottom, 0) : max(top, 0), max(left, 0) : max(right, 0)]


@pytest.mark.parametrize("shape", [(1, 1), (70, 65), (256, 256)])
def test_packing_keeps_every_tile_in_its_place(shape):
    tiles = np.random.default_rng(0).random(shape) < 0.5
    packed = bitmap.pack(tiles)
    assert (bitmap.unpack(packed, *shape[::-1]) == tiles).all()
    assert [bitmap.is_set(packed, x, shape[0] - 1) for x in range(shape[1])] == tiles[-1].tolist()


def test_counting_agrees_with_numpy():
    rng = np.random.default_rng(0)
    tiles = rng.random((256, 256)) < 0.5
    for rectangle, area in rectangles(rng):
        assert bitmap.count(bitmap.pack(tiles), *rectangle) == tiles[area].sum()


@pytest.mark.parametrize("size", [1, 2, 4, 8])
def test_counting_a_cell_agrees_with_numpy(size):
    tiles = np.random.default_rng(0).random((256, 256)) < 0.5
    packed, corners = bitmap.pack(tiles), range(0, 256, size)
    counts = [bitmap.count_cell(packed, x, 256 - size, size) for x in corners]
    assert counts == [tiles[-size:, x : x + size].sum() for x in corners]


def test_filling_agrees_with_numpy():
    rng = np.random.default_rng(0)
    for rectangle, area in rectangles(rng):
        tiles = np.eye(256, dtype=bool)
        packed = bitmap.pack(tiles)
        bitmap.fill(packed, *rectangle)
        tiles[area] = True
        assert (bitmap.unpack(packed, 256, 256) == tiles).all()
