"""A teacher's army: one group that waits, defends, attacks or searches."""

from enum import IntEnum

import numpy as np

from alphastar.bots.economy import call_to_arms
from alphastar.bots.races import kit_of
from alphastar.bots.siting import front, search_point, unexplored_base
from alphastar.bots.view import (
    BUILDING,
    GROUND,
    HIDDEN,
    HITS,
    TROOPS,
    gap_to,
    is_at_hand,
    is_enemy_building,
    nearest_foe,
    order_one,
    order_selected,
    select,
)
from alphastar.game import bitmap
from alphastar.game.action import MAX_SELECTED
from alphastar.game.census import RESOURCE
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.situation import nearest_hall
from alphastar.game.vocabulary import FUNCTIONS, UNITS

_ATTACK, _MOVE, _LOAD, _UNLOAD = (
    FUNCTIONS[name] for name in ("Attack_pt", "Move_pt", "Load_unit", "UnloadAll_quick")
)
_QUEEN, _BUNKER, _MARINE = UNITS["Queen"], UNITS["Bunker"], UNITS["Marine"]
_IS_MARCH = np.array(
    [name.startswith(("Attack", "Move", "Patrol", "Hold", "Smart", "unknown")) for name in FUNCTIONS.names]
)
_DEFENCE_RADIUS = 18.0  # From a town hall: it takes in those who shoot at outlying buildings.
_ON_COURSE_RADIUS = 7.0
_RAID_RADIUS = 9.0
_WORKERS_PER_RAIDER = 4
_DISTRACTION_RADIUS = 9.0
_BUNKER_RANGE = 8.0
_FLYING_PENALTY = 1000.0
_SEARCH_LOOPS = 48
_ALL_IN_LOOP = 8 * 60 * LOOPS_PER_SECOND


class Task(IntEnum):
    WAIT = 0
    DEFEND = 1
    ATTACK = 2
    SEARCH = 3
    PASS_BY = 4  # Move without stopping to fight.


@kernel
def _is_scenario(view: Record) -> bool:
    return view.situation.hall_count == 0 and not view.census.any_fitness & RESOURCE


@kernel
def _is_member(observation: Record, view: Record, index: int, with_queens: bool) -> bool:
    """A unit that is casting or changing form is left to finish."""
    unit = observation.units[index]
    rule = UNIT_RULES[unit.type]
    is_fighter = rule.kind == Kind.ARMY or (rule.kind == Kind.WORKER and _is_scenario(view))
    if not (is_fighter and rule.speed > 0 and is_at_hand(view, index)):
        return False
    return (with_queens or unit.type != _QUEEN) and (unit.order_count == 0 or _IS_MARCH[unit.orders[0]])


@kernel
def _intruder(observation: Record, view: Record, layers: int, radius: float) -> tuple[int, int]:
    """Of the enemies this near to a town hall, the nearest or -1, and how many there are."""
    nearest, least, count = -1, radius, 0
    for place in range(view.foe_count):
        if view.foe_layers[place] & layers:
            _, gap = nearest_hall(observation, view.situation, observation.units[view.foes[place]])
            count += gap <= radius
            if gap <= least:
                nearest, least = view.foes[place], gap
    return nearest, count


@kernel
def _reach(observation: Record, view: Record) -> int:
    """The layers that the army can fight."""
    layers = HIDDEN if view.census.finished[kit_of(observation).detector] else 0
    for index in range(observation.unit_count):
        if is_at_hand(view, index) and UNIT_RULES[observation.units[index].type].kind == Kind.ARMY:
            layers |= HITS[observation.units[index].type]
    return layers


