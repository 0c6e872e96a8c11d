"""A side's position in a few numbers, read from its observation, for bots and networks alike."""

import numpy as np

from alphastar.game.census import is_finished, is_own, ordered_structure, planned_structure
from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.observation import MAX_BASES, Alliance, Display
from alphastar.game.rules import FUNCTION_RULES, UNIT_RULES, Kind
from alphastar.game.vocabulary import FUNCTIONS, UNITS

FAR = 64.0
_EGG = UNITS["Egg"]
GATHER, RETURN = FUNCTIONS["Harvest_Gather_unit"], FUNCTIONS["Harvest_Return_quick"]

SITUATION = np.dtype(
    [
        ("stray_workers", "f8"),  # Neither mining nor building.
        ("gas_vacancies", "f8"),
        ("mineral_vacancies", "f8"),
        ("mineral_surplus", "f8"),
        ("supply_coming", "f8"),
        ("producers", "f8"),
        ("army_supply", "f8"),
        ("army_strength", "f8"),  # Cost, scaled by the health that is left.
        ("idle_army_supply", "f8"),
        ("forward_army_supply", "f8"),  # In the enemy's half of the map.
        ("enemy_strength", "f8"),
        ("building_strength", "f8"),
        ("intruder_distance", "f8"),  # From the nearest enemy in sight to a town hall of ours.
        ("intruder", "i4"),  # That enemy's index.
        ("hall_count", "i4"),
        ("halls", "i4", (MAX_BASES,)),  # Indices of our town halls, finished or not.
    ],
    align=True,
)


@kernel
def is_mining(unit: Record) -> bool:
    return unit.order_count > 0 and (unit.orders[0] == GATHER or unit.orders[0] == RETURN)


@kernel
def is_stray_worker(unit: Record) -> bool:
    return is_finished(unit, Kind.WORKER) and not (
        is_mining(unit) or ordered_structure(unit) or unit.in_cargo
    )


@kernel
def vacancies(building: Record) -> int:
    """How many more harvesters a town hall or gas building could use. Negative if it has too many."""
    return int64(building.ideal_harvesters) - int64(building.assigned_harvesters)


@kernel
def advance(game_map: Record, x: float, y: float) -> float:
    """0 at our start, 1 at the enemy's."""
    from_home = distance(x, y, game_map.start[0], game_map.start[1])
    return from_home / (from_home + distance(x, y, game_map.enemy_start[0], game_map.enemy_start[1]))


@kernel
def strength(unit: Record) -> float:
    full = unit.health_max + unit.shields_max
    return UNIT_RULES[unit.type].value * ((unit.health + unit.shields) / full if full else 1.0)


@kernel
def nearest_hall(observation: Record, situation: Record, unit: Record) -> tuple[int, float]:
    """The index of our nearest town hall and its distance; (-1, FAR) if none is nearer than that."""
    nearest, least = -1, FAR
    for place in range(situation.hall_count):
        gap = between(unit, observation.units[situation.halls[place]])
        if gap < least:
            nearest, least = situation.halls[place], gap
    return nearest, least


@kernel
def _supply_coming(observation: Record, unit: Record) -> float:
    if unit.type == _EGG and unit.order_count:
        return UNIT_RULES[FUNCTION_RULES[unit.orders[0]].makes[0]].provides
    coming = UNIT_RULES[unit.type if unit.build_progress < 1 else planned_structure(observation, unit)]
    # A town hall takes too long to be an answer to a supply block.
    return coming.provides * (coming.kind != Kind.TOWN_HALL)


@kernel
def _add_own(observation: Record, index: int, situation: Record) -> None:
    unit = observation.units[index]
    rule = UNIT_RULES[unit.type]
    situation.supply_coming += _supply_coming(observation, unit)
    situation.stray_workers += is_stray_worker(unit)
    if rule.kind == Kind.ARMY:
        situation.army_supply += rule.supply
        situation.army_strength += strength(unit)
        situation.idle_army_supply += rule.supply * (unit.order_count == 0)
        situation.forward_army_supply += rule.supply * (advance(observation.map, unit.x, unit.y) > 0.5)
    elif rule.is_structure:
        situation.building_strength += strength(unit)
        situation.producers += rule.trains and unit.build_progress >= 1
    if rule.kind == Kind.GAS:
        situation.gas_vacancies += max(vacancies(unit), 0)
    elif rule.kind == Kind.TOWN_HALL and situation.hall_count < MAX_BASES:
        situation.mineral_vacancies += max(vacancies(unit), 0)
        situation.mineral_surplus += max(-vacancies(unit), 0)
        situation.halls[situation.hall_count] = index
        situation.hall_count += 1


@kernel
def assess(observation: Record, situation: Record) -> None:
    situation.stray_workers = situation.gas_vacancies = situation.mineral_vacancies = 0
    situation.mineral_surplus = situation.supply_coming = situation.producers = situation.hall_count = 0
    situation.army_supply = situation.idle_army_supply = situation.forward_army_supply = 0
    situation.army_strength = situation.enemy_strength = situation.building_strength = 0
    situation.intruder, situation.intruder_distance = -1, FAR
    for index in range(observation.unit_count):
        if is_own(observation.units[index]):
            _add_own(observation, index, situation)
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if unit.alliance == Alliance.ENEMY and unit.display == Display.VISIBLE:
            situation.enemy_strength += strength(unit) * (UNIT_RULES[unit.type].kind == Kind.ARMY)
            _, gap = nearest_hall(observation, situation, unit)
            if gap < situation.intruder_distance:
                situation.intruder, situation.intruder_distance = index, gap
