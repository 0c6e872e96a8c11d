"""How a teacher makes one thing: which unit makes it, and where."""

import numpy as np

from alphastar.bots.army import rally_point
from alphastar.bots.economy import select_one, spare_worker
from alphastar.game.census import CAN_PRODUCE, FREE_GEYSER
from alphastar.game.jit import Record, kernel
from alphastar.game.masks import can_select
from alphastar.game.placement import nearest_free_base, snap, survey_ground
from alphastar.game.rules import BASE_RADIUS, PRODUCTS, PYLON, UNIT_RULES, Kind
from alphastar.game.situation import nearest_hall
from alphastar.game.vocabulary import UNIT_COUNT

# Where pylons go in turn, from the start location, with both axes pointing to the middle of the map.
_PYLON_SPOTS = np.array(
    [(6.0, 5.0), (9.0, -2.0), (-2.0, 9.0), (4.0, 10.0), (10.0, 4.0), (9.0, -7.0), (-7.0, 9.0)]
)


@kernel
def is_building(product: int) -> bool:
    return product < UNIT_COUNT and UNIT_RULES[product].is_structure


@kernel
def _free_geyser(observation: Record, view: Record) -> int:
    for index in range(observation.unit_count):
        if view.census.fitness[index] & FREE_GEYSER:
            hall, gap = nearest_hall(observation, view.situation, observation.units[index])
            if gap <= BASE_RADIUS and observation.units[hall].build_progress >= 1:
                return index
    return -1


@kernel
def _site(observation: Record, view: Record, product: int) -> tuple[bool, float, float]:
    game_map, census, rule = observation.map, view.census, UNIT_RULES[product]
    x, y = float(game_map.start[0]), float(game_map.start[1])
    survey_ground(observation, view.survey)
    if rule.kind == Kind.TOWN_HALL:
        base, _ = nearest_free_base(observation, view.survey, product, x, y)
        return base >= 0, float(game_map.bases[base, 0]), float(game_map.bases[base, 1])
    spot = census.finished[PYLON] + census.pending[PYLON] if product == PYLON else 0
    if rule.ground.attacks or spot >= len(_PYLON_SPOTS):
        x, y = rally_point(observation, view.situation)
    else:
        x += _PYLON_SPOTS[spot, 0] * np.sign(game_map.width / 2 - x)
        y += _PYLON_SPOTS[spot, 1] * np.sign(game_map.height / 2 - y)
    return snap(observation, view.survey, product, x, y)


@kernel
def _build(observation: Record, view: Record, product: int, action: Record) -> bool:
    target = 0
    if UNIT_RULES[product].kind == Kind.GAS:
        target = _free_geyser(observation, view)
        found, x, y = target >= 0, float(observation.units[target].x), float(observation.units[target].y)
    else:
        found, x, y = _site(observation, view, product)
    worker = spare_worker(observation, x, y) if found else -1
    if worker >= 0:
        select_one(action, PRODUCTS[product].function, worker)
        action.target, action.x, action.y = target, x, y
    return worker >= 0


@kernel
def make(observation: Record, view: Record, product: int, action: Record) -> bool:
    """Order an affordable product. False if there is no idle maker or no site."""
    if is_building(product):
        return _build(observation, view, product, action)
    function = PRODUCTS[product].function
    for index in range(observation.unit_count):
        unit, fitness = observation.units[index], view.census.fitness[index]
        if unit.order_count == 0 and can_select(function, unit.type, fitness & CAN_PRODUCE):
            select_one(action, function, index)
            return True
    return False
