"""What each unit type's abilities cost and need, from `data/abilities.csv`. Times are in game loops."""

import numpy as np

from alphastar.game.action import Result
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import CASTS, FUNCTION_RULES, UNIT_RULES, Target, number
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, UNIT_COUNT, UNITS, UPGRADES, Table

_NUMBERS = ("energy", "health", "cooldown", "range", "windup")
ABILITY = np.dtype(
    [
        *((column, "f4") for column in _NUMBERS),
        ("function", "i2"),
        ("becomes", "i2"),  # The caster's next form.
        ("places", "i2"),  # The building that needs a site at the point.
        ("upgrade", "i2"),
        ("requires", "i2"),
        ("spends", "i2"),  # A unit that is used up.
        ("timer", "u1"),  # Which of the caster's two cooldowns it runs on.
        ("alone", "?"),  # Of several casters, only the nearest casts.
        ("repeats", "?"),  # The order stands for as long as its target is fit.
        ("needs_sight", "?"),  # Of its point.
        ("senses", "?"),  # It needs no sight of its target.
    ],
    align=True,
)


def _uses() -> list[tuple[dict[str, str], int, int, int]]:
    """A (row, function, caster, next form) for each caster of each function. A passive has function 0."""
    uses = []
    for row in Table("abilities").rows:
        for function in [FUNCTIONS[name] for name in row["functions"].split()] or [0]:
            casters = [UNITS[name] for name in row["casters"].split()] or np.flatnonzero(
                CASTS[function]
            ).tolist()
            forms = [UNITS[name] for name in row["becomes"].split()] or [0] * len(casters)
            uses += [(row, function, *pair) for pair in zip(casters, forms, strict=True)]
    return uses


USES = _uses()
"""Ability `n` is `USES[n - 1]`. Ability 0 stands for none."""


def _abilities() -> tuple[np.ndarray, np.ndarray]:
    abilities, indices = np.zeros(len(USES) + 1, ABILITY), np.zeros((FUNCTION_COUNT, UNIT_COUNT), np.uint8)
    for index, (row, function, caster, form) in enumerate(USES, 1):
        ability, use = abilities[index], row["use"].split()
        for column in _NUMBERS:
            ability[column] = number(row, column)
        for column in ("places", "requires", "spends"):
            ability[column] = UNITS[row[column] or "Unknown"]
        if FUNCTION_RULES["target"][function] == Target.POINT and UNIT_RULES["footprint_width"][form]:
            ability["places"] = form
        ability["function"], ability["becomes"] = function, form
        ability["upgrade"] = UPGRADES[row["upgrade"] or "Unknown"]
        ability["timer"] = "own_timer" in use
        for word in ("alone", "repeats", "needs_sight", "senses"):
            ability[word] = word in use
        indices[function, caster] = index if function else 0
    return abilities, indices


ABILITIES, ABILITY_INDICES = _abilities()


@kernel
def ability_index(function: int, unit_type: int) -> int:
    return ABILITY_INDICES[function, unit_type]


@kernel
def check_ability(ability: Record, energy: float, player: Record, tech: Record) -> Result:
    """All that an observation can tell. It shows no cooldowns."""
    if not tech.unlocked[ability.requires] or (ability.upgrade and not player.upgrades[ability.upgrade]):
        return Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    return Result.SUCCESS if energy >= ability.energy else Result.NOT_ENOUGH_ENERGY
