"""Abilities that units use by rule, such as "siege when an enemy is near". Each bot brings its own table."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from alphastar.bots.view import is_at_hand, nearest_foe, order_selected, select
from alphastar.game.abilities import ABILITIES, ABILITY_INDICES, check_ability
from alphastar.game.action import Result
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.game.vocabulary import BUFFS, FUNCTIONS, UNITS

WINDOW_LOOPS = 40  # A teacher sleeps no longer than this, so it misses no window.


class When(IntEnum):
    NEAR = 0  # An enemy is within the radius. The nearest is the aim.
    CLEAR = 1  # None is. The aim is the unit's own place.
    LADEN = 2  # It has passengers.


@dataclass(frozen=True)
class Reflex:
    casters: str
    function: str
    when: When = When.CLEAR
    radius: float = 0
    layers: int = 0
    unless_buff: str = "None"
    health: float = 0  # The share that the caster must have left.
    energy: float = 0  # For an ability that goes on draining it.
    period: int = WINDOW_LOOPS
    """An observation shows no cooldowns, so a spell that has one is tried only early in each period."""


_REFLEX = np.dtype(
    [(name, "i8") for name in ("caster", "function", "ability", "when", "layers", "buff", "period")]
    + [(name, "f8") for name in ("radius", "health", "energy")]
)


def tabulate(*reflexes: Reflex) -> np.ndarray:
    """A row for each type of caster."""
    rows = []
    for reflex in reflexes:
        function, buff = FUNCTIONS[reflex.function], BUFFS[reflex.unless_buff]
        terms = reflex.when, reflex.layers, buff, reflex.period
        limits = reflex.radius, reflex.health, reflex.energy
        for caster in (UNITS[name] for name in reflex.casters.split()):
            rows.append((caster, function, ABILITY_INDICES[function, caster], *terms, *limits))
    return np.array(rows, _REFLEX)


@kernel
def _is_able(observation: Record, view: Record, unit: Record, reflex: Record) -> bool:
    has_buff = reflex.buff > 0 and reflex.buff in (unit.buffs[0], unit.buffs[1])
    if has_buff or unit.is_hallucination or unit.health < reflex.health * unit.health_max:
        return False
    if unit.energy < reflex.energy or (unit.order_count and unit.orders[0] == reflex.function):
        return False
    ability = ABILITIES[reflex.ability]
    return check_ability(ability, unit.energy, observation.player, view.census.tech) == Result.SUCCESS


@kernel
def _trigger(observation: Record, view: Record, reflex: Record, action: Record) -> bool:
    x = y = 0.0
    for index in range(observation.unit_count):
        unit = observation.units[index]
        if not (unit.type == reflex.caster and is_at_hand(view, index)):
            continue
        foe, gap = nearest_foe(observation, view, reflex.layers, float(unit.x), float(unit.y))
        is_near = gap <= reflex.radius
        is_due = unit.cargo_used > 0 if reflex.when == When.LADEN else is_near == (reflex.when == When.NEAR)
        if is_due and _is_able(observation, view, unit, reflex):
            select(action, index)
            action.target = foe if is_near else index
            x, y = observation.units[action.target].x, observation.units[action.target].y
            if FUNCTION_RULES[reflex.function].target != Target.NONE and reflex.period == WINDOW_LOOPS:
                break  # Each caster needs an aim of its own. With a cooldown, the engine picks among all.
    return order_selected(action, reflex.function, x, y)


@kernel
def react(observation: Record, view: Record, reflexes: np.ndarray, action: Record) -> bool:
    """Act on the first row of a `tabulate` table that is due for any unit."""
    for reflex in reflexes:
        is_open = view.census.finished[reflex.caster] and observation.loop % reflex.period < WINDOW_LOOPS
        if is_open and _trigger(observation, view, reflex, action):
            return True
    return False
