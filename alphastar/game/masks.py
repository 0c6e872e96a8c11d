"""Which functions, units and places are legal, from the observation alone.

Where the observation cannot tell (cooldowns, whether a spell suits its target) a mask allows, and the engine
decides.
"""

import numpy as np
from jaxtyping import Bool, UInt8

from alphastar.game import bitmap
from alphastar.game import census as fit
from alphastar.game.abilities import ABILITIES, ability_index, check_ability
from alphastar.game.action import Result
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel
from alphastar.game.production import check_product, next_product
from alphastar.game.rules import CASTS, FUNCTION_RULES, UNIT_RULES
from alphastar.game.vocabulary import FUNCTION_COUNT, FUNCTIONS, UNITS

# What a map cell is fit for, as bits.
PLAYABLE, BUILDABLE, POWERED, CREEP = (1 << n for n in range(4))

_TARGET_AIMS = {
    "any": fit.ANY_TARGET,
    "foe": fit.FOE,
    "resource": fit.RESOURCE,
    "mineral": fit.MINERAL,
    "geyser": fit.FREE_GEYSER,
    "troop": fit.TROOP,
    "building": fit.BUILDING,
    "hall": fit.HALL,
    "friend": fit.TROOP | fit.BUILDING,
}
_CELL_AIMS = {"any": PLAYABLE, "ground": BUILDABLE, "base": BUILDABLE, "power": POWERED, "creep": CREEP}


def _caster_need(row: dict[str, str]) -> int:
    if FUNCTION_RULES["is_exclusive"][FUNCTIONS[row["name"]]]:
        return fit.CAN_ATTACH if row["name"].startswith("Build") else fit.CAN_CHANGE
    if row["makes"]:
        needs_lab = row["makes"] in UNITS and UNIT_RULES["needs_tech_lab"][UNITS[row["makes"]]]
        return fit.CAN_USE_LAB if needs_lab else fit.CAN_PRODUCE
    if row["name"].startswith("Cancel"):
        return fit.CAN_CANCEL
    if row["name"].startswith("Harvest_Return"):
        return fit.LADEN
    return fit.OWNED if row["name"].startswith(("Rally", "Smart")) else fit.FINISHED


CASTER_NEEDS = np.array([_caster_need(row) if row["casters"] else 0 for row in FUNCTIONS.rows], np.uint16)
TARGET_NEEDS = np.array(
    [_TARGET_AIMS[row["aim"]] if row["target"] == "unit" else 0 for row in FUNCTIONS.rows], np.uint16
)
CELL_NEEDS = np.array(
    [_CELL_AIMS[row["aim"]] if row["target"] in ("point", "camera") else 0 for row in FUNCTIONS.rows],
    np.uint8,
)

ALL_FUNCTIONS = np.array([row["name"] != "unknown" for row in FUNCTIONS.rows])

# The casters of function f are _CASTER_TYPES[_CASTER_STARTS[f]:_CASTER_STARTS[f + 1]].
_CASTER_TYPES = np.nonzero(CASTS)[1].astype(np.int16)
_CASTER_STARTS = np.concatenate([[0], CASTS.sum(1).cumsum()])


@kernel
def can_select(function: int, unit_type: int, fitness: int) -> bool:
    return CASTS[function, unit_type] and fitness & CASTER_NEEDS[function] != 0


@kernel
def _has_caster(function: int, player: Record, census: Record) -> bool:
    for place in range(_CASTER_STARTS[function], _CASTER_STARTS[function + 1]):
        caster = _CASTER_TYPES[place]
        if census.type_fitness[caster] & CASTER_NEEDS[function]:
            ability = ABILITIES[ability_index(function, caster)]
            if check_ability(ability, census.type_energy[caster], player, census.tech) == Result.SUCCESS:
                return True
    return CASTER_NEEDS[function] == 0


@kernel
def is_legal(function: int, observation: Record, census: Record) -> bool:
    rule, player = FUNCTION_RULES[function], observation.player
    if not _has_caster(function, player, census):
        return False
    if TARGET_NEEDS[function] and not census.any_fitness & TARGET_NEEDS[function]:
        return False
    if rule.makes[0] == 0:
        return True
    if CELL_NEEDS[function] == POWERED and not census.has_power:
        return False
    return check_product(next_product(function, player), player, census.tech) == Result.SUCCESS


@kernel
def mark_legal_functions(
    observation: Record, census: Record, allowed: Bool[np.ndarray, " F"], legal: Bool[np.ndarray, " F"]
) -> None:
    for function in range(FUNCTION_COUNT):
        legal[function] = allowed[function] and is_legal(function, observation, census)


@kernel
def _mark_power(pylon: Record, cell_size: int, cells: UInt8[np.ndarray, "H W"]) -> None:
    reach = UNIT_RULES[pylon.type].power + cell_size / 2
    rows = range(max(int((pylon.y - reach) / cell_size), 0), int((pylon.y + reach) / cell_size) + 1)
    columns = range(max(int((pylon.x - reach) / cell_size), 0), int((pylon.x + reach) / cell_size) + 1)
    for row in rows:
        for column in columns:
            near = distance((column + 0.5) * cell_size, (row + 0.5) * cell_size, pylon.x, pylon.y) <= reach
            if near and row < cells.shape[0] and column < cells.shape[1] and cells[row, column] & PLAYABLE:
                cells[row, column] |= POWERED


@kernel
def mark_legal_cells(observation: Record, cell_size: int, cells: UInt8[np.ndarray, "H W"]) -> None:
    """Set the bits of each square of `cell_size` tiles. `cells` starts as zeros."""
    left, bottom, right, top = observation.map.playable
    for row in range(bottom // cell_size, (top - 1) // cell_size + 1):
        for column in range(left // cell_size, (right - 1) // cell_size + 1):
            x, y = column * cell_size, row * cell_size
            cells[row, column] = PLAYABLE
            if bitmap.count_cell(observation.map.buildable, x, y, cell_size):
                cells[row, column] |= BUILDABLE
            if bitmap.count_cell(observation.creep, x, y, cell_size):
                cells[row, column] |= CREEP
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if UNIT_RULES[unit.type].power and fit.is_own(unit) and unit.build_progress >= 1:
            _mark_power(unit, cell_size, cells)
