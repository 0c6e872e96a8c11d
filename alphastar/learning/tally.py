"""How many units of each type a side has made, read from its observations."""

import numpy as np
from jaxtyping import Int

from alphastar.game.census import is_own
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.observation import MAX_UNITS
from alphastar.game.vocabulary import UNIT_COUNT, UNITS

_SLOTS = 2039  # A prime, so that tags in any stride spread out.
_MOST_REMEMBERED = _SLOTS - 2 * MAX_UNITS

TALLY = np.dtype([("made", "i4", (UNIT_COUNT,)), ("remembered", "i4"), ("seen", "i8", (_SLOTS,))], align=True)
"""It starts as zeros. `seen` is a hash set, since units drop out of sight in geysers and transports."""


@kernel
def _note_units(observation: Record, tally: Record, counts: bool) -> None:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if not is_own(unit) or unit.is_hallucination:
            continue
        identity = unit.tag * UNIT_COUNT + unit.type  # A morph keeps its tag, and counts as its new type.
        slot = identity % _SLOTS
        while tally.seen[slot] != 0 and tally.seen[slot] != identity:
            slot = (slot + 1) % _SLOTS
        if tally.seen[slot] == 0:
            tally.seen[slot] = identity
            tally.remembered += 1
            tally.made[unit.type] += counts


@entry_kernel
def count_made(observations: np.ndarray, sides: Int[np.ndarray, " B"], tallies: np.ndarray) -> None:
    """Add each side's new units to its TALLY. Those that it started with do not count."""
    for side in sides:
        tally = tallies[side]
        _note_units(observations[side], tally, tally.remembered > 0)
        if tally.remembered > _MOST_REMEMBERED:  # Forget the dead.
            tally.seen[:] = 0
            tally.remembered = 0
            _note_units(observations[side], tally, tally.remembered > 0)


def by_name(made: Int[np.ndarray, " types"]) -> dict[str, int]:
    return {UNITS.names[index]: int(made[index]) for index in np.flatnonzero(made)}
