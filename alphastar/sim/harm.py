"""Taking damage. The dead fall at the end of a tick, so no side shoots first."""

from alphastar.game.jit import Record, kernel
from alphastar.sim import stats
from alphastar.sim.roster import LEAST_DAMAGE
from alphastar.sim.traits import HALLUCINATED, INVULNERABLE


@kernel
def wound(game: Record, target: Record, damage: float, is_weapon: bool) -> None:
    """A barrier takes the blow first, then shields, then health. Armour holds against weapons alone."""
    if target.traits & INVULNERABLE or damage <= 0:
        return
    target.last_hit = game.loop
    damage *= 2 if target.traits & HALLUCINATED else 1
    soaked = min(damage, target.stats[stats.BARRIER] - target.soaked)
    if soaked > 0:
        target.soaked += soaked
        damage -= soaked
        if damage == 0:
            return
    armor = (target.stats[stats.ARMOR] + target.stats[stats.ARMOR_LEVEL]) * is_weapon
    if target.shields <= 0:
        target.health -= max(damage - armor, LEAST_DAMAGE)
        return
    damage = max(damage - target.stats[stats.SHIELD_LEVEL] * is_weapon, LEAST_DAMAGE)
    if damage > target.shields:
        target.health -= max(damage - target.shields - armor, 0.0)
    target.shields = max(target.shields - damage, 0.0)
