"""How one thing is made: by which unit, and with which function."""

import numpy as np

from alphastar.bots.economy import spare_worker
from alphastar.bots.prerequisites import ARCHON, IS_ADD_ON, IS_BUILT
from alphastar.bots.siting import find_site
from alphastar.bots.view import order_one, select
from alphastar.game.census import FREE_GEYSER, REACTOR, TECH_LAB, has_add_on
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.masks import can_select
from alphastar.game.placement import is_legal_site, survey_ground
from alphastar.game.production import has_supply_for, is_unlocked
from alphastar.game.rules import (
    ADD_ON_OFFSET,
    BASE_RADIUS,
    FUNCTION_RULES,
    PRODUCTS,
    UNIT_RULES,
    Kind,
    Target,
)
from alphastar.game.situation import nearest_hall
from alphastar.game.vocabulary import FUNCTIONS

# An add-on is built where its host stands.
_FUNCTIONS = np.array(
    [
        FUNCTIONS[FUNCTIONS.names[function].replace("_pt", "_quick")] if is_add_on else function
        for function, is_add_on in zip(PRODUCTS["function"], IS_ADD_ON, strict=True)
    ],
    np.int64,
)


@kernel
def _free_geyser(observation: Record, view: Record) -> int:
    for index in range(observation.unit_count):
        if view.census.fitness[index] & FREE_GEYSER:
            hall, gap = nearest_hall(observation, view.situation, observation.units[index])
            if gap <= BASE_RADIUS and observation.units[hall].build_progress >= 1:
                return index
    return -1


@kernel
def _has_room_for_add_on(observation: Record, view: Record, host: Record) -> bool:
    survey_ground(observation, view.survey)
    x, y = host.x + ADD_ON_OFFSET[0], host.y + ADD_ON_OFFSET[1]
    return is_legal_site(observation, view.survey, int64(TECH_LAB), x, y)


@kernel
def _free_maker(observation: Record, view: Record, product: int, first: int) -> int:
    """The first unit from this index on that could begin the product at once, or -1."""
    function = _FUNCTIONS[product]
    for index in range(first, observation.unit_count):
        unit = observation.units[index]
        if not can_select(function, unit.type, view.census.fitness[index]):
            continue
        if not UNIT_RULES[unit.type].is_structure:
            if unit.order_count == 0 or unit.orders[0] != function:
                return index
        elif unit.order_count <= has_add_on(unit, REACTOR) and (
            not IS_ADD_ON[product]
            or (unit.type == PRODUCTS[product].maker and _has_room_for_add_on(observation, view, unit))
        ):
            return index
    return -1


@kernel
def find_maker(observation: Record, view: Record, product: int) -> int:
    """Who would make the product, or -1 if more than money stands in the way.

    For a worker's building it is any number from 0: the worker is chosen with the site.
    """
    census = view.census
    if not (is_unlocked(product, census.tech) and has_supply_for(product, observation.player)):
        return -1
    if not IS_BUILT[product]:
        maker = _free_maker(observation, view, product, int64(0))
        is_single = product == ARCHON and _free_maker(observation, view, product, maker + 1) < 0
        return -1 if is_single else maker
    rule = UNIT_RULES[product]
    if census.finished[PRODUCTS[product].maker] == 0 or (rule.needs_power and not census.has_power):
        return -1
    return _free_geyser(observation, view) if rule.kind == Kind.GAS else 0


@kernel
def make(
    observation: Record, view: Record, product: int, maker: int, x: float, y: float, action: Record
) -> bool:
    """Order an affordable product from `find_maker`'s unit, a building near (x, y). False with no site."""
    function, target = _FUNCTIONS[product], int64(0)
    if FUNCTION_RULES[function].target == Target.UNIT:
        target = _free_geyser(observation, view)
        x, y = observation.units[target].x, observation.units[target].y
    if IS_BUILT[product]:
        maker = spare_worker(observation, view, x, y)
    if maker >= 0 and FUNCTION_RULES[function].target == Target.POINT:
        found, action.x, action.y = find_site(observation, view, product, observation.units[maker], x, y)
        if not found:
            return False
    if not order_one(action, function, maker, target):
        return False
    if product == ARCHON:
        select(action, _free_maker(observation, view, product, maker + 1))
    return True
