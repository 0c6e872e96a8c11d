"""A teacher's army: one group that waits, defends or attacks."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.action import MAX_SELECTED
from alphastar.game.census import is_finished
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, float32, kernel
from alphastar.game.observation import Alliance
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.situation import advance
from alphastar.game.vocabulary import FUNCTIONS

_ATTACK = FUNCTIONS["Attack_pt"]
_DEFENCE_RADIUS = 13.0
_ON_COURSE_RADIUS = 7.0
_RALLY_DISTANCE = 7.0
_SEARCH_LOOPS = 20 * LOOPS_PER_SECOND
_ALL_IN_LOOP = 8 * 60 * LOOPS_PER_SECOND


@kernel
def rally_point(observation: Record, situation: Record) -> tuple[float, float]:
    """A little in front of the foremost town hall."""
    game_map = observation.map
    x, y = float(game_map.start[0]), float(game_map.start[1])
    for place in range(situation.hall_count):
        hall = observation.units[situation.halls[place]]
        if advance(game_map, hall.x, hall.y) > advance(game_map, float32(x), float32(y)):
            x, y = float(hall.x), float(hall.y)
    to_x, to_y = game_map.width / 2 - x, game_map.height / 2 - y
    share = _RALLY_DISTANCE / max(distance(to_x, to_y, 0.0, 0.0), _RALLY_DISTANCE)
    return x + to_x * share, y + to_y * share


@kernel
def _attack_point(observation: Record) -> tuple[float, float]:
    """The known enemy building nearest to their start, else that start, else each base in turn."""
    game_map = observation.map
    x, y, least = game_map.enemy_start[0], game_map.enemy_start[1], np.inf
    if not bitmap.is_set(observation.explored, int(x), int(y)):
        return float(x), float(y)
    x, y = game_map.bases[int(observation.loop / _SEARCH_LOOPS) % game_map.base_count]
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if unit.alliance == Alliance.ENEMY and UNIT_RULES[unit.type].is_structure:
            gap = distance(unit.x, unit.y, game_map.enemy_start[0], game_map.enemy_start[1])
            if gap < least:
                x, y, least = unit.x, unit.y, gap
    return float(x), float(y)


@kernel
def _objective(observation: Record, situation: Record, style: Record) -> tuple[float, float]:
    is_committed = 3 * situation.forward_army_supply >= max(situation.army_supply, style.attack_supply)
    if situation.intruder_distance <= _DEFENCE_RADIUS and not is_committed:
        intruder = observation.units[situation.intruder]
        return float(intruder.x), float(intruder.y)
    if is_committed or situation.army_supply >= style.attack_supply or observation.loop >= _ALL_IN_LOOP:
        return _attack_point(observation)
    return rally_point(observation, situation)


@kernel
def direct_army(observation: Record, situation: Record, style: Record, action: Record) -> bool:
    """Send the whole army to its objective, if any of it is neither there nor on the way."""
    if situation.army_supply == 0:
        return False
    x, y = _objective(observation, situation, style)
    count, is_needed = 0, False
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if is_finished(unit, Kind.ARMY) and count < MAX_SELECTED:
            action.selected[count] = index
            count += 1
            if unit.order_count:
                is_needed |= (
                    unit.orders[0] != _ATTACK
                    or distance(unit.order_x, unit.order_y, x, y) > _ON_COURSE_RADIUS
                )
            else:
                is_needed |= unit.cooldown == 0 and distance(unit.x, unit.y, x, y) > _ON_COURSE_RADIUS
    if is_needed:
        action.function, action.count, action.x, action.y = _ATTACK, count, x, y
    return is_needed
