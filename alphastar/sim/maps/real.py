"""A real map's terrain, as it is stored and as the engine plays it."""

import hashlib
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
import pydantic
from jaxtyping import Bool, Float, Int, UInt8
from pydantic import Field
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist

from alphastar.errors import UsageError
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.placement import MINERAL_CLEARANCE
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS
from alphastar.settings import Settings
from alphastar.sim.maps.layout import Layout, reachable_bases, under

RESOURCE_NAMES = frozenset(np.array(UNITS.names)[UNIT_RULES["kind"] >= Kind.MINERAL].tolist())

_BLOCKED, _PATHABLE, _BUILDABLE = _TILES = b"#,."
_MOST_RESOURCES = 400  # Of an observation's 512 units.
_FEWEST_PATCHES = 4
_START_MARGIN, _RESOURCE_MARGIN = 5, 2  # From the map's edge, for what stands there.

Rows = Annotated[tuple[str, ...], Field(min_length=2 * _START_MARGIN, max_length=MAX_MAP_SIDE)]


def _require(condition: bool | np.bool_, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


class RealMap(Settings):
    """The file's JSON. Kernels index by its numbers unchecked, so all of them are checked here."""

    model_config = pydantic.ConfigDict(ignored_types=(cached_property,))

    version: Literal[1]
    title: str = Field(max_length=200)
    playable: tuple[int, int, int, int]
    starts: tuple[tuple[float, float], ...] = Field(min_length=2, max_length=16)
    resources: tuple[tuple[str, float, float], ...] = Field(min_length=1, max_length=_MOST_RESOURCES)
    ground: Rows
    """Top row first: `#` is blocked, `,` pathable and `.` buildable too."""
    heights: Rows
    """Top row first, two hexadecimal digits a tile."""

    @classmethod
    def from_grids(
        cls,
        pathable: Bool[np.ndarray, "H W"],
        buildable: Bool[np.ndarray, "H W"],
        elevation: UInt8[np.ndarray, "H W"],
        **fields: object,
    ) -> Self:
        tiles = np.frombuffer(_TILES, np.uint8)[pathable * (1 + buildable)]
        ground, heights = (
            [row.tobytes() for row in tiles[::-1]],
            [row.tobytes().hex() for row in elevation[::-1]],
        )
        return cls.model_validate({"version": 1, "ground": ground, "heights": heights, **fields})

    @cached_property
    def _tiles(self) -> UInt8[np.ndarray, "H W"]:
        return np.frombuffer("".join(self.ground).encode(), np.uint8).reshape(len(self.ground), -1)[::-1]

    @cached_property
    def pathable(self) -> Bool[np.ndarray, "H W"]:
        return self._tiles != _BLOCKED

    @cached_property
    def buildable(self) -> Bool[np.ndarray, "H W"]:
        return self._tiles == _BUILDABLE

    @cached_property
    def elevation(self) -> UInt8[np.ndarray, "H W"]:
        return np.frombuffer(bytes.fromhex("".join(self.heights)), np.uint8).reshape(self._tiles.shape)[::-1]

    @cached_property
    def _types(self) -> Int[np.ndarray, " N"]:
        return np.array([UNITS[name] for name, _, _ in self.resources])

    @cached_property
    def _positions(self) -> Float[np.ndarray, "N 2"]:
        return np.array([point for _, *point in self.resources])

    @cached_property
    def bases(self) -> Float[np.ndarray, "K 2"]:
        return reachable_bases(
            self.pathable, self.buildable, self._types, self._positions, np.array(self.starts)
        )

    @cached_property
    def digest(self) -> str:
        """Of all that bears on play."""
        return hashlib.sha256(self.model_dump_json(exclude={"title"}).encode()).hexdigest()[:12]

    @property
    def size(self) -> tuple[int, int]:
        return len(self.ground[0]), len(self.ground)

    def layout(self, seed: int) -> Layout:
        """The seed draws the first side's start, and the second side has the farthest from it."""
        starts = np.array(self.starts)
        first = np.random.default_rng(seed).integers(len(starts))
        starts = starts[[first, cdist(starts, starts)[first].argmax()]]
        # A full observation leaves out the last resources, which should be those that matter least.
        order = np.argsort(cdist(self._positions, starts).min(1), kind="stable")
        grids = self.elevation, self.pathable, self.buildable
        return Layout(*grids, self.playable, starts, self.bases, self._types[order], self._positions[order])

    @pydantic.model_validator(mode="after")
    def _is_playable(self) -> Self:
        self._check_ground()
        unknown = {name for name, _, _ in self.resources} - RESOURCE_NAMES
        _require(not unknown, f"{', '.join(sorted(unknown))} is no mineral field or geyser")
        _require(self._is_inside(self._positions, _RESOURCE_MARGIN), "a resource is off the map")
        self._check_starts(np.array(self.starts))
        return self

    def _is_inside(self, points: Float[np.ndarray, "N 2"], margin: int) -> np.bool_:
        return ((points >= margin) & (points <= np.subtract(self.size, margin))).all()

    def _check_ground(self) -> None:
        (width, height), (left, bottom, right, top) = self.size, self.playable
        _require(0 < width <= MAX_MAP_SIDE, f"it is {width} tiles wide, and the limit is {MAX_MAP_SIDE}")
        _require({len(row) for row in self.ground} == {width}, "the rows of its ground differ in length")
        _require(set("".join(self.ground).encode()) <= set(_TILES), "its ground has an unknown tile")
        _require([len(row) for row in self.heights] == [2 * width] * height, "its heights miss the ground")
        _require(0 < left < right < width and 0 < bottom < top < height, "its playable area has no border")
        inside = self.pathable[bottom:top, left:right].sum()
        _require(inside == self.pathable.sum(), "it has ground outside its playable area")
        _require(self.elevation.shape == (height, width), "its heights miss the ground")

    def _check_starts(self, starts: Float[np.ndarray, "S 2"]) -> None:
        _require(self._is_inside(starts, _START_MARGIN), "a start is off the map")
        _require(pdist(starts).min() > BASE_RADIUS, "two starts are in one base")
        fits = under(ndimage.binary_erosion(self.buildable, np.ones((5, 5))), starts) & (
            starts % 1 == 0.5
        ).all(1)
        gaps = cdist(starts, self._positions)
        _require(fits.all() and gaps.min() >= MINERAL_CLEARANCE, "a start has no room for a town hall")
        patches = (gaps <= BASE_RADIUS) & (UNIT_RULES["kind"][self._types] == Kind.MINERAL)
        _require(
            patches.sum(1).min() >= _FEWEST_PATCHES, f"a start has under {_FEWEST_PATCHES} mineral fields"
        )
        _require(len(set(under(ndimage.label(self.pathable)[0], starts))) == 1, "no ground joins its starts")


def unplayable(source: object, error: pydantic.ValidationError) -> UsageError:
    first = error.errors()[0]
    if first["loc"] == ("version",) and first["type"] != "missing":
        return UsageError(f"{source} is a map of version {first['input']!r:.20}, not 1. Import it again.")
    key, reason = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return UsageError(f"{source} is not a map that the engine can play: {f'{key}: ' if key else ''}{reason}.")
