"""Generated two-player maps: mains on high ground with a ramp each, expansions below, chasms between.

A map is symmetric under a half turn, so neither start is better.
"""

import math
import re
from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Complex, Float
from scipy import ndimage

from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.vocabulary import UNITS
from alphastar.sim.maps.layout import BORDER, HIGH_GROUND, LOW_GROUND, Layout

MAP_SIZES = {"small": (64, 64), "medium": (80, 80), "large": (112, 112), "ladder": (144, 144)}
MIN_MAP_SIDE = 64

_MAIN = np.array([11.5, 11.5])
_BASE_SPACING = 23.0
_BASE_CLEARING = 10.5
_RAMP_HALF_WIDTH = 2.2
_MOST_BASES_A_SIDE = 6
_LADDER_BASES_A_SIDE = 8
_LADDER_TILES = math.prod(MAP_SIZES["ladder"])

# Round a town hall at the origin, for a base with its back to the lower left.
_RESOURCES = (
    ("MineralField", -6.5, 1),
    ("MineralField750", -7.5, 0),
    ("MineralField", -6.5, -2),
    ("MineralField750", -6.5, -4),
    ("MineralField750", -4.5, -6),
    ("MineralField750", -3.5, -7),
    ("MineralField", -1.5, -6),
    ("MineralField", 0.5, -7),
    ("VespeneGeyser", -7, 4),
    ("VespeneGeyser", 4, -7),
)
_RESOURCE_TYPES = np.array([UNITS[name] for name, _, _ in _RESOURCES])
_RESOURCE_OFFSETS = np.array([(x, y) for _, x, y in _RESOURCES])


def map_size(name: str) -> tuple[int, int] | None:
    """Width and height of the generated map with this name, or of one named like `72x64`."""
    if (match := re.fullmatch(r"(\d{1,4})x(\d{1,4})", name)) is None:
        return MAP_SIZES.get(name)
    size = int(match[1]), int(match[2])
    return size if min(size) >= MIN_MAP_SIDE and max(size) <= MAX_MAP_SIDE else None


def fixed_bases(size: tuple[int, int]) -> int | None:
    """From ladder size up, a ladder map's bases. A smaller map has as many as its seed finds room for."""
    return 2 * _LADDER_BASES_A_SIDE if math.prod(size) >= _LADDER_TILES else None


def generate(size: tuple[int, int], seed: int) -> Layout:
    rng = np.random.default_rng(seed)
    while (layout := _attempt(np.array(size), rng)) is None:
        pass
    return _mirrored(layout, np.array(size)) if rng.random() < 0.5 else layout


@lru_cache(16)
def _grid(width: int, height: int) -> tuple[Complex[np.ndarray, "H W"], Float[np.ndarray, "H W"]]:
    """Each tile's middle, and the size of the rounded square in the corner whose edge it is on."""
    tiles = (np.arange(width) + 0.5)[None] + 1j * (np.arange(height) + 0.5)[:, None]
    return tiles, (tiles.real**4 + tiles.imag**4) ** 0.25


def _clearings(tiles: Complex[np.ndarray, "H W"], bases: Float[np.ndarray, "K 2"]) -> Bool[np.ndarray, "H W"]:
    across, along = (tiles.real[0] - bases[:, :1]) ** 2, (tiles.imag[:, 0] - bases[:, 1:]) ** 2
    return _both((across[:, None] + along[:, :, None] <= _BASE_CLEARING**2).any(0), np.logical_or)


