"""Where a benchmark bot's army goes: when it holds, attacks and retreats."""

from enum import IntEnum

import numpy as np

from alphastar.bots.benchmark.force import BODY_RADIUS
from alphastar.bots.siting import front, search_point, unexplored_base
from alphastar.bots.view import (
    HITS,
    LAYERS,
    TROOPS,
    gap_to,
    is_enemy_building,
    nearest_foe,
    order_selected,
    select,
)
from alphastar.game import bitmap
from alphastar.game.geometry import distance
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES
from alphastar.game.situation import advance
from alphastar.game.vocabulary import FUNCTIONS

ATTACK_POINT, ATTACK_UNIT, MOVE = (FUNCTIONS[name] for name in ("Attack_pt", "Attack_unit", "Move_pt"))
# Any other order is a spell or a change of form, and is left to finish.
_YIELDS = np.array([name.startswith(("Attack", "Move", "Harvest", "unknown")) for name in FUNCTIONS.names])
_MARCH_LOOPS = 20
_SEARCH_LOOPS = 448  # It gives up on a place that it has not reached by then.
_RETREAT_LOOPS, _REST_LOOPS = int(12 * LOOPS_PER_SECOND), int(15 * LOOPS_PER_SECOND)
_REGROUP_LOOPS, _ADVANCE_LOOPS = 80, 160
_LAST_CALL_LOOP = 9 * 60 * LOOPS_PER_SECOND  # From then on it attacks with whatever outweighs the enemy.
_FULL_SUPPLY = 185
_CONTACT_RADIUS = 14.0
_OUT_OF_REACH_PENALTY = 1000.0


class Stance(IntEnum):
    HOLD = 0
    ATTACK = 1
    RETREAT = 2


@kernel
def _is_ready(observation: Record, view: Record, plan: Record, memory: Record, force: Record) -> bool:
    if view.situation.hall_count == 0 or observation.player.supply_used >= _FULL_SUPPLY:
        return True
    has_won_a_battle = plan.retreats and 2 * memory.slain_power > force.power > 2 * memory.enemy_power
    needed = plan.attack_supply / (2 if has_won_a_battle else 1)
    is_large = force.supply >= needed or observation.loop >= _LAST_CALL_LOOP
    return is_large and force.power >= plan.odds * memory.enemy_power and memory.loop >= memory.stance_ends_at


@kernel
def _take_stance(observation: Record, view: Record, plan: Record, memory: Record, force: Record) -> None:
    loop, stance = observation.loop, memory.stance
    home_x, home_y = front(observation, view.situation)
    is_home = distance(force.x, force.y, home_x, home_y) < BODY_RADIUS
    if stance == Stance.HOLD and force.threat < 0 and _is_ready(observation, view, plan, memory, force):
        memory.stance = Stance.ATTACK.value
    elif stance == Stance.RETREAT and (is_home or loop >= memory.stance_ends_at):
        memory.stance, memory.stance_ends_at = Stance.HOLD.value, loop + _REST_LOOPS
    elif stance == Stance.ATTACK and view.situation.hall_count:
        is_near_home = advance(observation.map, force.x, force.y) < 0.5
        is_outmatched = force.facing_power > plan.fear * force.body_power
        if plan.retreats and is_outmatched and observation.player.supply_used < _FULL_SUPPLY:
            memory.stance = Stance.HOLD.value if is_home else Stance.RETREAT.value
            memory.stance_ends_at = loop + _RETREAT_LOOPS
        elif is_near_home and (
            (force.threat >= 0 and 4 * force.threat_power > force.power)
            or (3 * force.supply < plan.attack_supply and loop < _LAST_CALL_LOOP)
        ):
            memory.stance = Stance.HOLD.value
    if memory.stance != stance:
        memory.march_at = loop


@kernel
def _quarry(observation: Record, view: Record, memory: Record, force: Record) -> tuple[float, float]:
    """Enemies at hand, else the nearest known building, else wherever one may be."""
    game_map = observation.map
    foe, gap = nearest_foe(observation, view, force.reach & TROOPS, force.x, force.y)
    if (
        foe >= 0
        and HITS[observation.units[foe].type]
        and (gap <= _CONTACT_RADIUS or view.situation.hall_count == 0)
    ):
        return float(observation.units[foe].x), float(observation.units[foe].y)
    x, y, least = float(game_map.enemy_start[0]), float(game_map.enemy_start[1]), np.inf
    is_start_known = bitmap.is_set(observation.explored, int(x), int(y))
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if is_enemy_building(unit):
            gap = gap_to(unit, force.x, force.y) + _OUT_OF_REACH_PENALTY * (
                LAYERS[unit.type] & force.reach == 0
            )
            if gap < least:
                x, y, least = unit.x, unit.y, gap
    if least < np.inf or not is_start_known:
        return x, y
    base = unexplored_base(observation)
    if base >= 0:
        return float(game_map.bases[base, 0]), float(game_map.bases[base, 1])
    x, y = search_point(observation, memory.searches)
    memory.searches += (
        bitmap.is_set(observation.visible, int(x), int(y)) or memory.loop % _SEARCH_LOOPS < _MARCH_LOOPS
    )
    return x, y


@kernel
def _should_regroup(memory: Record, force: Record) -> bool:
    """Out of contact, a strung-out army closes up now and then."""
    if force.facing_power > 0 or force.body_power >= 0.8 * force.power:
        return False
    if memory.loop >= memory.regroup_at + _REGROUP_LOOPS + _ADVANCE_LOOPS:
        memory.regroup_at = memory.loop
    return memory.loop < memory.regroup_at + _REGROUP_LOOPS


@kernel
def _needs_order(unit: Record, function: int, x: float, y: float, radius: float) -> bool:
    if UNIT_RULES[unit.type].speed == 0 or (function != MOVE and unit.cooldown > 0):
        return False
    if unit.order_count == 0:
        return gap_to(unit, x, y) > radius
    if unit.orders[0] == function:
        return distance(unit.order_x, unit.order_y, x, y) > 4
    return _YIELDS[unit.orders[0]]


@kernel
def command_army(
    observation: Record, view: Record, plan: Record, memory: Record, force: Record, action: Record
) -> bool:
    """Units with no weapon keep to the main body."""
    _take_stance(observation, view, plan, memory, force)
    if memory.loop < memory.march_at or force.count == 0:
        return False
    memory.march_at = memory.loop + max(_MARCH_LOOPS, 3 * plan.delay)
    function, radius = int64(MOVE if memory.stance == Stance.RETREAT else ATTACK_POINT), 3.0
    if memory.stance == Stance.ATTACK:
        x, y = _quarry(observation, view, memory, force)
        if plan.regroups and _should_regroup(memory, force):
            x, y = force.x, force.y
    elif memory.stance == Stance.HOLD and force.threat >= 0:
        x, y = float(observation.units[force.threat].x), float(observation.units[force.threat].y)
    else:
        x, y = front(observation, view.situation)
        radius += force.supply**0.5 / 2
    for _ in range(2):
        memory.is_supports_turn ^= 1
        follows = memory.is_supports_turn > 0 and memory.stance != Stance.RETREAT
        to_x, to_y = (force.x, force.y) if follows else (x, y)
        for place in range(force.count):
            unit = observation.units[force.members[place]]
            is_called = (HITS[unit.type] == 0) == follows or memory.stance == Stance.RETREAT
            if is_called and _needs_order(unit, function, to_x, to_y, radius):
                select(action, force.members[place])
        if order_selected(action, function, to_x, to_y):
            return True
    return False
