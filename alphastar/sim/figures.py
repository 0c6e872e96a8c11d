"""Each type's figures and each upgrade's effects, as arrays that kernels can read."""

import re
from enum import IntEnum

import numpy as np

from alphastar.game.abilities import USES
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT, UNITS, UPGRADES
from alphastar.sim import stats
from alphastar.sim.spellbook import SPELLS
from alphastar.sim.tables import FIGURE_TABLE, UPGRADE_TABLE
from alphastar.sim.traits import FILTER, bits, parse_filter, pick_types, traits_in_game_data


class Shape(IntEnum):
    NONE = 0
    CIRCLE = 1  # Round the target.
    LINE = 2  # From the attacker through the target.
    SWEEP = 3  # Through the target, square to the line of fire.


_TYPE_FIELDS, _SPELL_FIELDS = ("brood", "cocoon", "matures_into"), ("on_birth", "on_hit", "on_death")
SPLASH = np.dtype(
    [("hits", FILTER), ("radii", "f4", (3,)), ("length", "f4"), ("share", "f4"), ("shape", "i4")], align=True
)
FIGURE = np.dtype(
    [
        ("traits", "i8"),
        ("splash", SPLASH),
        *((name, "f4") for name in ("creep_speed", "min_range", "radar", "pickup_range")),
        *((name, "i2") for name in ("lifetime", "contents", "load", "brood_limit", "brood_loops", "bounces")),
        *((name, "i2") for name in (*_TYPE_FIELDS, *_SPELL_FIELDS)),
        ("autocast", "i2"),  # An ability.
        ("autocast_starts_off", "?"),
    ],
    align=True,
)
MODIFIER = np.dtype(
    [("amount", "f4"), ("upgrade", "i2"), ("stat", "i2"), ("affects", "u1", (UNIT_COUNT,))], align=True
)


def _figures() -> np.ndarray:
    figures = np.zeros(UNIT_COUNT, FIGURE)
    figures["traits"], figures["creep_speed"] = traits_in_game_data(), 1
    for name, key in FIGURE_TABLE["traits"].items():
        figures["traits"][pick_types(key, figures["traits"])] |= bits(name)
    for field in FIGURE_TABLE.keys() - {"traits", "stats"}:
        for key, value in FIGURE_TABLE[field].items():
            if field == "splash":
                size = value["radii"], value.get("length", 0), value.get("share", 1)
                value = parse_filter(value["hits"]), *size, Shape[value["shape"].upper()]
            elif isinstance(value, str):
                value = UNITS[value] if field in _TYPE_FIELDS else SPELLS[value]
            figures[field][pick_types(key, figures["traits"])] = value
    # A row's first function is the one that it casts by itself.
    for index, (row, _, caster, _) in reversed(list(enumerate(USES, 1))):
        if use := {"auto", "manual"} & set(row["use"].split()):
            figures["autocast"][caster], figures["autocast_starts_off"][caster] = index, "manual" in use
    return figures


FIGURES = _figures()


def _base_stats() -> np.ndarray:
    base = np.zeros((UNIT_COUNT, stats.COUNT), np.float32)
    for stat, amounts in FIGURE_TABLE["stats"].items():
        for key, amount in amounts.items():
            base[pick_types(key, FIGURES["traits"]), stats.NAMES.index(stat)] = amount
    base[:, stats.ARMOR], base[:, stats.CAPACITY] = UNIT_RULES["armor"], UNIT_RULES["capacity"]
    return base


def _modifiers() -> np.ndarray:
    rows = [
        (amount, upgrade, stats.NAMES.index(stat), pick_types(key, FIGURES["traits"]))
        for upgrade, name in enumerate(UPGRADES.names)
        for stat, amounts in UPGRADE_TABLE.get(re.sub(r"Level\d$", "", name), {}).items()
        for key, amount in amounts.items()
    ]
    return np.array(rows, MODIFIER)


BASE_STATS, MODIFIERS = _base_stats(), _modifiers()


# Each kernel that names a table is compiled with a copy of it, so most go through these two.
@kernel
def rule_of(body: Record) -> Record:
    return UNIT_RULES[body.type]


@kernel
def figures_of(body: Record) -> Record:
    return FIGURES[body.type]
