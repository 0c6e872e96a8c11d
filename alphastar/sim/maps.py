"""Generated two-player maps: mains on high ground with a ramp each, expansions below, chasms between.

A map is symmetric under a half turn, so neither start is better.
"""

import re
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, UInt8
from scipy import ndimage

from alphastar.errors import UsageError
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.scenario import SCENARIOS, find_scenario
from alphastar.game.vocabulary import UNITS

MAP_SIZES = {"small": (64, 64), "medium": (80, 80), "large": (112, 112)}
MIN_MAP_SIDE = 64
BORDER = 2

_LOW, _HIGH = 191, 207  # Elevation bytes of two cliff levels, as on ladder maps.
_MAIN = np.array([11.5, 11.5])
_BASE_SPACING = 23.0
_BASE_CLEARING = 10.5
_RAMP_HALF_WIDTH = 2.2
_MOST_BASES_A_SIDE = 6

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


@dataclass(frozen=True, eq=False)
class Layout:
    """Terrain indexed [y, x], and what stands on it at the start."""

    elevation: UInt8[np.ndarray, "H W"]
    pathable: Bool[np.ndarray, "H W"]
    buildable: Bool[np.ndarray, "H W"]
    playable: tuple[int, int, int, int]
    starts: Float[np.ndarray, "2 2"]
    bases: Float[np.ndarray, "K 2"]
    resource_types: np.ndarray
    resource_positions: Float[np.ndarray, "N 2"]


def map_size(name: str) -> tuple[int, int]:
    """Width and height of the map with this name, or of one named like `72x64`."""
    if name in MAP_SIZES:
        return MAP_SIZES[name]
    if (match := re.fullmatch(r"(\d{1,4})x(\d{1,4})", name)) is not None:
        width, height = int(match[1]), int(match[2])
        if min(width, height) >= MIN_MAP_SIDE and max(width, height) <= MAX_MAP_SIDE:
            return width, height
    raise UsageError(
        f"There is no map {name!r}. Choose {', '.join(MAP_SIZES)}, "
        f"a size such as 72x64 with sides from {MIN_MAP_SIDE} to {MAX_MAP_SIDE}, "
        f"or a scenario: {', '.join(SCENARIOS)} or a TOML file."
    )


def check_map(name: str) -> None:
    """Refuse a name that is neither a map nor a scenario."""
    if find_scenario(name) is None:
        map_size(name)


def open_ground(size: tuple[int, int], starts: Float[np.ndarray, "2 2"]) -> Layout:
    """Flat, with no resources."""
    (width, height), ground = size, np.zeros(size[::-1], bool)
    ground[BORDER:-BORDER, BORDER:-BORDER] = True
    playable = BORDER, BORDER, width - BORDER, height - BORDER
    elevation = np.full(ground.shape, _LOW, np.uint8)
    return Layout(elevation, ground, ground, playable, starts, starts, np.zeros(0, int), np.zeros((0, 2)))


def find_layout(name: str, seed: int) -> Layout:
    size = np.array(map_size(name))
    rng = np.random.default_rng(seed)
    while (layout := _attempt(size, rng)) is None:
        pass
    return _mirrored(layout, size) if rng.random() < 0.5 else layout


def _attempt(size: np.ndarray, rng: np.random.Generator) -> Layout | None:
    """A map, or None if its chasms cut a base off. Points are complex numbers here."""
    tiles = (np.arange(size[0]) + 0.5)[None] + 1j * (np.arange(size[1]) + 0.5)[:, None]
    bases = _place_bases(size, rng)
    base_gap = np.abs(tiles - (bases @ [1, 1j])[:, None, None]).min(0)
    base_gap = np.minimum(base_gap, base_gap[::-1, ::-1])

    # The plateau is a rounded square in the corner, and its ramp points towards the middle.
    reach = rng.uniform(24.0, 26.0)
    rim = (tiles.real**4 + tiles.imag**4) ** 0.25 - reach
    heading = np.exp(1j * rng.uniform(0.6, 0.97))
    on_ramp = (np.abs((tiles / heading).imag) < _RAMP_HALF_WIDTH) & (np.abs(rim - 0.75) < 2.5)
    rise = np.where(on_ramp, np.clip((3.25 - rim) / 5, 0, 1), rim < 0.75)
    blocked = (rim > 0) & (rim < 1.5) & ~on_ramp

    for _ in range(size.prod() // 1400):
        centre, radius = rng.uniform(0, size) @ [1, 1j], rng.uniform(2, 4.5)
        blocked |= (
            (np.abs(tiles - centre) < radius) & (base_gap > _BASE_CLEARING) & (_both(rim, np.minimum) > 7)
        )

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
        elevation=np.round(_LOW + (_HIGH - _LOW) * _both(rise, np.maximum)).astype(np.uint8),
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
    for candidate in np.floor(rng.uniform(_MAIN, size - _MAIN, (40, 2))) + 0.5:
        others = np.array([*bases, *(size - base for base in bases), size - candidate])
        gaps = np.linalg.norm(others - candidate, axis=1)
        clear_of_mains = min(candidate.max(), (size - candidate).max()) >= natural.max()
        if len(bases) < _MOST_BASES_A_SIDE and gaps.min() >= _BASE_SPACING and clear_of_mains:
            bases.append(candidate)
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
