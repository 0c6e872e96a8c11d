"""A side's view of the ground, as grids indexed [y, x] in world coordinates."""

import numpy as np
from jaxtyping import Bool, UInt8

from alphastar.game import bitmap
from alphastar.game.geometry import footprint
from alphastar.game.jit import Record, entry_kernel
from alphastar.game.observation import Display
from alphastar.game.rules import UNIT_RULES
from alphastar.protocol import Message
from alphastar.sim.figures import FIGURES
from alphastar.sim.traits import WALKABLE

_BLOCKS = (UNIT_RULES["footprint_width"] > 0) & (FIGURES["traits"] & WALKABLE == 0)


def write_image(image: Message, pixels: np.ndarray) -> None:
    """Booleans take one bit each, high bit first, with no padding between rows. All else takes a byte."""
    image.size.y, image.size.x = pixels.shape
    image.bits_per_pixel = 1 if pixels.dtype == bool else 8
    image.data = (np.packbits(pixels) if pixels.dtype == bool else pixels.astype(np.uint8)).tobytes()


def unpacked(tiles: bitmap.Bitmap, observation: Record) -> Bool[np.ndarray, "H W"]:
    return bitmap.unpack(tiles, observation["map"]["width"], observation["map"]["height"])


def elevation(observation: Record) -> UInt8[np.ndarray, "H W"]:
    game_map = observation["map"]
    return game_map["elevation"][: game_map["height"], : game_map["width"]]


def visibility(observation: Record) -> UInt8[np.ndarray, "H W"]:
    """0 unexplored, 1 fogged, 2 in sight."""
    explored = unpacked(observation["explored"], observation).astype(np.uint8)
    return explored + unpacked(observation["visible"], observation)


@entry_kernel
def _cover_footprints(observation: Record, blocks: Bool[np.ndarray, " U"], tiles: bitmap.Bitmap) -> None:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if blocks[unit.type] and unit.display == Display.VISIBLE:
            left, bottom, right, top = footprint(unit.type, unit.x, unit.y)
            bitmap.fill(tiles, left, bottom, right, top)


def walkable(observation: Record) -> Bool[np.ndarray, "H W"]:
    """The pathing grid: the terrain, less the buildings and resources that are in sight."""
    pathable = observation["map"]["pathable"]
    covered = np.zeros_like(pathable)
    _cover_footprints(observation, _BLOCKS, covered)
    return unpacked(pathable & ~covered, observation)
