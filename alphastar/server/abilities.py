"""The specific ability ids that the real game reports where a client may send generic ones."""

import tomllib
from pathlib import Path

import numpy as np
from jaxtyping import Int

from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES
from alphastar.game.vocabulary import FUNCTIONS, UNIT_COUNT, UNITS
from alphastar.sc2.ids import ABILITIES

SPECIFIC_ABILITIES = tuple(tuple(map(int, row["specific_abilities"].split())) for row in FUNCTIONS.rows)


def _forms() -> Int[np.ndarray, "F U"]:
    tables = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
    lineages = [(row["name"], *row["counts_as"].split()[::-1], "*") for row in UNITS.rows]
    forms = np.repeat(np.array(ABILITIES)[:, None], UNIT_COUNT, 1)
    for function, name in enumerate(FUNCTIONS.names):
        if table := tables.get(name.rpartition("_")[0]):
            ids = {unit: ability for key, ability in table.items() for unit in key.split()}
            forms[function] = [
                next(filter(None, map(ids.get, line)), ABILITIES[function]) for line in lineages
            ]
    return forms


FORMS = _forms()
"""[function, unit type]. With type 0, the id that no type in particular has."""

LEVELS = {
    function: dict(zip((makes - UNIT_COUNT).tolist(), SPECIFIC_ABILITIES[function], strict=True))
    for function, makes in enumerate(FUNCTION_RULES["makes"])
    if makes[1] >= UNIT_COUNT
}
"""For each function that researches by levels, each level's upgrade and ability."""


def specific_ability(function: int, unit_type: int, player: Record) -> int:
    """What the game calls this function when this player's unit uses it."""
    for upgrade, ability in LEVELS[function].items() if function in LEVELS else ():
        if not player["upgrades"][upgrade]:
            return ability
    return int(FORMS[function, unit_type])
