"""Workers: keeping each one mining where it is needed, and calling them away."""

import numpy as np

from alphastar.bots.races import kit_of
from alphastar.bots.view import gap_to, is_at_hand, order_one, order_selected, select, set_aside
from alphastar.game.census import is_finished, ordered_structure
from alphastar.game.geometry import between
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER, is_stray_worker, nearest_hall, vacancies
from alphastar.game.vocabulary import FUNCTIONS

_ATTACK = FUNCTIONS["Attack_pt"]
_MILITIA_RADIUS = 13.0


@kernel
def is_worker_at_hand(observation: Record, view: Record, index: int) -> bool:
    unit = observation.units[index]
    return unit.type == kit_of(observation).worker and is_at_hand(view, index) and not unit.is_hallucination


@kernel
def _is_gathering(observation: Record, worker: Record, kind: Kind) -> bool:
    if worker.order_count == 0 or worker.orders[0] != GATHER:
        return False
    for index in range(observation.unit_count):
        if observation.units[index].tag == worker.order_target:
            return UNIT_RULES[observation.units[index].type].kind == kind
    return False


@kernel
def _stray_worker(observation: Record, view: Record) -> int:
    for index in range(observation.unit_count if view.situation.stray_workers else 0):
        if is_worker_at_hand(observation, view, index) and is_stray_worker(observation.units[index]):
            return index
    return -1


@kernel
def _nearest_gatherer(observation: Record, view: Record, kind: Kind, x: float, y: float) -> int:
    chosen, least = -1, np.inf
    for index in range(observation.unit_count):
        unit = observation.units[index]
        gap = abs(unit.x - x) + abs(unit.y - y)
        is_nearer = gap < least and is_worker_at_hand(observation, view, index)
        if is_nearer and _is_gathering(observation, unit, kind):
            chosen, least = index, gap
    return chosen


@kernel
def spare_worker(observation: Record, view: Record, x: float, y: float) -> int:
    """A stray worker, else the empty-handed mineral worker nearest to (x, y), else -1."""
    stray = _stray_worker(observation, view)
    return stray if stray >= 0 else _nearest_gatherer(observation, view, Kind.MINERAL, x, y)


@kernel
def neediest_mineral(observation: Record, situation: Record) -> int:
    """A patch of the town hall with most room; with no hall by any minerals, the nearest patch."""
    chosen, best = -1, -np.inf
    for index in range(observation.unit_count):
        if UNIT_RULES[observation.units[index].type].kind != Kind.MINERAL:
            continue
        hall, gap = nearest_hall(observation, situation, observation.units[index])
        is_served = gap <= BASE_RADIUS and observation.units[hall].build_progress >= 1
        need = (2000 + 20 * vacancies(observation.units[hall]) if is_served else 0) - gap
        if need > best:
            chosen, best = index, need
    return chosen


@kernel
def _surplus_worker(observation: Record, view: Record) -> int:
    """One of a crowded base, if another base has room."""
    situation = view.situation
    if situation.mineral_surplus < 2 or situation.mineral_vacancies < 2:
        return -1
    for place in range(situation.hall_count):
        hall = observation.units[situation.halls[place]]
        if vacancies(hall) < 0:
            worker = _nearest_gatherer(observation, view, Kind.MINERAL, float(hall.x), float(hall.y))
            if worker >= 0 and between(observation.units[worker], hall) <= BASE_RADIUS:
                return worker
    return -1


@kernel
def assign_workers(observation: Record, view: Record, least_gas: int, most_gas: int, action: Record) -> bool:
    """Move one worker, so that none is idle and the number on gas is within these bounds."""
    on_gas, short = 0, -1
    for index in range(observation.unit_count):
        if is_finished(observation.units[index], Kind.GAS):
            on_gas += int64(observation.units[index].assigned_harvesters)
            short = index if short < 0 and vacancies(observation.units[index]) > 0 else short
    if on_gas < least_gas and short >= 0:
        well = observation.units[short]
        worker = spare_worker(observation, view, float(well.x), float(well.y))
        return order_one(action, int64(GATHER), worker, short)
    worker = _stray_worker(observation, view)
    if worker < 0 and on_gas > most_gas:
        worker = _nearest_gatherer(observation, view, Kind.GAS, 0.0, 0.0)
    if worker < 0:
        worker = _surplus_worker(observation, view)
    return worker >= 0 and order_one(
        action, int64(GATHER), worker, neediest_mineral(observation, view.situation)
    )


@kernel
def call_to_arms(observation: Record, view: Record, raider: Record, wanted: int, action: Record) -> bool:
    return send_workers(observation, view, float(raider.x), float(raider.y), _MILITIA_RADIUS, wanted, action)


@kernel
def send_workers(
    observation: Record, view: Record, x: float, y: float, radius: float, wanted: int, action: Record
) -> bool:
    """So many attack a point, from within `radius` of it. They, and any that fight already, are set aside."""
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if not is_worker_at_hand(observation, view, index) or ordered_structure(unit):
            continue
        is_fighting = unit.order_count > 0 and unit.orders[0] == _ATTACK
        if is_fighting or (wanted > 0 and gap_to(unit, x, y) <= radius):
            wanted -= 1
            set_aside(view, index)
            if not is_fighting:
                select(action, index)
    return order_selected(action, int64(_ATTACK), x, y)
