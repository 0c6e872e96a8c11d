"""What a unit can fire on, and what it chooses to."""

import numpy as np

from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, kernel, leaf, unsigned
from alphastar.sim import stats
from alphastar.sim.figures import figures_of, rule_of
from alphastar.sim.roster import ZONE_RADIUS
from alphastar.sim.state import NOBODY
from alphastar.sim.traits import BLINDED, GROUND, HARMLESS, IGNORED, INVULNERABLE, STRUCTURE, ZONED

MELEE_RANGE = 0.1

_LEAST_NOTICE = 5.0
_NOTICE_BEYOND_RANGE = 2.0
_HARMLESS_PENALTY = 100.0
_ROUNDING = 0.01
_GARRISON_RANGE = 2.5  # One more, and from the bunker's wall.


@kernel
def weapon_against(body: Record, target: Record) -> Record:
    rule = rule_of(body)
    return rule.ground if target.traits & body.hits & GROUND else rule.air


@kernel
def reach_of(body: Record, target: Record) -> float:
    """The weapon's range, centre to centre."""
    reach = weapon_against(body, target).range + body.stats[stats.RANGE] + _GARRISON_RANGE * body.indoors
    return (MELEE_RANGE if body.traits & BLINDED else reach) + body.radius + target.radius


@kernel
def can_hit(body: Record, target: Record) -> bool:
    is_exposed = target.alive and not target.indoors and target.seen_by >> body.owner & 1 == 1
    if not (is_exposed and target.traits & body.hits) or target.traits & INVULNERABLE:
        return False
    if body.traits & ZONED:
        is_within = distance(target.x, target.y, body.anchor_x, body.anchor_y) <= ZONE_RADIUS
        return is_within and not target.traits & STRUCTURE
    least = figures_of(body).min_range
    return least == 0 or between(body, target) >= least + body.radius + target.radius


@leaf
def _is_nearer_than(body: Record, target: Record, limit: float) -> bool:
    """It errs towards yes, and spares most targets a square root."""
    dx, dy = body.x - target.x, body.y - target.y
    return dx * dx + dy * dy < (limit + _ROUNDING) * (limit + _ROUNDING)


@kernel
def _farthest_notice(body: Record, may_chase: bool) -> float:
    """To the edge of any target."""
    rule = rule_of(body)
    reach = max(rule.ground.range, rule.air.range) + body.stats[stats.RANGE] + _GARRISON_RANGE * body.indoors
    reach = max(reach, MELEE_RANGE) + body.radius
    return max(reach, _LEAST_NOTICE) + _NOTICE_BEYOND_RANGE if may_chase else reach


@kernel
def choose_target(game: Record, body: Record, may_chase: bool) -> int:
    """The slot of the enemy to fight, or NOBODY. A unit stays on its victim while that is in range."""
    if body.victim != NOBODY:
        victim = game.bodies[body.victim]
        is_worthy = victim.owner != body.owner and not victim.traits & HARMLESS and can_hit(body, victim)
        if is_worthy and between(body, victim) <= reach_of(body, victim):
            return body.victim
    side, rule, chosen, best = game.sides[body.owner], rule_of(body), NOBODY, np.inf
    horizon = max(rule.sight, rule.ground.range, rule.air.range) + body.stats[stats.RANGE] + 3
    is_walled_in, farthest = body.walled_until > game.loop, _farthest_notice(body, may_chase)
    for place in range(side.target_count):
        target = game.bodies[unsigned(side.targets[place])]
        if not _is_nearer_than(body, target, min(best, farthest + target.radius)):
            continue
        gap = between(body, target)
        is_enemy = target.owner != body.owner  # The slot may have a new tenant since the list was made.
        if (
            is_enemy
            and gap < best
            and gap < horizon
            and not target.traits & IGNORED
            and can_hit(body, target)
        ):
            notice = reach_of(body, target)
            if may_chase and (target.traits & STRUCTURE or not is_walled_in):
                notice = max(notice, _LEAST_NOTICE) + _NOTICE_BEYOND_RANGE
            rank = gap + _HARMLESS_PENALTY * (target.traits & HARMLESS > 0)
            if gap <= notice and rank < best:
                chosen, best = side.targets[place], rank
    return chosen
