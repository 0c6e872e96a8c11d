"""A teacher's workers: keeping each one mining where it is needed."""

import numpy as np

from alphastar.game.census import is_finished
from alphastar.game.geometry import between
from alphastar.game.jit import Record, int16, kernel
from alphastar.game.rules import BASE_RADIUS, UNIT_RULES, Kind
from alphastar.game.situation import GATHER, is_stray_worker, nearest_hall, vacancies

_WORKERS_BEFORE_GAS = 10


@kernel
def select_one(action: Record, function: int, index: int) -> None:
    action.function, action.count, action.selected[0] = function, 1, index


@kernel
def _is_on_minerals(observation: Record, worker: Record) -> bool:
    if worker.order_count == 0 or worker.orders[0] != GATHER:
        return False
    for index in range(observation.unit_count):
        if observation.units[index].tag == worker.order_target:
            return UNIT_RULES[observation.units[index].type].kind == Kind.MINERAL
    return False


@kernel
def spare_worker(observation: Record, x: float, y: float) -> int:
    """A stray worker, else the empty-handed mineral worker nearest to (x, y), else -1."""
    chosen, least = -1, np.inf
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if is_stray_worker(unit):
            return index
        gap = abs(unit.x - x) + abs(unit.y - y)
        if gap < least and is_finished(unit, Kind.WORKER) and _is_on_minerals(observation, unit):
            chosen, least = index, gap
    return chosen


@kernel
def _neediest_mineral(observation: Record, situation: Record) -> int:
    """A patch of the town hall with most room; with no hall by any minerals, the nearest patch."""
    chosen, best = -1, -np.inf
    for index in range(observation.unit_count):
        if UNIT_RULES[observation.units[index].type].kind != Kind.MINERAL:
            continue
        hall, gap = nearest_hall(observation, situation, observation.units[index])
        is_served = gap <= BASE_RADIUS and observation.units[hall].build_progress >= 1
        need = (1000 + 20 * vacancies(observation.units[hall]) if is_served else 0) - gap
        if need > best:
            chosen, best = index, need
    return chosen


@kernel
def _send(observation: Record, near: Record, target: int, action: Record) -> bool:
    worker = spare_worker(observation, float(near.x), float(near.y))
    if worker < 0 or target < 0:
        return False
    select_one(action, int16(GATHER), worker)
    action.target = target
    return True


@kernel
def assign_workers(observation: Record, situation: Record, action: Record) -> bool:
    units = observation.units
    if situation.gas_vacancies and observation.player.supply_workers >= _WORKERS_BEFORE_GAS:
        for index in range(observation.unit_count):
            if is_finished(units[index], Kind.GAS) and vacancies(units[index]) > 0:
                return _send(observation, units[index], index, action)
    if situation.stray_workers:
        return _send(observation, units[0], _neediest_mineral(observation, situation), action)
    if situation.mineral_surplus < 2 or situation.mineral_vacancies < 2:
        return False
    for place in range(situation.hall_count):
        hall = units[situation.halls[place]]
        if vacancies(hall) < 0:
            worker = spare_worker(observation, float(hall.x), float(hall.y))
            if worker >= 0 and between(units[worker], hall) <= BASE_RADIUS:
                return _send(observation, hall, _neediest_mineral(observation, situation), action)
    return False
