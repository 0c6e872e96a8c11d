"""Every spell is cast by putting its steps in the game's list of pulses, which each tick works through."""

from alphastar.game.jit import Record, float32, inlined, int64, kernel
from alphastar.sim import stats
from alphastar.sim.spellbook import STEPS
from alphastar.sim.state import MAX_PULSES


@kernel
def step_of(pulse: Record) -> Record:
    return STEPS[pulse.step]


@kernel
def _schedule(game: Record, spell: int, caster: Record, target_tag: int, x: float, y: float) -> None:
    while spell and game.pulse_count < MAX_PULSES:
        pulse = game.pulses[game.pulse_count]
        pulse.step, pulse.owner, pulse.caster_tag = spell, caster.owner, caster.tag
        step = step_of(pulse)
        pulse.target_tag, pulse.x, pulse.y = target_tag, x, y
        pulse.due, pulse.left = game.loop + step.delay, step.pulses
        pulse.radius = step.radius + caster.stats[stats.SPELL_RADIUS]
        pulse.power = 1 + step.per_level * caster.stats[stats.ATTACK_LEVEL]
        game.pulse_count += step.upgrade == 0 or game.sides[caster.owner].player.upgrades[step.upgrade] > 0
        spell = 0 if step.is_last else spell + 1


@inlined
def schedule(game: Record, spell: int, caster: Record, target_tag: int, x: float, y: float) -> None:
    _schedule(game, int64(spell), caster, int64(target_tag), float32(x), float32(y))
