"""Estimates of what units are worth in a fight, from their weapons."""

import numpy as np

from alphastar.bots.view import AIR, BUILDING, GROUND, LAYERS
from alphastar.game.jit import Record, kernel
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UNIT_COUNT, UNITS

_FIGHTS_AS = {
    "SiegeTank": "SiegeTankSieged",
    "LurkerMP": "LurkerMPBurrowed",
    "Carrier": "Interceptor",
    "Bunker": "Marine",
}
# What splash, or several shooters, make of one weapon.
_MULTIPLES = {
    "Carrier": 8,
    "Bunker": 4,
    **dict.fromkeys(("SiegeTank", "SiegeTankSieged", "Colossus", "LurkerMP", "LurkerMPBurrowed"), 2),
    **dict.fromkeys(("Archon", "Hellion", "HellionTank", "Mutalisk", "PlanetaryFortress"), 1.4),
}
_SUPPORT_POWER = 0.05  # For each unit of cost, of a unit with no weapon.

_ARMS = UNIT_RULES[[UNITS[_FIGHTS_AS.get(name, name)] for name in UNITS.names]]
_LIFE = np.maximum(UNIT_RULES["health"] + UNIT_RULES["shields"], 1)
_COST = np.maximum(UNIT_RULES["value"], 25)


def _volleys(layer: str, layers: int) -> np.ndarray:
    """[attacker, target]: the damage of one attack."""
    weapon = _ARMS[layer][:, None]
    bonus = weapon["bonus"] * (weapon["bonus_against"] & UNIT_RULES["attributes"] > 0)
    damage = np.maximum(weapon["damage"] + bonus - UNIT_RULES["armor"], 0.5)
    return damage * weapon["attacks"] * (LAYERS & layers > 0)


def _rates(volleys: np.ndarray, layer: str) -> np.ndarray:
    multiples = np.array([_MULTIPLES.get(name, 1) for name in UNITS.names])
    return volleys * (multiples / np.maximum(_ARMS[layer]["period"], 1))[:, None]


_GROUND_VOLLEYS, _AIR_VOLLEYS = _volleys("ground", GROUND | BUILDING), _volleys("air", AIR)
_RATES = np.maximum(_rates(_GROUND_VOLLEYS, "ground"), _rates(_AIR_VOLLEYS, "air"))

VOLLEYS = np.maximum(_GROUND_VOLLEYS, _AIR_VOLLEYS).astype(np.float32)
TRADES = (_RATES / _LIFE * _COST / _COST[:, None]).astype(np.float32)
"""[attacker, target]: the cost destroyed in a loop, for each unit of the attacker's cost."""

TYPICAL_ARMY = np.zeros(UNIT_COUNT)
"""Shares of cost: what to expect of an enemy of whom nothing is known."""
TYPICAL_ARMY[[UNITS[name] for name in ("Marine", "Marauder", "Zealot", "Stalker", "Zergling", "Roach")]] = (
    0.15
)
TYPICAL_ARMY[[UNITS[name] for name in ("VoidRay", "Mutalisk")]] = 0.05

DANGER = _RATES @ TYPICAL_ARMY
"""Damage in a loop."""
# By Lanchester's square law, the roots of damage times life add up over an army.
_RANGE_FACTOR = 0.65 + 0.07 * np.maximum(_ARMS["ground"]["range"], _ARMS["air"]["range"])
POWER = np.where(
    DANGER > 0,
    _RANGE_FACTOR * np.sqrt(16 * DANGER * _LIFE * (1 + 0.1 * UNIT_RULES["armor"])),
    _SUPPORT_POWER * UNIT_RULES["value"] * ~UNIT_RULES["is_structure"],
)


@kernel
def life_share(unit: Record) -> float:
    """1 where it cannot be seen."""
    full = unit.health_max + unit.shields_max
    return (unit.health + unit.shields) / full if full else 1.0


@kernel
def power(unit: Record) -> float:
    return POWER[unit.type] * life_share(unit) ** 0.5