@kernel
def _raid(observation: Record) -> tuple[Task, float, float]:
    """The enemy's start, then its known building nearest to there, then each base, then anywhere."""
    game_map = observation.map
    x, y, least = game_map.enemy_start[0], game_map.enemy_start[1], np.inf
    if not bitmap.is_set(observation.explored, int(x), int(y)):
        return Task.ATTACK, float(x), float(y)
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if is_enemy_building(unit):
            gap = distance(unit.x, unit.y, game_map.enemy_start[0], game_map.enemy_start[1])
            gap += _FLYING_PENALTY * UNIT_RULES[unit.type].is_flying
            if gap < least:
                x, y, least = unit.x, unit.y, gap
    if least < np.inf:
        return Task.ATTACK, float(x), float(y)
    base = unexplored_base(observation)
    if base >= 0:
        return Task.ATTACK, float(game_map.bases[base, 0]), float(game_map.bases[base, 1])
    search_x, search_y = search_point(observation, observation.loop // _SEARCH_LOOPS)
    return Task.SEARCH, search_x, search_y


@kernel
def _hunt(observation: Record, view: Record, leader: Record) -> tuple[Task, float, float]:
    """In a scenario only the enemy's army counts, so its buildings must not hold ours up."""
    at_x, at_y = float(leader.x), float(leader.y)
    foe, gap = nearest_foe(observation, view, int64(TROOPS), at_x, at_y)
    x, y = float(observation.map.enemy_start[0]), float(observation.map.enemy_start[1])
    task = Task.ATTACK
    if foe >= 0:
        x, y = observation.units[foe].x, observation.units[foe].y
    elif bitmap.is_set(observation.explored, int(x), int(y)):
        x, y = search_point(observation, observation.loop // _SEARCH_LOOPS)
        task = Task.SEARCH
    if nearest_foe(observation, view, int64(BUILDING), at_x, at_y)[1] < _DISTRACTION_RADIUS < gap < np.inf:
        task = Task.PASS_BY
    return task, x, y


@kernel
def _objective(observation: Record, view: Record, style: Record) -> tuple[Task, float, float]:
    situation = view.situation
    supply = situation.army_supply - UNIT_RULES[_QUEEN].supply * view.census.finished[_QUEEN]
    is_committed = 3 * situation.forward_army_supply >= max(supply, style.attack_supply)
    if view.foe_count and not is_committed:
        intruder, _ = _intruder(observation, view, _reach(observation, view), _DEFENCE_RADIUS)
        if intruder >= 0:
            return Task.DEFEND, float(observation.units[intruder].x), float(observation.units[intruder].y)
    is_time = observation.loop >= _ALL_IN_LOOP or situation.hall_count == 0
    if is_committed or is_time or supply >= style.attack_supply:
        return _raid(observation)
    x, y = front(observation, situation)
    return Task.WAIT, x, y


@kernel
def _is_off_course(unit: Record, function: int, x: float, y: float, radius: float) -> bool:
    if unit.order_count:
        return unit.orders[0] != function or distance(unit.order_x, unit.order_y, x, y) > _ON_COURSE_RADIUS
    return unit.cooldown == 0 and gap_to(unit, x, y) > radius


@kernel
def _march(observation: Record, view: Record, task: Task, x: float, y: float, action: Record) -> bool:
    """All go if any is off course. In a search, or an army too large to select, only those go."""
    function = int64(_MOVE if task == Task.PASS_BY else _ATTACK)
    with_queens = task == Task.DEFEND or view.situation.hall_count == 0
    radius = _ON_COURSE_RADIUS + view.situation.army_supply / 40
    members, is_needed, is_still = 0, False, task == Task.ATTACK
    for index in range(observation.unit_count):
        if _is_member(observation, view, index, with_queens):
            unit = observation.units[index]
            members += 1
            is_needed |= _is_off_course(unit, function, x, y, radius)
            is_still &= unit.order_count == 0 and unit.cooldown == 0
    for index in range(observation.unit_count if is_needed or is_still else 0):
        unit = observation.units[index]
        if not _is_member(observation, view, index, with_queens):
            continue
        if task == Task.SEARCH:
            is_sent = unit.order_count == 0 or unit.orders[0] != function
        else:
            is_sent = members <= MAX_SELECTED or is_still or _is_off_course(unit, function, x, y, radius)
        if is_sent:
            select(action, index)
    return order_selected(action, function, x, y)


@kernel
def _man_bunkers(observation: Record, view: Record, task: Task, x: float, y: float, action: Record) -> bool:
    """A Bunker is filled while the army waits, and emptied for a fight beyond its range."""
    bunker = marine = -1
    for index in range(observation.unit_count if view.census.finished[_BUNKER] else 0):
        unit = observation.units[index]
        if unit.type == _BUNKER and is_at_hand(view, index) and unit.order_count == 0:
            if task == Task.WAIT:
                bunker = index if unit.cargo_used < unit.cargo_max else bunker
            elif unit.cargo_used and gap_to(unit, x, y) > _BUNKER_RANGE:
                return order_one(action, int64(_UNLOAD), index, index)
        elif unit.type == _MARINE and _is_member(observation, view, index, task != Task.WAIT):
            marine = index
    return order_one(action, int64(_LOAD), bunker, marine)


@kernel
def direct_army(observation: Record, view: Record, style: Record, action: Record) -> bool:
    leader = -1
    for index in range(observation.unit_count if _is_scenario(view) else 0):
        if leader < 0 and _is_member(observation, view, index, view.situation.hall_count == 0):
            leader = index
    if leader >= 0:
        task, x, y = _hunt(observation, view, observation.units[leader])
    else:
        task, x, y = _objective(observation, view, style)
    return _man_bunkers(observation, view, task, x, y, action) or _march(
        observation, view, task, x, y, action
    )


@kernel
def call_militia(observation: Record, view: Record, action: Record) -> bool:
    """With no army left, workers fight the raiders of their base."""
    if view.situation.army_supply or view.foe_count == 0:
        return False
    raider, count = _intruder(observation, view, int64(GROUND), _RAID_RADIUS)
    wanted = _WORKERS_PER_RAIDER * count
    return count > 0 and call_to_arms(observation, view, observation.units[raider], wanted, action)
