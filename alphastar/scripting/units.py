"""Units and points as plain Python values."""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from alphastar.game.observation import Display
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import FUNCTIONS, UNITS

KINDS = tuple(kind.name.lower() for kind in Kind)

_KIND_OF_TYPE = tuple(KINDS[kind] for kind in UNIT_RULES["kind"])
_PLAIN_FIELDS = ("tag", "x", "y", "health", "shields", "energy", "cooldown", "build_progress", "is_flying")


class Point(NamedTuple):
    """In tiles, with y upwards."""

    x: float
    y: float

    def towards(self, place: "Place", tiles: float) -> "Point":
        """So far along the line to `place`; away from it if negative."""
        (x, y), gap = point_of(place), distance(self, place) or math.inf
        return Point(self.x + (x - self.x) * tiles / gap, self.y + (y - self.y) * tiles / gap)


class Unit(NamedTuple):
    """As it was at one step. Its tag lasts, so it can still be given orders at a later one."""

    type: str
    kind: str
    """One of worker, army, town_hall, gas, building, spawn, mineral, geyser and scenery."""
    orders: tuple[str, ...]
    """Functions, the current one first. An enemy's are never known."""
    is_visible: bool
    """False for one that is remembered under the fog, or cloaked. Its health is then 0."""
    tag: int
    x: float
    y: float
    health: float
    shields: float
    energy: float
    cooldown: float
    """Game loops until its weapon is ready."""
    build_progress: float
    is_flying: bool

    @property
    def position(self) -> Point:
        return Point(self.x, self.y)

    @property
    def is_finished(self) -> bool:
        return self.build_progress >= 1

    @property
    def is_idle(self) -> bool:
        return self.is_finished and not self.orders


Place: TypeAlias = Unit | tuple[float, float]


def point_of(place: Place) -> tuple[float, float]:
    return (place.x, place.y) if isinstance(place, Unit) else place


def distance(one: Place, other: Place) -> float:
    """Between centres, in tiles."""
    return math.dist(point_of(one), point_of(other))


def nearest(units: Iterable[Unit], place: Place) -> Unit | None:
    """None if there are no units."""
    return min(units, key=lambda unit: distance(unit, place), default=None)


def read_units(records: np.ndarray) -> list[Unit]:
    """From UNIT records."""
    types, names = records["type"].tolist(), FUNCTIONS.names
    queues = zip(records["orders"].tolist(), records["order_count"].tolist(), strict=True)
    columns = (
        [UNITS.names[one] for one in types],
        [_KIND_OF_TYPE[one] for one in types],
        [tuple([names[one] for one in orders[:count]]) if count else () for orders, count in queues],
        (records["display"] == Display.VISIBLE.value).tolist(),
        *(records[field].tolist() for field in _PLAIN_FIELDS),
    )
    return list(map(Unit._make, zip(*columns, strict=True)))
