"""The player's scalars and z as vectors of bytes."""

import math

import numpy as np
from jaxtyping import Float, UInt8

from alphastar.game.census import is_finished
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.situation import advance
from alphastar.game.vocabulary import RACES, UNIT_COUNT, UPGRADE_COUNT
from alphastar.model.quantising import ONE, level

# Each quantity fills a row of ramps, one between each two knots, so that a threshold on it is linear.
_FEW = np.array([0, 1, 2, 3, 4, 6, 8, 12, 20, 32, 64], float)
_SUPPLY = np.array([0, 2, 6, 12, 18, 22, 26, 34, 44, 70, 200], float)
_STRENGTH = np.array([0, 150, 300, 600, 1000, 1500, 2200, 3000, 4500, 8000, 20000], float)
_INCOME = np.array([0, 500, 1000, 2000, 3000, 4500, 6000, 9000, 15000, 30000, 80000], float)
_STOCK = np.array([0, 50, 100, 150, 200, 275, 350, 450, 700, 1500, 5000], float)
_GAS = np.array([0, 25, 50, 100, 150, 200, 300, 450, 700, 1500, 5000], float)
_HEADROOM = np.array([0, 1, 2, 4, 5, 7, 8, 11, 14, 20, 40], float)
_POPULATION = np.array([12, 14, 16, 20, 26, 34, 44, 60, 90, 140, 200], float)
_WORKERS = np.array([0, 10, 14, 16, 18, 21, 23, 26, 34, 44, 80], float)
_PLANNED_WORKERS = np.array([13, 16, 17, 20, 21, 22, 23, 25, 26, 43, 44], float)
_WORKER_TYPES = np.flatnonzero(UNIT_RULES["kind"] == Kind.WORKER)
_MINUTES = np.array([0, 1, 2, 3, 4, 5, 6.5, 8, 10, 16, 40], float)
_DISTANCE = np.array([0, 4, 8, 11, 13, 15, 18, 24, 32, 48, 64], float)
_ADVANCE = np.linspace(0, 1, 11)
_QUANTITIES, _RAMPS = 24, 10

_COUNTS_START = _QUANTITIES * _RAMPS
_UPGRADES_START = _COUNTS_START + 4 * UNIT_COUNT
_RACES_START = _UPGRADES_START + 2 * UPGRADE_COUNT
_RACE_COUNT = len(RACES)
STATE_SIZE = _RACES_START + 2 * _RACE_COUNT
GOAL_SIZE = UNIT_COUNT + UPGRADE_COUNT


@kernel
def _fill_ramps(value: float, knots: Float[np.ndarray, " R+1"], ramps: UInt8[np.ndarray, " R"]) -> None:
    for ramp in range(_RAMPS):
        if value > knots[ramp]:
            ramps[ramp] = level(min((value - knots[ramp]) / (knots[ramp + 1] - knots[ramp]), 1.0))


@kernel
def _army_course(observation: Record) -> tuple[float, float]:
    """How far towards the enemy's start the army is, and is bound, on average."""
    place = goal = count = 0.0
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if is_finished(unit, Kind.ARMY):
            here = advance(observation.map, unit.x, unit.y)
            there = advance(observation.map, unit.order_x, unit.order_y) if unit.order_x > 0 else here
            place, goal, count = place + here, goal + there, count + 1
    return place / max(count, 1), goal / max(count, 1)


@kernel
def _describe_quantities(
    observation: Record, census: Record, situation: Record, state: UInt8[np.ndarray, " S"]
) -> None:
    player, planned_workers = observation.player, np.float64(observation.player.supply_workers)
    for worker in _WORKER_TYPES:
        planned_workers += census.pending[worker]
    army_place, army_goal = _army_course(observation)
    supply_left = np.float64(player.supply_cap - player.supply_used)
    quantities = (
        (np.float64(player.minerals), _STOCK),
        (np.float64(player.vespene), _GAS),
        (np.float64(player.collected_minerals + player.collected_vespene), _INCOME),
        (np.float64(player.supply_used), _POPULATION),
        (np.float64(player.supply_workers), _WORKERS),
        (planned_workers, _PLANNED_WORKERS),
        (army_place, _ADVANCE),
        (army_goal, _ADVANCE),
        (supply_left, _HEADROOM),
        (supply_left + situation.supply_coming, _HEADROOM),
        (observation.loop / (60 * LOOPS_PER_SECOND), _MINUTES),
        (situation.stray_workers, _FEW),
        (situation.gas_vacancies, _FEW),
        (situation.mineral_vacancies, _FEW),
        (situation.mineral_surplus, _FEW),
        (situation.supply_coming, _FEW),
        (situation.producers, _FEW),
        (situation.army_supply, _SUPPLY),
        (situation.idle_army_supply, _SUPPLY),
        (situation.forward_army_supply, _SUPPLY),
        (situation.army_strength, _STRENGTH),
        (situation.enemy_strength, _STRENGTH),
        (situation.building_strength, _STRENGTH),
        (situation.intruder_distance, _DISTANCE),
    )
    assert len(quantities) == _QUANTITIES
    for place in range(_QUANTITIES):
        value, knots = quantities[place]
        _fill_ramps(value, knots, state[place * _RAMPS :])


@kernel
def describe_state(
    observation: Record, census: Record, situation: Record, state: UInt8[np.ndarray, " S"]
) -> None:
    """`state` starts as zeros."""
    player = observation.player
    _describe_quantities(observation, census, situation, state)
    for place, counts in enumerate((census.finished, census.pending, census.idle, census.enemy)):
        for unit_type in range(UNIT_COUNT):
            if counts[unit_type]:
                state[_COUNTS_START + place * UNIT_COUNT + unit_type] = level(math.sqrt(counts[unit_type]))
    for upgrade in range(UPGRADE_COUNT):
        state[_UPGRADES_START + upgrade] = ONE * player.upgrades[upgrade]
        state[_UPGRADES_START + UPGRADE_COUNT + upgrade] = ONE * census.tech.researching[upgrade]
    state[_RACES_START + player.race] = state[_RACES_START + _RACE_COUNT + player.enemy_race] = ONE


@kernel
def describe_goal(goal: Record, described: UInt8[np.ndarray, " G"]) -> None:
    for unit_type in range(UNIT_COUNT):
        described[unit_type] = ONE * goal.units[unit_type]
    for upgrade in range(UPGRADE_COUNT):
        described[UNIT_COUNT + upgrade] = ONE * goal.upgrades[upgrade]
