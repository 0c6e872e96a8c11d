"""A benchmark bot's army, and the enemies that it faces, in a few numbers."""

import numpy as np

from alphastar.bots.benchmark.worth import POWER, power
from alphastar.bots.races import kit_of
from alphastar.bots.view import (
    BUILDING,
    GROUND,
    HIDDEN,
    HITS,
    gap_to,
    is_at_hand,
    is_enemy_building,
    set_aside,
)
from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, kernel
from alphastar.game.observation import MAX_UNITS
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES, Kind
from alphastar.game.situation import nearest_hall

FORCE = np.dtype(
    [
        ("count", "i8"),
        ("members", "i8", (MAX_UNITS,)),  # Indices into the observation.
        ("reach", "i8"),  # The layers that they can fight.
        ("supply", "f8"),
        ("power", "f8"),
        ("x", "f8"),  # The middle of the main body.
        ("y", "f8"),
        ("body_power", "f8"),
        ("facing_power", "f8"),  # Of the enemies round the main body.
        ("threat_power", "f8"),  # Of those near a town hall.
        ("threat", "i8"),  # The nearest of those that can be fought, or -1.
        ("raider", "i8"),  # The nearest of those on the ground among the workers, or -1.
    ]
)

BODY_RADIUS = 10.0
_BATTLE_RADIUS = 16.0
_HOME_RADIUS, _MINING_RADIUS = 18.0, 9.0
_RECENT_LOOPS = 5 * LOOPS_PER_SECOND
_SAMPLES = 16


@kernel
def _size_up_threat(observation: Record, view: Record, force: Record) -> None:
    force.threat = force.raider = -1
    force.threat_power, least, least_on_ground = 0, _HOME_RADIUS, _MINING_RADIUS
    for place in range(view.foe_count):
        index, layers = view.foes[place], view.foe_layers[place]
        _, gap = nearest_hall(observation, view.situation, observation.units[index])
        if gap > _HOME_RADIUS:
            continue
        force.threat_power += power(observation.units[index])
        if gap < least and layers & force.reach:
            force.threat, least = index, gap
        if gap < least_on_ground and layers & GROUND:
            force.raider, least_on_ground = index, gap


@kernel
def _find_body(observation: Record, force: Record) -> None:
    force.body_power = 0
    for sample in range(0, force.count, force.count // _SAMPLES + 1):
        middle = observation.units[force.members[sample]]
        total = x = y = 0.0
        for place in range(force.count):
            unit = observation.units[force.members[place]]
            if between(unit, middle) <= BODY_RADIUS:
                weight = power(unit) + 0.01
                total, x, y = total + weight, x + weight * unit.x, y + weight * unit.y
        if total > force.body_power:
            force.body_power, force.x, force.y = total, x / total, y / total


@kernel
def _size_up_battle(observation: Record, memory: Record, force: Record) -> None:
    force.facing_power = 0
    for place in range(memory.known_count):
        sighting = memory.known[place]
        is_near = distance(sighting.x, sighting.y, force.x, force.y) <= _BATTLE_RADIUS
        force.facing_power += sighting.power * (is_near and memory.loop - sighting.loop <= _RECENT_LOOPS)
    for index in range(observation.unit_count):
        unit = observation.units[index]
        is_guard = is_enemy_building(unit) and HITS[unit.type] & (GROUND | BUILDING) > 0
        if is_guard and unit.build_progress >= 1 and gap_to(unit, force.x, force.y) <= _BATTLE_RADIUS:
            force.facing_power += POWER[unit.type]


@kernel
def muster(observation: Record, view: Record, plan: Record, memory: Record, force: Record) -> None:
    """Queens are members only while the base is under threat."""
    kit = kit_of(observation)
    force.reach = HIDDEN if view.census.finished[kit.detector] else 0
    for unit_type in range(len(HITS)):
        if view.census.finished[unit_type] and UNIT_RULES[unit_type].kind == Kind.ARMY:
            force.reach |= HITS[unit_type]
    force.reach |= HITS[kit.worker] * plan.sends_workers
    _size_up_threat(observation, view, force)
    force.count = force.supply = force.power = 0
    for index in range(observation.unit_count):
        unit = observation.units[index]
        is_sent = unit.type == kit.worker and plan.sends_workers
        stays_home = unit.type == kit.attendant and force.threat < 0 and view.situation.hall_count > 0
        if (
            is_at_hand(view, index)
            and (is_sent or UNIT_RULES[unit.type].kind == Kind.ARMY)
            and not stays_home
        ):
            force.members[force.count] = index
            force.count += 1
            force.supply += UNIT_RULES[unit.type].supply
            force.power += power(unit)
            if is_sent:
                set_aside(view, index)
    _find_body(observation, force)
    _size_up_battle(observation, memory, force)
