"""The statistic z: a build order, and which units and upgrades a player had in the whole game."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from alphastar.game.census import is_own
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import UNIT_COUNT, UNITS, UPGRADE_COUNT, UPGRADES

ORDER_LENGTH = 20
LOOKAHEAD = 4  # How many outstanding items of its build order a player looks at.

STATISTIC = np.dtype(
    [
        ("order", "i2", (ORDER_LENGTH,)),  # Unit types, then zeros.
        ("units", "u1", (UNIT_COUNT,)),
        ("upgrades", "u1", (UPGRADE_COUNT,)),
    ],
    align=True,
)

PROGRESS = np.dtype(
    [
        ("statistic", STATISTIC),
        ("length", "i4"),
        ("loops", "i4", (ORDER_LENGTH,)),
        ("identities", "i8", (ORDER_LENGTH,)),
        ("first_town_hall", "i8"),
    ],
    align=True,
)
"""A side's own z so far, read from its observations. It starts as zeros."""


@dataclass(frozen=True)
class Statistic:
    """z by name, as a replay gives it. Workers, supply buildings and spawned units are no part of it."""

    order: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    upgrades: tuple[str, ...] = ()

    def to_record(self) -> np.ndarray:
        """A STATISTIC. Every name must be in the vocabulary, as after a projection."""
        record = np.zeros((), STATISTIC)
        record["order"][: len(self.order)] = [UNITS[name] for name in self.order]
        record["units"][[UNITS[name] for name in (*self.order, *self.units)]] = True
        record["upgrades"][[UPGRADES[name] for name in self.upgrades]] = True
        return record

    @classmethod
    def from_record(cls, record: Record) -> "Statistic":
        return cls(
            order=tuple(UNITS.names[index] for index in record["order"] if index),
            units=tuple(UNITS.names[index] for index in np.flatnonzero(record["units"])),
            upgrades=tuple(UPGRADES.names[index] for index in np.flatnonzero(record["upgrades"])),
        )


@kernel
def _note_unit(unit: Record, loop: int, progress: Record) -> None:
    progress.statistic.units[unit.type] = True
    if progress.length == ORDER_LENGTH:
        return
    identity = unit.tag * UNIT_COUNT + unit.type  # A morph keeps its tag, and counts again.
    if progress.first_town_hall == 0 and UNIT_RULES[unit.type].kind == Kind.TOWN_HALL:
        progress.first_town_hall = identity
    if identity == progress.first_town_hall:
        return
    for place in range(progress.length):
        if progress.identities[place] == identity:
            return
    progress.statistic.order[progress.length] = unit.type
    progress.identities[progress.length], progress.loops[progress.length] = identity, loop
    progress.length += 1


@entry_kernel
def note_progress(observations: np.ndarray, sides: Int[np.ndarray, " B"], seats: np.ndarray) -> None:
    """Add what is new to each seat's PROGRESS: buildings as they start, units as they appear."""
    for side in sides:
        observation, progress = observations[side], seats[side].progress
        for index in range(observation.unit_count):
            unit = observation.units[index]
            if is_own(unit) and UNIT_RULES[unit.type].is_ordered and not unit.is_hallucination:
                _note_unit(unit, observation.loop, progress)
        for upgrade in range(UPGRADE_COUNT):
            progress.statistic.upgrades[upgrade] = observation.player.upgrades[upgrade]


@kernel
def wanted_by(order: Int[np.ndarray, " L"], place: int) -> int:
    """How many a side has of the type at this place in a build order, once it has got so far."""
    rule = UNIT_RULES[order[place]]
    wanted = 2 if rule.kind == Kind.TOWN_HALL and not rule.counts_as[0] else 1  # A side starts with one.
    for earlier in range(place):
        wanted += order[earlier] == order[place]
    return wanted


@kernel
def list_outstanding(
    order: Int[np.ndarray, " L"], census: Record, outstanding: Int[np.ndarray, " K"]
) -> None:
    """The first items of a build order that a side neither has nor has begun, then zeros."""
    outstanding[:] = 0
    found = 0
    for place in range(ORDER_LENGTH):
        unit_type = order[place]
        if unit_type == 0 or found == len(outstanding):
            return
        if census.in_any_form[unit_type] + census.pending[unit_type] < wanted_by(order, place):
            outstanding[found] = unit_type
            found += 1


@entry_kernel
def edit_distance(order: Int[np.ndarray, " L"], other: Int[np.ndarray, " L"]) -> int:
    """Levenshtein distance between two build orders, each padded with zeros."""
    length = np.count_nonzero(other)
    row = np.arange(length + 1)
    for place in range(np.count_nonzero(order)):
        diagonal, row[0] = row[0], place + 1
        for column in range(length):
            substitution = diagonal + (order[place] != other[column])
            diagonal = row[column + 1]
            row[column + 1] = min(substitution, diagonal + 1, row[column] + 1)
    return row[length]
