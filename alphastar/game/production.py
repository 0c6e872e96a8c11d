"""Whether a side can make something now. The masks and the built-in engine ask the same question."""

import numpy as np

from alphastar.game.action import Result
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import FUNCTION_RULES, PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT, UPGRADE_COUNT

TECH = np.dtype([("unlocked", "u1", (UNIT_COUNT,)), ("researching", "u1", (UPGRADE_COUNT,))])


@kernel
def reset_tech(tech: Record) -> None:
    tech.unlocked[:] = False
    tech.researching[:] = False
    tech.unlocked[0] = True  # Type 0 stands for no requirement.


@kernel
def unlock(tech: Record, unit_type: int) -> None:
    tech.unlocked[unit_type] = True
    for alias in UNIT_RULES[unit_type].counts_as:
        tech.unlocked[alias] = True


@kernel
def next_product(function: int, player: Record) -> int:
    """What the function would make: of an upgrade's levels, the first not yet had. 0 if nothing."""
    for product in FUNCTION_RULES[function].makes:
        if product < UNIT_COUNT or not player.upgrades[product - UNIT_COUNT]:
            return product
    return 0


@kernel
def is_unlocked(product: int, tech: Record) -> bool:
    if product == 0 or not tech.unlocked[PRODUCTS[product].requires]:
        return False
    return product < UNIT_COUNT or not tech.researching[product - UNIT_COUNT]


@kernel
def has_supply_for(product: int, player: Record) -> bool:
    supply = PRODUCTS[product].supply
    return supply == 0 or player.supply_used + supply <= player.supply_cap


@kernel
def check_product(product: int, player: Record, tech: Record) -> Result:
    if not is_unlocked(product, tech):
        return Result.BUILD_TECH_REQUIREMENTS_NOT_MET
    if player.minerals < PRODUCTS[product].minerals:
        return Result.NOT_ENOUGH_MINERALS
    if player.vespene < PRODUCTS[product].gas:
        return Result.NOT_ENOUGH_VESPENE
    return Result.SUCCESS if has_supply_for(product, player) else Result.NOT_ENOUGH_FOOD
