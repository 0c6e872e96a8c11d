"""What a benchmark bot does with single units: spells, focused fire, scouts, and workers that fight."""

from alphastar.bots.benchmark.command import ATTACK_POINT, ATTACK_UNIT, MOVE, Stance
from alphastar.bots.benchmark.worth import DANGER, POWER, VOLLEYS, life_share
from alphastar.bots.economy import call_to_arms, spare_worker
from alphastar.bots.races import kit_of
from alphastar.bots.reflexes import Reflex, When, tabulate
from alphastar.bots.view import (
    BUILDING,
    GROUND,
    TROOPS,
    order_one,
    order_selected,
    select,
    set_aside,
)
from alphastar.game.geometry import between
from alphastar.game.jit import Record, int64, kernel
from alphastar.game.rules import LOOPS_PER_SECOND, UNIT_RULES

SPELLS = tabulate(
    Reflex("SiegeTank", "Morph_SiegeMode_quick", When.NEAR, 14, GROUND),
    Reflex("SiegeTankSieged", "Morph_Unsiege_quick", When.CLEAR, 14.5, GROUND, period=120),
    Reflex("Marine", "Effect_Stim_quick", When.NEAR, 8, TROOPS, "Stimpack", health=0.6),
    Reflex("Marauder", "Effect_Stim_quick", When.NEAR, 8, GROUND, "StimpackMarauder", health=0.6),
    Reflex("Banshee", "Behavior_CloakOn_quick", When.NEAR, 11, TROOPS | BUILDING, "BansheeCloak", energy=45),
    Reflex("LurkerMP", "BurrowDown_quick", When.NEAR, 9.5, GROUND | BUILDING),
    Reflex("LurkerMPBurrowed", "BurrowUp_quick", When.CLEAR, 10, GROUND | BUILDING),
)

_LEAST_RANGE = 3.0
_FIRST_SCOUT_WORKERS = 16
_SCOUT_LOOPS = int(70 * LOOPS_PER_SECOND)
_MILITIA_MARGIN = 2.5


@kernel
def _can_fire_on(unit: Record, foe: Record) -> bool:
    """From where it stands, and with no target of its own."""
    rule, foe_rule = UNIT_RULES[unit.type], UNIT_RULES[foe.type]
    reach = rule.air.range if foe_rule.is_flying else rule.ground.range
    is_free = unit.order_count == 0 or unit.orders[0] == ATTACK_POINT
    is_shooter = reach >= _LEAST_RANGE and rule.speed > 0
    return is_free and is_shooter and between(unit, foe) <= reach + rule.radius + foe_rule.radius


@kernel
def focus_fire(observation: Record, view: Record, memory: Record, force: Record, action: Record) -> bool:
    """Put one deadly volley, and no more, on the enemy whose death takes most damage off us soonest."""
    if memory.stance == Stance.RETREAT:
        return False
    target, best = -1, 0.0
    for place in range(view.foe_count):
        foe = observation.units[view.foes[place]]
        if not view.foe_layers[place] & TROOPS:
            continue
        life, volley, aimed = foe.health + foe.shields, 0.0, 0.0
        for member in range(force.count):
            unit = observation.units[force.members[member]]
            aimed += VOLLEYS[unit.type, foe.type] * (unit.order_target == foe.tag)
            volley += VOLLEYS[unit.type, foe.type] * _can_fire_on(unit, foe)
        score = DANGER[foe.type] / max(life, 10) * min(volley / max(life, 1), 1.0) * (aimed < life)
        if score > best:
            target, best = view.foes[place], score
    if target < 0:
        return False
    foe = observation.units[target]
    life = float(foe.health + foe.shields)
    for member in range(force.count):
        unit = observation.units[force.members[member]]
        if life > 0 and _can_fire_on(unit, foe):
            select(action, force.members[member])
            life -= VOLLEYS[unit.type, foe.type]
    action.target = target
    return order_selected(action, int64(ATTACK_UNIT), 0.0, 0.0)


@kernel
def scout(observation: Record, view: Record, memory: Record, action: Record) -> bool:
    """Now and then a worker walks to the enemy's start. It turns back there, or when it is hurt."""
    x, y = float(observation.map.enemy_start[0]), float(observation.map.enemy_start[1])
    if memory.scout_tag:
        for index in range(observation.unit_count):
            unit = observation.units[index]
            if unit.tag == memory.scout_tag and unit.order_count and life_share(unit) > 0.7:
                set_aside(view, index)
                return False
        memory.scout_tag, memory.scout_at = 0, memory.loop + _SCOUT_LOOPS
    is_due = memory.loop >= memory.scout_at and memory.stance == Stance.HOLD and view.foe_count == 0
    if not is_due or observation.player.supply_workers < _FIRST_SCOUT_WORKERS:
        return False
    worker = spare_worker(observation, view, x, y)
    memory.scout_tag, action.x, action.y = observation.units[worker].tag * (worker >= 0), x, y
    return order_one(action, int64(MOVE), worker, int64(0))


@kernel
def rouse_workers(observation: Record, view: Record, force: Record, action: Record) -> bool:
    """As many as make up for what the army lacks fight a raid on their base."""
    worth = POWER[kit_of(observation).worker]
    lacking = force.threat_power - force.power
    if force.raider < 0 or lacking <= 0:
        return False
    wanted = int(_MILITIA_MARGIN * lacking / worth) + 1
    return call_to_arms(observation, view, observation.units[force.raider], wanted, action)
