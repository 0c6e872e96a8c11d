"""Firing: damage, splash and bounces."""

from alphastar.game.geometry import between, distance
from alphastar.game.jit import Record, kernel
from alphastar.sim import stats
from alphastar.sim.figures import Shape, figures_of
from alphastar.sim.harm import wound
from alphastar.sim.pulses import schedule
from alphastar.sim.roster import LEAST_DAMAGE
from alphastar.sim.state import NOBODY
from alphastar.sim.tags import slot_of
from alphastar.sim.targeting import weapon_against
from alphastar.sim.traits import HALLUCINATED, SUICIDAL, matches

_LEAST_RANGED = 2.0
_BOUNCE_RADIUS, _BOUNCE_SHARE = 3.0, 1 / 3


@kernel
def _hit(game: Record, body: Record, weapon: Record, target: Record, share: float) -> None:
    level = body.stats[stats.ATTACK_LEVEL]
    damage = weapon.damage + level * weapon.per_level + body.stats[stats.DAMAGE]
    if target.traits & weapon.bonus_against:
        damage += weapon.bonus + level * weapon.bonus_per_level + body.stats[stats.BONUS_DAMAGE]
    damage = max(
        damage * share - target.stats[stats.RANGED_ARMOR] * (weapon.range > _LEAST_RANGED), LEAST_DAMAGE
    )
    for _ in range(weapon.attacks):
        wound(game, target, damage, True)


@kernel
def _splash_segment(body: Record, target: Record, splash: Record) -> tuple[float, float, float, float]:
    """Where the splash begins, and its direction."""
    gap = max(between(body, target), 0.1)
    aim_x, aim_y = (target.x - body.x) / gap, (target.y - body.y) / gap
    if splash.shape == Shape.LINE:
        return body.x + aim_x * body.radius, body.y + aim_y * body.radius, aim_x, aim_y
    return target.x + aim_y * splash.length / 2, target.y - aim_x * splash.length / 2, -aim_y, aim_x


@kernel
def _splash(game: Record, body: Record, weapon: Record, target: Record, splash: Record) -> None:
    x, y, along_x, along_y = _splash_segment(body, target, splash)
    for slot in range(game.neutral_slots, game.used_slots):
        other = game.bodies[slot]
        if not other.alive or other.indoors or other.tag in (target.tag, body.tag):
            continue
        along = min(max((other.x - x) * along_x + (other.y - y) * along_y, 0.0), splash.length)
        gap = distance(other.x, other.y, x + along * along_x, y + along * along_y) - other.radius
        for ring in range(3):
            if splash.radii[ring] and gap <= splash.radii[ring]:
                is_level = other.traits & target.traits & body.hits
                if is_level and matches(other, splash.hits, body.owner, game.loop):
                    _hit(game, body, weapon, other, splash.share / 2**ring)
                break


@kernel
def _bounce(game: Record, body: Record, weapon: Record, target: Record) -> None:
    side, last, share = game.sides[body.owner], target, 1.0
    for _ in range(figures_of(body).bounces):
        chosen, least = NOBODY, _BOUNCE_RADIUS
        for place in range(side.target_count):
            other = game.bodies[side.targets[place]]
            is_fresh = other.alive and other.owner != body.owner and other.tag not in (target.tag, last.tag)
            if is_fresh and not other.indoors and between(last, other) < least:
                chosen, least = side.targets[place], between(last, other)
        if chosen == NOBODY:
            return
        last, share = game.bodies[chosen], share * _BOUNCE_SHARE
        _hit(game, body, weapon, last, share)


@kernel
def fire_on(game: Record, body: Record, target: Record) -> None:
    """At a target in range, if the weapon is ready."""
    body.victim = slot_of(target.tag)
    if body.cooldown > 0:
        return
    weapon, figures = weapon_against(body, target), figures_of(body)
    # A cooldown that ran out mid-tick keeps its remainder, so the rate of fire is exact.
    while body.cooldown <= 0:
        body.cooldown += weapon.period / (1 + body.stats[stats.ATTACK_SPEED])
        if body.traits & SUICIDAL:
            body.health = 0
        elif weapon.damage and not body.traits & HALLUCINATED:
            _hit(game, body, weapon, target, 1.0)
            schedule(game, figures.on_hit, body, target.tag, target.x, target.y)
            if figures.splash.shape and matches(target, figures.splash.hits, body.owner, game.loop):
                _splash(game, body, weapon, target, figures.splash)
            _bounce(game, body, weapon, target)