def _attempt(size: np.ndarray, rng: np.random.Generator) -> Layout | None:
    """A map, or None if it lacks a base or its chasms cut one off. Points are complex numbers here."""
    tiles, squares = _grid(*size.tolist())
    bases = _place_bases(size, rng)
    if size.prod() >= _LADDER_TILES and len(bases) < _LADDER_BASES_A_SIDE:
        return None

    # The plateau is a rounded square in the corner, and its ramp points towards the middle.
    rim = squares - rng.uniform(24.0, 26.0)
    heading = np.exp(1j * rng.uniform(0.6, 0.97))
    on_ramp = np.abs(rim - 0.75) < 2.5
    on_ramp[on_ramp] = np.abs((tiles[on_ramp] / heading).imag) < _RAMP_HALF_WIDTH
    rise = np.where(on_ramp, np.clip((3.25 - rim) / 5, 0, 1), rim < 0.75)
    blocked = (rim > 0) & (rim < 1.5) & ~on_ramp

    is_wild = ~_clearings(tiles, bases) & (_both(rim, np.minimum) > 7)
    for _ in range(size.prod() // 1400):
        centre, radius = rng.uniform(0, size) @ [1, 1j], rng.uniform(2, 4.5)
        blocked |= (np.abs(tiles - centre) < radius) & is_wild

    pathable = ~_both(blocked, np.logical_or)
    pathable[:BORDER] = pathable[-BORDER:] = pathable[:, :BORDER] = pathable[:, -BORDER:] = False
    regions, _ = ndimage.label(pathable)
    pathable = regions == regions[int(_MAIN[1]), int(_MAIN[0])]
    backs = np.where(bases < size / 2, 1, -1)
    resources = (bases[:, None] + backs[:, None] * _RESOURCE_OFFSETS).reshape(-1, 2)
    bases, resources = np.concatenate([bases, size - bases]), np.concatenate([resources, size - resources])
    spots = np.concatenate([bases, resources]).astype(int)
    if not pathable[spots[:, 1], spots[:, 0]].all():
        return None
    return Layout(
        elevation=np.round(LOW_GROUND + (HIGH_GROUND - LOW_GROUND) * _both(rise, np.maximum)).astype(
            np.uint8
        ),
        pathable=pathable,
        buildable=pathable & ~_both(on_ramp, np.logical_or),
        playable=(BORDER, BORDER, int(size[0]) - BORDER, int(size[1]) - BORDER),
        starts=np.array([_MAIN, size - _MAIN]),
        bases=bases,
        resource_types=np.tile(_RESOURCE_TYPES, len(bases)),
        resource_positions=resources,
    )


def _both(plane: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """One side's plane joined with its half turn."""
    return combine(plane, plane[::-1, ::-1])


def _place_bases(size: np.ndarray, rng: np.random.Generator) -> Float[np.ndarray, "K 2"]:
    """One side's bases: the main, the natural along an edge, then any others that fit."""
    along = rng.integers(2)
    natural = _MAIN.copy()
    natural[along] += 26 + rng.integers(3)
    bases = [_MAIN, natural]
    most = _LADDER_BASES_A_SIDE if size.prod() >= _LADDER_TILES else _MOST_BASES_A_SIDE
    candidates = np.floor(rng.uniform(_MAIN, size - _MAIN, (40, 2))) + 0.5
    is_fit = np.minimum(candidates.max(1), (size - candidates).max(1)) >= natural.max()
    is_fit &= np.linalg.norm(size - 2 * candidates, axis=1) >= _BASE_SPACING
    taken = [*map(tuple, bases), *(tuple(size - base) for base in bases)]
    for candidate in candidates[is_fit].tolist():
        if len(bases) < most and all(math.dist(candidate, base) >= _BASE_SPACING for base in taken):
            bases.append(candidate)
            taken += [candidate, tuple(size - candidate)]
    return np.array(bases)


def _mirrored(layout: Layout, size: np.ndarray) -> Layout:
    def flip(points: np.ndarray) -> np.ndarray:
        return points * [-1, 1] + [size[0], 0]

    return Layout(
        layout.elevation[:, ::-1],
        layout.pathable[:, ::-1],
        layout.buildable[:, ::-1],
        layout.playable,
        flip(layout.starts),
        flip(layout.bases),
        layout.resource_types,
        flip(layout.resource_positions),
    )
