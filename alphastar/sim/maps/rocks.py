"""Rocks as terrain. The engine destroys none, so each stands for good unless a base is the worse for it."""

import re
from collections.abc import Iterable

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from alphastar.sim.maps.layout import under

_HALL_REACH = 2.5


def _footprint(name: str, across: np.ndarray, along: np.ndarray) -> Bool[np.ndarray, "H W"] | None:
    """The protocol gives no shape, so it is read off the name. The arrays are offsets from the centre."""
    if not name.startswith(("Destructible", "Debris")):
        return None
    if square := re.search(r"(\d)x\1", name):
        half = int(square[1]) / 2
        return (abs(across) < half) & (abs(along) < half) & (abs(across) + abs(along) <= 4)
    if "DiagonalHuge" in name:
        slope = 1 if "BLUR" in name else -1
        return (abs(across - slope * along) <= 3) & (abs(across + slope * along) <= 8)
    if "VerticalHuge" in name or "HorizontalHuge" in name:
        short, long = (across, along) if "Vertical" in name else (along, across)
        return (abs(short) < 2) & (abs(long) < 6)
    return None


def standing_rocks(
    things: Iterable[tuple[str, float, float]],
    pathable: Bool[np.ndarray, "H W"],
    bases: Float[np.ndarray, "K 2"],
) -> Bool[np.ndarray, "H W"]:
    """The tiles under the neutral things that are rocks, and neither cover a base nor cut one off."""
    ys, xs = np.indices(pathable.shape) + 0.5
    sites = np.zeros_like(pathable)
    for x, y in bases:
        sites |= (abs(xs - x) < _HALL_REACH) & (abs(ys - y) < _HALL_REACH)
    footprints = (_footprint(name, xs - x, ys - y) for name, x, y in things)
    rocks = [tiles for tiles in footprints if tiles is not None and not (tiles & sites).any()]
    while True:
        covered = np.logical_or.reduce([np.zeros_like(pathable), *rocks])
        regions, _ = ndimage.label(pathable & ~covered)
        homes = under(regions, bases)
        mainland = np.bincount(homes, minlength=1).argmax()
        shores = ndimage.binary_dilation(np.isin(regions, homes[homes != mainland]))
        harmless = [tiles for tiles in rocks if not (tiles & shores).any()]
        if len(harmless) == len(rocks):
            return covered
        rocks = harmless
