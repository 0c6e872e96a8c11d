"""Each race's upkeep of its economy: Chrono Boost, MULEs, injects, and buildings that lost their SCV."""

import numpy as np

from alphastar.bots.economy import neediest_mineral, spare_worker
from alphastar.bots.view import TROOPS, is_at_hand, nearest_foe, order_one
from alphastar.game.abilities import ABILITIES, ABILITY_INDICES
from alphastar.game.census import is_own, ordered_structure
from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.masks import TARGET_NEEDS
from alphastar.game.rules import PRODUCTS, UNIT_RULES
from alphastar.game.vocabulary import BUFFS, FUNCTIONS, RACES, UNIT_COUNT, UNITS

# The caster, its function, the buff that a target must not have yet, and whether the target must be at work.
_CHORES_BY_RACE = {
    "Protoss": ("Nexus", "Effect_ChronoBoostEnergyCost_unit", "ChronoBoostEnergyCost", True),
    "Terran": ("OrbitalCommand", "Effect_CalldownMULE_unit", "None", False),
    "Zerg": ("Queen", "Effect_InjectLarva_unit", "QueenSpawnLarvaTimer", False),
}


def _chore(caster: str, function: str, buff: str, needs_work: bool) -> tuple[float, ...]:
    energy = ABILITIES["energy"][ABILITY_INDICES[FUNCTIONS[function], UNITS[caster]]]
    return UNITS[caster], FUNCTIONS[function], BUFFS[buff], energy, needs_work


_CHORES = np.array(
    [_chore(*_CHORES_BY_RACE.get(race, _CHORES_BY_RACE["Protoss"])) for race in RACES],
    [(name, "i8") for name in ("caster", "function", "buff", "energy", "needs_work")],
)
_SAFE_DISTANCE = 8.0
_SMART = FUNCTIONS["Smart_unit"]
_NEEDS_BUILDER = PRODUCTS["maker"][:UNIT_COUNT] == UNITS["SCV"]


@kernel
def _is_claimed(observation: Record, function: int, target: Record) -> bool:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if unit.order_count and unit.orders[0] == function and unit.order_target == target.tag:
            return True
    return False


@kernel
def _lacks_boost(observation: Record, view: Record, chore: Record) -> int:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if (
            view.census.fitness[index] & TARGET_NEEDS[chore.function]
            and chore.buff not in (unit.buffs[0], unit.buffs[1])
            and (not chore.needs_work or (unit.order_count > 0 and unit.order_progress > 0))
            and not _is_claimed(observation, chore.function, unit)
        ):
            return index
    return -1


@kernel
def spend_energy(observation: Record, view: Record, action: Record) -> bool:
    """By the nearest caster that has the energy and need not leave another job."""
    chore = _CHORES[observation.player.race]
    if view.census.type_energy[chore.caster] < chore.energy:
        return False
    if chore.buff:
        target = _lacks_boost(observation, view, chore)
    else:
        target = neediest_mineral(observation, view.situation)
    caster, least = -1, np.inf
    for index in range(observation.unit_count if target >= 0 else 0):
        unit = observation.units[index]
        if unit.type == chore.caster and unit.energy >= chore.energy and is_at_hand(view, index):
            gap = between(unit, observation.units[target])
            if gap < least and (unit.order_count == 0 or UNIT_RULES[unit.type].is_structure):
                caster, least = index, gap
    return order_one(action, chore.function, caster, target)


@kernel
def _has_builder(observation: Record, site: Record) -> bool:
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if ordered_structure(unit) == site.type and (
            unit.order_x == 0 or distance(unit.order_x, unit.order_y, site.x, site.y) < 1
        ):
            return True
    return False


@kernel
def resume_building(observation: Record, view: Record, action: Record) -> bool:
    for index in range(observation.unit_count):
        site = observation.units[index]
        is_unfinished = _NEEDS_BUILDER[site.type] and site.build_progress < 1 and is_own(site)
        if is_unfinished and not _has_builder(observation, site):
            x, y = float(site.x), float(site.y)
            if nearest_foe(observation, view, int64(TROOPS), x, y)[1] > _SAFE_DISTANCE:
                return order_one(action, int64(_SMART), spare_worker(observation, view, x, y), index)
    return False
