"""Choosing targets and dealing damage. The dead fall at the end of a tick, so no side shoots first."""

import numpy as np

from alphastar.game.geometry import between
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES, Stat
from alphastar.sim.bodies import slot_of
from alphastar.sim.movement import approach
from alphastar.sim.roster import LEAST_DAMAGE, SHIELD_DELAY_LOOPS, SHIELD_PER_LOOP
from alphastar.sim.state import NOBODY, TICK_LOOPS

_LEAST_NOTICE = 5.0
_NOTICE_BEYOND_RANGE = 2.0
_HARMLESS_PENALTY = 100.0  # An unarmed building is shot only when nothing else is near.
_SWEEP_HALF_WIDTH = 0.15


@kernel
def is_armed(unit_type: int) -> bool:
    return UNIT_RULES[unit_type].ground.attacks + UNIT_RULES[unit_type].air.attacks > 0


@kernel
def weapon_against(unit_type: int, target_type: int) -> Record:
    """A WEAPON, with no attacks if the type cannot hit the target."""
    rule, target = UNIT_RULES[unit_type], UNIT_RULES[target_type]
    return rule.air if target.is_flying or (target.is_tall and rule.ground.attacks == 0) else rule.ground


@kernel
def bonus_of(game: Record, body: Record, stat: Stat) -> float:
    return game.sides[body.owner].bonus[body.type, stat.value]


@kernel
def _reach(game: Record, body: Record, target: Record) -> float:
    """The weapon's range, centre to centre."""
    radii = UNIT_RULES[body.type].radius + UNIT_RULES[target.type].radius
    return weapon_against(body.type, target.type).range + bonus_of(game, body, Stat.RANGE) + radii


@kernel
def can_hit(body: Record, target: Record) -> bool:
    is_exposed = target.alive and not target.indoors and target.seen_by >> body.owner & 1 == 1
    return is_exposed and weapon_against(body.type, target.type).attacks > 0


@kernel
def _is_harmless(unit_type: int) -> bool:
    return UNIT_RULES[unit_type].is_structure and not is_armed(unit_type)


@kernel
def choose_target(game: Record, body: Record, may_chase: bool) -> int:
    """The slot of the enemy to fight, or NOBODY. A unit stays on its victim while that is in range."""
    if body.victim != NOBODY:
        victim = game.bodies[body.victim]
        is_worthy = victim.owner != body.owner and can_hit(body, victim) and not _is_harmless(victim.type)
        if is_worthy and between(body, victim) <= _reach(game, body, victim):
            return body.victim
    side, chosen, best = game.sides[body.owner], NOBODY, np.inf
    for place in range(side.target_count):
        target = game.bodies[side.targets[place]]
        gap = between(body, target)
        is_enemy = target.owner != body.owner  # The slot may have a new tenant since the list was made.
        if is_enemy and gap < best and gap < UNIT_RULES[body.type].sight + 3 and can_hit(body, target):
            notice = _reach(game, body, target)
            if may_chase:
                notice = max(notice, _LEAST_NOTICE) + _NOTICE_BEYOND_RANGE
            rank = gap + _HARMLESS_PENALTY * _is_harmless(target.type)
            if gap <= notice and rank < best:
                chosen, best = side.targets[place], rank
    return chosen


@kernel
def _wound(game: Record, target: Record, damage: float) -> None:
    """Shields take the blow first, under the shield upgrade; what is left meets armour."""
    target.last_hit = game.loop
    armor = UNIT_RULES[target.type].armor + bonus_of(game, target, Stat.ARMOR_LEVEL)
    if target.shields <= 0:
        target.health -= max(damage - armor, LEAST_DAMAGE)
        return
    damage = max(damage - bonus_of(game, target, Stat.SHIELD_LEVEL), LEAST_DAMAGE)
    target.health -= max(damage - target.shields - armor, 0.0)
    target.shields = max(target.shields - damage, 0.0)


@kernel
def _hit(game: Record, body: Record, target: Record) -> None:
    rule, weapon = UNIT_RULES[body.type], weapon_against(body.type, target.type)
    level = bonus_of(game, body, Stat.ATTACK_LEVEL)
    damage = weapon.damage + level * rule.damage_per_level
    if UNIT_RULES[target.type].attributes & weapon.bonus_against:
        damage += weapon.bonus + level * rule.bonus_per_level
    for _ in range(weapon.attacks):
        _wound(game, target, damage)


@kernel
def _sweep(game: Record, body: Record, target: Record) -> None:
    """Hit the enemies on a line through the target, square to the line of fire."""
    gap = max(between(body, target), 0.1)
    aim_x, aim_y = (target.x - body.x) / gap, (target.y - body.y) / gap
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        rule, dx, dy = UNIT_RULES[other.type], other.x - target.x, other.y - target.y
        is_exposed = other.alive and other.owner != body.owner and not (other.indoors or rule.is_flying)
        is_on_line = abs(dx * aim_x + dy * aim_y) <= _SWEEP_HALF_WIDTH + rule.radius
        is_within = abs(dx * aim_y - dy * aim_x) <= UNIT_RULES[body.type].sweep / 2 + rule.radius
        if is_exposed and is_on_line and is_within and other.tag != target.tag:
            _hit(game, body, other)


@kernel
def engage(game: Record, body: Record, target: Record) -> None:
    """Fire if the target is in range and the weapon ready; close in if it is not in range."""
    reach = _reach(game, body, target)
    if between(body, target) > reach:
        if body.victim != NOBODY:
            body.victim, body.replan_at = NOBODY, 0
        approach(game, body, target.x, target.y, reach)
        if between(body, target) > reach:
            return
    body.victim = slot_of(target.tag)
    if body.cooldown <= 0:
        # A cooldown that ran out mid-tick keeps its remainder, so the rate of fire is exact.
        period = weapon_against(body.type, target.type).period
        body.cooldown += period / (1 + bonus_of(game, body, Stat.ATTACK_SPEED))
        _hit(game, body, target)
        if UNIT_RULES[body.type].sweep:
            _sweep(game, body, target)


@kernel
def recover(game: Record, body: Record) -> None:
    body.cooldown = body.cooldown - TICK_LOOPS if body.cooldown > 0 else 0.0
    if body.finished and game.loop - body.last_hit >= SHIELD_DELAY_LOOPS:
        body.shields = min(body.shields + SHIELD_PER_LOOP * TICK_LOOPS, UNIT_RULES[body.type].shields)
