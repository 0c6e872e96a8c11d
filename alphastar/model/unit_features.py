"""Each unit as a row of bytes, and the choice of those that the transformer sees."""

import math

import numpy as np

from alphastar.game.geometry import distance
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import NOT_CLOAKED, Alliance, Display
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES
from alphastar.game.situation import advance, is_mining, is_stray_worker, nearest_hall, vacancies
from alphastar.game.vocabulary import UNITS
from alphastar.model.quantising import level

LEVEL_COUNT = 34

ENTITY = np.dtype(
    [
        ("type", "i2"),
        ("order", "i2"),
        ("fitness", "u2"),
        ("buff", "u1"),
        ("row", "u1"),
        ("column", "u1"),
        ("attended", "u1"),
        ("levels", "u1", (LEVEL_COUNT,)),
    ]
)

_IS_DULL = np.isin(
    UNITS.names, ("Pylon", "SupplyDepot", "SupplyDepotLowered", "Overlord", "Larva", "CreepTumorBurrowed")
)

# Who gets the transformer's places: (alliance, structures or not, share of the places filled by then).
_TURNS = np.array(
    [
        (Alliance.SELF, False, 0.5),
        (Alliance.ENEMY, False, 1),
        (Alliance.SELF, False, 1),
        (Alliance.ENEMY, True, 1),
        (Alliance.SELF, True, 1),
    ]
)


@kernel
def _fill(levels: np.ndarray, first: int, values: tuple[float, ...]) -> None:
    for place, value in enumerate(values):
        levels[first + place] = level(value)


@kernel
def _describe_place(
    observation: Record, situation: Record, unit: Record, cell_size: int, levels: np.ndarray
) -> None:
    game_map = observation.map
    hall, gap = nearest_hall(observation, situation, unit)
    is_served = gap <= BASE_RADIUS and observation.units[hall].build_progress >= 1
    room = vacancies(observation.units[hall]) if is_served else 0
    values = (
        unit.x / game_map.width,
        unit.y / game_map.height,
        2.0 * (unit.x / cell_size - int(unit.x / cell_size)),  # Within its cell, for aiming at it.
        2.0 * (unit.y / cell_size - int(unit.y / cell_size)),
        2.0 * advance(game_map, unit.x, unit.y),
        gap / 16,
        1.0 * is_served,
        math.sqrt(max(room, 0)) / 2,
        math.sqrt(max(-room, 0)) / 2,
        1.0 * (unit.display == Display.SNAPSHOT),
        unit.contents / 1024,
        1.0 * (unit.alliance == Alliance.SELF),
        1.0 * (unit.alliance == Alliance.ENEMY),
    )
    _fill(levels, 0, values)


@kernel
def _describe_body(game_map: Record, unit: Record, levels: np.ndarray) -> None:
    has_point = unit.order_x > 0
    values = (
        1.0 * unit.health / max(unit.health_max, 1),
        1.0 * unit.shields / max(unit.shields_max, 1),
        math.sqrt(unit.health + unit.shields) / 16,
        unit.energy / 100,
        1.0 * unit.build_progress,
        unit.cooldown / 16,
        1.0 * (unit.order_count == 0),
        unit.order_count / 2,
        1.0 * unit.order_progress,
        has_point * distance(unit.x, unit.y, unit.order_x, unit.order_y) / 16,
        has_point * 2.0 * advance(game_map, unit.order_x, unit.order_y),
        2.0 * is_stray_worker(unit),
        math.sqrt(max(vacancies(unit), 0)),
        1.0 * unit.is_flying + 2 * unit.is_burrowed,
        1.0 * unit.is_powered,
        1.0 * (0 < unit.cloak != NOT_CLOAKED),
        1.0 * unit.is_hallucination,
        unit.attack_level / 2,
        (unit.armor_level + unit.shield_level) / 2,
        unit.cargo_used / 4 + unit.in_cargo,
        1.0 * (unit.add_on_type > 0),
    )
    _fill(levels, 13, values)


@kernel
def describe_units(
    observation: Record, census: Record, situation: Record, cell_size: int, entities: np.ndarray
) -> None:
    for index in range(observation.unit_count):
        unit, entity = observation.units[index], entities[index]
        entity.type, entity.buff, entity.fitness = unit.type, unit.buffs[0], census.fitness[index]
        entity.order = unit.orders[0] if unit.order_count else 0
        entity.row, entity.column = int(unit.y) // cell_size, int(unit.x) // cell_size
        _describe_place(observation, situation, unit, cell_size, entity.levels)
        if unit.alliance != Alliance.NEUTRAL:
            _describe_body(observation.map, unit, entity.levels)


@kernel
def choose_attended(observation: Record, places: int, entities: np.ndarray) -> None:
    """Resources, mining workers, larvae, tumours and supply never take a place."""
    taken = 0
    for alliance, structures, share in _TURNS:
        for index in range(observation.unit_count):
            unit = observation.units[index]
            rule = UNIT_RULES[unit.type]
            is_wanted = unit.alliance == alliance and rule.is_structure == structures
            is_dull = is_mining(unit) or _IS_DULL[unit.type] or unit.display == Display.PLACEHOLDER
            if is_wanted and not is_dull and not entities[index].attended and taken < share * places:
                entities[index].attended = True
                taken += 1
