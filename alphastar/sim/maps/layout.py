"""What a game is founded on."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from scipy import ndimage

from alphastar.game.bases import find_bases
from alphastar.game.observation import MAX_BASES
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS

BORDER = 2
LOW_GROUND, HIGH_GROUND = 191, 207  # Elevation bytes of two cliff levels, as on ladder maps.

_WALL_MINERAL = UNITS["MineralField450"]


@dataclass(frozen=True, eq=False)
class Layout:
    """Terrain indexed [y, x], and what stands on it at the start. No tile on the edge is pathable."""

    elevation: UInt8[np.ndarray, "H W"]
    pathable: Bool[np.ndarray, "H W"]
    buildable: Bool[np.ndarray, "H W"]
    playable: tuple[int, int, int, int]
    starts: Float[np.ndarray, "2 2"]
    bases: Float[np.ndarray, "K 2"]
    resource_types: Int[np.ndarray, " N"]
    resource_positions: Float[np.ndarray, "N 2"]


def open_ground(size: tuple[int, int], starts: Float[np.ndarray, "2 2"]) -> Layout:
    """Flat, with no resources."""
    (width, height), ground = size, np.zeros(size[::-1], bool)
    ground[BORDER:-BORDER, BORDER:-BORDER] = True
    playable = BORDER, BORDER, width - BORDER, height - BORDER
    elevation = np.full(ground.shape, LOW_GROUND, np.uint8)
    return Layout(elevation, ground, ground, playable, starts, starts, np.zeros(0, int), np.zeros((0, 2)))


def under(grid: np.ndarray, points: Float[np.ndarray, "N 2"]) -> np.ndarray:
    """The grid's value at each point."""
    return grid[points[:, 1].astype(int), points[:, 0].astype(int)]


def reachable_bases(
    pathable: Bool[np.ndarray, "H W"],
    buildable: Bool[np.ndarray, "H W"],
    resource_types: Int[np.ndarray, " N"],
    resource_positions: Float[np.ndarray, "N 2"],
    starts: Float[np.ndarray, "S 2"],
) -> Float[np.ndarray, "K 2"]:
    """Where town halls belong, but for islands, where a worker would be sent in vain."""
    ordinary = resource_types != _WALL_MINERAL  # A wall beside a base would hide it, as one large cluster.
    is_geyser = UNIT_RULES["kind"][resource_types[ordinary]] == Kind.GEYSER
    bases = find_bases(resource_positions[ordinary], is_geyser, buildable)
    regions, _ = ndimage.label(pathable)
    return bases[np.isin(under(regions, bases), under(regions, starts))][:MAX_BASES]
