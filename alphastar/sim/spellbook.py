"""Spells and statuses as arrays that kernels can read."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from alphastar.game.abilities import USES
from alphastar.game.vocabulary import BUFFS, EFFECTS, UNITS, UPGRADES
from alphastar.sim import stats
from alphastar.sim.tables import SPELL_TABLE, STATUS_TABLE
from alphastar.sim.traits import FILTER, bits, parse_filter

FOR_EVER = 1 << 30


class Effect(IntEnum):
    DAMAGE = 1
    HEAL = 2
    RESTORE = 3
    ENERGY = 4
    REPAIR = 5
    STATUS = 6
    CLEAR = 7
    SUMMON = 8
    TELEPORT = 9
    PULL = 10
    DISMISS = 11
    SIGHT = 12


class Subject(IntEnum):
    AREA = 0
    CASTER = 1
    TARGET = 2


STATUS = np.dtype(
    [("sets", "i8"), ("clears", "i8"), ("stats", "f4", (stats.COUNT,)), ("loops", "i4"), ("buff", "u1")],
    align=True,
)
STEP = np.dtype(
    [
        ("hits", FILTER),
        ("against", "i8"),
        *((name, "f4") for name in ("amount", "bonus", "shield_bonus", "per_level", "radius", "leash")),
        *((name, "i4") for name in ("delay", "pulses", "period", "lifetime")),
        *((name, "i2") for name in ("unit", "upgrade", "shown")),
        *((name, "u1") for name in ("effect", "on", "follows", "status")),
        ("sent", "?"),
        ("is_last", "?"),
    ],
    align=True,
)

STATUS_NAMES = ("", *STATUS_TABLE)
_READERS: dict[str, Callable[[Any], Any]] = {
    "hits": parse_filter,
    "against": bits,
    "unit": UNITS.__getitem__,
    "upgrade": UPGRADES.__getitem__,
    "shown": EFFECTS.__getitem__,
    "effect": lambda name: Effect[name.upper()],
    "on": lambda name: Subject[name.upper()],
    "follows": lambda name: Subject[name.upper()],
    "status": STATUS_NAMES.index,
}


def _statuses() -> np.ndarray:
    statuses = np.zeros(len(STATUS_NAMES), STATUS)
    for status, (name, entry) in zip(statuses[1:], STATUS_TABLE.items(), strict=True):
        status["loops"], status["buff"] = FOR_EVER, BUFFS[name if name in BUFFS else "None"]
        for key, value in entry.items():
            if key in stats.NAMES:
                status["stats"][stats.NAMES.index(key)] = value
            else:
                status[key] = value if key == "loops" else bits(value)
    return statuses


def _steps() -> tuple[np.ndarray, dict[str, int]]:
    steps, firsts, end = np.zeros(1 + sum(map(len, SPELL_TABLE.values())), STEP), {"": 0}, 1
    steps["pulses"] = 1
    for name, entries in SPELL_TABLE.items():
        firsts[name], end = end, end + len(entries)
        steps["is_last"][end - 1] = True
        for step, entry in zip(steps[firsts[name] : end], entries, strict=True):
            for key, value in entry.items():
                step[key] = _READERS[key](value) if key in _READERS else value
    return steps, firsts


STATUSES = _statuses()
STEPS, SPELLS = _steps()
"""A spell goes by the index of its first step, and 0 stands for none."""

WORKINGS = np.array(
    [((0, 0, 0), 0), *((parse_filter(row["targets"]), SPELLS[row["name"]]) for row, *_ in USES)],
    np.dtype([("targets", FILTER), ("spell", "i8")]),
)
"""For each ability, what it can be aimed at, and its spell. One with no range is aimed at its caster."""
